"""Which features matter: the SHAP ranking, mixed axes and invariant groups."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from cfr_core.descriptors import describe_feature
from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import (
    BLUE,
    GREEN,
    GREY,
    LEGEND_ABOVE,
    ORANGE,
    RED,
    SEQUENTIAL,
    column_name,
    formula_labels,
    plain,
    with_unit,
)
from cfr_core.qeg.axes import Axes
from cfr_core.qeg.importance.invariants import INVARIANT, InvariantSearch
from cfr_core.qeg.importance.ranking import Explanation, Ranking
from cfr_core.qeg.mixing.features import MixedFeatures
from cfr_core.qeg.mixing.genetic_search import ParetoFront

_SWARM_BINS = 60
_ROW_PIXELS = 26


def importance_bars(ranking: Ranking, *, top: int = 15) -> go.Figure:
    columns = ranking.columns[:top]
    figure = go.Figure(
        go.Bar(
            x=ranking.importance[:top],
            y=_labels(columns),
            orientation="h",
            marker_color=BLUE,
            name="Mean |SHAP|",
            customdata=[plain(describe_feature(column).meaning) for column in columns],
            hovertemplate="<b>%{y}</b>: %{x:.3g}<br>%{customdata}<extra></extra>",
        )
    )
    figure.update_xaxes(title=with_unit("Mean |SHAP value|", ranking.unit))
    figure.update_yaxes(autorange="reversed", type="category", dtick=1).update_layout(height=_height(columns))
    importance = {column_name("Mean |SHAP value|", ranking.unit): ranking.importance[:top]}
    return with_numbers(figure, {"Feature": _names(columns), **importance})


def shap_beeswarm(ranking: Ranking, explanation: Explanation, *, top: int = 15) -> go.Figure:
    """A dot per compound and feature: what the feature adds to its prediction, coloured by the feature."""
    columns, names = ranking.columns[:top], formula_labels(explanation.names)
    figure = go.Figure()
    for row, label in enumerate(_labels(columns)):
        shap, values = explanation.shap[:, row], explanation.features[:, row]
        low, high = np.quantile(values, [0.02, 0.98])
        figure.add_scattergl(
            x=shap,
            y=row + _swarm_offsets(shap),
            mode="markers",
            marker={
                "color": np.clip((values - low) / (high - low or 1), 0, 1),
                "coloraxis": "coloraxis",
                "size": 4,
            },
            name=label,
            text=names,
            customdata=values,
            hovertemplate="<b>%{text}</b><br>Feature: %{customdata:.4g}<br>SHAP: %{x:.3g}<extra></extra>",
        )
    bar = {
        "title": {"text": "Feature value", "side": "right"},
        "tickvals": [0, 1],
        "ticktext": ["Low", "High"],
    }
    figure.update_xaxes(title=with_unit("SHAP value", ranking.unit))
    figure.update_yaxes(tickvals=np.arange(len(columns)), ticktext=_labels(columns), zeroline=False)
    numbers = {
        "Sample": np.tile(explanation.names, len(columns)),
        "Feature": np.repeat(_names(columns), len(names)),
        "Feature value": explanation.features[:, : len(columns)].T.ravel(),
        column_name("SHAP value", ranking.unit): explanation.shap[:, : len(columns)].T.ravel(),
    }
    return with_numbers(figure, numbers).update_layout(
        coloraxis={
            "colorscale": [BLUE, GREY, RED],
            "cmin": 0,
            "cmax": 1,
            "colorbar": bar | {"thickness": 12},
        },
        yaxis_range=(len(columns) - 0.5, -0.5),
        showlegend=False,
        height=_height(columns),
    )


def cumulative_importance(ranking: Ranking) -> go.Figure:
    curve = go.Scatter(
        x=np.arange(1, len(ranking.columns) + 1),
        y=ranking.cumulative,
        text=_labels(ranking.columns),
        mode="lines+markers",
        marker={"color": BLUE, "size": 4},
        name="Cumulative share",
        hovertemplate="%{x}. %{text}: %{y:.0%}<extra></extra>",
    )
    figure = go.Figure(curve).update_xaxes(title="Number of features", rangemode="tozero")
    figure.update_yaxes(title="Share of the total importance", tickformat=".0%", range=(0, 1.02))
    numbers = {"Rank": curve.x, "Feature": _names(ranking.columns), "Cumulative share": ranking.cumulative}
    return with_numbers(figure, numbers)


def mixing_loadings(axes: Axes, mixing: MixedFeatures, *, top: int = 10) -> go.Figure:
    """The loadings of the features that move each mixed axis most."""
    figure = make_subplots(mixing.n_components, 1, subplot_titles=axes.labels, vertical_spacing=0.12)
    for index, (weights, influence) in enumerate(
        zip(mixing.weights_.T, np.abs(mixing.influence().T), strict=True)
    ):
        shown = np.argsort(-influence, kind="stable")[:top]
        figure.add_bar(
            x=weights[shown],
            y=_labels(axes.columns[column] for column in shown),
            orientation="h",
            marker_color=np.where(weights[shown] > 0, BLUE, ORANGE),
            name=axes.labels[index],
            customdata=influence[shown],
            hovertemplate="<b>%{y}</b><br>Loading %{x:.3f}; %{customdata:.1%} of the axis<extra></extra>",
            row=index + 1,
            col=1,
        )
    loading = "Exponent" if mixing.form == "power" else "Coefficient"
    figure.update_xaxes(title=loading, row=mixing.n_components)
    figure.update_yaxes(autorange="reversed", type="category", dtick=1).update_annotations(font_size=14)
    figure.update_layout(
        showlegend=False, height=mixing.n_components * (_height(axes.columns[:top]) - 60) + 60
    )
    weights = {
        f"{loading}, {label.lower()}": own for label, own in zip(axes.labels, mixing.weights_.T, strict=True)
    }
    return with_numbers(figure, {"Feature": _names(axes.columns), **weights})


def pareto_front(front: ParetoFront, *, chosen: int) -> go.Figure:
    """The first two objectives as position and the third as colour. Points are numbered from 1."""
    names, values = front.names, front.values
    hover = "".join(f"<br>{name}: %{{customdata[{index + 1}]:.3g}}" for index, name in enumerate(names))
    colour = {"color": values[:, 2], "colorscale": SEQUENTIAL, "size": 10}
    bar = {"title": {"text": names[2], "side": "right"}, "thickness": 12, "exponentformat": "power"}
    figure = go.Figure(
        go.Scatter(
            x=values[:, 0],
            y=values[:, 1],
            mode="markers",
            marker=colour | {"colorbar": bar, "line": {"color": GREY, "width": 0.5}},
            customdata=np.column_stack([np.arange(1, len(values) + 1), values]),
            hovertemplate=f"<b>Point %{{customdata[0]}}</b>{hover}<extra></extra>",
            name="Pareto front",
        )
    )
    for name, point, symbol, ink in (
        ("Utopia point", front.utopia, "star-open", RED),
        ("In use", chosen, "circle-open", GREEN),
    ):
        marker = {"symbol": symbol, "size": 22, "color": ink, "line_width": 2}
        figure.add_scatter(
            x=values[[point], 0],
            y=values[[point], 1],
            mode="markers",
            marker=marker,
            name=name,
            hoverinfo="skip",
        )
    figure.update_xaxes(title=names[0]).update_yaxes(title=names[1], exponentformat="power")
    points = np.arange(len(values))
    numbers = pd.DataFrame(values, columns=list(names)).assign(**{"In use": points == chosen})
    return with_numbers(
        figure.update_layout(legend=LEGEND_ABOVE), numbers.set_axis(points + 1).reset_index(names="Point")
    )


def gradient_alignment(search: InvariantSearch, *, pair: int = 0) -> go.Figure:
    """The two sensitivities of one pair, row by row: an invariant group puts them on a line through zero."""
    first, second, verdict, ratio, _ = search.pairs.iloc[pair]
    x, y = search.sensitivities[first].to_numpy(), search.sensitivities[second].to_numpy()
    marker = {"color": GREEN if verdict == INVARIANT else BLUE, "size": 5, "opacity": 0.6}
    figure = go.Figure(go.Scatter(x=x, y=y, mode="markers", marker=marker, name="Rows"))
    if np.isfinite(ratio):
        ends = np.array([min(x.min(), 0), max(x.max(), 0)])
        line = {"color": GREY, "dash": "dot"}
        figure.add_scatter(
            x=ends, y=ratio * ends, mode="lines", line=line, name=f"Best line: b / a = {ratio:.3g}"
        )
    x_title, y_title = (f"x ∂f/∂x for {label}" for label in _names((first, second)))
    figure.update_layout(xaxis_title=plain(x_title), yaxis_title=plain(y_title), legend=LEGEND_ABOVE)
    return with_numbers(figure, {x_title: x, y_title: y})


def _names(columns: Iterable[str]) -> list[str]:
    return [describe_feature(column).label for column in columns]


def _labels(columns: Iterable[str]) -> list[str]:
    return list(map(plain, _names(columns)))


def _height(rows: tuple[str, ...]) -> int:
    return 140 + _ROW_PIXELS * len(rows)


def _swarm_offsets(values: np.ndarray) -> np.ndarray:
    """Heights that pile close values alternately above and below the line."""
    bins = np.digitize(values, np.linspace(values.min(), values.max(), _SWARM_BINS))
    order = np.argsort(bins, kind="stable")
    places = np.empty(len(values))
    places[order] = np.arange(len(values)) - np.searchsorted(bins[order], bins[order])
    return 0.4 * np.ceil(places / 2) * (-1) ** places / max(places.max() / 2, 4)
