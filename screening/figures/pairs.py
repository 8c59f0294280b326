"""The heatmap of all pairs of elements."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.descriptors.elements import element_table
from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import GREY, LEGEND_ABOVE, RED, SEQUENTIAL, formula_labels, scatter
from screening.figures.labels import ESTIMATE, LABELS, SHORT_CAVEAT, bar_below, readable

ORDERS = {"mendeleev_number": "By chemistry", "atomic_number": "By atomic number"}
LEADING_ELEMENTS = 18
_LABELS_IN_ONE_ROW = 36


def leading_pairs(best: pd.DataFrame, chosen: tuple[str, ...] = ()) -> pd.DataFrame:
    """The rows among the elements of the best-ranked pairs, and the chosen ones."""
    symbols = [*pd.unique(best[["a", "b"]].to_numpy().ravel())[:LEADING_ELEMENTS], *chosen]
    return best[best["a"].isin(symbols) & best["b"].isin(symbols)]


def pair_heatmap(
    best: pd.DataFrame, order: str = "mendeleev_number", chosen: tuple[str, ...] = ()
) -> go.Figure:
    """One pressure's best points: score below the diagonal, spread above. ``order`` is one of ORDERS.

    The ``chosen`` pair is outlined. The layout's ``meta`` lists the elements along both axes, to turn a
    click into a pair.
    """
    table = element_table("hydride").sort_values(order)
    symbols = table["element"][table["element"].isin([*best["a"], *best["b"]])].tolist()
    is_crowded = len(symbols) > _LABELS_IN_ONE_ROW
    places = np.array([pd.Index(symbols).get_indexer(best[side]) for side in "ab"])
    near, far = places.min(axis=0), places.max(axis=0)

    def half(column: str, x: np.ndarray, y: np.ndarray, colours: str, bar_at: float) -> go.Heatmap:
        cells = np.full((len(symbols), len(symbols)), np.nan, np.float32)
        cells[y, x] = best[column]
        bar = bar_below(column, bar_at, 0.5)
        return go.Heatmap(z=cells, colorscale=colours, colorbar=bar, hoverinfo="skip", name=LABELS[column])

    trained = best["trained"].to_numpy()
    figure = go.Figure(
        [
            half("lower_ci", near, far, SEQUENTIAL, 0.25),
            half("std", far, near, "Purples", 0.75),
            go.Scatter(
                x=near[trained],
                y=far[trained],
                mode="markers",
                marker={
                    "size": 3.5 if is_crowded else 6,
                    "color": "white",
                    "line": {"color": "black", "width": 0.5},
                },
                unselected_marker_opacity=1,
                hoverinfo="skip",
                name="System in the training data",
                showlegend=True,
            ),
            # Plotly cannot select a heatmap's cell, so unseen markers lie on top.
            scatter(2 * len(best))(
                x=np.r_[near, far],
                y=np.r_[far, near],
                mode="markers",
                marker={"symbol": "square", "size": 10 if is_crowded else 24, "opacity": 0},
                selected_marker_opacity=0,
                unselected_marker_opacity=0,
                hovertext=formula_labels(best["reduced_formula"]) * 2,
                customdata=np.tile(
                    best[["mean", "low", "high", "lower_ci", "std"]].to_numpy(np.float32), (2, 1)
                ),
                hovertemplate="<b>%{hovertext}</b><br>Tc %{customdata[0]:.0f} K "
                "(90%: %{customdata[1]:.0f}–%{customdata[2]:.0f} K)<br>"
                "Score %{customdata[3]:.0f} K, spread %{customdata[4]:.1f} K<extra></extra>",
                name="Best composition",
                showlegend=False,
            ),
        ]
    )
    if chosen:
        x, y = sorted(map(symbols.index, chosen))
        figure.add_shape(
            type="rect", x0=x - 0.5, x1=x + 0.5, y0=y - 0.5, y1=y + 0.5, line={"color": RED, "width": 3}
        )
    ends = [-0.5, len(symbols) - 0.5]
    axis = {"tickvals": list(range(len(symbols))), "ticktext": symbols, "showgrid": False, "zeroline": False}
    if is_crowded:
        # Two staggered rows of labels have twice the room.
        staggered = [
            symbol + ("\u2007\u2007\u2007\u2007" if place % 2 else "") for place, symbol in enumerate(symbols)
        ]
        axis |= {"ticktext": staggered, "tickfont_size": 11}
    # Every corner of the map holds cells, so the caveat goes into the legend.
    figure.add_scatter(
        x=[None], y=[None], mode="markers", marker={"opacity": 0, "color": GREY}, name=SHORT_CAVEAT
    )
    figure.update_layout(
        xaxis=axis | {"range": ends, "tickangle": -90 if is_crowded else None},
        yaxis=axis | {"range": ends[::-1]},
        legend=LEGEND_ABOVE | {"y": 1},
        hovermode="closest",
        height=760 if is_crowded else 620,
        meta=symbols,
    )
    columns = "a", "b", "pressure_gpa", "reduced_formula", "formula", *ESTIMATE, "lower_ci", "std"
    return with_numbers(figure, lambda: readable(best, columns))
