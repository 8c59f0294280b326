"""Predicted against measured values."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from cfr_core.evaluation.binned import Binned
from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import (
    BLUE,
    GREY,
    RED,
    SEQUENTIAL,
    column_name,
    formula_labels,
    plain,
    scatter,
    with_unit,
)

MAX_POINTS = 20_000
Labels = Sequence[str] | np.ndarray | None


def binned_trace(binned: Binned) -> go.Heatmap:
    counts = np.where(binned.counts > 0, binned.counts, np.nan)
    return go.Heatmap(
        x=binned.x_edges,
        y=binned.y_edges,
        z=counts,
        zmin=1,
        zmax=max(2, np.nanquantile(counts, 0.95)),
        colorscale=SEQUENTIAL,
        colorbar={"title": "Rows", "thickness": 12},
        hovertemplate="%{z} rows<extra></extra>",
        hoverongaps=False,
        name="rows",
    )


def binned_numbers(binned: Binned, x_name: str, y_name: str) -> dict[str, np.ndarray]:
    """A row per occupied cell."""
    y, x = np.nonzero(binned.counts)
    return {
        f"{x_name}, from": binned.x_edges[x],
        f"{x_name}, to": binned.x_edges[x + 1],
        f"{y_name}, from": binned.y_edges[y],
        f"{y_name}, to": binned.y_edges[y + 1],
        "Rows": binned.counts[y, x],
    }


def _names(quantity: str, unit: str) -> tuple[str, str]:
    return column_name(f"Measured {quantity}", unit), column_name(f"Predicted {quantity}", unit)


def _label_columns(labels: Sequence[str] | np.ndarray) -> dict[str, np.ndarray]:
    """A label is a formula or a line number, and may go on with lines such as ``Batch: 7``."""
    names, details = zip(*(label.partition("\n")[::2] for label in labels), strict=True)
    columns = {"Sample": np.array(names, object)}
    if any(details):
        columns["Details"] = np.array([text.replace("\n", "; ") for text in details], object)
    return columns


def _row_numbers(
    measured: np.ndarray, predicted: np.ndarray, labels: Labels, quantity: str, unit: str
) -> dict[str, np.ndarray]:
    x, y = np.asarray(measured), np.asarray(predicted)
    values = dict(zip(_names(quantity, unit), (x, y), strict=True))
    named = {} if labels is None else _label_columns(labels)
    return {**named, **values, column_name("Measured − predicted", unit): x - y}


def _cloud(x: np.ndarray, y: np.ndarray, labels: Labels) -> go.Heatmap | go.Scatter | go.Scattergl:
    if len(x) > MAX_POINTS:
        return binned_trace(Binned.of(x, y))
    return scatter(len(x))(
        x=x,
        y=y,
        mode="markers",
        marker={"color": BLUE, "size": 5 if len(x) > 300 else 8, "opacity": 0.5 if len(x) > 300 else 0.8},
        hovertext=None if labels is None else formula_labels(labels),
        hovertemplate=("" if labels is None else "%{hovertext}<br>") + "%{x:.4g}, %{y:.4g}<extra></extra>",
        name="rows",
    )


def parity(
    measured: np.ndarray,
    predicted: np.ndarray,
    labels: Labels = None,
    quantity: str = "Tc",
    unit: str = "K",
    threshold: float | None = None,
) -> go.Figure:
    figure = _framed(_cloud(measured, predicted, labels), measured, quantity, unit, threshold)
    return with_numbers(figure, _row_numbers(measured, predicted, labels, quantity, unit))


def binned_parity(binned: Binned, quantity: str, unit: str, threshold: float | None = None) -> go.Figure:
    figure = _framed(binned_trace(binned), binned.x_edges, quantity, unit, threshold)
    return with_numbers(figure, binned_numbers(binned, *_names(quantity, unit)))


def _framed(
    trace: object, measured: np.ndarray, quantity: str, unit: str, threshold: float | None
) -> go.Figure:
    figure = go.Figure(trace)
    low, high = float(np.min(measured)), float(np.max(measured))
    figure.add_shape(
        type="line", x0=low, y0=low, x1=high, y1=high, line={"color": GREY, "dash": "dash", "width": 1.5}
    )
    if threshold is not None:
        line = {"color": RED, "width": 1.5}
        figure.add_vline(
            threshold,
            line=line,
            annotation_text=plain(f"cut: {threshold:.4g} {unit} "),
            annotation_position="top left",
        )
        figure.add_hline(threshold, line=line)
    return figure.update_layout(
        xaxis_title=with_unit(f"Measured {quantity}", unit),
        yaxis_title=with_unit(f"Predicted {quantity}", unit),
    )


def residuals(
    measured: np.ndarray, predicted: np.ndarray, labels: Labels = None, quantity: str = "Tc", unit: str = "K"
) -> go.Figure:
    figure = go.Figure(_cloud(predicted, measured - predicted, labels))
    figure.add_hline(0, line={"color": GREY, "dash": "dash", "width": 1.5})
    figure.update_layout(
        xaxis_title=with_unit(f"Predicted {quantity}", unit),
        yaxis_title=with_unit("Measured − predicted", unit),
    )
    return with_numbers(figure, _row_numbers(measured, predicted, labels, quantity, unit))
