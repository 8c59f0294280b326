"""A figure as plain dictionaries, and the texts in it."""

import base64
import html
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

Part = dict[str, Any]


def figure_content(figure_json: str) -> Part:
    """A figure's JSON as dictionaries, with the arrays that Plotly packs as base64 unpacked."""

    def unpacked(part: Part) -> Any:
        if "bdata" not in part:
            return part
        flat = np.frombuffer(base64.b64decode(part["bdata"]), part["dtype"])
        return flat.reshape([int(size) for size in str(part.get("shape", -1)).split(",")])

    content = json.loads(figure_json, object_hook=unpacked)
    layout = {"xaxis": {}, "yaxis": {}, **content.get("layout", {})}
    layout.pop("template", None)
    return {"data": content.get("data", []), "layout": layout}


def parts(part: Any, name: str = "") -> Iterator[tuple[str, Part]]:
    """Every dictionary in a figure's content, with the name under which it stands."""
    if isinstance(part, dict):
        yield name, part
        for key, value in list(part.items()):
            yield from parts(value, key)
    elif isinstance(part, list) and part and isinstance(part[0], dict):
        for value in part:
            yield from parts(value, name)


def unmarked(text: str) -> str:
    """Plotly's markup as plain text."""
    return html.unescape(re.sub("<[^>]*>", "", text.replace("<br>", " ")))


def without_webgl(content: Part) -> Part:
    """WebGL points export as a bitmap, and a browser draws only a few such figures at once."""
    for trace in content["data"]:
        if trace.get("type") == "scattergl":
            trace["type"] = "scatter"
    return content


def axes(content: Part, letter: str) -> dict[str, Part]:
    return {name: axis for name, axis in content["layout"].items() if name.startswith(f"{letter}axis")}


def tick_labels(content: Part, name: str) -> list[str]:
    """The texts along an axis such as ``yaxis2``; none if Plotly chooses them."""
    axis, letter = content["layout"][name], name[0]
    if axis.get("visible") is False or axis.get("showticklabels") is False:
        return []
    if "tickvals" in axis:
        return list(map(str, axis.get("ticktext", axis["tickvals"])))
    labels: list[Any] = []
    for trace in content["data"]:
        if trace.get(f"{letter}axis", letter) == name.replace("axis", ""):
            is_named = trace.get("type") in ("box", "violin")
            labels += list(trace.get(letter, [trace.get("name")] if is_named else []))[:500]
    return list(dict.fromkeys(label for label in labels if isinstance(label, str)))


def legend_entries(content: Part) -> list[Part]:
    """The traces that the legend names."""
    traces = [
        trace
        for trace in content["data"]
        if trace.get("showlegend", trace.get("type") not in ("heatmap", "contour", "histogram2d"))
    ]
    asked = len(traces) > 1 or any(trace.get("showlegend") for trace in traces)
    return traces if content["layout"].get("showlegend", asked) else []
