"""Chosen columns as formulas and numbers, with a reason for every row that cannot be used.

Data sets, lists to predict and hydride tables are all read here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from cfr_core.errors import InputError
from cfr_core.formulas import Compositions, parse_each
from cfr_core.formulas.parser import phase_label
from cfr_core.tables.doubts import LOWEST_PRESSURE
from cfr_core.tables.table import Table
from cfr_core.tables.units import UNITS, convert

# Squares of anything larger overflow the 32-bit floats that tree models work in.
LARGEST_VALUE = 1e18


@dataclass
class Reading:
    """Every row of a table, by position. ``reasons`` holds the first reason why a row is not ``kept``.

    ``parsed`` and the phases' ``labels`` have a row for each ``readable`` formula. ``values`` has a column
    for each numeric one.
    """

    kept: np.ndarray
    values: np.ndarray
    readable: np.ndarray
    formulas: np.ndarray | None = None
    parsed: Compositions | None = None
    labels: np.ndarray | None = None
    reasons: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def drop_each(self, reasons: dict[int, str]) -> None:
        self.reasons = reasons | self.reasons
        self.kept[list(reasons)] = False

    def drop(self, rows: np.ndarray, reason: str) -> None:
        """``rows`` are positions or a mask."""
        self.drop_each(dict.fromkeys(np.arange(len(self.kept))[rows].tolist(), reason))

    def compositions(self, rows: np.ndarray) -> Compositions | None:
        """Those of a mask of readable rows."""
        return None if self.parsed is None else self.parsed.take(rows[self.readable])


def read_rows(
    table: Table,
    formula: str | None,
    units: Mapping[str, str],
    *,
    nominal: bool = False,
    blanks: Mapping[str, float] | None = None,
) -> Reading:
    """Parse the formulas, and convert each column of ``units`` to its unit ("" leaves it as it is).

    ``blanks`` gives, by column, the value of a blank cell. Without one, a blank pressure is ambient,
    except for a hydrogen-rich compound.
    """
    count = len(table.cells)
    reading = Reading(np.ones(count, bool), np.empty((count, len(units))), np.zeros(count, bool))
    if formula:
        reading.formulas = np.array(table.texts(formula), object)
        reading.parsed, refused = parse_each(reading.formulas, nominal=nominal)
        reading.drop_each(refused)
        reading.readable = reading.kept.copy()
        reading.labels = np.array([phase_label(text) for text in reading.formulas[reading.readable]], object)
        if (labelled := reading.labels != "").any():
            first = reading.formulas[reading.readable][labelled][0]
            reading.notes.append(
                f"A label such as {reading.labels[labelled][0]} in {first} keeps polymorphs apart, but is no "
                f"part of the composition ({labelled.sum():,} of the rows)."
            )
    for values, (name, unit) in zip(reading.values.T, units.items(), strict=True):
        values[:] = in_unit(table, name, unit)
        if unit and table.numbers(name).unit not in ("", unit):
            reading.notes.append(f"{name} was converted from {table.numbers(name).unit} to {unit}.")
        is_pressure = unit == "GPa" and name in table.pressure_columns
        if blanks and name in blanks:
            values[table.numbers(name).blanks] = blanks[name]
        elif is_pressure:
            _fill_ambient(reading, values, table, name)
        reading.drop_each(table.number_problems(name, np.isnan(values)))
        reading.drop(np.abs(values) > LARGEST_VALUE, f"{name} is beyond 1e18; rescale it.")
        if is_pressure:
            reading.drop(values < LOWEST_PRESSURE, f"{name} is far below zero, which no sample withstands.")
    return reading


def in_unit(table: Table, name: str, unit: str) -> np.ndarray:
    """A column's values in ``unit``. A column that names no unit is taken to have it."""
    column = table.numbers(name)
    if not unit or column.unit in ("", unit):
        return column.values
    if unit not in UNITS or column.base_unit != UNITS[unit].base:
        raise InputError(
            f"{name} is in {column.unit}, which cannot be converted to {unit}. Convert the column."
        )
    return convert(column.values, column.unit, unit)


def _fill_ambient(reading: Reading, pressures: np.ndarray, table: Table, name: str) -> None:
    """Tables give a pressure only where one was applied, but most hydrogen-rich solids need one."""
    if reading.parsed is None:
        return
    blank = table.numbers(name).blanks
    rich = np.zeros(len(blank), bool)
    rich[reading.readable] = (reading.parsed.numbers[:, 0] == 1) & (reading.parsed.fractions[:, 0] > 0.5)
    reading.drop(blank & rich, f"{name} is not given for a hydrogen-rich compound. Write 0 if it is ambient.")
    pressures[blank & ~rich] = 0
    is_written = table.cells[name].astype("str").str.match(r"\W?0").fillna(False).to_numpy(bool)
    if count := int(((pressures == 0) & ~is_written & reading.readable).sum()):
        reading.notes.append(f"{name} is blank or ambient in {count:,} of the rows, and read as 0 GPa.")
