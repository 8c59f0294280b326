"""The table of numbers that goes with each figure."""

import base64
import html
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import plotly.graph_objects as go

_PER_POINT = (
    "x",
    "y",
    "z",
    "a",
    "b",
    "c",
    "text",
    "hovertext",
    "marker.color",
    "error_x.array",
    "error_y.array",
)


Columns: TypeAlias = pd.DataFrame | Mapping[str, Any]


def with_numbers(figure: go.Figure, table: Columns | Callable[[], Columns]) -> go.Figure:
    """Attach the table that a scientist would write for this figure, and return the figure.

    Build it from the result: columns named with their units, plain text and formulas, both ends of an
    interval, nothing in the index. Pass a function if that takes time. A copy of the figure has no table.
    """
    figure._numbers = table
    return figure


def figure_numbers(figure: go.Figure) -> pd.DataFrame:
    """The numbers that a figure shows, in named columns with units.

    Parameters
    ----------
    figure
        As a figure function of this package returned it.

    Examples
    --------
    >>> figure_numbers(parity(measured, predicted)).to_csv("parity.csv", index=False)
    """
    if not hasattr(figure, "_numbers"):
        return _from_traces(figure)
    table = figure._numbers
    return pd.DataFrame(table() if callable(table) else table).reset_index(drop=True)


def _from_traces(figure: go.Figure) -> pd.DataFrame:
    parts = [_trace_numbers(trace).assign(series=_unmarked(trace.name or "")) for trace in figure.data]
    table = pd.concat([pd.DataFrame({"series": []}), *parts], ignore_index=True).dropna(
        axis="columns", how="all"
    )
    titles = {axis: _unmarked(figure.layout[f"{axis}axis"].title.text or "") for axis in "xy"}
    names = {axis: f"{axis}: {title}" for axis, title in titles.items() if title}
    return table.rename(columns={"marker.color": "colour value", "hovertext": "label", **names})


def _unmarked(text: Any) -> Any:
    return html.unescape(re.sub("<[^>]*>", "", text.replace("<br>", "; "))) if isinstance(text, str) else text


def _array(trace: Any, name: str) -> np.ndarray | None:
    if name not in trace:
        return None
    values = trace[name]
    if isinstance(values, dict):  # Plotly's JSON packs arrays as base64
        flat = np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"])
        return flat.reshape([int(size) for size in str(values.get("shape", -1)).split(",")])
    if values is None or np.ndim(values) == 0:
        return None
    array = np.asarray(values)
    return (
        array if array.dtype.kind in "biuf" else np.vectorize(_unmarked, [object])(np.asarray(values, object))
    )


def _trace_numbers(trace: Any) -> pd.DataFrame:
    arrays = {name: values for name in _PER_POINT if (values := _array(trace, name)) is not None}
    if "z" in arrays and arrays["z"].ndim == 2:
        cells = arrays["z"]
        for axis, positions in zip("yx", np.indices(cells.shape), strict=True):
            marks: Any = arrays.get(axis)
            if marks is not None and marks.ndim == 1 and len(marks) == positions.max() + 2:
                marks = (marks[1:] + marks[:-1]) / 2  # bin edges
            if marks is None or marks.ndim == 1:
                arrays[axis] = np.asarray(positions if marks is None else marks[positions])
        table = pd.DataFrame(
            {name: v.ravel() for name, v in sorted(arrays.items()) if v.shape == cells.shape}
        )
        return table.dropna(subset="z")
    return pd.DataFrame({name: pd.Series(values) for name, values in arrays.items() if values.ndim == 1})
