"""Pictures of a continued-fraction fit."""

import textwrap
from collections.abc import Sequence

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
    PALETTE,
    RED,
    column_name,
    formula_labels,
    plain,
    scatter,
    translucent,
    with_unit,
)
from cfr_core.studies.demos import DemoFit
from cfr_core.studies.verdict import LearningCurve, Verdict

Curves = dict[str, tuple[np.ndarray, np.ndarray]]
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _demo_numbers(demo: DemoFit, depths: Sequence[int]) -> pd.DataFrame:
    fits = {f"Fit at depth {depth}": demo.curves[depth] for depth in depths}
    curves = pd.DataFrame({"Argument x": demo.grid, f"True {demo.name}": demo.truth, **fits})
    samples = pd.DataFrame({"Argument x": demo.x, "Noisy sample": demo.y})
    return pd.concat([curves, samples]).sort_values("Argument x")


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
    label = {"text": "no data", "textposition": "middle center", "textangle": -90, "font": {"color": GREY}}
    edges = (demo.grid[0], demo.x.min()), (demo.x.max(), demo.grid[-1])
    layout = {
        "shapes": [{**shade, "x0": start, "x1": stop, "label": label} for start, stop in edges],
        "xaxis": {"title": "x", "range": demo.grid[[0, -1]]},
        "yaxis": {"title": demo.name, "range": demo.y_range},
        "legend": LEGEND_ABOVE,
    }
    return with_numbers(go.Figure(_demo_traces(demo, depth), layout), lambda: _demo_numbers(demo, [depth]))


def demo_depths(demo: DemoFit, depths: Sequence[int]) -> go.Figure:
    titles = [f"Depth {depth}" for depth in depths]
    figure = make_subplots(1, len(depths), shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.02)
    for column, depth in enumerate(depths, 1):
        figure.add_traces(_demo_traces(demo, depth, legend=False), rows=1, cols=column)
    figure.update_xaxes(range=[demo.x.min(), demo.x.max()], title="x").update_yaxes(range=demo.y_range)
    figure.update_layout(yaxis_title=demo.name, height=340)
    return with_numbers(figure, lambda: _demo_numbers(demo, depths))


def error_by_depth(errors: pd.DataFrame, unit: str, depth: int) -> go.Figure:
    """``errors`` has a row per depth: the RMSE on the rows that were fitted, then the one that counts."""
    figure = go.Figure(
        [
            go.Scatter(x=errors.index, y=errors[name], name=name, mode="lines+markers", line_color=colour)
            for name, colour in zip(errors, (GREEN, BLUE), strict=True)
        ],
        {
            "xaxis": {"title": "Depth (0 is the linear term)", "dtick": 1},
            "yaxis": {"title": with_unit("RMSE", unit)},
            "legend": LEGEND_ABOVE,
            "height": 340,
        },
    )
    figure.add_vline(depth, line={"color": GREY, "dash": "dot"}, annotation_text=" in use")
    table = errors.rename(columns=lambda name: column_name(f"RMSE, {name.lower()}", unit))
    return with_numbers(figure, table.reset_index(names="Depth"))


def _score_numbers(scores: pd.DataFrame, unit: str) -> dict[str, pd.Series]:
    error, spread = scores["rmse"], scores["spread"]
    columns = {
        "RMSE": error,
        "RMSE − standard error": error - spread,
        "RMSE + standard error": error + spread,
    }
    return {column_name(name, unit): values for name, values in columns.items()}


def model_errors(verdict: Verdict, quantity: str, unit: str) -> go.Figure:
    """Each model's held-out error, best first. Those within the noise of a skilled best are blue."""
    scores = verdict.scores
    leads = [name in verdict.best for name in scores.index]
    bars = go.Bar(
        x=scores["rmse"],
        y=scores.index,
        orientation="h",
        marker_color=[BLUE if lead else GREY for lead in leads],
        error_x={"array": scores["spread"], "color": ORANGE},
        hovertemplate="%{y}: %{x:.4g}<extra></extra>",
    )
    layout = {
        "xaxis": {"title": with_unit(f"RMSE of {quantity}", unit)},
        "yaxis": {"autorange": "reversed"},
        "height": 300,
    }
    others = {column_name("MAE", unit): scores["mae"], "R²": scores["r2"]}
    return with_numbers(
        go.Figure(bars, layout), {"Model": scores.index, **_score_numbers(scores, unit), **others}
    )


def learning_curve(curve: LearningCurve, quantity: str, unit: str) -> go.Figure:
    points = curve.points
    line = go.Scatter(
        x=points["rows"],
        y=points["rmse"],
        error_y={"array": points["spread"], "color": ORANGE},
        mode="lines+markers",
        line_color=BLUE,
        hovertemplate="%{x} rows: %{y:.4g}<extra></extra>",
    )
    layout = {
        "xaxis": {"title": "Training rows", "type": "log", "tickvals": points["rows"], "tickformat": ",d"},
        "yaxis": {"title": with_unit(f"RMSE of {quantity}", unit)},
        "height": 300,
    }
    return with_numbers(
        go.Figure(line, layout), {"Training rows": points["rows"], **_score_numbers(points, unit)}
    )


def chances(chance: pd.Series, superconducts: pd.Series, labels: np.ndarray) -> go.Figure:
    """A dot per compound at its predicted chance, in one band for the failures and one for the others."""
    bands = superconducts + np.random.default_rng(0).uniform(-0.25, 0.25, len(chance))
    dots = scatter(len(chance))(
        x=chance,
        y=bands,
        mode="markers",
        marker={"color": np.where(superconducts, BLUE, ORANGE), "size": 8 if len(chance) < 300 else 4},
        hovertext=formula_labels(labels),
        hovertemplate="%{hovertext}<br>%{x:.2f}<extra></extra>",
    )
    layout = {
        "xaxis": {"title": "Predicted chance of superconducting", "range": (-0.03, 1.03)},
        "yaxis": {"title": "Measured", "tickvals": [0, 1], "ticktext": ["No", "Yes"], "zeroline": False},
    }
    names = [label.partition("\n")[0] for label in labels]
    numbers = {"Sample": names, "Superconducts": superconducts, "Predicted chance": chance}
    return with_numbers(go.Figure(dots, layout), numbers)


def effect_curves(curves: Curves, quantity: str, unit: str) -> go.Figure:
    """One panel per feature, from ``{name: (values, mean prediction)}``."""
    label = f"Predicted {quantity}"
    panels = {name: (values, {label: effect}) for name, (values, effect) in curves.items()}
    return _panels(panels, label, unit).update_layout(showlegend=False)


def term_curves(curves: Curves, quantity: str, unit: str) -> go.Figure:
    """One panel per feature, from ``{name: (values, a row per term)}``."""
    panels = {
        name: (
            values,
            {"All terms": terms.sum(axis=0)}
            | {f"g{depth}".translate(_SUBSCRIPTS): term for depth, term in enumerate(terms)},
        )
        for name, (values, terms) in curves.items()
    }
    return _panels(panels, f"Change in {quantity}", unit).update_layout(legend=LEGEND_ABOVE)


def _panels(panels: dict[str, tuple[np.ndarray, dict[str, np.ndarray]]], y_name: str, unit: str) -> go.Figure:
    """Each panel's first line is the main one."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = -(-len(panels) // columns)
    figure = make_subplots(
        rows, columns, shared_yaxes="all", vertical_spacing=0.5 / rows, horizontal_spacing=0.04
    )
    tables = []
    for position, (feature, (values, lines)) in enumerate(panels.items()):
        cell, label = (
            {"row": position // columns + 1, "col": position % columns + 1},
            describe_feature(feature).label,
        )
        for order, (name, line) in enumerate(lines.items()):
            figure.add_scatter(
                x=values,
                y=line,
                mode="lines",
                line={"color": PALETTE[order % len(PALETTE)], "width": 1.5 if order else 3},
                name=plain(name),
                legendgroup=order,
                showlegend=not position,
                **cell,
            )
        figure.update_xaxes(title="<br>".join(map(plain, textwrap.wrap(label, 28))), **cell)
        numbers = {column_name(name, unit): line for name, line in lines.items()}
        tables.append(pd.DataFrame({"Feature": label, "Feature value": values, **numbers}))
    figure.update_yaxes(title=with_unit(y_name, unit), col=1)
    return with_numbers(figure.update_layout(height=120 + 230 * rows), pd.concat(tables))
