"""Pictures of a search: the space, the best so far, and a replay."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import (
    BLUE,
    GREY,
    LEGEND_ABOVE,
    ORANGE,
    RED,
    SEQUENTIAL,
    column_name,
    plain,
    translucent,
)
from cfr_core.planning.goal import Goal
from cfr_core.planning.landscape import Landscape, Layer, Shape
from cfr_core.planning.logbook import ROUND, Logbook, Outcome, sample_names
from cfr_core.planning.replays import Replay, Strategy

_PIXELS, _MOST_POINTS = 160, 1000
_HEIGHT = np.sqrt(3) / 2
# The first element is at the bottom right, the second on top and the third at the bottom left.
_CORNERS = np.array([[1, 0], [0.5, _HEIGHT], [0, 0]])
_STRATEGIES = {
    Strategy.SUGGESTED: ("Suggested", BLUE, "solid"),
    Strategy.PREDICTED: ("Best prediction", ORANGE, "solid"),
    Strategy.RANDOM: ("Random", GREY, "dash"),
}


def space_figure(view: Landscape, uncertainty: bool = False) -> go.Figure:
    """The prediction, or the interval's width, under the measured samples and the numbered batch.

    A curve shows both at once.
    """
    figure = _curve(view) if view.shape == Shape.CURVE else _plane(view, uncertainty)
    figure.update_layout(legend=LEGEND_ABOVE, height=470)

    def numbers() -> pd.DataFrame:
        layers = {"batch": view.batch, "measured": view.measured, "candidate": view.candidates}
        parts = [
            pd.DataFrame(
                {"kind": kind}
                | dict(zip(view.axes, layer.places.T, strict=True))
                | {
                    name: column.to_numpy()
                    for part in (layer.samples, layer.values)
                    for name, column in part.items()
                }
            )
            for kind, layer in layers.items()
        ]
        ends = {end: column_name(f"90% {end}", view.unit) for end in ("low", "high")}
        names = {"value": column_name(view.quantity, view.unit), "below": "upper limit", **ends}
        return pd.concat(parts).rename(columns=names)

    return with_numbers(figure, numbers)


def _curve(view: Landscape) -> go.Figure:
    order = np.argsort(view.candidates.places[:, 0])
    x, answers = view.candidates.places[order, 0], view.candidates.values.iloc[order]
    figure = go.Figure()
    if answers["low"].notna().any():
        figure.add_scatter(
            x=np.r_[x, x[::-1]],
            y=np.r_[answers["low"], answers["high"][::-1]],
            fill="toself",
            fillcolor=translucent(BLUE, 0.18),
            mode="none",
            name="90% interval",
            hoverinfo="skip",
        )
    if answers["value"].notna().any():
        figure.add_scatter(x=x, y=answers["value"], mode="lines", line_color=BLUE, name="Predicted")
    # Without a model the batch has no height, so it sits under the measurements.
    ground = np.min(view.measured.values["value"].to_numpy(), initial=0)
    _add_samples(
        figure,
        view,
        np.c_[view.measured.places, view.measured.values["value"]],
        np.c_[view.batch.places, view.batch.values["value"].fillna(ground)],
    )
    return figure.update_layout(
        xaxis_title=plain(view.axes[0]), yaxis_title=plain(column_name(view.quantity, view.unit))
    )


def _plane(view: Landscape, uncertainty: bool) -> go.Figure:
    def flat(layer: Layer) -> np.ndarray:
        return layer.places / 100 @ _CORNERS if view.shape == Shape.TRIANGLE else layer.places

    answers, places = view.candidates.values, flat(view.candidates)
    shade = (answers["high"] - answers["low"] if uncertainty else answers["value"]).to_numpy()
    label = plain(column_name("Width" if uncertainty else view.quantity, view.unit))
    colours = {
        "colorscale": "Purples" if uncertainty else SEQUENTIAL,
        "colorbar": {"title": {"text": label, "side": "right"}, "thickness": 12, "len": 0.8},
    }
    figure = go.Figure(layout={"coloraxis": colours})
    is_flat = np.linalg.matrix_rank(places - places[0], rtol=1e-9) < 2
    if np.isnan(shade).all():
        marker = {"color": translucent(GREY, 0.3), "size": 3}
        figure.add_scatter(x=places[:, 0], y=places[:, 1], mode="markers", marker=marker, name="Candidates")
    elif view.shape == Shape.PROJECTION or is_flat:
        figure.add_scatter(
            x=places[:, 0],
            y=places[:, 1],
            mode="markers",
            marker={"color": shade, "coloraxis": "coloraxis", "size": 7},
            hovertext=_hover(view.candidates, shade),
            hoverinfo="text",
            showlegend=False,
        )
    else:
        from scipy.interpolate import griddata

        x, y = np.linspace(places.min(axis=0), places.max(axis=0), _PIXELS).T
        z = griddata(places, shade, tuple(np.meshgrid(x, y)), rescale=True).astype(np.float32)
        hover = f"{label}: %{{z:.3g}}<extra></extra>"
        figure.add_heatmap(x=x, y=y, z=z, coloraxis="coloraxis", hoverongaps=False, hovertemplate=hover)
    if view.shape == Shape.TRIANGLE:
        _frame_triangle(figure, view.axes)
    else:
        for axis, title in zip(("xaxis", "yaxis"), view.axes, strict=True):
            has_scale = view.shape == Shape.MAP
            figure.layout[axis].update(
                title=plain(title), showgrid=False, zeroline=False, showticklabels=has_scale
            )
    _add_samples(figure, view, flat(view.measured), flat(view.batch))
    return figure


def _frame_triangle(figure: go.Figure, elements: tuple[str, ...]) -> None:
    unmarked = {"mode": "lines", "hoverinfo": "skip", "showlegend": False}
    grid = [
        point
        for share in (0.2, 0.4, 0.6, 0.8)
        for corner in range(3)
        for point in (
            *(share * _CORNERS[corner] + (1 - share) * np.delete(_CORNERS, corner, 0)),
            [np.nan] * 2,
        )
    ]
    for points, colour, width in (
        (np.array(grid), translucent(GREY, 0.4), 0.7),
        (_CORNERS[[0, 1, 2, 0]], GREY, 3),
    ):
        figure.add_scatter(x=points[:, 0], y=points[:, 1], line={"color": colour, "width": width}, **unmarked)
    for element, (x, y) in zip(elements, _CORNERS, strict=True):
        figure.add_annotation(x=x, y=y, text=f"<b>{element}</b>", showarrow=False, yshift=22 if y else -22)
    figure.update_layout(
        xaxis={"visible": False, "range": [-0.06, 1.06], "constrain": "domain"},
        yaxis={"visible": False, "range": [-0.11, _HEIGHT + 0.11], "scaleanchor": "x", "constrain": "domain"},
    )


def _add_samples(figure: go.Figure, view: Landscape, measured: np.ndarray, batch: np.ndarray) -> None:
    values, below = (view.measured.values[name].to_numpy() for name in ("value", "below"))
    hover = np.array(_hover(view.measured, values), object)
    for name, rows, symbol in (("Measured", ~below, "circle"), ("Upper limit", below, "triangle-down")):
        if rows.any():
            figure.add_scatter(
                x=measured[rows, 0],
                y=measured[rows, 1],
                mode="markers",
                marker={"color": "white", "size": 7, "symbol": symbol, "line": {"color": "#333", "width": 1}},
                name=name,
                hovertext=hover[rows],
                hoverinfo="text+name",
            )
    figure.add_scatter(
        x=batch[:, 0],
        y=batch[:, 1],
        mode="markers+text",
        marker={"color": RED, "size": 19, "line": {"color": "white", "width": 1.5}},
        text=[str(rank) for rank in range(1, len(batch) + 1)],
        textfont={"color": "white"},
        name="Batch",
        hovertext=_hover(view.batch, view.batch.values["value"].to_numpy()),
        hoverinfo="text",
        cliponaxis=False,
    )


def _hover(layer: Layer, values: np.ndarray) -> list[str]:
    pairs = zip(sample_names(layer.samples), values, strict=True)
    return [plain(name if np.isnan(value) else f"{name}: {value:.3g}") for name, value in pairs]


def progress_figure(book: Logbook, goal: Goal) -> go.Figure:
    """Every result by its round, and the best so far."""
    progress, figure = book.progress(goal), go.Figure()
    results = book.results.dropna(subset="value")
    results = results[(results.index >= book.own) | (results.index % (1 + book.own // _MOST_POINTS) == 0)]
    figure.add_scatter(
        x=results[ROUND],
        y=results["value"],
        mode="markers",
        marker={
            "color": translucent(GREY, 0.7),
            "size": 8,
            "symbol": np.where(results["outcome"] == Outcome.BELOW, "triangle-down", "circle"),
        },
        name="Result",
        hovertext=list(map(plain, sample_names(book.samples.loc[results.index]))),
        hoverinfo="text+y",
    )
    line = {"color": BLUE, "shape": "hv", "width": 3}
    figure.add_scatter(
        x=progress[ROUND], y=progress["best"], mode="lines+markers", line=line, name="Best so far"
    )
    if not isinstance(goal, str):
        figure.add_hline(goal, line={"color": GREY, "dash": "dash"})
    axis = {
        "title": "Round",
        "dtick": 1 + book.last_round // 12,
        "range": [-0.4, max(book.last_round, 1) + 0.4],
    }
    figure.update_layout(
        xaxis=axis | {"zeroline": False}, yaxis_title=plain(book.title), legend=LEGEND_ABOVE, height=380
    )
    best = book.samples.loc[progress["row"]].reset_index(drop=True)
    return with_numbers(
        figure,
        pd.concat([progress[ROUND], best, progress["best"].rename(f"Best {book.title}")], axis="columns"),
    )


def replay_figure(replay: Replay) -> go.Figure:
    """How soon each way of picking finds a top sample."""
    found, figure = 100 * replay.found_by(), go.Figure()
    for strategy, (name, colour, dash) in _STRATEGIES.items():
        if strategy in found:
            line = {"color": colour, "dash": dash, "shape": "linear" if strategy == Strategy.RANDOM else "hv"}
            figure.add_scatter(x=found.index, y=found[strategy], mode="lines", line=line, name=name)
    figure.update_layout(
        xaxis_title="Experiments",
        yaxis={"title": "Searches that found one (%)", "range": [0, 102]},
        legend=LEGEND_ABOVE,
        hovermode="x unified",
    )
    names = {strategy.value: f"{name}: found (%)" for strategy, (name, *_) in _STRATEGIES.items()}
    return with_numbers(figure, found.rename(columns=names).reset_index(names="Experiments"))
