"""The print-quality triangle, through python-ternary: H on top, A bottom left and B bottom right."""

import io
import textwrap
import threading
from typing import Any

import numpy as np
import pandas as pd
import ternary
from matplotlib import rc_context
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from ternary.helpers import project_point

from cfr_core.errors import InputError
from cfr_core.figures.style import RED
from cfr_core.formulas import subscripted
from screening.figures.labels import CAVEAT, LABELS
from screening.figures.triangle import IMPLAUSIBLE, IMPLAUSIBLE_GREYS
from screening.model.support import NEAR_GPA
from screening.search.grid import PERCENTS
from screening.search.triangles import PERCENT_COLUMNS, Triangle

FORMATS = ("svg", "pdf", "png")
# python-ternary puts the first component bottom right, the second on top and the third bottom left.
_B_H_A = [1, 2, 0]
_ANGLES = np.radians(np.arange(30, 390, 60))
_HEXAGON = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) / np.sqrt(3)
# Journals refuse Matplotlib's default Type 3 fonts. Its settings are global, hence the lock.
_REAL_TEXT: Any = {"pdf.fonttype": 42, "svg.fonttype": "none"}
_saving = threading.Lock()


def printed_triangle(
    triangle: Triangle,
    star: pd.Series,
    known: pd.DataFrame | None = None,
    column: str = "mean",
    min_hydrogen: int = 0,
    filters: str = "none",
) -> Figure:
    """As `triangle_map`, with the ``filters`` behind the star. Without pyplot, it is thread-safe."""
    figure = Figure(figsize=(6.4, 5.6), layout="constrained")
    axes = figure.add_subplot(aspect="equal")
    simplex = ternary.TernaryAxesSubplot(ax=axes, scale=100)
    zoom = 100 / (100 - min_hydrogen)

    def placed(percents: np.ndarray) -> np.ndarray:
        return (percents[percents[:, 2] >= min_hydrogen] - [0, 0, min_hydrogen])[:, _B_H_A] * zoom

    points = triangle.points[PERCENTS[:, 2] >= min_hydrogen]
    # Collections: python-ternary's own heatmap adds a patch per point and takes seconds.
    hexagons = np.array([project_point(point) for point in placed(PERCENTS)])[:, None] + _HEXAGON * zoom
    values, plausible = np.maximum(points[column].to_numpy(), 0), points["plausible"].to_numpy()
    outline = Polygon([project_point(corner) for corner in 100 * np.eye(3)], transform=axes.transData)
    for rows, colours in (
        (plausible, "viridis"),
        (~plausible, LinearSegmentedColormap.from_list("", IMPLAUSIBLE_GREYS)),
    ):
        if rows.any():
            cells = PolyCollection(
                list(hexagons[rows]), array=values[rows], cmap=colours, edgecolors="face", linewidths=0.2
            )
            axes.add_collection(cells).set_clip_path(outline)
    if plausible.any():
        figure.colorbar(axes.collections[0], ax=axes, label=LABELS[column], shrink=0.75)
    simplex.boundary(linewidth=1)
    simplex.gridlines(multiple=10, color="white", linewidth=0.3, alpha=0.5, zorder=2)
    for sides, start in (("lb", 0), ("r", min_hydrogen)):
        ticks = [f"{start + step / zoom:g}" for step in range(0, 101, 20)]
        simplex.ticks(ticks, axis=sides, linewidth=0.8, offset=0.02, fontsize=8)

    marks = {"edgecolors": "black", "linewidths": 0.5, "zorder": 5, "vmin": None, "vmax": None}
    if known is not None and len(reported := placed(known[PERCENT_COLUMNS].to_numpy())):
        simplex.scatter(reported, color="white", s=18, label=f"Reported within {NEAR_GPA:g} GPa", **marks)
    if len(starred := placed(triangle.percents([star["formula"]]))):
        label = (
            f"Best within the filters:\n{subscripted(star['reduced_formula'])}, {star['mean']:.0f} K\n"
            f"(90%: {star['low']:.0f}–{star['high']:.0f} K)"
        ) + ("" if star["supported"] else ",\nunsupported")
        simplex.scatter(starred, color=RED, marker="*", s=130, label=label, **marks)
    if not plausible.all():
        axes.scatter([], [], marker="s", color=IMPLAUSIBLE_GREYS[0], label=IMPLAUSIBLE)
    axes.legend(loc="upper left", frameon=False, fontsize=8, handletextpad=0.2, borderaxespad=0)
    note = textwrap.fill(f"Filters: {filters}. {CAVEAT}.", 105)
    figure.supxlabel(note, fontsize=8, x=0.02, ha="left")

    top = 50 * np.sqrt(3)
    corner = f"{100 - min_hydrogen}H{min_hydrogen}" if min_hydrogen else ""
    for x, y, name in ((50, top + 8, "H"), (-8, -9, triangle.a + corner), (108, -9, triangle.b + corner)):
        axes.text(x, y, subscripted(name), ha="center", va="center", fontsize=13, fontweight="bold")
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
    with _saving, rc_context(_REAL_TEXT):
        figure.savefig(stream, format=kind, dpi=300)
    return stream.getvalue()
