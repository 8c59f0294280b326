"""Probability maps and the grids behind them. A 3D grid is drawn as slices along its first axis."""

from itertools import chain, repeat
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from cfr_core.figures.style import (
    BLUE,
    GREY,
    LEGEND_ABOVE,
    ORANGE,
    RED,
    SEQUENTIAL,
    SKY,
    formula_labels,
    plain,
)
from cfr_core.qeg.maps import MapResult, ProbabilityMap

_MAX_POINTS_PER_CLASS = 8000
_MAX_CANDIDATES = 2000
_MAX_NAMED_CANDIDATES = 12
_SLICES_PER_ROW = 5
_UNSUPPORTED, _VEIL = "Unsupported: no data", "#C4C9D0"
_CLASS_MARKERS = (
    {"color": SKY, "size": 4, "opacity": 0.55},
    {"color": RED, "size": 5, "symbol": "diamond", "opacity": 0.8},
)


def probability_map(
    result: MapResult,
    *,
    rule: str = "posterior",
    compounds: str = "all",
    candidates: pd.DataFrame | None = None,
) -> go.Figure:
    """The map with "all", the "held-out" or "none" of its compounds, and named, scored ``candidates``.

    Bins without a training row are greyed out.
    """
    fitted, grid = result.map, result.map.classifier
    is_posterior = rule == "posterior"
    values = grid.posterior_grids()[1] if is_posterior else grid.paper_score_grid()
    title = f"P({plain(fitted.class_names[1])})" if is_posterior else "Paper's score"
    is_supported = grid.counts_.sum(axis=0) > 0
    top = 1.0 if is_posterior else float(values.max())

    if values.ndim == 1:
        figure = _probability_bars(fitted, values, is_supported, title)
    else:
        planes, supports = (
            values.reshape(-1, *values.shape[-2:]),
            is_supported.reshape(-1, *values.shape[-2:]),
        )
        titles = [slice_label(fitted, index) for index in range(len(planes))] if values.ndim == 3 else [""]
        figure = _panels(fitted, titles)
        for index, (plane, supported) in enumerate(zip(planes, supports, strict=True)):
            figure.add_traces(
                [trace.update(_on_panel(index)) for trace in _plane(fitted, plane, supported, title)]
            )
        bar = {"title": {"text": title, "side": "right"}, "thickness": 14}
        figure.update_layout(coloraxis={"colorscale": SEQUENTIAL, "cmin": 0, "cmax": top, "colorbar": bar})

    if result.rows is not None and compounds != "none":
        rows = result.rows[result.rows.held_out] if compounds == "held-out" else result.rows
        for label, (name, marker) in enumerate(zip(fitted.class_names, _CLASS_MARKERS, strict=True)):
            members = rows[(rows.target >= fitted.threshold) == label]
            members = members.sample(min(len(members), _MAX_POINTS_PER_CLASS), random_state=0)
            detail = f"{plain(result.target_label)}: %{{customdata[1]:.4g}}"
            _add_points(
                figure, fitted, members, label * top, detail, name=plain(name), marker=marker, mode="markers"
            )
    if candidates is not None and len(candidates):
        _add_candidates(figure, fitted, candidates.head(_MAX_CANDIDATES), top / 2)

    named: set[str] = set()
    for trace in figure.select_traces(lambda trace: trace.legendgroup):
        trace.showlegend = trace.legendgroup not in named
        named.add(trace.legendgroup)
    legend = LEGEND_ABOVE | ({"y": 1.06} if values.ndim == 3 else {})
    return figure.update_layout(legend=legend, dragmode="select")


def binned_counts(fitted: ProbabilityMap, *, slice_index: int = 0) -> go.Figure:
    """The training rows of each class, counted in the bins."""
    counts = fitted.classifier.counts_
    return _class_panels(fitted, np.where(counts, counts, np.nan), "Rows", slice_index)


def class_surfaces(fitted: ProbabilityMap, *, slice_index: int = 0) -> go.Figure:
    """The maximum-entropy distribution of each class."""
    return _class_panels(fitted, np.exp(fitted.classifier.log_grids_), "Share", slice_index)


def slice_label(fitted: ProbabilityMap, index: int) -> str:
    edges = fitted.classifier.binning_.edges(0)
    decimals = max(0, 1 - int(np.floor(np.log10(edges[1] - edges[0]))))
    return f"{edges[index]:.{decimals}f} to {edges[index + 1]:.{decimals}f}"


def _centres(fitted: ProbabilityMap) -> dict[str, np.ndarray]:
    binning = fitted.classifier.binning_
    n_axes = len(binning.shape)
    return {"x": binning.centres(n_axes - 2), "y": binning.centres(n_axes - 1)}


def _on_panel(index: int) -> dict[str, str]:
    suffix = str(index + 1) if index else ""
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def _panels(fitted: ProbabilityMap, titles: list[str], gap: float = 0.02) -> go.Figure:
    """Empty panels over the last two axes of the grid."""
    columns = min(len(titles), _SLICES_PER_ROW)
    rows = -(-len(titles) // columns)
    figure = make_subplots(
        rows, columns, subplot_titles=titles, horizontal_spacing=gap, vertical_spacing=0.2 / rows
    )
    binning, (x_label, y_label) = fitted.classifier.binning_, map(plain, fitted.axes.labels[-2:])
    margin = 0.015 * (binning.high - binning.low)
    x_range, y_range = np.column_stack([binning.low - margin, binning.high + margin])[-2:].tolist()
    bare = {"showgrid": False, "zeroline": False, "showticklabels": False}
    if len(binning.shape) == 3 and len(titles) > 2:
        x_label += f"<br>Panels are slices of: {plain(fitted.axes.labels[0])}"
    figure.update_xaxes(range=x_range, **bare).update_yaxes(range=y_range, **bare)
    for index in range(len(titles) - columns, len(titles)):
        is_titled = columns <= 2 or index == len(titles) - 1 - columns // 2
        figure.update_xaxes(
            showticklabels=True, title=x_label * is_titled, row=index // columns + 1, col=index % columns + 1
        )
    figure.update_yaxes(showticklabels=True, col=1).update_yaxes(title=y_label, col=1, row=(rows + 1) // 2)
    return figure.update_annotations(font_size=13).update_layout(height=max(560, 240 * rows))


def _plane(fitted: ProbabilityMap, values: np.ndarray, is_supported: np.ndarray, title: str) -> list[Any]:
    centres, hover = _centres(fitted), f"{title}: %{{z:.3g}}"
    colours = go.Heatmap(
        z=values.T, coloraxis="coloraxis", name=title, hovertemplate=f"{hover}<extra></extra>", **centres
    )
    veil = go.Heatmap(
        z=np.where(is_supported, np.nan, values).T,
        colorscale=[_VEIL, _VEIL],
        showscale=False,
        opacity=0.85,
        name=_UNSUPPORTED,
        legendgroup=_UNSUPPORTED,
        hoverongaps=False,
        hovertemplate=f"{hover}<br>{_UNSUPPORTED}<extra></extra>",
        **centres,
    )
    return [colours, veil]


def _probability_bars(
    fitted: ProbabilityMap, values: np.ndarray, is_supported: np.ndarray, title: str
) -> go.Figure:
    binning = fitted.classifier.binning_
    centres, width = binning.centres(0), np.diff(binning.edges(0))[0]
    unsupported = {"color": GREY, "opacity": 0.4, "pattern_shape": "x"}
    kinds = ((is_supported, title, {"color": BLUE}), (~is_supported, _UNSUPPORTED, unsupported))
    bars = [
        go.Bar(x=centres[bins], y=values[bins], width=width, name=name, marker=marker)
        for bins, name, marker in kinds
    ]
    return go.Figure(bars).update_layout(
        barmode="overlay", xaxis_title=plain(fitted.axes.labels[0]), yaxis_title=title
    )


def _add_points(
    figure: go.Figure, fitted: ProbabilityMap, rows: pd.DataFrame, height: float, detail: str, **style: Any
) -> None:
    """Rows at their place, each in its slice; on a one-axis map, in a line at ``height``."""
    binning = fitted.classifier.binning_
    points = np.clip(fitted.places(rows), binning.low, binning.high)
    panels = binning.locate(points)[0] if points.shape[1] == 3 else np.zeros(len(points), int)
    x, y = points.T[-2:] if points.shape[1] > 1 else (points[:, 0], np.full(len(points), height))
    details = rows.filter(["probability", "target"]).to_numpy(np.float32)
    hover = f"<b>%{{text}}</b><br>{detail}<br>Probability: %{{customdata[0]:.2f}}<extra></extra>"
    names = np.array(formula_labels(rows["name"]), object)
    for panel in np.unique(panels):
        here = panels == panel
        figure.add_scattergl(
            x=x[here].astype(np.float32),
            y=y[here].astype(np.float32),
            text=names[here],
            customdata=details[here],
            hovertemplate=hover,
            legendgroup=style["name"],
            **_on_panel(panel),
            **style,
        )


def _add_candidates(
    figure: go.Figure, fitted: ProbabilityMap, candidates: pd.DataFrame, height: float
) -> None:
    first = len(figure.data)
    is_few = len(candidates) <= _MAX_NAMED_CANDIDATES
    marker = {
        "symbol": "star",
        "size": 17 if is_few else 9,
        "color": "white",
        "line": {"color": "black", "width": 1.3},
    }
    _add_points(
        figure,
        fitted,
        candidates,
        height,
        "Candidate",
        name="Your candidates",
        marker=marker,
        unselected_marker_opacity=1,
        mode="markers",
    )
    placed = (zip(trace.x, trace.y, trace.text, repeat(trace)) for trace in figure.data[first:] if is_few)
    for number, (x, y, name, trace) in enumerate(chain.from_iterable(placed)):
        # Labels fan out at the golden angle, so that those of close candidates do not cover each other.
        angle = 2.4 * number - 0.7
        offset = {"ax": 48 * np.cos(angle), "ay": 34 * np.sin(angle), "standoff": 7, "arrowcolor": "white"}
        label = {"text": name, "bgcolor": "white", "font_color": "black"}
        figure.add_annotation(x=float(x), y=float(y), xref=trace.xaxis, yref=trace.yaxis, **offset, **label)


def _class_panels(fitted: ProbabilityMap, grids: np.ndarray, quantity: str, slice_index: int) -> go.Figure:
    names = [plain(name) for name in fitted.class_names]
    if grids.ndim == 2:
        centres = fitted.classifier.binning_.centres(0)
        styles = zip(grids, names, (BLUE, ORANGE), strict=True)
        bars = go.Figure(
            [go.Bar(x=centres, y=grid, name=name, marker_color=colour) for grid, name, colour in styles]
        )
        return bars.update_layout(
            xaxis_title=plain(fitted.axes.labels[0]), yaxis_title=quantity, legend=LEGEND_ABOVE
        )
    figure = _panels(fitted, names, gap=0.14)
    for index, (grid, name) in enumerate(zip(grids, names, strict=True)):
        figure.add_heatmap(
            z=(grid[slice_index] if grid.ndim == 3 else grid).T,
            zmin=0,
            zmax=float(np.nanmax(grid)),
            name=name,
            colorscale=SEQUENTIAL,
            colorbar={"title": quantity, "thickness": 12, "x": (0.43, 1.0)[index]},
            hoverongaps=False,
            hovertemplate=f"{quantity}: %{{z:.4g}}<extra></extra>",
            **_centres(fitted),
            **_on_panel(index),
        )
    return figure.update_layout(height=400)
