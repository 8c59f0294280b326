"""The rows that a user asks about, read the way the model's own data was."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cfr_core.datasets.cleaning import LARGEST_VALUE
from cfr_core.descriptors import describe_compositions
from cfr_core.errors import InputError
from cfr_core.formulas import Compositions, parse_each
from cfr_core.tables import Table, guess_roles
from cfr_core.tables.layout import unique_names
from cfr_core.tables.limits import check_shape
from cfr_core.tables.names import names_pressure, stem, words
from cfr_core.tables.units import UNITS


@dataclass(frozen=True)
class Query:
    """The readable rows: ``given`` as the user wrote them, and as ``formulas`` and numeric ``columns``."""

    given: pd.DataFrame
    formulas: np.ndarray | None
    compositions: Compositions | None
    columns: np.ndarray
    left_out: pd.DataFrame

    @property
    def labels(self) -> np.ndarray:
        return (
            np.array([f"line {line}" for line in self.given.index])
            if self.formulas is None
            else self.formulas
        )

    def features(self, descriptors: str | None) -> np.ndarray:
        """The formulas' descriptors, if any, then the numeric columns."""
        if self.compositions is None or descriptors is None:
            return self.columns
        return np.hstack([describe_compositions(self.compositions, descriptors).to_numpy(), self.columns])

    def take(self, row: int) -> "Query":
        rows = slice(row, row + 1)
        formulas = None if self.formulas is None else self.formulas[rows]
        compositions = self.compositions and self.compositions.take(rows)
        return Query(self.given.iloc[rows], formulas, compositions, self.columns[rows], self.left_out[:0])

    def beside(self, answers: pd.DataFrame) -> pd.DataFrame:
        """The user's own columns, then the answers."""
        table = pd.concat([self.given.reset_index(drop=True), answers.reset_index(drop=True)], axis="columns")
        return table.set_axis(unique_names(list(table.columns)), axis="columns")


def as_table(rows: str | Iterable[str] | pd.DataFrame) -> Table:
    """A script's formulas or DataFrame as a table, with rows numbered from 1."""
    if not isinstance(rows, pd.DataFrame):
        rows = pd.DataFrame({"formula": [rows] if isinstance(rows, str) else list(rows)})
    cells = rows.astype({name: float if kind.kind in "fiub" else "str" for name, kind in rows.dtypes.items()})
    cells = cells.set_axis(unique_names(list(map(str, cells.columns))), axis="columns")
    return Table("rows", "", cells.set_axis(range(1, len(cells) + 1)))


def typed_formulas(text: str) -> Table:
    """Formulas separated by new lines or semicolons, as a table. Commas occur inside (La,Y)H10."""
    typed = [
        (line, part.strip())
        for line, row in enumerate(text.splitlines(), 1)
        for part in row.split(";")
        if part.strip()
    ]
    check_shape(len(typed), 1)
    cells = pd.DataFrame(
        {"formula": [formula for _, formula in typed]}, [line for line, _ in typed], dtype="str"
    )
    return Table("typed formulas", "", cells)


def matching_column(table: Table, name: str, inputs: Collection[str]) -> str | None:
    """The table's column for one of a model's ``inputs``, whatever its letter case and unit.

    A model's only pressure also matches a pressure under another name.
    """
    matches = (
        [name]
        if name in table.cells
        else [other for other in table.cells if words(stem(other)) == words(stem(name))]
    )
    if not matches and list(filter(names_pressure, inputs)) == [name]:
        matches = list(filter(names_pressure, table.numeric_columns))
    if len(matches) > 1:
        raise InputError(f"Both {matches[0]} and {matches[1]} could be {name}. Rename or remove one.")
    return matches[0] if matches else None


def read_query(
    table: Table,
    needs_formula: bool,
    units: Mapping[str, str],
    fixed: Mapping[str, float] | None = None,
    nominal: bool = False,
) -> Query:
    """``units`` names the numeric inputs. Those missing from the table take their value from ``fixed``."""
    problems: dict[int, str] = {}
    formulas = compositions = None
    if needs_formula:
        formulas = np.array(table.texts(_formula_column(table)), object)
        compositions, problems = parse_each(formulas, nominal=nominal)
    parsed = ~np.isin(np.arange(len(table.cells)), list(problems))
    columns = np.empty((len(parsed), len(units)))
    given = table.cells
    for position, (name, unit) in enumerate(units.items()):
        if column := matching_column(table, name, units):
            columns[:, position] = _in_unit(table, column, unit)
            huge = np.flatnonzero(np.abs(columns[:, position]) > LARGEST_VALUE).tolist()
            problems = (
                dict.fromkeys(huge, f"{column} is beyond 1e18.") | table.number_problems(column) | problems
            )
        elif fixed and name in fixed and abs(fixed[name]) <= LARGEST_VALUE:
            columns[:, position] = fixed[name]
            given = given.assign(**{name: fixed[name]})
        else:
            raise InputError(
                f"The model needs a column {name}. The table has: {', '.join(table.cells.columns[:30])}."
            )
    kept, left_out = ~np.isin(np.arange(len(parsed)), list(problems)), table.left_out(problems)
    if not kept.any():
        cause = "".join(f" Line {line}: {reason}" for line, reason in left_out.iloc[:1, :2].to_numpy())
        raise InputError(f"There is no row to answer for.{cause}")
    if formulas is not None and compositions is not None:
        formulas, compositions = formulas[kept], compositions.take(kept[parsed])
    return Query(given[kept], formulas, compositions, columns[kept], left_out)


def _formula_column(table: Table) -> str:
    column = table.cells.columns[0] if table.cells.shape[1] == 1 else guess_roles(table).formula
    if column is None:
        raise InputError('The model needs formulas, but no column holds them. Add a column named "formula".')
    return column


def _in_unit(table: Table, column: str, unit: str) -> np.ndarray:
    numbers = table.numbers(column)
    if not unit or numbers.unit in ("", unit):
        return numbers.values
    if unit not in UNITS or numbers.in_base_unit().unit != UNITS[unit].base:
        raise InputError(f"{column} is in {numbers.unit}, but the model takes {unit}. Convert the column.")
    return (numbers.in_base_unit().values - UNITS[unit].offset) / UNITS[unit].scale
