"""What a table's columns were taken for, and the way to change it."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_app.words.tables import Columns, role_label, understood
from cfr_core.tables import Table

_NONE = ""


def choose_columns(
    key: str, table: Table, guessed: Columns, text_roles: Collection[str] = ("formula", "method")
) -> dict[str, Any]:
    """One line that names each role's column, with a button to change them. Returns the columns by role.

    A role whose guess is a tuple takes several columns. Those not in ``text_roles`` take numeric ones.
    The choices also hold for a corrected file with the same columns.
    """
    with st.container(horizontal=True, vertical_alignment="center"):
        line = st.container(width="content")
        with st.popover("Change columns", icon=":material/edit:", type="tertiary"):
            chosen = {
                role: _choose_column(key, table, role, guess, is_text=role in text_roles)
                for role, guess in guessed.items()
            }
    show_understood(table, chosen, line)
    return chosen


def _choose_column(key: str, table: Table, role: str, guess: Any, *, is_text: bool) -> Any:
    names = [*table.text_columns, *table.elements.readings] if is_text else table.numeric_columns
    key, label = f"{key}.{table.layout}.{role}", literal(role_label(role))
    help = "The column of your table that holds it."
    if isinstance(guess, tuple):
        return tuple(controls.multiselect(key, label, names, guess, help=help, placeholder="None"))
    options = {_NONE: "None"} | {name: name for name in [*names, guess] if name}
    return controls.select(key, label, options, guess, help=help) or None


def show_understood(table: Table, columns: Columns, place: Any = st) -> list[str]:
    """Draw the line in ``place``, and the warnings below. Returns the warnings."""
    line, warnings = remembered(lambda: understood(table, columns), "understood", table.key, dict(columns))
    place.caption(f":material/table_view: {literal(line)}")
    if warnings:
        st.warning("  \n".join(map(literal, warnings)), icon=":material/warning:")
    return warnings
