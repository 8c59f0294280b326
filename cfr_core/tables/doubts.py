"""Numbers that can be read, but hardly be meant."""

from collections.abc import Iterable

import numpy as np

from cfr_core.tables.names import names_pressure, names_tc
from cfr_core.tables.table import Table

# A little tension is real: strained films and calculations report it as a negative pressure.
LOWEST_PRESSURE = -30.0
_HIGHEST_PRESSURE = 1000.0
_HIGHEST_TC = 500.0
_MISSING_MARKS = (-99, -999, -9999, -99999, -999.9, -999.99, 9999, 99999, 999999)


def doubts(table: Table, names: Iterable[str]) -> list[str]:
    """A sentence for each of these numeric columns that holds implausible values."""
    found = []
    for name in names:
        suspect, why = _suspects(table, name)
        if count := int(suspect.sum()):
            first = int(suspect.argmax())
            more = f", as in {count - 1:,} more" if count > 1 else ""
            cell = f"{table.numbers(name).values[first]:,g} {table.numbers(name).unit}".strip()
            found.append(f"Line {table.cells.index[first]}: {name} is {cell}, {why}{more}. Check it.")
    return found


def _suspects(table: Table, name: str) -> tuple[np.ndarray, str]:
    column = table.numbers(name)
    values = column.in_base_unit().values
    if names_tc(name) and column.base_unit == "K":
        return (values > _HIGHEST_TC) | (values < 0), "beyond the Tc of any superconductor"
    if names_pressure(name) and (column.base_unit == "GPa" or (not column.unit and np.any(values < 0))):
        return (values > _HIGHEST_PRESSURE) | (values < LOWEST_PRESSURE), "beyond any laboratory's pressures"
    marked = np.isin(column.values, _MISSING_MARKS)
    largest = np.nanmax(np.abs(column.values[~marked]), initial=0)
    is_out_of_place = (np.abs(column.values) > 3 * largest) | (
        (column.values < 0) & ~np.any(column.values[~marked] < 0)
    )
    return marked & is_out_of_place, "which often marks a missing value"
