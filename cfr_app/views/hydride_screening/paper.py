"""The paper's own ranking of the 1% grid, and its candidates beside ours."""

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import download
from cfr_app.ui.memo import remembered
from cfr_app.views.hydride_screening.choices import ChosenCampaign, offer_literature
from cfr_app.views.hydride_screening.filters import choose_grid, grid_methods
from cfr_app.views.hydride_screening.tables import show_compounds
from cfr_core.formulas import subscripted
from cfr_core.tables import to_csv
from screening.curation.lookup import with_status
from screening.figures.labels import LABELS
from screening.search.paper import beside_paper
from screening.search.rules import Rules

_ON_SLIDE = ["reduced_formula", "mean", "low", "high", "lower_ci", "status", "support"]
_COLUMNS = ["rank", "reduced_formula", "formula", *_ON_SLIDE[1:], "report", "link"]
_PAPER_LABELS = {
    "paper_formula": "Paper's best",
    "paper_lower_ci": "Paper's score (K)",
    "our_rank": "Our rank",
    "paper_trained": "In the paper's data",
}
_TOP_PAIRS = 100


def show_paper(chosen: ChosenCampaign) -> None:
    pressure, rules, best = choose_grid(chosen)
    offer_literature()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        length = controls.select(
            "hydride.length", "Rows", [10, 25, 100, 1000], help="How many pairs to list.", width=110
        )
        download(
            "Every pair and pressure",
            lambda: to_csv(chosen.campaign.screen.best(rules).assign(filters=rules.in_words())),
            "hydride-screen.csv",
            help="The best composition of every pair that passes the filters, as CSV.",
        )
    leader = best.iloc[0]
    show_compounds(
        with_status(best.head(length), chosen.reports),
        _COLUMNS,
        rules,
        f"Top of the 1% grid at {pressure:g} GPa",
        "Ranked as in the paper, by the Tc that the members agree on, before our correction for optimism. "
        "The 90% interval is the real uncertainty.",
        grid_methods(chosen, rules),
        finding=f"{subscripted(leader['reduced_formula'])} ({leader['mean']:.0f} K) heads the grid "
        f"at {pressure:g} GPa",
        footer=chosen.footer(f"At {pressure:g} GPa", rules),
        slide_columns=[LABELS[name] for name in _ON_SLIDE],
    )
    paper = remembered(lambda: beside_paper(chosen.campaign.screen), "hydride paper", chosen.key)
    if len(paper := paper[paper["pressure_gpa"] == pressure]):
        _show_comparison(chosen, with_status(paper, chosen.reports), pressure)


def _show_comparison(chosen: ChosenCampaign, paper: pd.DataFrame, pressure: float) -> None:
    columns = ["paper_formula", "paper_lower_ci", "our_rank", "formula", "lower_ci", "status", "support"]
    shared = (paper["rank"] <= _TOP_PAIRS).sum()
    show_compounds(
        paper.assign(our_rank=paper["rank"]),
        [*columns, "paper_trained"],
        Rules(),
        f"The paper's candidates at {pressure:g} GPa",
        f"Beside each, our best grid point, ranked among all {len(chosen.campaign.screen.pairs):,} pairs "
        "without filters. Tokuyama et al. trained on other data, so this is a comparison, not a "
        "reproduction.",
        grid_methods(chosen, Rules()),
        labels=_PAPER_LABELS,
        finding=f"{shared} of the paper's {len(paper)} pairs at {pressure:g} GPa are in our top {_TOP_PAIRS}",
        footer=chosen.footer(f"At {pressure:g} GPa"),
        slide_columns=[(LABELS | _PAPER_LABELS)[name] for name in columns],
    )
