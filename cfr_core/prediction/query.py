"""The rows that a user asks about, read the way the model's own data was."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cfr_core.descriptors import describe_compositions
from cfr_core.errors import InputError
from cfr_core.formulas import Compositions
from cfr_core.tables import Table, guess_roles
from cfr_core.tables.layout import unique_names
from cfr_core.tables.limits import check_shape
from cfr_core.tables.names import names_pressure, stem, words
from cfr_core.tables.reading import LARGEST_VALUE, read_rows


@dataclass(frozen=True)
class Query:
    """The readable rows: ``given`` as the user wrote them, and as ``formulas`` and numeric ``columns``.

    ``notes`` say what was converted or assumed.
    """

    given: pd.DataFrame
    formulas: np.ndarray | None
    compositions: Compositions | None
    columns: np.ndarray
    left_out: pd.DataFrame
    notes: tuple[str, ...] = ()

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


def query_columns(table: Table, needs_formula: bool, inputs: Collection[str]) -> dict[str, str | None]:
    """The guessed column, or None, for ``"formula"`` and for each of a model's numeric ``inputs``."""
    columns = {name: matching_column(table, name, inputs) for name in inputs}
    if not needs_formula:
        return columns
    formula = table.cells.columns[0] if table.cells.shape[1] == 1 else guess_roles(table).formula
    return {"formula": formula} | columns


def read_query(
    table: Table,
    needs_formula: bool,
    units: Mapping[str, str],
    fixed: Mapping[str, float] | None = None,
    nominal: bool = False,
    columns: Mapping[str, str | None] | None = None,
) -> Query:
    """``units`` names the numeric inputs. Where the table gives none, the value comes from ``fixed``.

    ``columns`` is as ``query_columns`` returns it, and guessed by default.
    """
    columns = columns or query_columns(table, needs_formula, units)
    fixed = {name: value for name, value in (fixed or {}).items() if abs(value) <= LARGEST_VALUE}
    if needs_formula and not columns["formula"]:
        raise InputError('The model needs formulas, but no column holds them. Add a column named "formula".')
    read = {name: column for name in units if (column := columns[name])}
    for name in units:
        if name not in read and name not in fixed:
            raise InputError(
                f"The model needs a column {name}. The table has: {', '.join(table.cells.columns[:30])}."
            )
    if len(set(read.values())) < len(read):
        raise InputError("One column is chosen for two of the model's inputs. Choose a column for each.")
    reading = read_rows(
        table,
        columns["formula"] if needs_formula else None,
        {column: units[name] for name, column in read.items()},
        nominal=nominal,
        blanks={column: fixed[name] for name, column in read.items() if name in fixed},
    )
    kept, left_out = reading.kept, table.left_out(reading.reasons)
    if not kept.any():
        cause = "".join(f" Line {line}: {reason}" for line, reason in left_out.iloc[:1, :2].to_numpy())
        raise InputError(f"There is no row to answer for.{cause}")
    added = {name: fixed[name] for name in units if name not in read}
    values = pd.DataFrame(reading.values[kept], columns=list(read)).assign(**added)[list(units)]
    return Query(
        table.cells[kept].assign(**added),
        None if reading.formulas is None else reading.formulas[kept],
        reading.compositions(kept),
        values.to_numpy(float),
        left_out,
        tuple(reading.notes),
    )
