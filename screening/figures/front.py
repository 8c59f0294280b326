"""Tc against the pressure that it needs: the candidates' Pareto front, beside the reported compounds."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.figures.style import BLUE, GREEN, GREY, LEGEND_ABOVE, RED, formula_labels, scatter
from screening.curation.lookup import method_in_words
from screening.figures.labels import LABELS, readable, with_caveat
from screening.search.shortlist import figure_of_merit

_MERITS = (1, 2, 3)
_PRESSURE, _TC, _MERIT, _KIND = LABELS["needed_pressure_gpa"], "Tc (K)", LABELS["merit"], "Kind"
_MARKERS = {
    "Calculated": {"color": GREY, "size": 5, "opacity": 0.5},
    "Reported": {"color": GREY, "size": 5, "opacity": 0.5},
    "Measured": {"color": GREEN, "size": 8, "symbol": "diamond"},
    "Shortlist": {"color": BLUE, "size": 8},
    "Pareto front": {"color": RED, "size": 11, "symbol": "circle-open", "line_width": 2},
}
_LABEL_GAP = 0.045  # of the Tc axis


def pareto_front(
    front: pd.DataFrame, top: pd.DataFrame, reports: pd.DataFrame | None, max_pressure: float
) -> go.Figure:
    """``front`` and ``top`` are from a `Shortlist`; ``max_pressure`` is the limit of ``top``."""
    end = max(front["needed_pressure_gpa"].max(), top["needed_pressure_gpa"].max(), max_pressure) + 30
    points = [_candidates(front, "Pareto front"), _candidates(top, "Shortlist")]
    numbers = pd.concat(points if reports is None else [*points, _reported(reports, end)], ignore_index=True)
    ceiling, figure = 1.12 * numbers[_TC].max(), go.Figure()
    pressures = np.linspace(0, end, 60)
    for merit in _MERITS:
        curve = merit / figure_of_merit(1, pressures)
        style = {"mode": "lines", "line": {"color": GREY, "dash": "dot", "width": 1}, "hoverinfo": "skip"}
        figure.add_scatter(x=pressures, y=curve, showlegend=False, **style)
        last = max(np.searchsorted(curve, 0.95 * ceiling) - 2, 0)
        figure.add_annotation(
            x=pressures[last],
            y=curve[last],
            text=f"merit {merit}",
            showarrow=False,
            xanchor="right",
            font_color=GREY,
        )
    for kind, marker in _MARKERS.items():
        if len(rows := numbers[numbers[_KIND] == kind].sort_values(_PRESSURE)):
            figure.add_trace(_points(rows, kind, marker))
    _name_front(figure, front, ceiling)
    figure.add_vline(max_pressure, line={"color": BLUE, "dash": "dash", "width": 1})
    figure.update_layout(
        xaxis={"title": _PRESSURE, "range": [-0.02 * end, end]},
        yaxis={"title": _TC, "range": [0, ceiling]},
        legend=LEGEND_ABOVE,
        height=520,
    )
    return with_caveat(figure, numbers, (0, 1))


def _candidates(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    columns = (
        "reduced_formula",
        "needed_pressure_gpa",
        "mean",
        "low",
        "high",
        "merit",
        "pressure_gpa",
        "status",
    )
    names = {LABELS["mean"]: _TC, LABELS["pressure_gpa"]: "Predicted at (GPa)"}
    return readable(table, columns).rename(columns=names).assign(**{_KIND: kind})


def _reported(reports: pd.DataFrame, end: float) -> pd.DataFrame:
    """Each compound's best figure of merit, measured and calculated."""
    rows = pd.DataFrame(
        {
            LABELS["reduced_formula"]: reports["formula"],
            _PRESSURE: reports["pressure_gpa"],
            _TC: reports["tc_k"],
            _MERIT: figure_of_merit(reports["tc_k"], reports["pressure_gpa"]),
            _KIND: reports["method"].map(method_in_words).str.capitalize(),
        }
    )
    rows = rows[rows[_PRESSURE] <= end].sort_values(_MERIT, ascending=False)
    return rows.drop_duplicates([LABELS["reduced_formula"], _KIND])


def _points(rows: pd.DataFrame, kind: str, marker: dict) -> go.Scatter | go.Scattergl:
    return scatter(len(rows))(
        x=rows[_PRESSURE],
        y=rows[_TC],
        mode="lines+markers" if kind == "Pareto front" else "markers",
        line={"shape": "hv", "width": 1.5, "color": marker["color"]},
        marker=marker,
        hovertext=formula_labels(rows[LABELS["reduced_formula"]]),
        customdata=rows[_MERIT],
        hovertemplate="<b>%{hovertext}</b><br>%{y:.0f} K, %{x:.0f} GPa, merit %{customdata:.1f}",
        name=kind,
    )


def _name_front(figure: go.Figure, front: pd.DataFrame, ceiling: float) -> None:
    """From the top down, skipping names that would overlap."""
    above = np.inf
    for row, name in zip(front.itertuples(), formula_labels(front["formula"]), strict=True):
        is_leftmost = row.rank == len(front)
        if above - row.mean > _LABEL_GAP * ceiling or is_leftmost:
            above, side = row.mean, "left" if is_leftmost else "right"
            place = {"x": row.needed_pressure_gpa, "y": row.mean, "xanchor": side, "yanchor": "bottom"}
            figure.add_annotation(text=name, showarrow=False, yshift=4, font_color=RED, **place)
