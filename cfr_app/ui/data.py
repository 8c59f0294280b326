"""The one chosen data set that serves every page, and tables that a visitor brings."""

from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from typing import Any

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import link_to, showing_errors
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.words.tables import bounds_remark
from cfr_core.datasets import PUBLIC_DATA, Dataset, Recipe, build_dataset, public_table, suggest_recipe
from cfr_core.datasets.public import DEFAULT_DATA
from cfr_core.errors import InputError
from cfr_core.prediction.query import check_list
from cfr_core.tables import Table, open_table, sheet_names
from cfr_core.tables.limits import MAX_BYTES
from cfr_core.tables.structures import structures_as_csv

UPLOAD = "upload"
TABLE_HELP = "CSV, TSV, text, xlsx or Parquet, up to 200 MB and 500,000 rows."
_REMOVE_HELP = (
    "Models, results and report items made from it keep its rows. Remove those under Report → Workspace."
)

Check = Callable[[Table], object]


def keep_file(slot: str, name: str, content: bytes, check: Check | None = None) -> None:
    """Store a table file once it is known to be usable, so that a bad upload loses nothing.

    ``check`` raises InputError for a table without usable rows. The file inherits the sheet and decimal
    mark of the one that it replaces, where they apply.
    """
    file = {"name": name, "content": content, "checksum": sha256(content).hexdigest()}
    earlier = _reading_key(kept_file(slot) or file)
    sheet, decimal = controls.choice(f"{earlier}.sheet"), controls.choice(f"{earlier}.decimal")
    sheets = sheet_names(content)
    refusals = []
    for tried in dict.fromkeys([sheet if sheet in sheets else None, None, *sheets]):
        try:
            table = _open(file, tried, None)
            if check:
                _check_either_mark(table, check)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        visitor_store().put(f"table.{slot}", file)
        # A mark that the new file contradicts would turn 1.234 into 1234.
        inherited = {"sheet": table.sheet, "decimal": "" if table.decimal_marks else decimal}
        controls.choose({f"{_reading_key(file)}.{name}": value for name, value in inherited.items() if value})
        return
    raise type(refusals[0])(f"{name} was not taken. {refusals[0]}")


def _check_either_mark(table: Table, check: Check) -> None:
    """Rows that only await the choice of a decimal mark are usable."""
    try:
        check(table)
    except InputError:
        check(replace(table, decimal="."))


def _reading_key(file: dict[str, Any]) -> str:
    return f"table.{file['checksum'][:12]}"


def kept_file(slot: str) -> dict[str, Any] | None:
    return visitor_store().get(f"table.{slot}")


def _open(file: dict[str, Any], sheet: str | None, decimal: str | None) -> Table:
    return remembered(
        lambda: open_table(file["content"], file["name"], sheet=sheet, decimal=decimal),
        *("table", file["name"], file["checksum"], sheet, decimal),
        doing="Reading the table",
        is_table=True,
    )


def kept_table(slot: str, *, with_controls: bool = False) -> Table | None:
    """A stored table under its chosen sheet and decimal mark; ``with_controls`` draws those choices."""
    file = kept_file(slot)
    if file is None:
        return None
    prefix = _reading_key(file)
    if with_controls:
        sheets = remembered(lambda: sheet_names(file["content"]), "sheets", file["checksum"])
        if len(sheets) > 1:
            first = _open(file, None, None).sheet
            controls.select(f"{prefix}.sheet", "Sheet", sheets, first, help="The sheet that holds the table.")
        marks = {"": "From the table", ".": "Point (1,234.5)", ",": "Comma (1.234,5)"}
        controls.select(f"{prefix}.decimal", "Decimal mark", marks, help="Settles cells such as 1,234.")
    return _open(file, controls.choice(f"{prefix}.sheet"), controls.choice(f"{prefix}.decimal") or None)


def table_upload(
    slot: str,
    label: str,
    help: str = TABLE_HELP,
    on_upload: Callable[[], None] | None = None,
    *,
    check: Check = check_list,
    structures: bool = False,
) -> Table | None:
    """An upload box whose table lasts, with its sheet and decimal choices and a way to remove it.

    ``check`` is as for ``keep_file``. With ``structures``, the box also takes several CIF or POSCAR files.
    """
    help += " Or CIF or POSCAR files." if structures else ""
    limits = {"max_upload_size": MAX_BYTES >> 20, "accept_multiple_files": structures}
    if files := controls.new_uploads(slot, label, help=help, **limits):
        with showing_errors():
            name, content = (f"{len(files)} structures", structures_as_csv(files)) if files[1:] else files[0]
            keep_file(slot, name, content, check)
            if on_upload:
                on_upload()
            st.rerun()
    if file := kept_file(slot):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            table = None
            with showing_errors():  # an empty sheet must not hide the way back
                table = kept_table(slot, with_controls=True)
            name = file["name"] if len(file["name"]) < 30 else file["name"][:28] + "…"
            if st.button(
                literal(f"Remove {name}"), key=f"{slot}.remove", icon=":material/close:", help=_REMOVE_HELP
            ):
                visitor_store().delete(f"table.{slot}")
                st.rerun()
        return table
    return None


def keep_public(name: str) -> None:
    """Download a public data set if need be, with a progress bar, and store a copy with the visitor's
    work.
    """
    bar = st.empty()
    public_table(
        name, lambda done, total: bar.progress(done / max(total, 1), f"Downloaded {done / 1e6:.1f} MB")
    )
    bar.empty()
    keep_file(name, PUBLIC_DATA[name].title, PUBLIC_DATA[name].path.read_bytes())


def included_table(name: str) -> Table:
    return remembered(lambda: public_table(name), "included", name, is_table=True)


def use_table(slot: str) -> None:
    """Make a stored table the one that every page uses."""
    controls.choose({"data.source": slot, "data.active": slot})


def current_table() -> Table:
    slot = controls.choice("data.active", DEFAULT_DATA)
    return kept_table(slot) or included_table("bundled" if slot == "bundled" else DEFAULT_DATA)


def table_key(table: Table) -> str:
    """Choices about a table are stored under this, so each file keeps its own."""
    return f"data.{table.checksum[:12]}{table.sheet or ''}"


def dataset_from(table: Table, recipe: Recipe) -> Dataset:
    return remembered(
        lambda: build_dataset(table, recipe),
        *("dataset", table.key, recipe),
        doing="Cleaning the rows and computing descriptors",
        is_table=True,
    )


def guessed_recipe(table: Table) -> Recipe:
    return remembered(lambda: suggest_recipe(table), "recipe", table_key(table), table.decimal)


def current_recipe(table: Table) -> Recipe:
    return controls.choice(f"{table_key(table)}.recipe") or guessed_recipe(table)


def current_dataset() -> Dataset:
    table = current_table()
    return dataset_from(table, current_recipe(table))


def dataset_line(dataset: Dataset, *, uses_bounds: bool = False) -> None:
    """Say which data the page is using, with or without rows such as ``<1.8``, and lead to the Data page."""
    with st.container(horizontal=True, vertical_alignment="center"):
        summary = (
            f"{dataset.name}: {len(dataset):,} rows, {dataset.features.shape[1]} "
            f"features, {dataset.target_label}"
        )
        if added := int((~dataset.is_own).sum()):
            summary += f"; {added:,} of the rows are from the literature"
        st.caption(literal(summary), width="content")
        link_to("data", "Change data")
    if remark := bounds_remark(dataset, uses_bounds):
        st.caption(literal(remark))
