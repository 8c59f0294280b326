"""Pictures of a continued-fraction fit."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from cfr_core.descriptors import describe_feature
from cfr_core.figures.style import BLUE, GREEN, GREY, LEGEND_ABOVE, ORANGE, RED, plain, translucent, with_unit
from cfr_core.studies.demos import DemoFit
from cfr_core.studies.holdout import HoldoutFit


def _demo_traces(demo: DemoFit, depth: int, legend: bool = True) -> list[dict[str, object]]:
    knots = demo.knots[depth]
    traces: list[dict[str, object]] = [
        {
            "x": demo.x,
            "y": demo.y,
            "name": "Noisy data",
            "mode": "markers",
            "marker": {"color": GREY, "size": 4, "opacity": 0.6},
        },
        {
            "x": demo.grid,
            "y": demo.truth,
            "name": "True curve",
            "mode": "lines",
            "line": {"color": ORANGE, "width": 2, "dash": "dash"},
        },
        {
            "x": demo.grid,
            "y": demo.curves[depth],
            "name": "Fit",
            "mode": "lines",
            "line": {"color": BLUE, "width": 3},
        },
        {
            "x": knots,
            "y": np.full(len(knots), demo.y_range[0] + 0.02 * np.ptp(demo.y_range)),
            "name": "Knots",
            "mode": "markers",
            "marker": {"color": RED, "symbol": "triangle-up", "size": 7},
        },
    ]
    return [
        trace | {"type": "scatter", "showlegend": legend, "legendgroup": trace["name"]} for trace in traces
    ]


def demo_curve(demo: DemoFit, depth: int) -> go.Figure:
    """Data, truth, fit and knots, with the stretch beyond the training range shaded on each side."""
    shade = {
        "type": "rect",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": translucent(GREY, 0.14),
        "line_width": 0,
    }
    label = {"text": "no data", "textposition": "top center", "font": {"color": GREY}}
    edges = (demo.grid[0], demo.x.min()), (demo.x.max(), demo.grid[-1])
    layout = {
        "shapes": [{**shade, "x0": start, "x1": stop, "label": label} for start, stop in edges],
        "xaxis": {"title": "x", "range": demo.grid[[0, -1]]},
        "yaxis": {"title": demo.name, "range": demo.y_range},
        "legend": LEGEND_ABOVE,
    }
    return go.Figure(_demo_traces(demo, depth), layout)


def demo_depths(demo: DemoFit, depths: Sequence[int]) -> go.Figure:
    titles = [f"Depth {depth}: RMSE {demo.errors[depth]:.2g}" for depth in depths]
    figure = make_subplots(1, len(depths), shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.02)
    for column, depth in enumerate(depths, 1):
        figure.add_traces(_demo_traces(demo, depth, legend=False), rows=1, cols=column)
    figure.update_xaxes(range=[demo.x.min(), demo.x.max()], title="x").update_yaxes(range=demo.y_range)
    return figure.update_layout(yaxis_title=demo.name, height=340)


def error_by_depth(fit: HoldoutFit) -> go.Figure:
    figure = go.Figure()
    for name, colour in (("Training rows", GREEN), ("Held-out rows", BLUE)):
        figure.add_scatter(
            x=fit.depth_errors.index,
            y=fit.depth_errors[name],
            name=name,
            mode="lines+markers",
            line_color=colour,
        )
    return figure.update_layout(
        xaxis={"title": "Depth (0 is the linear term)", "dtick": 1},
        yaxis_title=with_unit("RMSE", fit.predictor.unit),
        legend=LEGEND_ABOVE,
    )


def effect_curves(curves: dict[str, tuple[np.ndarray, np.ndarray]], quantity: str, unit: str) -> go.Figure:
    """One panel per feature, from ``{name: (values, mean prediction)}``."""
    columns = min(len(curves), 3)
    rows = -(-len(curves) // columns)
    figure = make_subplots(
        rows, columns, shared_yaxes="all", vertical_spacing=0.4 / rows, horizontal_spacing=0.03
    )
    for position, (name, (values, effect)) in enumerate(curves.items()):
        cell = {"row": position // columns + 1, "col": position % columns + 1}
        figure.add_scatter(x=values, y=effect, mode="lines", line_color=BLUE, name=plain(name), **cell)
        figure.update_xaxes(title=plain(describe_feature(name).label), **cell)
    figure.update_yaxes(title=with_unit(quantity, unit), col=1)
    return figure.update_layout(showlegend=False, height=140 + 200 * rows)
