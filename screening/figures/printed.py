"""The print-quality triangle, through python-ternary: H on top, A bottom left and B bottom right."""

import io
import re

import numpy as np
import pandas as pd
import ternary
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from ternary.helpers import project_point

from cfr_core.errors import InputError
from cfr_core.figures.style import RED
from screening.figures.labels import LABELS
from screening.search.grid import PERCENTS
from screening.search.triangles import Triangle

FORMATS = ("svg", "pdf", "png")
# python-ternary puts the first component bottom right, the second on top and the third bottom left.
_B_H_A = [1, 2, 0]
_ANGLES = np.radians(np.arange(30, 390, 60))
_HEXAGON = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) / np.sqrt(3)


def printed_triangle(
    triangle: Triangle, star: int, known: pd.DataFrame | None = None, column: str = "mean"
) -> Figure:
    """A Matplotlib figure made without pyplot, so it is safe in any thread."""
    figure = Figure(figsize=(6.4, 5.2), layout="constrained")
    axes = figure.add_subplot(aspect="equal")
    simplex = ternary.TernaryAxesSubplot(ax=axes, scale=100)
    # One collection: python-ternary's own heatmap adds a patch per point and takes seconds.
    centres = np.array([project_point(point) for point in PERCENTS[:, _B_H_A]])
    values = np.maximum(triangle.points[column].to_numpy(), 0)
    cells = PolyCollection(list(centres[:, None] + _HEXAGON), array=values, edgecolors="face", linewidths=0.2)
    axes.add_collection(cells)
    figure.colorbar(cells, ax=axes, label=LABELS[column], shrink=0.75)
    simplex.boundary(linewidth=1)
    simplex.gridlines(multiple=10, color="white", linewidth=0.3, alpha=0.5, zorder=2)
    simplex.ticks(axis="lbr", multiple=20, linewidth=0.8, offset=0.02, fontsize=8)

    marks = {"edgecolors": "black", "linewidths": 0.5, "zorder": 5, "vmin": None, "vmax": None}
    if known is not None and len(known):
        reported = known[["b_percent", "h_percent", "a_percent"]].to_numpy()
        simplex.scatter(reported, color="white", s=18, label="Reported", **marks)
    best = triangle.points.iloc[star]
    formula = re.sub(r"\d+", r"$_{\g<0>}$", best["reduced_formula"])
    label = f"{formula}: {best['mean']:.0f} K\n(90%: {best['low']:.0f}–{best['high']:.0f} K)"
    simplex.scatter([PERCENTS[star, _B_H_A]], color=RED, marker="*", s=130, label=label, **marks)
    axes.legend(loc="upper left", frameon=False, fontsize=9)

    top = 50 * np.sqrt(3)
    for x, y, symbol in ((50, top + 8, "H"), (-9, -6, triangle.a), (110, -6, triangle.b)):
        axes.text(x, y, symbol, ha="center", va="center", fontsize=14, fontweight="bold")
    for x, y, symbol, angle in ((50, -10, triangle.b, 0), (87, 49, "H", -60), (14, 49, triangle.a, 60)):
        axes.text(x, y, f"{symbol} (at.%)", ha="center", va="center", rotation=angle, fontsize=10)
    axes.set(
        xlim=(-14, 115),
        ylim=(-14, top + 13),
        title=f"{triangle.a}–{triangle.b}–H at {triangle.pressure:g} GPa",
    )
    axes.set_axis_off()
    return figure


def image_bytes(figure: Figure, kind: str) -> bytes:
    if kind not in FORMATS:
        raise InputError(f"A triangle cannot be written as '{kind}'. Use {', '.join(FORMATS)}.")
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=300)
    return stream.getvalue()
