"""The Data page's filters, and the literature rows that join a user's table."""

from typing import Any

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.data import dataset_from
from cfr_core.datasets import CLASSICAL, Recipe, SystemMatch, literature_rows
from cfr_core.datasets.literature import CAVEAT
from cfr_core.datasets.years import year_column
from cfr_core.formulas import SYMBOLS
from cfr_core.formulas.families import Family
from cfr_core.tables import Table

_MATCHES = {
    SystemMatch.WITHIN: "Only these",
    SystemMatch.EXACT: "Exactly these",
    SystemMatch.HOLDING: "All these, and any others",
}
_FAMILIES = {str(family): family[0].upper() + family[1:] for family in sorted(Family, key=str.lower)}


def choose_filters(key: str, table: Table, target: str, has_formulas: bool) -> dict[str, Any]:
    """Recipe fields."""
    cleared: dict[str, Any] = {f"{key}.{name}": [] for name in ("with", "without", "families")}
    cleared |= {f"{key}.{name}.{end}": None for name in (target, "filter year") for end in ("min", "max")}
    cleared[f"{key}.system"] = ""
    with st.expander("Filters"):
        with st.container(horizontal=True):
            if has_formulas and st.button(
                "Classical superconductors", help="No Cu, Fe, Ni or O, and Tc up to 50 K."
            ):
                without, highest = list(CLASSICAL["without_elements"]), CLASSICAL["target_max"]
                controls.choose(cleared | {f"{key}.without": without, f"{key}.{target}.max": highest})
            if st.button("Clear filters", help="Use every readable row."):
                controls.choose(cleared)
        filters = _chemistry(key) if has_formulas else {}
        with st.container(horizontal=True):
            if has_formulas:
                filters["with_elements"] = _elements(f"{key}.with", "Has any of", "Keep", "Any element")
                filters["without_elements"] = _elements(f"{key}.without", "Has none of", "Drop", "No element")
            filters["target_min"], filters["target_max"] = _limits(f"{key}.{target}", "Target", None, None)
            if year_column(table.cells):
                filters |= _years(key)
    return filters


def choose_literature(key: str, table: Table, recipe: Recipe) -> Recipe | None:
    """Which literature rows join the table, if any."""
    with st.expander("Add rows from the literature"):
        st.caption(f"Models learn from them too, and are scored on your own rows. {CAVEAT}")
        if not controls.toggle(f"{key}.literature", "Add literature rows", help="Marked by their source."):
            return None
        own = dataset_from(table, recipe).compositions
        elements = [] if own is None else [SYMBOLS[number] for number in sorted({*own.numbers.flat} - {0})]
        chosen = _chemistry(f"{key}.literature", "-".join(elements))
        with st.container(horizontal=True):
            return literature_rows(**chosen, **_years(f"{key}.literature"))


def _chemistry(key: str, system: str = "") -> dict[str, Any]:
    with st.container(horizontal=True):
        system = controls.text(
            f"{key}.system",
            "Chemical system",
            system,
            help="Element symbols with hyphens.",
            placeholder="Any, or such as La-Sr-Cu-O",
        )
        match = controls.select(
            f"{key}.system_match", "Its elements", _MATCHES, help="Nb-Ti with “only these” includes pure Nb."
        )
        families = controls.multiselect(
            f"{key}.families",
            "Families",
            _FAMILIES,
            help="Judged from the formula.",
            placeholder="Any family",
        )
    return {"system": system.strip(), "system_match": match, "families": tuple(families)}


def _elements(key: str, label: str, verb: str, placeholder: str) -> tuple[str, ...]:
    tooltip = f"{verb} compounds with one of these."
    return tuple(controls.multiselect(key, label, SYMBOLS[1:], help=tooltip, placeholder=placeholder))


def _years(key: str) -> dict[str, Any]:
    return dict(zip(("year_min", "year_max"), _limits(f"{key}.filter year", "Year", 1800, 2099), strict=True))


def _limits(key: str, name: str, low: int | None, high: int | None) -> list[Any]:
    return [
        controls.number(
            f"{key}.{end}",
            f"{name} {word}",
            low,
            high,
            None,
            help=f"The {most} to keep.",
            placeholder="No limit",
        )
        for end, word, most in (("min", "from", "lowest"), ("max", "up to", "highest"))
    ]
