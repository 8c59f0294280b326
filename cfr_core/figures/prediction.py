"""Pictures of predictions for new compounds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import (
    BLUE,
    GREEN,
    GREY,
    LEGEND_ABOVE,
    ORANGE,
    RED,
    formula_labels,
    plain,
    scatter,
    translucent,
)

_SHOWN_FEATURES = 10
_REPORTED = {
    "formula": "Formula",
    "tc": "Reported Tc (K)",
    "year": "Year",
    "reference": "Reference",
    "mark": "Mark",
}


def prediction_intervals(labels: Sequence[str] | np.ndarray, answers: pd.DataFrame, title: str) -> go.Figure:
    """``answers`` has ``value``, ``low``, ``high`` and ``supported``, and perhaps the reported ``tc``."""
    rows, figure = np.arange(len(labels)), go.Figure()
    hover = np.array(formula_labels(labels))
    for name, colour, mask in (
        ("Predicted", BLUE, answers["supported"]),
        ("Unsupported", GREY, ~answers["supported"]),
    ):
        part = answers[mask]
        figure.add_scatter(
            x=part["value"],
            y=rows[mask],
            error_x={"array": part["high"] - part["value"], "arrayminus": part["value"] - part["low"]},
            mode="markers",
            marker={"color": colour, "size": 11},
            hovertext=hover[mask],
            hoverinfo="text+x",
            name=name,
        )
    numbers = {"Compound": labels, **_estimates(answers, title)}
    if "tc" in answers:
        numbers["Reported Tc (K)"] = reported = answers["tc"].mask(answers["mark"].astype(bool)).to_numpy()
        marker = {"color": ORANGE, "size": 9, "symbol": "diamond"}
        figure.add_scatter(x=reported, y=rows, mode="markers", marker=marker, name="Reported")
    axis = {"tickvals": rows, "ticktext": hover, "range": [len(rows) - 0.5, -0.5], "zeroline": False}
    figure.update_layout(
        xaxis={"title": plain(title), "showgrid": True},
        yaxis=axis,
        legend=LEGEND_ABOVE,
        height=140 + 34 * max(len(rows), 4),
    )
    return with_numbers(figure, numbers)


def _estimates(answers: pd.DataFrame, title: str) -> dict[str, np.ndarray]:
    headings = {
        "value": f"Predicted {title}",
        "low": f"Interval low, {title}",
        "high": f"Interval high, {title}",
        "chance": "Chance of superconducting",
        "support": "Support",
    }
    return {heading: answers[name].to_numpy() for name, heading in headings.items() if name in answers}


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
    with_numbers(figure, {"Feature": ["Average", *names], f"Contribution to {title}": [base, *steps]})
    return figure.update_layout(
        xaxis={"title": plain(title), "range": [low - 0.12 * (high - low), high + 0.12 * (high - low)]},
        yaxis={
            "tickvals": rows,
            "ticktext": list(map(plain, names)),
            "range": [len(rows) + 0.3, -0.6],
            "zeroline": False,
        },
    )


def series_curve(
    curve: pd.DataFrame | None, title: str, published: pd.DataFrame | None, own: pd.DataFrame | None
) -> go.Figure:
    """From a DopingSeries' ``curve``, ``published`` and ``measured``, any of which may be absent."""
    figure, tables = go.Figure(), []
    if curve is not None:
        _add_curve(figure, curve)
        tables.append(pd.DataFrame({"x": curve["x"].to_numpy(), **_estimates(curve, title)}))
    if published is not None:
        _add_reports(figure, published, "x")
        tables.append(published[["x", *_REPORTED]].rename(columns=_REPORTED))
    if own is not None:
        figure.add_scatter(
            x=own["x"],
            y=own["target"],
            hovertext=formula_labels(own["formula"]),
            name="In the model's data",
            mode="markers",
            marker={"color": GREEN, "size": 9, "symbol": "diamond"},
        )
        tables.append(own.rename(columns={"formula": "Formula", "target": f"Known {title}"}))
    figure.update_layout(
        xaxis_title="x", yaxis_title=plain(title), legend=LEGEND_ABOVE | {"traceorder": "normal"}
    )
    return with_numbers(figure, pd.concat(tables))


def _add_curve(figure: go.Figure, curve: pd.DataFrame) -> None:
    x, backed = curve["x"].to_numpy(), curve["supported"].to_numpy()
    if "low" in curve:
        # One closed outline for each stretch that the data back.
        stretches = np.split(np.arange(len(x)), np.flatnonzero(np.diff(backed)) + 1)
        for number, rows in enumerate(rows for rows in stretches if backed[rows[0]]):
            figure.add_scatter(
                x=np.r_[x[rows], x[rows][::-1]],
                y=np.r_[curve["high"].iloc[rows], curve["low"].iloc[rows][::-1]],
                name="Interval",
                mode="none",
                fill="toself",
                fillcolor=translucent(BLUE, 0.18),
                hoverinfo="skip",
                showlegend=number == 0,
            )
    if not backed.all():
        bordering = np.convolve(~backed, [1, 1, 1], "same") > 0
        faded = {"color": GREY, "width": 2, "dash": "dot"}
        values = curve["value"].where(bordering)
        figure.add_scatter(
            x=x, y=values, hovertext=curve["support"].map(plain), name="Unsupported", mode="lines", line=faded
        )
    figure.add_scatter(
        x=x, y=curve["value"].where(backed), name="Predicted", mode="lines", line={"color": BLUE, "width": 3}
    )


def _add_reports(figure: go.Figure, reports: pd.DataFrame, x: str) -> None:
    for mark, part in reports.groupby(reports["mark"].map(str)):
        figure.add_trace(
            scatter(len(part))(
                x=part[x],
                y=part["tc"],
                hovertext=formula_labels(part["formula"] + "\n" + part["reference"]),
                name=f"Reported, {mark}" if mark else "Reported",
                mode="markers",
                marker={
                    "color": ORANGE,
                    "size": 7,
                    "opacity": 0.7,
                    "symbol": "circle-open" if mark else "circle",
                },
            )
        )


def reports_by_year(reports: pd.DataFrame) -> go.Figure:
    """``reports`` are rows of ``measured``."""
    figure = go.Figure()
    _add_reports(figure, reports, "year")
    figure.update_layout(
        xaxis={"title": "Year", "tickformat": "d"},
        yaxis={"title": "Tc (K)", "rangemode": "tozero"},
        legend=LEGEND_ABOVE,
    )
    return with_numbers(figure, reports[list(_REPORTED)].rename(columns=_REPORTED))
