"""The masses to weigh out for some samples."""

import re

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_table
from cfr_app.ui.page import showing_errors
from cfr_core.planning.weighing import weigh_out


def show_masses(formulas: list[str], footer: str) -> None:
    result, settings = st.columns([3, 1], gap="large")
    with settings:
        grams = controls.number(
            "next.grams",
            "Mass of each sample (g)",
            1e-3,
            1e4,
            1.0,
            help="Of the product.",
            step=0.5,
            format="%g",
        )
        reagents = controls.text(
            "next.reagents",
            "Reagents at hand",
            help="Formulas of your starting materials. The rest comes from pure elements or, for an oxide, "
            "from the usual oxides and carbonates.",
            placeholder="FeAs, LaF3",
        )
    with result, showing_errors():
        masses = weigh_out(formulas, grams, re.findall(r"[^\s,;]+", reagents)).add_suffix(" (g)")
        digits = {
            name: st.column_config.NumberColumn(format="%.4f" if grams >= 0.1 else "%.6f") for name in masses
        }
        show_table(
            masses.round(6).assign(formula=formulas)[["formula", *masses]],
            "Weighing out",
            "No excess is added for evaporation or impure reagents.",
            "Masses follow from the nominal formulas and standard atomic weights.",
            finding=f"Reagents for {grams:g} g of each sample",
            footer=[footer],
            formulas=["formula"],
            column_config=digits,
        )
