"""How the hydride page shows a list of compounds: one vocabulary, links, and the filters in its download."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from cfr_app.ui.display import show_table
from cfr_core.formulas import subscripted
from screening.figures.labels import LABELS, readable
from screening.search.rules import Rules

_FILTERS = "Filters"
_FORMULAS = ("formula", "reduced_formula", "reported_formula", "paper_formula", "structure_type")
_WHOLE = ("mean", "low", "high", "lower_ci", "paper_lower_ci", "probability")
# Short enough that the list fits a laptop's screen.
_HEADINGS = {
    "rank": "#",
    "pressure_gpa": "At (GPa)",
    "mean": "Tc (K)",
    "low": "Low",
    "high": "High",
    "lowest_pressure_gpa": "From (GPa)",
    "structure_type": "Type",
}
_ROW_PIXELS, _MOST_ROWS = 30, 20


def show_compounds(
    table: pd.DataFrame,
    columns: Sequence[str],
    rules: Rules,
    *texts: str,
    labels: Mapping[str, str] | None = None,
    **keywords: Any,
) -> None:
    """``texts`` and ``keywords`` are as for ``show_table``; ``labels`` add to LABELS."""
    formulas = {name: table[name].map(subscripted) for name in _FORMULAS if name in table}
    shown = readable(table.assign(**formulas).round(dict.fromkeys(_WHOLE, 0)), columns)
    config: dict[str, Any] = {
        LABELS[name]: st.column_config.Column(heading, help=LABELS[name])
        if name in ("rank", "structure_type")
        else st.column_config.NumberColumn(heading, help=LABELS[name], format="%.0f")
        for name, heading in _HEADINGS.items()
    }
    config |= {LABELS["link"]: st.column_config.LinkColumn("Paper", display_text="Open"), _FILTERS: None}
    if chance := (labels or {}).get("probability"):
        config[chance] = st.column_config.NumberColumn(
            chance.removeprefix("Chance ").removesuffix(" (%)"), help=chance, format="%.0f%%"
        )
    if LABELS["link"] in shown:
        shown[LABELS["link"]] = shown[LABELS["link"]].replace("", None)
    show_table(
        shown.rename(columns=labels or {}).assign(**{_FILTERS: rules.in_words()}),
        *texts,
        column_config=config,
        row_height=_ROW_PIXELS,
        height="content" if len(shown) <= _MOST_ROWS else _ROW_PIXELS * _MOST_ROWS,
        **keywords,
    )
