"""The Data page's controls: which table, and the recipe that cleans it."""

from dataclasses import replace

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.data import (
    UPLOAD,
    current_table,
    guessed_recipe,
    keep_file,
    keep_public,
    kept_file,
    table_key,
    table_upload,
    use_table,
)
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.views.data.filters import choose_filters, choose_literature
from cfr_core.datasets import PUBLIC_DATA, Duplicates, Recipe, suggest_recipe
from cfr_core.descriptors import DESCRIPTOR_SETS
from cfr_core.formulas import has_nominal_amount
from cfr_core.tables import Table
from cfr_core.tables.names import names_tc

_NO_FORMULA = ""


def choose_table() -> Table:
    left, right = st.columns(2, gap="large")
    with right:
        table_upload(UPLOAD, "Upload a table: formulas with Tc, or any numbers", on_upload=_use_upload)
    with left:
        sources = {name: data.title + data.scope for name, data in PUBLIC_DATA.items()}
        if upload := kept_file(UPLOAD):
            sources[UPLOAD] = f"Your table: {upload['name']}"
        source = controls.select(
            "data.source",
            "Data set",
            sources,
            controls.choice("data.active"),
            help="A public data set, or your upload.",
        )
        if source == UPLOAD or _is_ready(source):
            controls.choose({"data.active": source})
        with (
            st.popover("Paste cells instead", icon=":material/content_paste:"),
            st.form("paste", border=False),
        ):
            cells = st.text_area("Cells, with their header", help="Copy them from a spreadsheet.", height=200)
            if st.form_submit_button("Use these cells"):
                with showing_errors():
                    keep_file(UPLOAD, "pasted cells", cells.encode())
                    _use_upload()
                    st.rerun()
    return current_table()


def _use_upload() -> None:
    use_table(UPLOAD)


def _is_ready(name: str) -> bool:
    data = PUBLIC_DATA[name]
    st.caption(data.credit)
    if data.remote is None or kept_file(name):
        return True
    if data.is_present or st.button(
        f"Download {data.title}", type="primary", help="From its publisher, once."
    ):
        with showing_errors():
            keep_public(name)
            return True
    st.info(literal(f"Until it is downloaded, the pages use {current_table().name}."))
    return False


def choose_recipe(table: Table) -> Recipe:
    key, names = table_key(table), list(table.cells.columns)
    guess = guessed_recipe(table)
    with st.container(border=True):
        first, second, third, fourth = st.columns(4)
        with second:
            target = controls.select(
                f"{key}.target", "Target column", table.numeric_columns, guess.target, help="What to predict."
            )
        with first:
            texts = {_NO_FORMULA: "None: numbers only"} | {
                n: n for n in names if n not in table.numeric_columns
            }
            formula = controls.select(
                f"{key}.formula",
                "Formula column",
                texts,
                guess.formula,
                help="The column of chemical formulas.",
            )
        with third:
            sets = {name: label[0].upper() + label[1:] for name, label in DESCRIPTOR_SETS.items()}
            descriptors = controls.select(
                f"{key}.descriptors",
                "Descriptors",
                sets,
                disabled=not formula,
                help="How each formula is turned into numbers.",
            )
        with fourth:
            duplicates = controls.select(
                f"{key}.duplicates",
                "Duplicates",
                {Duplicates.KEEP: "Keep all", Duplicates.AVERAGE: "Average if they agree"},
                help="Copies of one compound are averaged when their SD is at "
                "most 5 K, and dropped otherwise.",
            )
        usual = remembered(
            lambda: suggest_recipe(table, target=target, formula=formula or None).columns,
            "columns",
            key,
            target,
            formula,
        )
        columns = controls.multiselect(
            f"{key}.columns.{target}.{formula}",
            "Extra numeric columns" if formula else "Feature columns",
            [name for name in table.numeric_columns if name != target],
            usual,
            help="Inputs such as pressure. Row numbers, ids and copies of the "
            "target are left out by default.",
            placeholder="None",
        )
        nominal = bool(formula) and _choose_nominal(table, formula)
        filters = choose_filters(key, table, target, bool(formula))
        recipe = Recipe(target, formula or None, descriptors, tuple(columns), nominal, duplicates, **filters)
        if formula and names_tc(target) and controls.choice("data.active") == UPLOAD:
            recipe = replace(recipe, literature=choose_literature(key, table, recipe))
    return recipe


def _choose_nominal(table: Table, formula: str) -> bool:
    key = table_key(table)
    count = remembered(lambda: sum(map(has_nominal_amount, table.texts(formula))), "nominal", key, formula)
    return bool(count) and controls.toggle(
        f"{key}.nominal",
        f"Use the nominal amount in the {count:,} formulas that end in an unknown, such as O₇₋δ",
        help="Reads O7-δ as O7. The choice is recorded in reports. When off, those rows are left out.",
    )
