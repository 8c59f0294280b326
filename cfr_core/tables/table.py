"""A file as named columns of cells, each row with its line in the file."""

import warnings
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from cfr_core.errors import TableError, TableWarning
from cfr_core.tables.delimited import decode, text_rows
from cfr_core.tables.files import is_parquet, is_workbook, parquet_columns, sheet_rows
from cfr_core.tables.layout import arrange, unique_names
from cfr_core.tables.limits import check_bytes
from cfr_core.tables.names import header_unit, names_pressure, names_target, names_tc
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


@dataclass(frozen=True)
class Table:
    """``cells`` is indexed by line; ``misfits`` gives the reason for each line that is not in it."""

    name: str
    checksum: str
    cells: pd.DataFrame
    misfits: dict[int, str] = field(default_factory=dict)
    decimal: str | None = None
    sheet: str | None = None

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
    def _decimal_marks(self) -> set[str]:
        texts = [self.cells[name] for name in self.numeric_columns if self.cells[name].dtype != float]
        # Whole numbers say nothing, and would crowd the few telling cells out of the sample.
        telling = (column[column.str.contains("[.,]")] for column in texts)
        return decimal_marks(cell for column in telling for cell in spread_sample(column, 100))

    @cached_property
    def _numbers(self) -> dict[str, NumberColumn]:
        return {}

    def column(self, name: str) -> pd.Series:
        if name not in self.cells:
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
            if names_pressure(name) and column.dtype != float:
                column = with_ambient_as_number(column, header_unit(name))
            self._numbers[name] = read_numbers(column, header_unit(name), self._decimal_marks, self.decimal)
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
        rows = (
            self.cells.iloc[list(reasons)]
            .astype(str)
            .reindex([*self.cells.index[list(reasons)], *self.misfits])
        )
        rows = rows.fillna("").set_axis(unique_names(["line", "reason", *rows.columns])[2:], axis="columns")
        rows.insert(0, "reason", pd.array([*reasons.values(), *self.misfits.values()], dtype="str"))
        return rows.sort_index().reset_index(names="line")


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
    misfits: dict[int, str] = {}
    if is_parquet(data):
        names, columns = parquet_columns(data)
        cells = pd.DataFrame(dict(zip(unique_names(names), columns, strict=True))).rename(lambda row: row + 1)
        if cells.empty:
            raise TableError("The table has no rows.")
    elif is_workbook(data):
        sheet, rows = sheet_rows(data, sheet)
        cells, misfits = arrange(rows)
    else:
        cells, misfits = arrange(text_rows(decode(data)))
    return Table(name, sha256(data).hexdigest(), cells, misfits, decimal, sheet)


def read_table(path: str | Path, *, sheet: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    """Numbers as numbers and text as typed. Raises TableError.

    A filled cell that has no one value (``<1.8``) becomes NaN, and a row that does not fit the header
    is skipped. Each is listed in ``attrs["unread"]``, and a TableWarning counts them.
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
