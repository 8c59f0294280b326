"""The Home page: a search box, and one real example for each question that the product answers."""

from functools import cache
from typing import Any

import streamlit as st

from cfr_app.locations import EXAMPLES
from cfr_app.ui.display import show_figure
from cfr_app.ui.page import QUESTIONS, go_to, link_to
from cfr_app.ui.text import literal
from cfr_core.errors import FormulaError
from cfr_core.figures.prediction import series_curve
from cfr_core.storage import load

EXAMPLE = EXAMPLES / "home.tcresult"


@cache
def _saved() -> dict[str, Any]:
    """Built by ``tools/build_home_example.py``, so that the first page waits for no model."""
    return load(EXAMPLE, "example")


def search_box() -> None:
    with st.form("search", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input(
            "A formula, a system or a doping series",
            placeholder="MgB2, La-Sr-Cu-O or Ba1-xKxFe2As2",
            icon=":material/search:",
        ).strip()
        if st.form_submit_button("Look it up", type="primary") and text:
            _look_up(text)


def _look_up(text: str) -> None:
    from cfr_core.prediction.series import DopingSeries

    try:
        # Only a variable that takes one element's place for another's makes a series; O7-x is a compound.
        is_series = DopingSeries.parse(text).pattern.count("x") > 1
    except FormulaError:
        is_series = False
    section, box = ("Doping series", "series") if is_series else ("Your list", "formulas")
    choices = {
        "predict.model": "ready:superconductors",
        "predict.section": section,
        "predict.source": "Typed",
    }
    go_to("predict", choices | {f"predict.{box}.False": text, "predict.nominal": True})


def show_examples() -> None:
    saved = _saved()
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_figure(
            series_curve(saved["curve"], "Tc (K)", saved["published"], None),
            "What is known, and what the model expects",
            "The model trained on these published reports; the band is its 90% interval.",
            saved["methods"],
            finding=saved["series finding"],
            footer=["Data: NIMS SuperCon", "The source records neither pressure nor form"],
            hint="This page shows saved examples.",
            key="home",
        )
    with right:
        for question, pages in QUESTIONS.items():
            if question:
                with st.container(border=True, gap="xxsmall"):
                    page = next(iter(pages))
                    link_to(page, f"**{question}**")
                    st.caption(literal(saved["examples"][page]))
