"""Telling file types apart, and reading workbooks and Parquet files."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import pandas as pd

from cfr_core.errors import TableError, listed
from cfr_core.tables import xlsx
from cfr_core.tables.delimited import Row
from cfr_core.tables.limits import MAX_BYTES, check_bytes, check_shape

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_THREE_DECIMALS = re.compile(r"-?\d{1,3}\.\d{3}")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1")


@contextmanager
def _explained(kind: str) -> Iterator[None]:
    try:
        yield
    except (TableError, MemoryError, KeyboardInterrupt, GeneratorExit):
        raise
    # The Rust reader reports some damage as a panic, which is not an Exception.
    except BaseException as error:
        raise TableError(
            f"The file cannot be opened as {kind}: it is damaged, password-protected or of another type. "
            "Save it again, or as CSV."
        ) from error


class Sheet(NamedTuple):
    name: str
    rows: list[Row]
    notes: list[str]


class _Workbook:
    def __init__(self, data: bytes) -> None:
        from python_calamine import CalamineWorkbook

        check_bytes(len(data))
        self.data, self.parts = data, {}
        if data.startswith(_ZIP):
            self.archive = zipfile.ZipFile(io.BytesIO(data))
            xlsx.check_unpacked(self.archive)
            self.parts = xlsx.sheet_parts(self.archive)
        self.book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def by_size(self) -> list[str]:
        """The visible sheets, fullest first."""
        from python_calamine import SheetVisibleEnum

        shown = [
            sheet.name for sheet in self.book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
        ]
        return sorted(shown, key=self._size, reverse=True) if shown[1:] else shown or self.book.sheet_names

    def _size(self, name: str) -> int:
        if name not in self.parts:
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=False)
            return sheet.height * sheet.width
        with self.archive.open(self.parts[name]) as xml:
            return xlsx.filled_cells(xml.read(MAX_BYTES // 4))

    def read(self, name: str) -> Sheet:
        from python_calamine import MergedCellsNotSupported

        data, strays = xlsx.without_strays(self.data, self.parts[name]) if self.parts else (self.data, [])
        sheet = (_Workbook(data) if strays else self).book.get_sheet_by_name(name, load_merged_cells=True)
        cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [[_as_text(cell) for cell in row] for row in cells]
        with suppress(MergedCellsNotSupported):
            _fill_merged(rows, sheet.merged_cell_ranges)
        notes = [f"Far from the table, and not read: cell {listed(strays, 5)}."] if strays else []
        return Sheet(name, list(enumerate(rows, 1)), notes)


def sheet_names(data: bytes) -> list[str]:
    """The sheets of a workbook; none for any other file."""
    if not is_workbook(data):
        return []
    with _explained("a workbook"):
        return _Workbook(data).book.sheet_names


def read_sheet(data: bytes, name: str | None) -> Sheet:
    """The chosen sheet, by default the fullest visible one that is within the limits."""
    with _explained("a workbook"):
        workbook = _Workbook(data)
        if name is not None:
            if name not in (names := workbook.book.sheet_names):
                raise TableError(f"There is no sheet {name}. The workbook has: {', '.join(names)}.")
            return workbook.read(name)
        refusals: list[str] = []
        for name in workbook.by_size():
            try:
                sheet = workbook.read(name)
                return sheet._replace(notes=[*refusals, *sheet.notes])
            except TableError as error:
                refusals.append(f"Sheet {name} cannot be read. {error}")
        raise TableError(refusals[0])


def _fill_merged(rows: list[list[str]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """Give every cell of a merged range its value, unless it is a title across an otherwise empty row."""
    margin = min((next(i for i, cell in enumerate(row) if cell) for row in rows[:50] if any(row)), default=0)
    for (top, left), (bottom, right) in sorted(ranges):
        if top >= len(rows) or left >= len(rows[top]) or not (value := rows[top][left]):
            continue
        if right > left and left <= margin and sum(map(bool, rows[top])) == 1:
            continue
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [value] * len(row[left : right + 1])


def _as_text(cell: Any) -> str:
    if not isinstance(cell, float):
        return cell if isinstance(cell, str) else str(getattr(cell, "value", cell))  # an error has a value
    text = repr(cell).removesuffix(".0")
    # A real number must not look like 1.234, whose point could separate thousands.
    return text + "0" if _THREE_DECIMALS.fullmatch(text) else text


def parquet_columns(data: bytes) -> tuple[list[str], list[pd.Series]]:
    """Names and columns: floats where the file has numbers, else text."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with _explained("Parquet"):
        metadata = pq.read_metadata(io.BytesIO(data))
        check_shape(metadata.num_rows, metadata.num_columns)
        unpacked = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
        check_bytes(max(unpacked, 4 * metadata.num_rows * metadata.num_columns), " once unpacked")
        schema = metadata.schema.to_arrow_schema()
        flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
        # Dictionaries stay packed until their size is known: one long text may fill every row.
        table = pq.ParquetFile(io.BytesIO(data), read_dictionary=flat).read(flat)
        for column in table.columns:
            for chunk in column.chunks:
                if pa.types.is_dictionary(chunk.type):
                    lengths = pc.binary_length(chunk.dictionary.cast(pa.large_string()))
                    unpacked += pc.sum(lengths.take(chunk.indices)).as_py() or 0
        check_bytes(unpacked, " once unpacked")
        numeric = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        return table.column_names, [
            column.cast(pa.float64(), safe=False).to_pandas()
            if any(is_kind(column.type) for is_kind in numeric)
            else column.cast(pa.large_string()).fill_null("").to_pandas().str.strip()
            for column in table.columns
        ]
