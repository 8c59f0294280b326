"""A user's table of hydrides, and the bundled example, as reports ready for curation."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from cfr_core.errors import InputError
from cfr_core.prediction.query import check_list
from cfr_core.tables import Table, guess_roles, open_table
from cfr_core.tables.names import names_record
from cfr_core.tables.reading import read_rows
from cfr_core.tables.units import UNITS, convert
from screening.curation.rows import METHODS, RECORD_COLUMNS, curate

EXAMPLE_TABLE = Path(__file__).parents[1] / "data" / "jarvis_hydrides.csv"
PRESSURE_UNITS = tuple(name for name, unit in UNITS.items() if unit.base == "GPa")

_METHOD_COLUMN = re.compile(r"method|theory|technique|^type$|^kind$", re.IGNORECASE)
# In the order of METHODS. "Allen-Dynes, experimental lattice" is a calculation, so the last match wins.
_METHOD_WORDS = (
    re.compile(r"^exp(?:t|eriment.*|\.)?$|^expt\.$|^measure|^observ", re.IGNORECASE),
    re.compile(r"eliashberg|^me$", re.IGNORECASE),
    re.compile(r"allen|dynes|mcmillan|^m?ad$", re.IGNORECASE),
)


@dataclass(frozen=True)
class Columns:
    """Which column holds what. ``pressure_unit`` applies when neither header nor cells name one."""

    formula: str | None = None
    pressure: str | None = None
    tc: str | None = None
    method: str | None = None
    pressure_unit: str = "GPa"

    @property
    def by_role(self) -> dict[str, str | None]:
        return {"formula": self.formula, "pressure": self.pressure, "Tc": self.tc, "method": self.method}


def guess_columns(table: Table) -> Columns:
    roles = guess_roles(table)
    method = next((name for name in table.cells.columns if _METHOD_COLUMN.search(name)), None)
    return Columns(roles.formula, roles.pressure, roles.target, method)


def read_reports(source: Table | str | Path, columns: Columns | None = None) -> pd.DataFrame:
    """Read a table of hydrides with formula, pressure, Tc and, optionally, method.

    Parameters
    ----------
    source : path or Table
    columns : Columns, optional
        Which column holds what; guessed by default.

    Returns
    -------
    DataFrame
        Reports for `curate`: one per line, with a ``reason`` where it cannot be read.

    Examples
    --------
    >>> from screening import curate, read_reports
    >>> rows = curate(read_reports("mine.csv")).rows  # doctest: +SKIP
    """
    table = source if isinstance(source, Table) else open_table(source)
    columns = columns or guess_columns(table)
    formula, pressure, tc = columns.formula, columns.pressure, columns.tc
    if formula is None or pressure is None or tc is None:
        missing = "formula" if formula is None else "pressure" if pressure is None else "Tc"
        raise InputError(
            f"{table.name} needs a {missing} column. Choose it, or name the columns formula, pressure (GPa) "
            f"and Tc (K). The table has: {', '.join(table.cells.columns[:30])}."
        )
    if len({formula, pressure, tc}) < 3:
        raise InputError("Formula, pressure and Tc must be three different columns. Choose them again.")
    if columns.pressure_unit not in PRESSURE_UNITS:
        raise InputError(
            f"{columns.pressure_unit} is no unit of pressure. Use one of {', '.join(PRESSURE_UNITS)}."
        )
    reading = read_rows(table, formula, {pressure: "GPa", tc: "K"})
    unit = "GPa" if table.numbers(pressure).unit else columns.pressure_unit
    reports = pd.DataFrame(
        {
            "formula": reading.formulas,
            "pressure_gpa": convert(reading.values[:, 0], unit, "GPa"),
            "tc_k": reading.values[:, 1],
            "method": list(map(_method, table.texts(columns.method))) if columns.method else METHODS[-1],
            "reference": _references(table, columns),
            "line": table.cells.index,
            "reason": [reading.reasons.get(position, "") for position in range(len(table.cells))],
        }
    )
    misfits = [("", np.nan, np.nan, METHODS[-1], "", line, reason) for line, reason in table.misfits.items()]
    if misfits:
        reports = pd.concat([reports, pd.DataFrame(misfits, columns=reports.columns)], ignore_index=True)
    return reports.assign(source=table.name).sort_values("line", ignore_index=True)[RECORD_COLUMNS]


def check_reports(table: Table) -> None:
    """Raise InputError unless some row is usable, or may be once the columns are chosen."""
    columns = guess_columns(table)
    if columns.formula and not columns.pressure and len(table.numeric_columns) > 1:
        check_list(table)
    else:
        curate(read_reports(table, columns))


def _references(table: Table, columns: Columns) -> list[str]:
    """Each row's sample id, reference and notes, as one text."""
    names = [name for name in table.cells if names_record(name) and name not in columns.by_role.values()]
    rows = zip(*map(table.texts, names), [""] * len(table.cells), strict=True)
    # A DOI or arXiv id comes first, where the link to the paper is taken from.
    ordered = (sorted(cells, key=lambda cell: not cell.startswith(("10.", "arXiv:"))) for cells in rows)
    return ["; ".join(filter(None, cells)) for cells in ordered]


def example_reports() -> pd.DataFrame:
    """Calculated binary hydrides of Wines and Choudhary (doi:10.1088/2752-5724/ad4a94).

    They ship with the package. They had no stability check, so they are noisy.

    Returns
    -------
    DataFrame
        Reports for `curate`.

    Examples
    --------
    >>> from screening import curate, example_reports
    >>> rows = curate(example_reports()).rows
    """
    return read_reports(EXAMPLE_TABLE)


def _method(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).strip()
    matches = [method for method, words in zip(METHODS, _METHOD_WORDS, strict=False) if words.search(text)]
    return matches[-1] if matches else METHODS[-1]
