"""The table of numbers that goes with each figure."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import pandas as pd
import plotly.graph_objects as go

from cfr_core.errors import InputError

Columns: TypeAlias = pd.DataFrame | Mapping[str, Any]


def with_numbers(figure: go.Figure, table: Columns | Callable[[], Columns]) -> go.Figure:
    """Attach the table that a scientist would write for this figure, and return the figure.

    Build it from the result: columns named with their units, plain text and formulas, both ends of an
    interval, nothing in the index. Pass a function if that takes time. A copy of the figure has no table.
    """
    figure._numbers = table
    return figure


def figure_numbers(figure: go.Figure) -> pd.DataFrame:
    """The numbers that a figure shows, in named columns with units.

    Parameters
    ----------
    figure
        As a figure function of this package returned it.

    Examples
    --------
    >>> figure_numbers(parity(measured, predicted)).to_csv("parity.csv", index=False)
    """
    if not hasattr(figure, "_numbers"):
        raise InputError("This figure carries no numbers. Pass it as its function returned it, not a copy.")
    table = figure._numbers
    return pd.DataFrame(table() if callable(table) else table).reset_index(drop=True)
