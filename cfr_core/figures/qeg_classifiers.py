"""How well classifiers do on held-out rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import BLUE, GREY, PALETTE, plain, translucent
from cfr_core.qeg.performance import Confusion, Performance

_GUIDE = {"color": GREY, "dash": "dot", "width": 1.5}
_DASHES = ("solid", "dash", "dashdot")
_UNIT_RANGE = (-0.02, 1.02)


def roc_curves(performances: Mapping[str, Performance]) -> go.Figure:
    curves = {
        name: (np.r_[0, performance.false_positive_rate], np.r_[0, performance.recall])
        for name, performance in performances.items()
    }
    return _curves(curves, "linear", "False positive rate", "True positive rate")


def precision_recall_curves(performances: Mapping[str, Performance]) -> go.Figure:
    curves = {
        name: (np.r_[0, performance.recall], np.r_[performance.precision[0], performance.precision])
        for name, performance in performances.items()
    }
    return _curves(curves, "vh", "Recall", "Precision")


def calibration_plot(performance: Performance) -> go.Figure:
    """Observed against predicted probability, with 95% intervals."""
    bands = performance.calibration()
    figure = go.Figure(
        go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line=_GUIDE, name="Ideal", hoverinfo="skip")
    )
    figure.add_scatter(
        x=bands.predicted,
        y=bands.observed,
        error_y={
            "array": bands.high - bands.observed,
            "arrayminus": bands.observed - bands.low,
            "thickness": 1,
        },
        customdata=bands.rows,
        mode="lines+markers",
        marker={"color": BLUE, "size": 9},
        name="Held-out rows",
        hovertemplate="Predicted %{x:.2f}, observed %{y:.2f} in %{customdata} rows<extra></extra>",
    )
    figure.update_xaxes(title="Predicted probability", range=_UNIT_RANGE)
    figure.update_yaxes(title="Observed share", range=_UNIT_RANGE).update_layout(showlegend=False)
    headings = ["Predicted probability", "Observed share", "95% low", "95% high", "Held-out rows"]
    return with_numbers(figure, bands.set_axis(headings, axis="columns"))


def confusion_matrix(confusion: Confusion, class_names: tuple[str, str]) -> go.Figure:
    counts = np.array([[confusion.rejected, confusion.false_alarms], [confusion.missed, confusion.found]])
    words = np.array([["rightly rejected", "false alarms"], ["missed", "found"]])
    names = [plain(name) for name in class_names]
    heatmap = go.Heatmap(
        x=names,
        y=names,
        z=counts,
        name="Held-out rows",
        colorscale=[translucent(BLUE, 0.08), translucent(BLUE, 0.55)],
        showscale=False,
        xgap=4,
        ygap=4,
        hoverinfo="skip",
    )
    figure = go.Figure(heatmap)
    for row, column in np.ndindex(2, 2):
        text = f"<b>{counts[row, column]:,}</b><br>{words[row, column]}"
        figure.add_annotation(x=column, y=row, text=text, showarrow=False, font_size=16)
    figure.update_xaxes(title="Predicted", showgrid=False).update_yaxes(title="Measured", showgrid=False)
    numbers = {"Measured class": np.repeat(class_names, 2), "Predicted class": np.tile(class_names, 2)}
    return with_numbers(figure.update_layout(height=340), numbers | {"Held-out rows": counts.ravel()})


def _curves(
    curves: Mapping[str, tuple[np.ndarray, np.ndarray]], shape: str, x_title: str, y_title: str
) -> go.Figure:
    figure = go.Figure()
    for index, (name, (x, y)) in enumerate(curves.items()):
        turn, colour = divmod(index, len(PALETTE))
        # One distinct score is a classifier with no skill.
        line = _GUIDE if len(x) == 2 else {"color": PALETTE[colour], "dash": _DASHES[turn % len(_DASHES)]}
        figure.add_scatter(x=x, y=y, name=name, mode="lines", line=line | {"shape": shape})
    figure.update_xaxes(title=x_title, range=_UNIT_RANGE).update_yaxes(title=y_title, range=_UNIT_RANGE)
    figure.update_layout(legend={"orientation": "h", "yanchor": "top", "y": -0.2}, height=520)
    tables = [pd.DataFrame({"Classifier": name, x_title: x, y_title: y}) for name, (x, y) in curves.items()]
    return with_numbers(figure, pd.concat(tables) if tables else {"Classifier": []})
