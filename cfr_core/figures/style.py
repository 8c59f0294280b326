"""Colours and text shared by all figures."""

import html
from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.formulas import subscripted

# Okabe and Ito's colour-blind-safe palette, readable on light and dark backgrounds.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#B8A400",
)
GREY = "#8A919C"
SEQUENTIAL = "Viridis"
SCREEN_TYPE, SCREEN_HEIGHT = 13, 430  # in pixels
LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}


def plain(text: object) -> str:
    """A user's text, safe from Plotly's HTML tags, ``%{...}`` templates and ``$`` maths."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def formula_labels(formulas: Iterable[str]) -> list[str]:
    """Lines after the first, such as a sample's name, stay as they are."""
    split = (label.partition("\n") for label in formulas)
    return [plain(subscripted(formula) + end + rest).replace("\n", "<br>") for formula, end, rest in split]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def column_name(name: str, unit: str) -> str:
    """For a table. ``with_unit`` is the same for a figure."""
    return f"{name} ({unit})" if unit else name


def with_unit(name: str, unit: str) -> str:
    return plain(column_name(name, unit))


def number_format(values: pd.Series) -> str:
    """A printf format that gives a column's larger values three or so digits."""
    sizes = np.abs(values.to_numpy(float))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    typical = np.quantile(sizes, 0.9, method="higher") if len(sizes) else 1
    if not 1e-3 <= typical < 1e7:
        return "%.2e"
    return "%.0f" if np.all(sizes % 1 == 0) else f"%.{max(1, 2 - int(np.floor(np.log10(typical))))}f"


def scatter(count: int) -> type[go.Scatter] | type[go.Scattergl]:
    """Vector points while they are few, WebGL beyond."""
    return go.Scatter if count <= 2500 else go.Scattergl


def apply_type_size(figure: go.Figure, size: int) -> None:
    """One size for all of a figure's text, except where a figure function set its own."""
    font, earlier = {"size": size}, figure.layout.font.size
    figure.update_layout(font=font, legend_font=font, legend_title_font=font, hoverlabel_font=font)
    for name in {"xaxis", "yaxis", *(name for name in figure.layout if name.startswith(("xaxis", "yaxis")))}:
        axis = figure.layout[name]
        ticks = size if axis.tickfont.size in (None, earlier) else axis.tickfont.size
        axis.update(title_font_size=size + 1, tickfont_size=ticks, automargin=True)
    # Left to itself, Plotly shrinks the text of a heatmap's cells without limit.
    figure.update_traces(textfont_size=size - 2, selector={"type": "heatmap"})
    if figure.layout.margin.t is None:
        figure.update_layout(margin={"t": 20, "b": 10, "l": 10, "r": 10})


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as it should be printed."""

    def texts(column: pd.Series) -> pd.Series:
        printed = (
            column.map(number_format(column).__mod__) if column.dtype.kind == "f" else column.astype(str)
        )
        return printed.where(column.notna(), "–")

    return table.apply(texts) if len(table) else table
