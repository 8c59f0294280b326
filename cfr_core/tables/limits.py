"""The largest table that is accepted."""

from cfr_core.errors import TableError

MAX_BYTES = 200 * 2**20
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000


def check_bytes(size: int, state: str = "") -> None:
    if size > MAX_BYTES:
        raise TableError(
            f"The file is {size / 2**20:,.0f} MB{state}; the limit is 200 MB. Split it or drop columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise TableError(f"The table has more than {MAX_ROWS:,} rows, the limit. Split it.")
    if columns > MAX_COLUMNS:
        raise TableError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Drop some.")
    if rows * columns > MAX_CELLS:
        raise TableError(f"The table has more than {MAX_CELLS:,} cells, the limit. Split it or drop columns.")
