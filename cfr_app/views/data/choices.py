"""The Data page's controls: which table, and the recipe that cleans it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.data import (
    UPLOAD,
    current_recipe,
    current_table,
    dataset_from,
    guessed_recipe,
    keep_file,
    keep_public,
    kept_file,
    kept_table,
    table_key,
    table_upload,
    use_table,
)
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.views.data.filters import choose_filters, choose_literature
from cfr_core.datasets import PUBLIC_DATA, Duplicates, Recipe, suggest_recipe
from cfr_core.datasets.recipe import usual_lowest_tested
from cfr_core.descriptors import DESCRIPTOR_SETS
from cfr_core.errors import InputError, listed
from cfr_core.formulas import has_nominal_amount
from cfr_core.tables import Table
from cfr_core.tables.elements import BY_ATOMS
from cfr_core.tables.names import names_tc

_NO_FORMULA = ""


def choose_table() -> Table:
    left, right = st.columns(2, gap="large")
    use_upload = partial(_use_upload, _uploaded_table())
    with right:
        label = "Upload a table: formulas with Tc, or any numbers"
        table_upload(UPLOAD, label, on_upload=use_upload, check=_check_rows)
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
                    keep_file(UPLOAD, "pasted cells", cells.encode(), _check_rows)
                    use_upload()
                    st.rerun()
    return current_table()


def _uploaded_table() -> Table | None:
    try:
        return kept_table(UPLOAD)
    except InputError:  # the upload box says why
        return None


def _check_rows(table: Table) -> None:
    """Rows that only await the choice of the nominal amount are usable."""
    recipe = guessed_recipe(table)
    try:
        dataset_from(table, recipe)
    except InputError:
        dataset_from(table, replace(recipe, nominal=True))


def _use_upload(earlier: Table | None) -> None:
    """A table with most of the earlier one's columns is a corrected copy, and keeps its choices."""
    table = _uploaded_table()
    if (
        earlier
        and table
        and 2 * earlier.cells.columns.isin(table.cells.columns).sum() > earlier.cells.shape[1]
    ):
        controls.copy_choices(f"{table_key(earlier)}.", f"{table_key(table)}.", except_for=["recipe"])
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
    """Draw the controls, and store the recipe for every page, even if it leaves no row."""
    key, start = table_key(table), current_recipe(table)
    with st.container(border=True):
        first, second, third, fourth = st.columns(4)
        with second:
            target = controls.select(
                f"{key}.target", "Target column", table.numeric_columns, start.target, help="What to predict."
            )
        with first:
            sources = [*table.text_columns, *table.elements.readings]
            texts = {_NO_FORMULA: "None: numbers only"} | {name: name for name in sources}
            formula = controls.select(
                f"{key}.formula",
                "Formula column",
                texts,
                start.formula,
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
        if not formula:
            _offer_composition(key, table)
        columns = _choose_inputs(key, table, start, target, formula or None)
        nominal = bool(formula) and _choose_nominal(table, formula)
        recipe = Recipe(target, formula or None, descriptors, columns, nominal, duplicates)
        lowest = _choose_lowest_tested(key, table, target)
        recipe = replace(recipe, lowest_tested=lowest, **choose_filters(key, table, target, bool(formula)))
        try:
            if formula and names_tc(target) and controls.choice("data.active") == UPLOAD:
                recipe = replace(recipe, literature=choose_literature(key, table, recipe))
        finally:
            controls.choose({f"{key}.recipe": recipe})
    return recipe


def _offer_composition(key: str, table: Table) -> None:
    if not (readings := table.elements.readings):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        elements = listed(list(table.elements.symbols.values()), 8)
        st.markdown(f"The columns {elements} add up to a composition.", width="content")
        for reading in readings:
            st.button(
                f"Read them as {'atomic' if reading == BY_ATOMS else 'weight'} shares",
                on_click=controls.choose,
                args=({f"{key}.formula": reading},),
                help="Each row becomes a formula, with all its descriptors.",
            )


def _choose_inputs(
    key: str, table: Table, start: Recipe, target: str, formula: str | None
) -> tuple[str, ...]:
    options = [name for name in table.numeric_columns if name != target]
    usual = start.columns
    if (target, formula) != (start.target, start.formula):
        usual = suggest_recipe(table, target=target, formula=formula).columns
    columns = controls.multiselect(
        f"{key}.columns.{target}.{formula or _NO_FORMULA}",
        "Conditions and other numeric inputs" if formula else "Feature columns",
        options,
        [name for name in usual if name in options],
        help="Such as pressure or temperature. Ids and copies of the target are left out by default.",
        placeholder="None",
    )
    return tuple(columns)


def _choose_lowest_tested(key: str, table: Table, target: str) -> float | None:
    if not names_tc(target) or not table.numbers(target).denials.any():
        return None
    return controls.number(
        f"{key}.lowest_tested",
        "“No” or “not SC” means Tc below (K)",
        1e-6,
        1e4,
        usual_lowest_tested(table, target),
        help="The lowest temperature at which these samples were tested.",
        format="%g",
        step=0.1,
        width=280,
    )


def _choose_nominal(table: Table, formula: str) -> bool:
    key = table_key(table)
    count = remembered(lambda: sum(map(has_nominal_amount, table.texts(formula))), "nominal", key, formula)
    return bool(count) and controls.toggle(
        f"{key}.nominal",
        f"Use the nominal amount in the {count:,} formulas that end in an unknown, such as O₇₋δ",
        help="Reads O7-δ as O7. The choice is recorded in reports. When off, those rows are left out.",
    )
