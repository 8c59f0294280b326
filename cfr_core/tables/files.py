"""Telling file types apart, and reading workbooks and Parquet files."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from cfr_core.errors import TableError
from cfr_core.tables.delimited import Row
from cfr_core.tables.limits import check_bytes, check_shape

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CELL_ADDRESS = re.compile(rb"""<(?:\w+:)?c\s[^>]*?r=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_THREE_DECIMALS = re.compile(r"-?\d{1,3}\.\d{3}")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1")


@contextmanager
def _explained(kind: str) -> Iterator[None]:
    try:
        yield
    except (TableError, KeyboardInterrupt, GeneratorExit):
        raise
    # The Rust reader reports some damage as a panic, which is not an Exception.
    except BaseException as error:
        raise TableError(
            f"The file cannot be opened as {kind}: it is damaged, password-protected or of another type. "
            "Save it again, or as CSV."
        ) from error


def _workbook(data: bytes) -> Any:
    from python_calamine import CalamineWorkbook

    check_bytes(len(data))
    if data.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_bytes(sum(member.file_size for member in archive.filelist), " once unpacked")
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _check_sheet_extents(data: bytes) -> None:
    """The reader allocates the whole rectangle, so one far-off cell could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                last_column, last_row = b"A", 0
                for address in _CELL_ADDRESS.finditer(archive.read(name)):
                    if (len(address[1]), address[1]) > (len(last_column), last_column):
                        last_column = address[1]
                    last_row = max(last_row, int(address[2]))
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(last_column[::-1]))
                check_shape(last_row - 1, columns)


def sheet_names(data: bytes) -> list[str]:
    """The sheets of a workbook; none for any other file."""
    if not is_workbook(data):
        return []
    with _explained("a workbook"):
        return _workbook(data).sheet_names


def sheet_rows(data: bytes, sheet: str | None) -> tuple[str, list[Row]]:
    """The name and rows of the chosen sheet, by default the largest."""
    with _explained("a workbook"):
        workbook = _workbook(data)
        if data.startswith(_ZIP):
            _check_sheet_extents(data)
        if sheet is None:
            sizes = {
                name: workbook.get_sheet_by_name(name, load_merged_cells=False)
                for name in workbook.sheet_names
            }
            sheet = max(sizes, key=lambda name: sizes[name].height * sizes[name].width)
            cells = sizes[sheet]
        elif sheet in workbook.sheet_names:
            cells = workbook.get_sheet_by_name(sheet, load_merged_cells=False)
        else:
            raise TableError(
                f"There is no sheet {sheet}. The workbook has: {', '.join(workbook.sheet_names)}."
            )
        rows = cells.to_python(skip_empty_area=False)
        return sheet, [(line, [_as_text(cell) for cell in row]) for line, row in enumerate(rows, 1)]


def _as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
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
