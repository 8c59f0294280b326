"""Any figure at a journal's column width, in 8 pt type."""

import re
from collections.abc import Iterator, Mapping

import plotly.graph_objects as go

from cfr_core.checks import require_number, require_whole
from cfr_core.figures.export.content import Part, figure_content, legend_entries, parts, unmarked
from cfr_core.figures.export.sheet import Sheet
from cfr_core.figures.style import plain

WIDTHS_MM = {1: 86, 2: 178}
HEIGHTS_MM = (30, 240)
PIXELS_PER_MM = 96 / 25.4
_TYPE = 8 * 96 / 72
_SCRIPTS = {"_": "sub", "^": "sup"}


def journal_figure(
    figure: go.Figure,
    columns: int | None = None,
    *,
    height_mm: float | None = None,
    title: str = "",
    labels: Mapping[str, str] | None = None,
) -> go.Figure:
    """A copy of a figure for a manuscript: on white, 86 or 178 mm wide, with all type at 8 pt.

    Parameters
    ----------
    figure
        Any Plotly figure of this package.
    columns
        1 (86 mm) or 2 (178 mm). By default, one unless the figure is too crowded for it.
    height_mm
        By default, what the figure's rows, panels and legend need.
    title
        None by default, since a journal sets the caption.
    labels
        New texts for axes, colour bars, legend entries and notes, by their present text. Here and in the
        title, ``T_{c}`` gives a subscript and ``cm^{-1}`` a superscript.

    Examples
    --------
    >>> printed = journal_figure(figure, 1, labels={"Measured Tc (K)": "Measured T_{c} (K)"})
    >>> printed.write_image("figure.pdf")
    >>> printed.write_image("figure.png", scale=600 / 96)
    """
    columns = fitting_columns(figure) if columns is None else columns
    require_whole("columns", columns, 1, 2)
    content = figure_content(figure.to_json())
    for part, field in _labels(content):
        old = _editable(part[field])
        if labels and labels.get(old, old) != old:
            part[field] = _marked(labels[old])
    sheet = _sheet(content, columns, title)
    if height_mm is None:
        height_mm = min(max(round(sheet.fitting_height() / PIXELS_PER_MM), HEIGHTS_MM[0]), HEIGHTS_MM[1])
    require_number("height_mm", height_mm, *HEIGHTS_MM)
    return sheet.figure(round(height_mm * PIXELS_PER_MM))


def fitting_columns(figure: go.Figure) -> int:
    """One, unless its panels, ticks or cells need two."""
    return 2 if _sheet(figure_content(figure.to_json()), 1).is_crowded() else 1


def figure_labels(figure: go.Figure) -> list[str]:
    """The texts that ``journal_figure`` can replace."""
    content = figure_content(figure.to_json())
    return list(dict.fromkeys(_editable(part[field]) for part, field in _labels(content)))


def _sheet(content: Part, columns: int, title: str = "") -> Sheet:
    return Sheet(content, round(WIDTHS_MM[columns] * PIXELS_PER_MM), _TYPE, _marked(title))


def _labels(content: Part) -> Iterator[tuple[Part, str]]:
    titles = (part for name, part in parts([content["layout"], *content["data"]]) if name == "title")
    yield from ((title, "text") for title in titles if title.get("text"))
    yield from ((trace, "name") for trace in legend_entries(content) if trace.get("name"))
    yield from ((note, "text") for note in content["layout"].get("annotations", []) if note.get("text"))


def _marked(text: str) -> str:
    return re.sub(
        r"([_^])\{([^{}]*)\}", lambda m: f"<{_SCRIPTS[m[1]]}>{m[2]}</{_SCRIPTS[m[1]]}>", plain(text)
    )


def _editable(markup: str) -> str:
    for sign, tag in _SCRIPTS.items():
        markup = re.sub(f"<{tag}>(.*?)</{tag}>", sign + r"{\1}", markup)
    return unmarked(markup)
