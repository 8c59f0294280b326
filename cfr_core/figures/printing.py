"""Any figure laid out on white at a fixed size, with one size of type. Lengths are CSS pixels."""

import base64
import html
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cfr_core.figures.style import PALETTE, SCREEN_TYPE

Part = dict[str, Any]

_LETTER, _LINE = 0.58, 1.3  # a letter's width and a line's height, in type sizes; wide enough for any sans
_LENGTHS = {"marker": ("size",), "line": ("width",), "error_x": ("thickness",), "error_y": ("thickness",)}


def figure_content(figure_json: str) -> Part:
    """A figure's JSON as dictionaries, with the arrays that Plotly packs as base64 unpacked."""

    def unpacked(part: Part) -> Any:
        if "bdata" not in part:
            return part
        flat = np.frombuffer(base64.b64decode(part["bdata"]), part["dtype"])
        return flat.reshape([int(size) for size in str(part.get("shape", -1)).split(",")])

    content = json.loads(figure_json, object_hook=unpacked)
    content.setdefault("layout", {}).pop("template", None)
    return {"data": [], **content}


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
    layout = content["layout"]
    layout.setdefault(f"{letter}axis", {})
    return {name: axis for name, axis in layout.items() if name.startswith(f"{letter}axis")}


def tick_labels(content: Part, name: str) -> list[str]:
    """The texts along an axis such as ``yaxis2``; none if it is numeric."""
    axis, letter = content["layout"][name], name[0]
    if axis.get("visible") is False or axis.get("showticklabels") is False:
        return []
    if "ticktext" in axis:
        return list(map(str, axis["ticktext"]))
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


def legend_height(content: Part, width: float, size: float) -> float:
    widths = [_width(trace.get("name", ""), size) + 45 for trace in legend_entries(content)]
    if not widths:
        return 0
    across = len(widths) if sum(widths) < 0.85 * width else max(1, int(0.85 * width / max(widths)))
    return -(-len(widths) // across) * (max(_LINE * size, 16) + 3) + 10


def crowding(content: Part, width: float, size: float) -> float:
    """The width that a figure's panels, ticks and cells need, over the width that it has."""
    across = axes(content, "x")
    panels = len({tuple(axis.get("domain", (0, 1))) for axis in across.values()})
    ticks = max(len(tick_labels(content, name)) for name in across)
    cells = [
        np.shape(trace["z"])[1] * _cell_width(trace, size, 2)
        for trace in content["data"]
        if _has_cells(trace)
    ]
    return max(panels * 11 * size, ticks * _LINE * size, *cells) / width


def on_paper(content: Part, width: int, height: int, size: float, title: str = "") -> go.Figure:
    """``content`` is from ``figure_content``, and is used up. ``title`` is Plotly markup."""
    layout = without_webgl(content)["layout"]
    _set_sizes(content, size)
    heading = _wrapped(title, width - 4, 1.12 * size)
    top = (heading.count("<br>") + 1) * _LINE * size + 4 if title else 0
    tall = max(height - top - legend_height(content, width, size) - 4 * size, 4 * size)
    _fit_axes(content, width, tall, size)
    _fit_cells(content, width, tall, size)
    notes = layout.get("annotations", [])
    for note in notes:
        note["text"] = _wrapped(note.get("text", ""), _room(note, content, width), size)
    for name, part in parts(content):
        if name == "colorbar" and "text" in (bar_title := part.get("title", {})):
            is_upright = part.get("orientation") != "h"
            bar_title.setdefault("side", "right" if is_upright and len(bar_title["text"]) > 4 else "top")
            room = part.get("len", 1) * (tall if is_upright else 0.9 * width)
            bar_title["text"] = _wrapped(bar_title["text"], room, size)

    # Panel titles and an axis on top stand above the plot, and the legend above them.
    lines = max([_lines_above(note) for note in notes] + [3 * (layout["xaxis"].get("side") == "top")])
    above = lines * _LINE * size + 0.4 * size
    place = {"x": 0, "xanchor": "left", "xref": "paper", "y": 1 + above / tall, "yanchor": "bottom"}
    layout["legend"] = (
        layout.get("legend", {}) | place | {"yref": "paper", "orientation": "h", "maxheight": height}
    )
    layout |= {
        "template": "simple_white",
        "colorway": PALETTE,
        "font": {"family": "Arial, Helvetica, sans-serif", "size": size, "color": "black"},
        "width": width,
        "height": height,
        "margin": {"l": 2, "b": 2, "r": round(1.4 * size), "t": round(above + 0.3 * size)},
        "title": {"font": {"size": size}},
    }
    if title:
        corner = {"x": 2 / width, "xanchor": "left", "y": 1 - 0.4 * size / height, "yanchor": "top"}
        layout["title"] |= corner | {"text": f"<b>{heading}</b>", "yref": "container"}
        layout["margin"]["t"] += round(top + legend_height(content, width, size))
    return go.Figure(content, skip_invalid=True)


def _width(text: str, size: float) -> float:
    return max(len(unmarked(line)) for line in text.split("<br>")) * _LETTER * size


def _wrapped(text: str, room: float, size: float) -> str:
    """Broken at spaces into lines that fit."""
    if _width(text, size) <= room:
        return text
    lines: list[str] = []
    for word in re.findall(r"(?:<[^>]*>|\S)+", text.replace("<br>", " ")):
        if lines and _width(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "<br>".join(lines)


def _set_sizes(content: Part, size: float) -> None:
    scale = size / SCREEN_TYPE
    for name, part in parts(content):
        if name.endswith("font"):
            part["size"] = size
        if name == "title":
            part.setdefault("font", {})
        if name == "colorbar":
            part |= {"thickness": 0.8 * size, "outlinewidth": 0, "ticklen": 3, "xpad": 4, "ypad": 2}
        for length in _LENGTHS.get(name, ()):
            if length in part:
                part[length] = np.multiply(part[length], scale)
    for trace in content["data"]:
        if trace.get("type") in ("bar", "waterfall"):
            trace["constraintext"] = "none"


def _share(axis: Part) -> float:
    start, stop = axis.get("domain", (0, 1))
    return stop - start


def _fit_axes(content: Part, width: float, tall: float, size: float) -> None:
    """Long names wrap, and of ticks that would overlap only some are kept."""
    side = min(max(_width(text, size) for text in ["", *tick_labels(content, _first(content))]), 0.42 * width)
    for letter, length in (("x", width - side - 4 * size), ("y", tall)):
        for name, axis in axes(content, letter).items():
            room, labels = _share(axis) * length, tick_labels(content, name)
            axis |= {"automargin": True, "ticklen": 0.3 * size}
            title = axis.setdefault("title", {})
            title |= {"font": {"size": size}, "standoff": 0.5 * size}
            title["text"] = _wrapped(title.get("text", ""), room + 2 * size, size)
            if not labels:
                continue
            step = int(np.ceil(0.8 * size * len(labels) / room))
            places = list(axis["tickvals"]) if "ticktext" in axis else labels
            if letter == "y":
                lines = max(1, int(room / len(labels) / (1.15 * size)))
                labels = [_shortened(text, 0.42 * width, size, lines) for text in labels]
            axis |= {"tickmode": "array", "tickvals": places[::step], "ticktext": labels[::step]}


def _first(content: Part) -> str:
    return next(iter(axes(content, "y")))


def _shortened(text: str, room: float, size: float, lines: int) -> str:
    """Wrapped to the room, or wider where there is no space for the lines."""
    while (wrapped := _wrapped(text, room, size)).count("<br>") >= lines + text.count("<br>"):
        room *= 1.1
    return wrapped


def _has_cells(trace: Part) -> bool:
    return trace.get("type") == "heatmap" and "texttemplate" in trace


def _cell_width(trace: Part, size: float, lines: int) -> float:
    texts = np.ravel(trace.get("text", "0.00"))
    return 0.9 * max(_width("<br>".join(str(text).split("<br>")[:lines]), size) for text in texts)


def _fit_cells(content: Part, width: float, tall: float, size: float) -> None:
    """A heatmap's cells keep all their text, its first line or none: type never shrinks."""
    side = max(_width(text, size) for text in ["", *tick_labels(content, _first(content))])
    for trace in filter(_has_cells, content["data"]):
        rows, columns = np.shape(trace["z"])
        room = (width - side) / columns
        trace.setdefault("textfont", {})["size"] = size
        if _cell_width(trace, size, 1) > room or tall / rows < size:
            del trace["texttemplate"]
        elif "text" in trace and (_cell_width(trace, size, 2) > room or tall / rows < 2.1 * size):
            trace["text"] = [[str(text).split("<br>")[0] for text in row] for row in trace["text"]]


def _lines_above(note: Part) -> int:
    is_above = note.get("yref", "y").endswith(("paper", "domain")) and note.get("y", 0) >= 1
    return note["text"].count("<br>") + 1 if is_above and note.get("yanchor") != "top" else 0


def _room(note: Part, content: Part, width: float) -> float:
    """A panel's title has its panel's width, and any other note most of the figure's."""
    is_title = note.get("xref") == "paper" and note.get("yanchor") == "bottom"
    return 0.85 * width * (min(map(_share, axes(content, "x").values())) if is_title else 1)
