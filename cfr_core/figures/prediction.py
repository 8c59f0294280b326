"""Pictures of predictions for new compounds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.figures.style import BLUE, GREY, LEGEND_ABOVE, ORANGE, RED, formula_labels, plain, translucent

_SHOWN_FEATURES = 10


def prediction_intervals(labels: Sequence[str], answers: pd.DataFrame, title: str) -> go.Figure:
    """``answers`` has ``value``, ``low`` and ``high``."""
    rows = np.arange(len(labels))
    bars = {
        "array": answers["high"] - answers["value"],
        "arrayminus": answers["value"] - answers["low"],
        "color": BLUE,
    }
    points = go.Scatter(
        x=answers["value"],
        y=rows,
        error_x=bars,
        mode="markers",
        marker={"color": BLUE, "size": 11},
        hovertext=formula_labels(labels),
        hoverinfo="text+x",
        name="prediction",
    )
    axis = {
        "tickvals": rows,
        "ticktext": formula_labels(labels),
        "range": [len(rows) - 0.5, -0.5],
        "zeroline": False,
    }
    return go.Figure(points).update_layout(
        xaxis={"title": plain(title), "showgrid": True}, yaxis=axis, height=120 + 34 * max(len(rows), 4)
    )


def contribution_waterfall(base: float, shares: pd.Series, title: str) -> go.Figure:
    """From the average row to this one, largest contributions first."""
    largest = shares.iloc[np.argsort(-shares.abs().to_numpy())[:_SHOWN_FEATURES]]
    names, steps = [*largest.index], [*largest]
    if others := len(shares) - len(largest):
        names, steps = [*names, f"{others} other features"], [*steps, shares.sum() - largest.sum()]
    ends = base + np.cumsum(steps)
    rows = np.arange(len(steps))
    bars = go.Bar(
        y=rows,
        x=steps,
        base=ends - steps,
        orientation="h",
        marker_color=[RED if step > 0 else BLUE for step in steps],
        text=[f"{step:+.3g}" for step in steps],
        textposition="outside",
        cliponaxis=False,
        hovertext=list(map(plain, names)),
        hoverinfo="text",
        name="contribution",
    )
    figure = go.Figure(bars)
    figure.add_vline(
        base,
        line={"color": GREY, "dash": "dot"},
        annotation_text=f"average {base:.3g}",
        annotation_position="top",
    )
    figure.add_vline(
        ends[-1],
        line_color=GREY,
        annotation_text=f" this one {ends[-1]:.3g} ",
        annotation_position="bottom left" if ends[-1] > base else "bottom right",
    )
    low, high = min(base, ends.min()), max(base, ends.max())
    return figure.update_layout(
        xaxis={"title": plain(title), "range": [low - 0.12 * (high - low), high + 0.12 * (high - low)]},
        yaxis={
            "tickvals": rows,
            "ticktext": list(map(plain, names)),
            "range": [len(rows) + 0.3, -0.6],
            "zeroline": False,
        },
    )


def series_curve(x: np.ndarray, curve: pd.DataFrame, measured: pd.DataFrame | None, title: str) -> go.Figure:
    """``curve`` has ``value`` and perhaps ``low`` and ``high``; ``measured`` has ``x``, ``formula`` and
    ``target``.
    """
    figure = go.Figure()
    if "low" in curve:
        edge = {"x": x, "mode": "lines", "line_width": 0, "hoverinfo": "skip"}
        figure.add_scatter(y=curve["high"], name="Interval, top", showlegend=False, **edge)
        figure.add_scatter(
            y=curve["low"], name="Interval", fill="tonexty", fillcolor=translucent(BLUE, 0.18), **edge
        )
    figure.add_scatter(
        x=x, y=curve["value"], name="Predicted", mode="lines", line={"color": BLUE, "width": 3}
    )
    if measured is not None and len(measured):
        figure.add_scatter(
            x=measured["x"],
            y=measured["target"],
            hovertext=formula_labels(measured["formula"]),
            name="Measured",
            mode="markers",
            marker={"color": ORANGE, "size": 8},
        )
    return figure.update_layout(
        xaxis_title="x", yaxis_title=plain(title), legend=LEGEND_ABOVE | {"traceorder": "normal"}
    )
