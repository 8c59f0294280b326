"""The reader's words for the columns of a result, defined once for tables and figures."""

from collections.abc import Iterable

import pandas as pd
import plotly.graph_objects as go

from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import GREY
from screening.curation.lookup import Status, report_in_words
from screening.model.support import support_in_words

CAVEAT = "No stability calculation: a compound that ranks high may not exist"
SHORT_CAVEAT = "No stability calculation"
LABELS = {
    "rank": "Rank",
    "a": "Element A",
    "b": "Element B",
    "pressure_gpa": "Pressure (GPa)",
    "reduced_formula": "Compound",
    "formula": "Grid point",
    "mean": "Predicted Tc (K)",
    "low": "90% low (K)",
    "high": "90% high (K)",
    "lowest_pressure_gpa": "Lowest pressure (GPa)",
    "needed_pressure_gpa": "Pressure needed (GPa)",
    "merit": "Figure of merit",
    "lower_ci": "Agreement score (K)",
    "std": "Members' spread (K)",
    "hydrogen_ratio": "H per host atom",
    "status": "Known or new",
    "report": "Report",
    "link": "Reference",
    "structure_type": "Structure type",
    "support": "Support",
}
ESTIMATE = ("mean", "low", "high", "lowest_pressure_gpa", "support")


def readable(table: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """These columns under their labels, with ``support`` and ``report`` in words."""
    columns = list(columns)
    if "support" in columns:
        table = table.assign(support=support_in_words(table))
    if "report" in columns:
        reports = table[["status", "reported_formula", "reported_tc_k", "reported_pressure_gpa", "method"]]
        table = table.assign(report=[_report(*row) for row in reports.to_numpy()])
    return table[columns].rename(columns=LABELS)


def _report(status: str, formula: str, tc: float, pressure: float, method: str) -> str:
    if not formula:
        return ""
    return ("" if status == Status.REPORTED else f"{formula}: ") + report_in_words(tc, pressure, method)


def with_caveat(figure: go.Figure, numbers: pd.DataFrame, corner: tuple[int, int] = (1, 0)) -> go.Figure:
    """A figure of predictions, with its numbers. It carries the caveat into every kind of export."""
    x, y = corner
    figure.add_annotation(
        text=SHORT_CAVEAT,
        x=x,
        y=y,
        xref="paper",
        yref="paper",
        showarrow=False,
        font={"color": GREY, "size": 11},
    )
    return with_numbers(figure, numbers)


def bar_below(column: str, centre: float, length: float) -> dict[str, object]:
    """A colour bar under the plot, which leaves a square picture the whole width."""
    place = {"x": centre, "len": length, "y": 0, "yanchor": "bottom", "yref": "container"}
    return place | {"orientation": "h", "thickness": 10, "title": {"text": LABELS[column], "side": "bottom"}}
