"""The rows that a user asks about, read the way the model's own data was."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pandas as pd

from cfr_core.descriptors import describe_compositions
from cfr_core.errors import InputError
from cfr_core.formulas import Compositions, parse_each
from cfr_core.formulas.parser import Formula, formula_text, is_composition, phase_label
from cfr_core.formulas.refusals import ONE_OR_SEVERAL
from cfr_core.tables import Table, guess_roles
from cfr_core.tables.delimited import ONE_MEASUREMENT
from cfr_core.tables.doubts import is_one_measurement
from cfr_core.tables.layout import unique_names
from cfr_core.tables.limits import check_shape
from cfr_core.tables.names import names_formula, names_pressure, names_temperature, stem, words
from cfr_core.tables.reading import LARGEST_VALUE, read_rows

# A comma also occurs inside brackets, in (La,Y)H10, and between digits, in La1,85Sr0,15CuO4.
_TYPED = re.compile(
    r"(?:\([^()]{0,200}\)|\[[^\[\]]{0,200}\]|(?<=[0-9]),(?=[0-9])(?![1-9][HTR][a-d']?-)|[^,;\t，；、])+"
)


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


def as_table(rows: "Formula | Iterable[Formula] | pd.DataFrame") -> Table:
    """A script's formulas or DataFrame as a table, with rows numbered from 1."""
    if not isinstance(rows, pd.DataFrame):
        formulas = [rows] if isinstance(rows, str) or is_composition(rows) else rows
        rows = pd.DataFrame({"formula": list(map(formula_text, formulas))})
    else:
        rows = rows.apply(
            lambda column: column.map(formula_text) if any(map(is_composition, column[:1])) else column
        )
    cells = rows.astype({name: float if kind.kind in "fiub" else "str" for name, kind in rows.dtypes.items()})
    cells = cells.set_axis(unique_names(list(map(str, cells.columns))), axis="columns")
    return Table("rows", "", cells.set_axis(range(1, len(cells) + 1)))


def typed_formulas(text: str) -> Table:
    """Formulas separated by new lines, commas, semicolons or tabs, as a table.

    Raises InputError where spaces may or may not separate compounds.
    """
    typed = [
        (line, part.strip())
        for line, row in enumerate(text.splitlines(), 1)
        for part in _TYPED.findall(row)
        if part.strip()
    ]
    check_shape(len(typed), 1)
    for _, formula in typed:
        if " " in formula and _may_be_several(formula):
            raise InputError(f"{formula[:60]}: {ONE_OR_SEVERAL}")
    cells = pd.DataFrame(
        {"formula": [formula for _, formula in typed]}, [line for line, _ in typed], dtype="str"
    )
    return Table("typed formulas", sha256(text.encode(errors="replace")).hexdigest(), cells)


def _may_be_several(text: str) -> bool:
    """``MgB2 Nb`` and ``Nb Pb`` may be. ``Mg B2``, with a space after each element, is one compound."""
    parts, refused = parse_each(text.split(), nominal=True)
    if refused or phase_label(text):
        return False
    return parts.numbers.shape[1] > 1 or not any(map(str.isdigit, text))


def matching_column(table: Table, name: str, inputs: Collection[str]) -> str | None:
    """The table's column for one of a model's ``inputs``, whatever its letter case and unit.

    A model's only pressure or temperature also matches one under another name.
    """
    matches = (
        [name]
        if name in table.cells
        else [other for other in table.cells if words(stem(other)) == words(stem(name))]
    )
    if names_pressure(name) and name not in table.cells:
        matches = [other for other in matches if other in table.pressure_columns]
    if not matches and list(filter(names_pressure, inputs)) == [name]:
        matches = table.pressure_columns
    if not matches and list(filter(names_temperature, inputs)) == [name]:
        matches = list(filter(names_temperature, table.numeric_columns))
    if len(matches) > 1:
        raise InputError(f"Both {matches[0]} and {matches[1]} could be {name}. Rename or remove one.")
    return matches[0] if matches else None


def query_columns(table: Table, needs_formula: bool, inputs: Collection[str]) -> dict[str, str | None]:
    """The guessed column, or None, for ``"formula"`` and for each of a model's numeric ``inputs``."""
    columns = {name: matching_column(table, name, inputs) for name in inputs}
    if not needs_formula:
        return columns
    formula = table.cells.columns[0] if table.cells.shape[1] == 1 else guess_roles(table).formula
    if formula is None and len(table.elements.readings) == 1:
        formula = table.elements.readings[0]
    return {"formula": formula} | columns


def check_list(table: Table) -> None:
    """Raise InputError if no model could answer for any row: it has neither a formula nor numbers."""
    try:
        read_query(table, True, {}, nominal=True)
    except InputError:
        if any(map(names_formula, table.text_columns)) or not table.numeric_columns:
            raise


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
        if is_one_measurement(table):
            raise InputError(ONE_MEASUREMENT)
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
