"""The ranked candidates, and the paper's beside ours."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import download, show_table
from cfr_app.ui.memo import remembered
from cfr_app.views.hydride_screening.choices import ChosenCampaign, choose_rules
from cfr_core.formulas import subscripted
from cfr_core.tables import to_csv
from screening.figures.labels import LABELS
from screening.search.paper import beside_paper

_COLUMNS = ["rank", "reduced_formula", "formula", "mean", "low", "high", "lower_ci", "trained", "support"]
_PAPER_LABELS = {
    "paper_formula": "Paper's best",
    "paper_lower_ci": "Paper's score (K)",
    "paper_trained": "In the paper's data",
    "rank": "Our rank",
    "formula": "Our best",
    "lower_ci": "Our score (K)",
    "trained": "In our data",
    "support": "Support",
}


def show_shortlist(chosen: ChosenCampaign) -> None:
    pressure, rules = choose_rules(chosen.campaign)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        length = controls.select(
            "hydride.length", "Rows", [10, 25, 100, 1000], help="How many pairs each table lists.", width=110
        )
        download(
            "Every pair and pressure",
            lambda: to_csv(chosen.campaign.screen.best(rules)),
            "hydride-screen.csv",
            help="The best composition of every pair that meets the rules, as CSV.",
        )
    tables = {
        "Top candidates": (
            rules,
            "Ranked by the members' agreement; the 90% interval is the real uncertainty.",
        ),
        "Top untrained pairs": (
            replace(rules, untrained_only=True),
            "Only pairs absent from the training data.",
        ),
    }
    for title, (table_rules, caption) in tables.items():
        top = chosen.best(table_rules, pressure).head(length)
        shown = _readable(top, {name: LABELS[name] for name in _COLUMNS})
        show_table(shown, f"{title} at {pressure:g} GPa", caption, chosen.methods)

    paper = remembered(lambda: beside_paper(chosen.campaign.screen), "hydride paper", chosen.key)
    if len(paper := paper[paper["pressure_gpa"] == pressure]):
        show_table(
            _readable(paper, _PAPER_LABELS),
            f"The paper's candidates at {pressure:g} GPa",
            f"Our rank is among all {len(chosen.campaign.screen.pairs):,} pairs, without limits. "
            "Tokuyama et al. trained on other data, so this is a comparison, not a reproduction.",
            chosen.methods,
            height="content",
        )


def _readable(table: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    formulas = {name: table[name].map(subscripted) for name in labels if name.endswith("formula")}
    return table.assign(**formulas)[list(labels)].round(0).rename(columns=labels)
