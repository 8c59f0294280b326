"""A file as named columns of cells, each row with its line in the file."""

import re
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from cfr_core.errors import TableError, TableWarning
from cfr_core.formulas import ATOMIC_NUMBERS
from cfr_core.tables.binary import is_parquet, is_workbook, parquet_columns, read_sheet
from cfr_core.tables.delimited import ONE_MEASUREMENT, decode, text_rows
from cfr_core.tables.elements import ElementColumns
from cfr_core.tables.layout import Misfits, arrange, unique_names
from cfr_core.tables.limits import check_bytes
from cfr_core.tables.names import header_unit, names_pressure, names_signal, names_target, names_tc, words
from cfr_core.tables.numbers import (
    BLANKS,
    EMPTY,
    NumberColumn,
    decimal_marks,
    is_numeric,
    looks_numeric,
    read_numbers,
    spread_sample,
    with_ambient_as_number,
)
from cfr_core.tables.structures import is_structure, structures_as_csv
from cfr_core.tables.units import UNITS, standard_spelling


@dataclass(frozen=True)
class Table:
    """``cells`` is indexed by line; ``misfits`` gives the reason for each line that is not in it.

    ``notes`` tell of anything else in the file that was not read.
    """

    name: str
    checksum: str
    cells: pd.DataFrame
    misfits: dict[int, str] = field(default_factory=dict)
    decimal: str | None = None
    sheet: str | None = None
    misfit_cells: dict[int, list[str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str | None, ...]:
        """All that the cells and their reading depend on, for caches."""
        return self.name, self.checksum, self.sheet, self.decimal

    @cached_property
    def layout(self) -> str:
        """Equal for tables with the same column names."""
        return sha256("\n".join(self.cells.columns).encode(errors="replace")).hexdigest()[:12]

    @property
    def text_columns(self) -> list[str]:
        return self.cells.columns.difference(self.numeric_columns, sort=False).tolist()

    @cached_property
    def numeric_columns(self) -> list[str]:
        """A Tc or pressure column counts however few numbers it has, or it would silently be passed over."""

        def is_sparse(name: str) -> bool:
            if names_pressure(name):
                cells = with_ambient_as_number(self.cells[name], "")
                return any(map(looks_numeric, spread_sample(cells[~cells.str.lower().isin(BLANKS)])))
            cells = spread_sample(self.cells[name]) if names_tc(name) or names_target(name) else [""]
            return not cells or any(map(looks_numeric, cells))

        return [name for name, column in self.cells.items() if is_numeric(column) or is_sparse(name)]

    @cached_property
    def elements(self) -> ElementColumns:
        return ElementColumns(self.cells, self.numeric_columns, self.numbers)

    @cached_property
    def pressure_columns(self) -> list[str]:
        """Among elements, P is phosphorus, and a small p without a unit is a doping level."""

        def is_pressure(name: str) -> bool:
            if name == "p" and not self.numbers(name).unit:
                return bool(np.any(self.numbers(name).values >= 1))
            return names_pressure(name) or name.strip("()[]") in ("GPa", "kbar")

        return [
            name for name in self.numeric_columns if is_pressure(name) and name not in self.elements.symbols
        ]

    @cached_property
    def unit_columns(self) -> dict[str, str]:
        """By numeric column, the text column that gives each row's unit: by name, or else the next one."""
        found: dict[str, str] = {}
        columns = list(self.cells.columns)
        for name in self.text_columns:
            said = words(name).split()
            cells = {standard_spelling(cell) for cell in spread_sample(self.cells[name], 100)}
            if not (
                {"unit", "units"} & set(said) or (cells <= UNITS.keys() and cells - ATOMIC_NUMBERS.keys())
            ):
                continue
            place, bases = columns.index(name), {UNITS[cell].base for cell in cells if cell in UNITS}
            nearest = [
                other for other in [*columns[:place][::-1], *columns[place:]] if other in self.numeric_columns
            ]
            named = [
                other
                for other in nearest
                if words(other).split() == [w for w in said if w not in ("unit", "units")]
            ]
            suited = list(filter(names_tc if "K" in bases else names_pressure, nearest)) if bases else []
            if owners := [other for other in [*named, *suited, *nearest] if other not in found]:
                found[owners[0]] = name
        return found

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks that some cell unmistakably uses for decimals."""
        texts = [self.cells[name] for name in self.numeric_columns if self.cells[name].dtype != float]
        # Whole numbers say nothing, and would crowd the few telling cells out of the sample.
        telling = (column[column.str.contains("[.,]")] for column in texts)
        return decimal_marks(cell for column in telling for cell in spread_sample(column, 100))

    @cached_property
    def _numbers(self) -> dict[str, NumberColumn]:
        return {}

    def column(self, name: str) -> pd.Series:
        if name not in self.cells:
            if name in self.elements.readings:
                return self.elements.formulas(name)
            raise TableError(
                f"There is no column {name}. The table has: {', '.join(self.cells.columns[:30])}."
            )
        return self.cells[name]

    def texts(self, name: str) -> list[str]:
        return self.column(name).astype(str).fillna("").tolist()

    def numbers(self, name: str) -> NumberColumn:
        """The column in the unit of its header, with a reason for each cell that is not a number."""
        if name not in self._numbers:
            column = self.column(name)
            if name in self.unit_columns:
                column = column.astype("str").fillna("")
                with_units = (column + " " + self.cells[self.unit_columns[name]]).str.strip()
                column = with_units.where(column.str.contains("[0-9.)]$"), column)
            if names_pressure(name) and column.dtype != float:
                column = with_ambient_as_number(column, header_unit(name))
            self._numbers[name] = read_numbers(column, header_unit(name), self.decimal_marks, self.decimal)
        return self._numbers[name]

    def number_problems(self, name: str, rows: np.ndarray | None = None) -> dict[int, str]:
        """By row position, a sentence on each cell that is not a number. ``rows`` masks those wanted."""
        problems = {i: why for i, why in self.numbers(name).problems.items() if rows is None or rows[i]}
        cells = self.column(name).iloc[list(problems)].astype(str).fillna("")
        return {
            i: f"{name} “{cell[:60]}” {'gives no value' if why == EMPTY else why}."
            if cell
            else f"{name} {why}."
            for (i, why), cell in zip(problems.items(), cells.tolist(), strict=True)
        }

    def left_out(self, reasons: dict[int, str]) -> pd.DataFrame:
        """The account of the rows at these positions, and of the misfits: line, reason and cells."""
        misfits = pd.DataFrame(list(self.misfit_cells.values()), list(self.misfit_cells), self.cells.columns)
        rows = pd.concat([self.cells.iloc[list(reasons)].astype("str"), misfits.astype("str")])
        rows = rows.fillna("").set_axis(unique_names(["line", "reason", *rows.columns])[2:], axis="columns")
        rows.insert(0, "reason", pd.array([*reasons.values(), *self.misfits.values()], dtype="str"))
        return rows.set_axis(rows.index.astype(int)).sort_index(kind="stable").reset_index(names="line")


def read_bytes(path: str | Path) -> bytes:
    """A table file's content, refused by size before it is read."""
    try:
        check_bytes(Path(path).stat().st_size)
        return Path(path).read_bytes()
    except OSError as error:
        raise TableError(f"Cannot open {path}: {error.strerror}.") from error


def open_table(
    source: str | Path | bytes,
    name: str | None = None,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Read a path, or a file's content. ``decimal`` ("." or ",") settles cells such as ``1,234``."""
    if decimal not in (None, ".", ","):
        raise TableError(f"The decimal mark must be . or , and not {decimal}.")
    data = source if isinstance(source, bytes) else read_bytes(source)
    name = name or ("table" if isinstance(source, bytes) else Path(source).name)
    check_bytes(len(data))
    misfits: Misfits = {}
    notes: list[str] = []
    if is_parquet(data):
        names, columns = parquet_columns(data)
        cells = pd.DataFrame(dict(zip(unique_names(names), columns, strict=True))).rename(lambda row: row + 1)
        if cells.empty:
            raise TableError("The table has no rows.")
    elif is_workbook(data):
        sheet, rows, notes = read_sheet(data, sheet)
        cells, misfits = arrange(rows)
    else:
        cells, misfits = _text_cells(
            decode(structures_as_csv([(name, data)]) if is_structure(name) else data)
        )
    reasons = {line: reason for line, (reason, _) in misfits.items()}
    misfit_cells = {line: row for line, (_, row) in misfits.items()}
    return Table(name, sha256(data).hexdigest(), cells, reasons, decimal, sheet, misfit_cells, tuple(notes))


def _text_cells(text: str) -> tuple[pd.DataFrame, Misfits]:
    try:
        return arrange(text_rows(text))
    except TableError as error:
        # An instrument's preamble can fail in many ways, and none of them is what the user needs to hear.
        lines = [line for line in text[:20_000].lower().splitlines() if "formula" not in line]
        if any(re.search(r"\btemp|\bt ?\(k\)", line) and names_signal(line) for line in lines):
            raise TableError(ONE_MEASUREMENT) from error
        raise


def read_table(path: str | Path, *, sheet: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    """Numbers as numbers and text as typed. Raises TableError.

    A filled cell that has no one value (``<1.8``) becomes NaN, and a row that does not fit the header
    is skipped. Each is listed in ``attrs["unread"]``, and a TableWarning counts them.

    Parameters
    ----------
    path : str or Path
        CSV, TSV, text, xlsx or Parquet.
    sheet : str, optional
        Of a workbook.
    decimal : "." or ",", optional
        Settles cells such as ``1,234``.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> table = read_table("samples.csv")  # doctest: +SKIP
    """
    table = open_table(path, sheet=sheet, decimal=decimal)
    frame = table.cells.assign(**{name: table.numbers(name).values for name in table.numeric_columns})
    unread = [f"Line {line}: {reason}" for line, reason in table.misfits.items()] + [
        f"Line {frame.index[position]}: {name} ({table.cells[name].iloc[position]}) {reason}."
        for name in table.numeric_columns
        for position, reason in table.numbers(name).problems.items()
        if reason != EMPTY
    ]
    if unread:
        warnings.warn(f"{len(unread)} cells or rows were not read. {unread[0]}", TableWarning, stacklevel=2)
    frame = frame.reset_index(drop=True)
    frame.attrs["unread"] = unread
    return frame
