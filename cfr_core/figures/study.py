"""Pictures of a model comparison."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.evaluation.ranks import RankTest
from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import (
    BLUE,
    GREY,
    LEGEND_ABOVE,
    ORANGE,
    PALETTE,
    RED,
    column_name,
    translucent,
    with_unit,
)
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.result import StudyResult
from cfr_core.studies.roster import UPPER_ESTIMATES

SCORES = {
    "rmse": "RMSE",
    "average_precision": "Average precision",
    "pool_rmse": "RMSE on the mixed pool",
    "seconds": "CPU seconds to fit and predict",
}


def _score_title(result: StudyResult, score: str) -> str:
    return with_unit(SCORES[score], result.unit if "rmse" in score else "")


def _by_model(result: StudyResult, scores: pd.DataFrame, score: str) -> pd.DataFrame:
    measure = column_name(SCORES[score], result.unit if "rmse" in score else "")
    return scores.rename(columns=lambda model: f"{result.label(model)}: {measure}").rename_axis(columns=None)


def score_boxes(result: StudyResult, protocol: SplitKind, score: str) -> go.Figure:
    """A box per model over the runs, best on top."""
    runs = result.by_run(protocol, score)
    order = runs.median().sort_values(ascending=score == "average_precision").index
    colours = {model: ORANGE if model in UPPER_ESTIMATES else BLUE for model in order}
    boxes = [
        go.Box(
            x=runs[model].dropna(),
            name=result.label(model),
            marker={"color": colour, "size": 4},
            line_width=1.5,
        )
        for model, colour in colours.items()
    ]
    spans_decades = runs.median().max() > 5 * runs.median().min() > 0 and score != "average_precision"
    axis = {"title": _score_title(result, score), "showgrid": True} | (
        {"type": "log", "dtick": 1 if score == "seconds" else "D2", "tickformat": "~g"}
        if spans_decades
        else {}
    )
    figure = go.Figure(boxes).update_layout(
        showlegend=False, xaxis=axis, yaxis_dtick=1, height=130 + 24 * max(len(order), 7)
    )
    numbers = _by_model(result, runs[order[::-1]], score).reset_index(drop=True)
    return with_numbers(figure, numbers.rename(lambda row: row + 1).reset_index(names="Run"))


def forward_curves(result: StudyResult, score: str) -> go.Figure:
    """The median score against the cut."""
    medians = result.by_run(SplitKind.FORWARD, score).groupby("cut").median()
    figure = go.Figure()
    for position, (model, curve) in enumerate(medians.items()):
        line = {
            "color": PALETTE[position % len(PALETTE)],
            "dash": ("solid", "dash", "dot")[position // len(PALETTE)],
        }
        figure.add_scatter(
            x=100 * curve.index, y=curve, name=result.label(model), mode="lines+markers", line=line
        )
    cuts = "Rows short of the cut (%)"
    figure.update_layout(xaxis_title=cuts, yaxis_title=_score_title(result, score), legend=LEGEND_ABOVE)
    numbers = _by_model(result, medians, score).rename(lambda cut: round(100 * cut))
    return with_numbers(figure, numbers.reset_index(names=cuts))


def _pair_heatmap(table: pd.DataFrame, **heatmap: object) -> go.Figure:
    values = np.where(np.eye(len(table), dtype=bool), np.nan, table)
    trace = go.Heatmap(
        z=values, x=list(table.columns), y=list(table.index), xgap=2, ygap=2, hoverongaps=False, **heatmap
    )
    axes = {"showgrid": False, "dtick": 1}
    figure = go.Figure(trace).update_layout(
        xaxis=axes, yaxis=axes | {"autorange": "reversed"}, height=260 + 20 * max(len(table), 7)
    )
    first, second = np.triu_indices(len(table), 1)
    pairs = {"Model": table.index[first], "Other model": table.index[second]}
    return with_numbers(figure, pairs | {str(heatmap["name"]): values[first, second]})


def posthoc_heatmap(test: RankTest) -> go.Figure:
    bands = (
        (0, 0.001, BLUE),
        (0.001, 0.01, "#4A9FD0"),
        (0.01, 0.05, "#A5CFE8"),
        (0.05, 0.1, translucent(GREY, 0.2)),
    )
    return _pair_heatmap(
        test.pairwise,
        name="p-value",
        zmin=0,
        zmax=0.1,
        colorscale=[[edge / 0.1, colour] for low, high, colour in bands for edge in (low, high)],
        colorbar={
            "tickvals": [0.001, 0.01, 0.05, 0.085],
            "ticktext": ["0.001", "0.01", "0.05", "no difference<br>shown"],
            "title": "p",
            "thickness": 12,
        },
        hovertemplate="%{y} and %{x}: p = %{z:.2g}<extra></extra>",
    )


def kappa_heatmap(kappa: pd.DataFrame) -> go.Figure:
    return _pair_heatmap(
        kappa,
        name="kappa",
        zmin=0,
        zmax=1,
        colorscale="Blues",
        texttemplate="%{z:.2f}",
        colorbar={"title": "κ", "thickness": 12},
        hovertemplate="%{y} and %{x}: κ = %{z:.3f}<extra></extra>",
    )


def critical_difference_diagram(test: RankTest) -> go.Figure:
    """Mean ranks on one axis; a bar joins models that the test cannot tell apart."""
    ranks, groups = test.mean_ranks, test.indistinct_groups()
    count, half = len(ranks), (len(ranks) + 1) // 2
    top = 0.45 * len(groups) + 0.9
    figure = go.Figure()
    for position, (model, rank) in enumerate(ranks.items()):
        on_left = position < half
        depth, edge = -top - min(position, count - 1 - position), 0.8 if on_left else count + 0.2
        figure.add_shape(
            type="path", path=f"M{rank},0 L{rank},{depth} L{edge},{depth}", line={"color": GREY, "width": 1.2}
        )
        figure.add_annotation(
            x=edge,
            y=depth,
            text=f"{model} ({rank:.1f})",
            xanchor="right" if on_left else "left",
            showarrow=False,
        )
    for level, (first, last) in enumerate(groups, 1):
        ends = {
            "x0": ranks.iloc[first] - 0.03,
            "x1": ranks.iloc[last] + 0.03,
            "y0": -0.45 * level,
            "y1": -0.45 * level,
        }
        figure.add_shape(type="line", line={"color": RED, "width": 4}, **ends)
    figure.add_scatter(
        x=ranks,
        y=np.zeros(count),
        hovertext=list(ranks.index),
        hoverinfo="text+x",
        mode="markers",
        marker={"color": BLUE, "size": 9},
        name="mean rank",
    )
    room = 0.42 * count
    figure.update_layout(
        xaxis={
            "title": "Mean rank (1 is best)",
            "side": "top",
            "range": [0.8 - room, count + 0.2 + room],
            "tickvals": list(range(1, count + 1)),
            "zeroline": False,
        },
        yaxis={"visible": False, "range": [-top - half + 0.4, 0.4]},
        height=int(130 + 26 * (top + half)),
    )
    numbers = {"Model": ranks.index, "Mean rank": ranks.to_numpy()}
    return with_numbers(figure, numbers | {"Critical difference": test.critical_difference})
