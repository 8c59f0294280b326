"""The heatmap of all pairs of elements."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.descriptors.elements import element_table
from cfr_core.figures.style import LEGEND_ABOVE, RED, SEQUENTIAL, formula_labels, scatter
from screening.figures.labels import LABELS, bar_below

ORDERS = {"mendeleev_number": "By chemistry", "atomic_number": "By atomic number"}


def pair_heatmap(best: pd.DataFrame, order: str = "mendeleev_number") -> go.Figure:
    """One pressure's best points: score below the diagonal, spread above. ``order`` is one of ORDERS.

    The layout's ``meta`` lists the elements along both axes, to turn a click into a pair.
    """
    table = element_table("hydride").sort_values(order)
    symbols = table["element"][table["element"].isin([*best["a"], *best["b"]])].tolist()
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
                marker={"size": 3.5, "color": "white", "line": {"color": "black", "width": 0.5}},
                unselected_marker_opacity=1,
                hoverinfo="skip",
                name="Pair in the training data",
                showlegend=True,
            ),
            # Plotly cannot select a heatmap's cell, so unseen markers lie on top.
            scatter(2 * len(best))(
                x=np.r_[near, far],
                y=np.r_[far, near],
                mode="markers",
                marker={"symbol": "square-open", "size": 10, "color": RED, "opacity": 0, "line_width": 2},
                selected_marker_opacity=1,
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
    ends = [-0.5, len(symbols) - 0.5]
    axis = {
        "tickvals": list(range(len(symbols))),
        "ticktext": symbols,
        "tickfont_size": int(np.clip(560 / len(symbols), 6, 14)),
        "showgrid": False,
        "zeroline": False,
    }
    return figure.update_layout(
        xaxis=axis | {"range": ends, "tickangle": -90},
        yaxis=axis | {"range": ends[::-1]},
        legend=LEGEND_ABOVE | {"y": 1},
        hovermode="closest",
        height=700,
        meta=symbols,
    )
