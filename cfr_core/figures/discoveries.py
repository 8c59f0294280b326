"""Held-out families, as measured and as predicted."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import BLUE, GREY, LEGEND_ABOVE, ORANGE, RED, column_name, plain, with_unit
from cfr_core.studies.discoveries import Judgement

_PREDICTED = {
    Judgement.RANKED_RIGHT: ("Right", BLUE, "circle"),
    Judgement.UNDERRATED: ("Underrated", RED, "triangle-left"),
    Judgement.OVERRATED: ("Overrated", ORANGE, "triangle-right"),
}


def group_ranks(summary: pd.DataFrame) -> go.Figure:
    """``summary`` is one model's part of a Discoveries summary."""
    figure = _pairs(summary, "measured_rank", "predicted_rank", "rank", "%")
    return figure.update_layout(xaxis={"title": "Training rows beaten (%)", "range": [-4, 104]})


def group_values(summary: pd.DataFrame, quantity: str, unit: str) -> go.Figure:
    """Each group's median, on a logarithmic axis if the groups span decades."""
    values = summary[["measured", "predicted"]].to_numpy()
    scale = {"type": "log", "dtick": "D2", "tickformat": "~g"} if values.max() > 20 * values.min() > 0 else {}
    figure = _pairs(summary, "measured", "predicted", quantity, unit)
    return figure.update_layout(xaxis={"title": with_unit(f"Median {quantity}", unit), **scale})


def _pairs(summary: pd.DataFrame, measured: str, predicted: str, quantity: str, unit: str) -> go.Figure:
    names, places = [plain(name[:32]) for name in summary["group"]], np.arange(len(summary))
    gaps = np.full(len(summary), np.nan)
    figure = go.Figure().add_scatter(
        x=np.column_stack([summary[measured], summary[predicted], gaps]).ravel(),
        y=np.repeat(places, 3),
        mode="lines",
        line={"color": GREY, "width": 1.5},
        hoverinfo="skip",
        showlegend=False,
    )
    points = [("Measured", measured, np.ones(len(summary), bool), GREY, "square")] + [
        (name, predicted, (summary["judgement"] == judgement).to_numpy(), colour, symbol)
        for judgement, (name, colour, symbol) in _PREDICTED.items()
    ]
    for name, column, rows, colour, symbol in points:
        figure.add_scatter(
            x=summary[column][rows],
            y=places[rows],
            name=name,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 8 if column == measured else 11},
            hovertext=np.array(names)[rows],
            hovertemplate=f"%{{hovertext}}: %{{x:.3g}} {plain(unit)}<extra>{name}</extra>",
        )
    figure.update_layout(
        xaxis_showgrid=True,
        yaxis={"tickvals": places, "ticktext": names, "range": [len(names) - 0.4, -0.6], "zeroline": False},
        legend=LEGEND_ABOVE,
        height=150 + 19 * max(len(summary), 7),
    )
    numbers = {
        "Family": summary["group"],
        "Rows": summary["rows"],
        column_name(f"Measured {quantity}", unit): summary[measured],
        column_name(f"Predicted {quantity}", unit): summary[predicted],
    }
    return with_numbers(figure, numbers)
