"""The numbers of a figure that version 0.1.0 put in a report. It stored only the drawing."""

from typing import Any

import numpy as np
import pandas as pd

from cfr_core.figures.export.content import Part, unmarked

_PER_POINT = {
    **{name: (name,) for name in ("x", "y", "z", "text")},
    "label": ("hovertext",),
    "colour value": ("marker", "color"),
    **{f"error_{axis}.array": (f"error_{axis}", "array") for axis in "xy"},
}


def drawn_numbers(content: Part) -> pd.DataFrame:
    """A row per point or cell, with its series. Columns are named after the axes where those have titles."""
    parts = [_of_trace(trace).assign(series=_plain(trace.get("name", ""))) for trace in content["data"]]
    table = pd.concat([pd.DataFrame({"series": []}), *parts], ignore_index=True)
    titles = {axis: _at(content["layout"], (f"{axis}axis", "title", "text")) for axis in "xy"}
    names = {axis: f"{axis}: {_plain(title)}" for axis, title in titles.items() if title}
    return table.dropna(axis="columns", how="all").rename(columns=names)


def _at(part: Any, path: tuple[str, ...]) -> Any:
    for name in path:
        part = (part or {}).get(name)
    return part


def _plain(cell: Any) -> Any:
    return unmarked(cell.replace("<br>", "; ")) if isinstance(cell, str) else cell


def _of_trace(trace: Part) -> pd.DataFrame:
    arrays = {
        name: values
        if isinstance(values, np.ndarray)
        else np.vectorize(_plain, [object])(np.array(values, object))
        for name, path in _PER_POINT.items()
        if np.ndim(values := _at(trace, path))
    }
    if np.ndim(cells := arrays.get("z", 0)) < 2:
        return pd.DataFrame({name: pd.Series(values) for name, values in arrays.items()}).infer_objects()
    for axis, positions in zip("yx", np.indices(np.shape(cells)), strict=True):
        marks = arrays.get(axis, np.arange(positions.max() + 1))
        if len(marks) == positions.max() + 2:  # bin edges
            marks = (marks[1:] + marks[:-1]) / 2
        arrays[axis] = marks[positions]
    columns = {
        name: arrays[name].ravel() for name in _PER_POINT if np.shape(arrays.get(name, 0)) == np.shape(cells)
    }
    return pd.DataFrame(columns).dropna(subset="z").infer_objects()
