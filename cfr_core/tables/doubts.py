"""Numbers that can be read, but hardly be meant."""

from collections.abc import Iterable

import numpy as np

from cfr_core.tables.delimited import ONE_MEASUREMENT
from cfr_core.tables.names import names_formula, names_signal, names_tc, names_temperature
from cfr_core.tables.table import Table

# A little tension is real: strained films and calculations report it as a negative pressure.
LOWEST_PRESSURE = -30.0
_HIGHEST_PRESSURE = 1000.0
_HIGHEST_TC = 500.0
_MISSING_MARKS = (-99, -999, -9999, -99999, -999.9, -999.99, 9999, 99999, 999999)


def doubts(table: Table, names: Iterable[str]) -> list[str]:
    """A sentence for each of these numeric columns that holds implausible values, after any on the file."""
    found = [*table.notes, *([ONE_MEASUREMENT] if is_one_measurement(table) else [])]
    for name in names:
        suspect, why = _suspects(table, name)
        if count := int(suspect.sum()):
            first = int(suspect.argmax())
            more = f", as in {count - 1:,} more" if count > 1 else ""
            cell = f"{table.numbers(name).values[first]:,g} {table.numbers(name).unit}".strip()
            found.append(f"Line {table.cells.index[first]}: {name} is {cell}, {why}{more}. Check it.")
    return found


def is_one_measurement(table: Table) -> bool:
    """Whether the rows are a signal along a sweep of temperature, such as R(T), with no compound or Tc."""
    columns = table.cells.columns
    if any(map(names_formula, columns)) or any(map(names_tc, columns)) or not any(map(names_signal, columns)):
        return False
    for name in filter(names_temperature, table.numeric_columns):
        values = table.numbers(name).values
        # A sweep runs through its range once or twice; a list of samples jumps about.
        if len(np.unique(values)) >= 10 and np.nansum(np.abs(np.diff(values))) <= 2.5 * (
            np.nanmax(values) - np.nanmin(values)
        ):
            return True
    return False


def _suspects(table: Table, name: str) -> tuple[np.ndarray, str]:
    column = table.numbers(name)
    values = column.in_base_unit().values
    if names_tc(name) and column.base_unit == "K":
        return (values > _HIGHEST_TC) | (values < 0), "beyond the Tc of any superconductor"
    if name in table.pressure_columns and column.base_unit in ("GPa", ""):
        return (values > _HIGHEST_PRESSURE) | (values < LOWEST_PRESSURE), "beyond any laboratory's pressures"
    marked = np.isin(column.values, _MISSING_MARKS)
    largest = np.nanmax(np.abs(column.values[~marked]), initial=0)
    is_out_of_place = (np.abs(column.values) > 3 * largest) | (
        (column.values < 0) & ~np.any(column.values[~marked] < 0)
    )
    return marked & is_out_of_place, "which often marks a missing value"
