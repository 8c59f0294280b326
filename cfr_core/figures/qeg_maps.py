"""Probability maps and the grids behind them. A 3D grid is drawn as slices along its first axis."""

from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import (
    BLUE,
    GREEN,
    GREY,
    LEGEND_ABOVE,
    ORANGE,
    PURPLE,
    RED,
    SEQUENTIAL,
    SKY,
    formula_labels,
    plain,
    scatter,
)
from cfr_core.qeg.maps import MapResult, ProbabilityMap

_MAX_CANDIDATES = 2000
_MAX_NAMED_CANDIDATES = 12
_SLICES_PER_ROW = 5
_FEW_ROWS, _CROWD, _STRAYS = 300, 3000, 0.01
_UNSUPPORTED, _VEIL = "No training data", "#DDE0E5"
# One hue, so that the families' colours stand out against it.
_CHANCE_SCALE = ["#FFFDF2", "#F5D97A", "#8C5A12", "#3B2300"]
_FAMILY_COLOURS = (BLUE, RED, GREEN, PURPLE, SKY)
_OTHER_FAMILIES = "Other families"
_CLASS_MARKERS: tuple[dict[str, Any], ...] = (
    {"color": SKY, "size": 4, "opacity": 0.7},
    {"color": RED, "size": 6, "symbol": "diamond", "line": {"color": "white", "width": 0.7}},
)


def probability_map(
    result: MapResult,
    *,
    rule: str = "posterior",
    compounds: str = "all",
    candidates: pd.DataFrame | None = None,
) -> go.Figure:
    """The map with "all", the "held-out" or "none" of its compounds, and named, scored ``candidates``.

    Bins without a training row are greyed out. Compounds are coloured by family, if there are several.
    """
    fitted, grid = result.map, result.map.classifier
    is_posterior = rule == "posterior"
    values = grid.posterior_grids()[1] if is_posterior else grid.paper_score_grid()
    name = f"P({fitted.class_names[1]})" if is_posterior else "Paper's score"
    title, is_supported = plain(name), grid.counts_.sum(axis=0) > 0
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
        figure.update_layout(coloraxis={"colorscale": _CHANCE_SCALE, "cmin": 0, "cmax": top, "colorbar": bar})
        if values.ndim == 2 and candidates is None and grid.counts_.sum() > _CROWD:
            figure.update_layout(xaxis_range=_busy_range(fitted, 0), yaxis_range=_busy_range(fitted, 1))

    if result.rows is not None and compounds != "none":
        _add_rows(figure, result, result.drawn_rows(compounds), top)
    if candidates is not None and len(candidates):
        shown = candidates.head(_MAX_CANDIDATES)
        _add_candidates(figure, fitted, shown, shown["probability" if is_posterior else "paper_score"])

    named: set[str] = set()
    for trace in figure.select_traces(lambda trace: trace.legendgroup):
        trace.showlegend = trace.legendgroup not in named
        named.add(trace.legendgroup)
    legend = LEGEND_ABOVE | {"itemsizing": "constant"} | ({"y": 1.06} if values.ndim == 3 else {})
    figure.update_layout(legend=legend, dragmode="select")
    return with_numbers(
        figure, lambda: _bin_numbers(fitted, {name: values, "Training rows": grid.counts_.sum(0)})
    )


def _busy_range(fitted: ProbabilityMap, axis: int) -> tuple[float, float]:
    """Where nearly all rows of each class are, so that a few strays do not squeeze them into a corner."""
    grid, edges = fitted.classifier, fitted.classifier.binning_.edges(axis)
    counts = grid.counts_.sum(axis=2 - axis)
    shares = counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True)
    low, high = edges[(shares > _STRAYS).argmax(1).min()], edges[(shares > 1 - _STRAYS).argmax(1).max() + 1]
    return low - 0.02 * (high - low), high + 0.02 * (high - low)


def _add_rows(figure: go.Figure, result: MapResult, rows: pd.DataFrame, top: float) -> None:
    fitted, reaches = result.map, rows.target >= result.map.threshold
    detail = f"{plain(result.target_label)}: %{{customdata[1]:.4g}}"
    groups = {
        plain(name): (reaches == above, _CLASS_MARKERS[above]["color"])
        for above, name in enumerate(fitted.class_names)
    }
    if "family" in rows and rows.family.nunique() > 1:
        common = rows.family.value_counts().index[: len(_FAMILY_COLOURS)]
        groups = {
            family[0].upper() + family[1:]: (rows.family == family, colour)
            for family, colour in zip(common, _FAMILY_COLOURS, strict=False)
        } | {_OTHER_FAMILIES: (~rows.family.isin(common), GREY)}
    scale = 1.8 if len(rows) < _FEW_ROWS else 1
    for above, marker in enumerate(_CLASS_MARKERS):
        for name, (members, colour) in groups.items():
            style = {
                "name": name,
                "marker": marker | {"color": colour, "size": marker["size"] * scale},
                "mode": "markers",
            }
            _add_points(
                figure, fitted, rows[members & (reaches == above)], above * top, detail, len(rows), **style
            )


def _bin_numbers(fitted: ProbabilityMap, grids: dict[str, np.ndarray]) -> pd.DataFrame:
    """A row per bin: its edges on each axis, then each grid's value."""
    binning, edges = fitted.classifier.binning_, {}
    for axis, (label, bins) in enumerate(zip(fitted.axes.labels, np.indices(binning.shape), strict=True)):
        edges[f"{label}, from"] = binning.edges(axis)[bins.ravel()]
        edges[f"{label}, to"] = binning.edges(axis)[bins.ravel() + 1]
    return pd.DataFrame(edges | {name: grid.ravel() for name, grid in grids.items()})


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
            showticklabels=True,
            title=x_label if is_titled else "",
            row=index // columns + 1,
            col=index % columns + 1,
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
    kinds = ((is_supported, title, {"color": _CHANCE_SCALE[1]}), (~is_supported, _UNSUPPORTED, unsupported))
    bars = [
        go.Bar(x=centres[bins], y=values[bins], width=width, name=name, marker=marker)
        for bins, name, marker in kinds
    ]
    return go.Figure(bars).update_layout(
        barmode="overlay", xaxis_title=plain(fitted.axes.labels[0]), yaxis_title=title
    )


def _add_points(
    figure: go.Figure,
    fitted: ProbabilityMap,
    rows: pd.DataFrame,
    height: float | pd.Series,
    detail: str,
    total: int,
    **style: Any,
) -> None:
    """Some of ``total`` rows at their place, each in its slice; on a one-axis map, at ``height``."""
    binning = fitted.classifier.binning_
    points = np.clip(fitted.places(rows), binning.low, binning.high)
    panels = binning.locate(points)[0] if points.shape[1] == 3 else np.zeros(len(points), int)
    x, y = points.T[-2:] if points.shape[1] > 1 else (points[:, 0], np.broadcast_to(height, len(points)))
    details = rows.filter(["probability", "target"]).to_numpy(np.float32)
    hover = f"<b>%{{text}}</b><br>{detail}<br>Probability: %{{customdata[0]:.2f}}<extra></extra>"
    names = np.array(formula_labels(rows.get("hover", rows["name"])), object)
    for panel in np.unique(panels):
        here = panels == panel
        trace = scatter(total)(
            x=x[here].astype(np.float32),
            y=y[here].astype(np.float32),
            text=names[here],
            customdata=details[here],
            hovertemplate=hover,
            legendgroup=style["name"],
            **_on_panel(panel),
            **style,
        )
        figure.add_trace(trace)


def _add_candidates(
    figure: go.Figure, fitted: ProbabilityMap, candidates: pd.DataFrame, height: pd.Series
) -> None:
    first = len(figure.data)
    # WebGL points cover vector ones, so the candidates are drawn like the rows.
    total = max(len(candidates), sum(len(trace.x) for trace in figure.select_traces({"mode": "markers"})))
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
        total,
        name="Your candidates",
        marker=marker,
        unselected_marker_opacity=1,
        mode="markers",
    )
    placed = (zip(trace.x, trace.y, trace.text, repeat(trace)) for trace in figure.data[first:] if is_few)
    for number, (x, y, name, trace) in enumerate(chain.from_iterable(placed)):
        # Labels fan out at the golden angle, so that those of close candidates do not cover each other.
        angle = 2.4 * number - 0.7
        offset = {"ax": 48 * np.cos(angle), "ay": 34 * np.sin(angle), "standoff": 7, "arrowcolor": "black"}
        label = {"text": name, "bgcolor": "white", "font_color": "black"}
        figure.add_annotation(x=float(x), y=float(y), xref=trace.xaxis, yref=trace.yaxis, **offset, **label)


def _class_panels(fitted: ProbabilityMap, grids: np.ndarray, quantity: str, slice_index: int) -> go.Figure:
    names = [plain(name) for name in fitted.class_names]
    by_class = {
        f"{quantity}, {name}": grid
        for name, grid in zip(fitted.class_names, np.nan_to_num(grids), strict=True)
    }
    numbers = partial(_bin_numbers, fitted, by_class)
    if grids.ndim == 2:
        centres = fitted.classifier.binning_.centres(0)
        styles = zip(grids, names, (BLUE, ORANGE), strict=True)
        bars = go.Figure(
            [go.Bar(x=centres, y=grid, name=name, marker_color=colour) for grid, name, colour in styles]
        )
        bars.update_layout(
            xaxis_title=plain(fitted.axes.labels[0]), yaxis_title=quantity, legend=LEGEND_ABOVE
        )
        return with_numbers(bars, numbers)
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
    return with_numbers(figure.update_layout(height=400), numbers)
