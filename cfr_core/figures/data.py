"""Pictures of a data set itself."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.datasets import Dataset
from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import BLUE, plain
from cfr_core.formulas import SYMBOLS, Compositions


def target_histogram(dataset: Dataset) -> go.Figure:
    counts, edges = np.histogram(dataset.target, int(np.clip(np.sqrt(len(dataset)), 5, 60)))
    bars = go.Bar(
        x=(edges[1:] + edges[:-1]) / 2,
        y=counts,
        marker_color=BLUE,
        hovertemplate="%{y:,} rows near %{x:.3g}<extra></extra>",
        name="rows",
    )
    label = dataset.target_label
    figure = go.Figure(bars).update_layout(xaxis_title=plain(label), yaxis_title="Rows", bargap=0.05)
    return with_numbers(figure, {f"{label}, from": edges[:-1], f"{label}, to": edges[1:], "Rows": counts})


def element_summary(compositions: Compositions, target: np.ndarray) -> pd.DataFrame:
    """By element symbol, the ``count`` of rows that hold it and their ``mean`` target."""
    rows, slots = np.nonzero(compositions.numbers)
    summary = pd.Series(target[rows]).groupby(compositions.numbers[rows, slots]).agg(["count", "mean"])
    return summary.rename(SYMBOLS.__getitem__)
