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
from screening.curation.lookup import method_in_words, report_in_words
from screening.figures.labels import ESTIMATE, LABELS, bar_below, readable, with_caveat
from screening.model.support import support_in_words
from screening.search.grid import PERCENTS
from screening.search.triangles import Triangle

_OUTLINE = {"color": "black", "width": 1}
IMPLAUSIBLE_GREYS = ("#9AA0A8", "#DADDE1")
IMPLAUSIBLE = "Implausible"


def triangle_map(
    triangle: Triangle,
    star: pd.Series,
    known: pd.DataFrame | None = None,
    column: str = "mean",
    min_hydrogen: int = 0,
) -> go.Figure:
    """``star`` is a row of any list, ``known`` is from ``Triangle.known``; ``min_hydrogen`` zooms in.

    A point with b% of B and h% of H lies at x = b + h / 2, y = h.
    """
    shown = PERCENTS[:, 2] >= min_hydrogen
    points, (_, b, hydrogen) = triangle.points[shown], PERCENTS[shown].T
    texts = np.array(_hover_texts(points), object)
    values, plausible = np.maximum(points[column].to_numpy(), 0), points["plausible"].to_numpy()

    def layer(rows: np.ndarray, **style: object) -> go.Heatmap:
        # Rows are offset by half a point, so each point covers two cells of half its width.
        cells, hovers = np.full((100, 200), np.nan, np.float32), np.full((100, 200), "", object)
        for half in (-1, 0):
            where = hydrogen[rows], (2 * b + hydrogen + half)[rows]
            cells[where], hovers[where] = values[rows], texts[rows]
        return go.Heatmap(
            x=np.arange(200) / 2 + 0.25,
            z=cells,
            hovertext=hovers,
            hoverinfo="text",
            hoverongaps=False,
            **style,
        )

    figure = go.Figure()
    if plausible.any():
        figure.add_trace(
            layer(plausible, colorscale=SEQUENTIAL, colorbar=bar_below(column, 0.5, 0.7), name=LABELS[column])
        )
    if not plausible.all():
        figure.add_trace(
            layer(
                ~plausible, colorscale=IMPLAUSIBLE_GREYS, showscale=False, showlegend=True, name=IMPLAUSIBLE
            )
        )
    if known is not None and len(known := known[known["h_percent"] >= min_hydrogen]):
        reports = known[["tc_k", "pressure_gpa", "method"]].to_numpy()
        figure.add_scatter(
            x=known["b_percent"] + known["h_percent"] / 2,
            y=known["h_percent"],
            mode="markers",
            marker={"size": 8, "color": "white", "line": _OUTLINE},
            hovertext=[
                f"<b>{name}</b><br>{report_in_words(*report)}"
                for name, report in zip(formula_labels(known["formula"]), reports, strict=True)
            ],
            hoverinfo="text",
            name="Reported",
        )
    ((_, star_b, star_hydrogen),) = triangle.percents([star["formula"]])
    if star_hydrogen >= min_hydrogen:
        (best,) = formula_labels([star["reduced_formula"]])
        figure.add_scatter(
            x=[star_b + star_hydrogen / 2],
            y=[star_hydrogen],
            mode="markers",
            marker={"symbol": "star", "size": 16, "color": RED, "line": _OUTLINE | {"color": "white"}},
            hovertext=_hover_texts(star.to_frame().T),
            hoverinfo="text",
            name=f"Best: {best}",
        )
    return with_caveat(_framed(figure, triangle, min_hydrogen), triangle_numbers(triangle)[shown], (1, 1))


def triangle_numbers(triangle: Triangle) -> pd.DataFrame:
    """A row per composition."""
    percents = pd.DataFrame(
        PERCENTS, columns=[f"{symbol} (at.%)" for symbol in (triangle.a, triangle.b, "H")]
    )
    columns = "formula", "reduced_formula", "pressure_gpa", *ESTIMATE, "lower_ci", "std"
    return percents.join(readable(triangle.points, columns))


def _hover_texts(points: pd.DataFrame) -> list[str]:
    numbers = points[["mean", "low", "high"]].to_numpy().tolist()
    return [
        f"<b>{formula}</b><br>Tc {mean:.0f} K (90%: {low:.0f}–{high:.0f} K)<br>{support}"
        for formula, (mean, low, high), support in zip(
            formula_labels(points["formula"]), numbers, support_in_words(points), strict=True
        )
    ]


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
        annotations=[
            note | {"showarrow": False, "yshift": -5 if note["y"] == bottom else 0} for note in notes
        ],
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
    """A compound's curve with its 90% interval, grey where implausible; ``reported`` are its reports."""
    figure, plausible = go.Figure(), curve["plausible"]
    # Each grey stretch reaches to the first plausible point, so that the curve has no gap.
    grey = ~(plausible & plausible.shift(1, fill_value=True) & plausible.shift(-1, fill_value=True))
    for rows, colour, name in ((grey, GREY, IMPLAUSIBLE), (plausible, BLUE, "Predicted, with 90% interval")):
        for index, (_, part) in enumerate(curve[rows].groupby((~rows).cumsum())):
            x, band = part["pressure_gpa"], translucent(colour, 0.25)
            edge = {"mode": "lines", "line_width": 0, "showlegend": False, "hoverinfo": "skip"}
            figure.add_scatter(x=x, y=part["high"], **edge)
            figure.add_scatter(x=x, y=part["low"], fill="tonexty", fillcolor=band, **edge)
            figure.add_scatter(
                x=x,
                y=part["mean"],
                name=name,
                mode="lines",
                line_color=colour,
                showlegend=index == 0,
                customdata=part[["low", "high"]],
                hovertemplate="%{y:.0f} K (90%: %{customdata[0]:.0f}–%{customdata[1]:.0f} K)<extra></extra>",
            )
    numbers = [readable(curve, ["pressure_gpa", *ESTIMATE])]
    if reported is not None:
        for method, rows in reported.groupby(reported["method"].map(method_in_words).str.capitalize()):
            marker = {"color": ORANGE, "symbol": "diamond" if method == "Measured" else "circle-open"}
            figure.add_scatter(
                x=rows["pressure_gpa"], y=rows["tc_k"], mode="markers", marker=marker, name=method
            )
            numbers.append(
                pd.DataFrame({LABELS["pressure_gpa"]: rows["pressure_gpa"], f"{method} Tc (K)": rows["tc_k"]})
            )
    figure.add_vline(pressure, line={"color": GREY, "dash": "dash", "width": 1})
    figure.update_layout(
        xaxis_title=LABELS["pressure_gpa"],
        yaxis={"title": "Tc (K)", "rangemode": "tozero"},
        legend=LEGEND_ABOVE | {"traceorder": "normal"},
        showlegend=True,
        hovermode="x",
        height=330,
    )
    return with_caveat(figure, pd.concat(numbers, ignore_index=True))
