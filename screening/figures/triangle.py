"""One pair's triangle, with H on top, A bottom left and B bottom right; and Tc against pressure."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.figures.style import (
    BLUE,
    GREY,
    LEGEND_ABOVE,
    ORANGE,
    RED,
    SEQUENTIAL,
    formula_labels,
    translucent,
)
from screening.figures.labels import LABELS, bar_below
from screening.search.grid import PERCENTS
from screening.search.triangles import Triangle

_OUTLINE = {"color": "black", "width": 1}


def triangle_map(
    triangle: Triangle,
    star: int,
    known: pd.DataFrame | None = None,
    column: str = "mean",
    min_hydrogen: int = 0,
) -> go.Figure:
    """``star`` is a row of the triangle, ``known`` is from ``Triangle.known``; ``min_hydrogen`` zooms in.

    A point with b% of B and h% of H lies at x = b + h / 2, y = h.
    """
    shown = PERCENTS[:, 2] >= min_hydrogen
    points, (_, b, hydrogen) = triangle.points[shown], PERCENTS[shown].T
    texts = [
        f"<b>{formula}</b><br>Tc {max(mean, 0):.0f} K (90%: {low:.0f}–{high:.0f} K)"
        for formula, (mean, low, high) in zip(
            formula_labels(points["formula"]),
            points[["mean", "low", "high"]].to_numpy().tolist(),
            strict=True,
        )
    ]
    # Rows are offset by half a point, so each point covers two cells of half its width.
    cells, hovers = np.full((100, 200), np.nan, np.float32), np.full((100, 200), "", object)
    for half in (-1, 0):
        where = hydrogen, 2 * b + hydrogen + half
        cells[where], hovers[where] = np.maximum(points[column], 0), texts
    bar = bar_below(column, 0.5, 0.7)
    figure = go.Figure(
        go.Heatmap(
            x=np.arange(200) / 2 + 0.25,
            z=cells,
            hovertext=hovers,
            hoverinfo="text",
            hoverongaps=False,
            colorscale=SEQUENTIAL,
            colorbar=bar,
            name=LABELS[column],
        )
    )
    if known is not None and len(known := known[known["h_percent"] >= min_hydrogen]):
        reports = zip(
            formula_labels(known["formula"]),
            known["tc_k"],
            known["pressure_gpa"],
            known["method"],
            strict=True,
        )
        figure.add_scatter(
            x=known["b_percent"] + known["h_percent"] / 2,
            y=known["h_percent"],
            mode="markers",
            marker={"size": 8, "color": "white", "line": _OUTLINE},
            hovertext=[
                f"<b>{name}</b><br>{tc:.0f} K at {at:.0f} GPa, {method}" for name, tc, at, method in reports
            ],
            hoverinfo="text",
            name="Reported near this pressure",
        )
    if shown[star]:
        (best,) = formula_labels([triangle.points["reduced_formula"].iloc[star]])
        figure.add_scatter(
            x=[PERCENTS[star, 1] + PERCENTS[star, 2] / 2],
            y=[PERCENTS[star, 2]],
            mode="markers",
            marker={"symbol": "star", "size": 16, "color": RED, "line": _OUTLINE | {"color": "white"}},
            hovertext=[texts[int(shown[:star].sum())]],
            hoverinfo="text",
            name=f"Best: {best}",
        )
    return _framed(figure, triangle, min_hydrogen)


def _framed(figure: go.Figure, triangle: Triangle, bottom: int) -> go.Figure:
    side, left, right = 100 - bottom, bottom / 2, 100 - bottom / 2
    outline = {
        "type": "path",
        "path": f"M{left},{bottom}L{right},{bottom}L50,100Z",
        "line": {"color": GREY, "width": 1},
    }
    corner = f"<sub>{side}</sub>H<sub>{bottom}</sub>" if bottom else ""
    notes = [
        {"x": 50, "y": 100, "text": "<b>H</b>", "yanchor": "bottom"},
        {"x": left, "y": bottom, "text": f"<b>{triangle.a}{corner}</b>", "yanchor": "top"},
        {"x": right, "y": bottom, "text": f"<b>{triangle.b}{corner}</b>", "yanchor": "top"},
    ]
    for step in range(1, 5):
        hydrogen = bottom + side * step / 5
        notes += [
            {"x": hydrogen / 2, "y": hydrogen, "text": f"{hydrogen:g}% H ", "xanchor": "right", "xshift": -6},
            {
                "x": left + side * step / 5,
                "y": bottom,
                "text": f"{side * step / 5:g}% {triangle.b}",
                "yanchor": "top",
            },
        ]
    margin = side / 11
    return figure.update_layout(
        shapes=[outline],
        annotations=[note | {"showarrow": False, "yshift": -5 * (note["y"] == bottom)} for note in notes],
        xaxis={"visible": False, "range": [left - margin, right + margin], "constrain": "domain"},
        yaxis={
            "visible": False,
            "range": [bottom - margin, 100 + margin],
            "scaleanchor": "x",
            "scaleratio": np.sqrt(3) / 2,
            "constrain": "domain",
        },
        legend=LEGEND_ABOVE,
        showlegend=True,
        height=500,
    )


def tc_against_pressure(
    curve: pd.DataFrame, pressure: float, reported: pd.DataFrame | None = None
) -> go.Figure:
    """A compound's curve with its 90% interval; ``reported`` are curated rows of that compound."""
    x, edge = curve["pressure_gpa"], {"mode": "lines", "line_width": 0, "hovertemplate": "%{y:.0f} K"}
    figure = go.Figure(
        [
            go.Scatter(x=x, y=curve["high"], name="90% high", showlegend=False, **edge),
            go.Scatter(
                x=x,
                y=curve["low"],
                name="90% interval",
                fill="tonexty",
                fillcolor=translucent(BLUE, 0.25),
                **edge,
            ),
            go.Scatter(
                x=x,
                y=curve["mean"],
                name="Predicted",
                mode="lines",
                line_color=BLUE,
                hovertemplate="%{y:.0f} K",
            ),
        ]
    )
    if reported is not None and len(reported):
        figure.add_scatter(
            x=reported["pressure_gpa"],
            y=reported["tc_k"],
            mode="markers",
            marker_color=ORANGE,
            name="Reported",
        )
    figure.add_vline(pressure, line={"color": GREY, "dash": "dash", "width": 1})
    return figure.update_layout(
        xaxis_title=LABELS["pressure_gpa"],
        yaxis={"title": "Tc (K)", "rangemode": "tozero"},
        legend=LEGEND_ABOVE,
        hovermode="x unified",
        height=330,
    )
