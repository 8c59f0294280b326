"""The opening for a visitor without a table: known compounds that are worth a test."""

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure, show_table
from cfr_app.ui.memo import remembered
from cfr_app.views.next_samples.where import choose_exclusions, choose_hull
from cfr_app.words import next_samples as advice
from cfr_core.figures.prediction import prediction_intervals
from cfr_core.formulas import SYMBOLS, subscripted
from cfr_core.planning.shortlist import leads

_SHOWN = 15
_METHODS = (
    "Compounds that have been made come from the Materials Project (CC BY 4.0). Those without a computed "
    "band gap, a report in the literature table or a close published relative were ranked by the ready "
    "model's chance of superconducting, from a fit without their chemical system. Each system appears once."
)


def show_leads() -> None:
    tc_box, elements_box, without_box, hull_box = st.columns(4, gap="medium")
    with tc_box:
        min_tc = controls.number(
            "next.leads.tc",
            "Predicted Tc from (K)",
            0.0,
            150.0,
            0.0,
            help="If it superconducts.",
            step=2.0,
            format="%g",
        )
    with elements_box:
        elements = controls.multiselect(
            "next.leads.elements",
            "Made only of",
            SYMBOLS[1:],
            help="Empty allows all.",
            placeholder="Any element",
        )
    with without_box:
        without = choose_exclusions()
    with hull_box:
        hull = choose_hull("next.leads")
    limits = {"min_tc": min_tc, "elements": elements, "without": without, "max_hull_ev": hull}
    found = remembered(lambda: leads(_SHOWN, **limits), "leads", limits, doing="Ranking known compounds")
    first = found.iloc[0]
    footer = [f"Predicted Tc from {min_tc:g} K" if min_tc else "", advice.LEADS_CAVEAT]
    show_table(
        advice.leads_table(found),
        "Known compounds worth a test",
        f"Each has been made, and the literature table has no Tc for it. {advice.LEADS_CAVEAT}",
        _METHODS,
        finding=f"{subscripted(first['formula'])} is the likeliest lead, near {first['value']:.2g} K",
        footer=footer,
        hint="For advice from your own samples, open Next batch.",
        formulas=["formula"],
        height="content",
    )
    warmest = found.loc[found["value"].idxmax()]
    show_figure(
        prediction_intervals(found["formula"].tolist(), found.assign(supported=True), "Tc (K)"),
        "Tc, if they superconduct",
        "Likeliest first, with 90% intervals.",
        _METHODS,
        finding=f"{subscripted(warmest['formula'])} has the highest Tc of these, {warmest['value']:.2g} K",
        footer=footer,
    )
