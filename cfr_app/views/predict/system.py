"""What the literature holds on a compound or a chemical system."""

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure, show_table
from cfr_app.ui.text import literal
from cfr_app.words.answers import report_table, system_finding
from cfr_core.datasets.literature import CAVEAT, SOURCE, measured, system_elements
from cfr_core.figures.prediction import reports_by_year

_METHODS = f"Reports are from the {SOURCE}."
LITERATURE_FOOTER = ["Data: NIMS SuperCon", "The source records neither pressure nor form"]


def show_reports(reports: pd.DataFrame, title: str, finding: str) -> None:
    show_table(
        report_table(reports),
        title,
        CAVEAT,
        _METHODS,
        finding=finding,
        footer=LITERATURE_FOOTER,
        column_config={"Year": st.column_config.NumberColumn(format="%d")},
    )


def show_system(text: str) -> None:
    system = "–".join(system_elements(text))
    within = controls.toggle(
        "predict.within", "Include subsystems", help="Also compounds of only some of these elements."
    )
    reports = measured(system=system, within=within)
    finding = system_finding(system, reports)
    if reports.empty:
        st.info(literal(f"{finding}. {CAVEAT}"))
        return
    caption = "Each point is a published report. Open ones needed pressure, doping or another form."
    title = f"Reports in {system}"
    show_figure(reports_by_year(reports), title, caption, _METHODS, finding=finding, footer=LITERATURE_FOOTER)
    show_reports(reports.sort_values("tc", ascending=False), "What was measured", finding)
