"""Reading the tables that people really save, without ever guessing a number."""

from cfr_core.tables.binary import sheet_names
from cfr_core.tables.numbers import NumberColumn
from cfr_core.tables.roles import Roles, guess_roles
from cfr_core.tables.spreadsheet import to_csv
from cfr_core.tables.table import Table, open_table, read_bytes, read_table

__all__ = [
    "NumberColumn",
    "Roles",
    "Table",
    "guess_roles",
    "open_table",
    "read_bytes",
    "read_table",
    "sheet_names",
    "to_csv",
]
