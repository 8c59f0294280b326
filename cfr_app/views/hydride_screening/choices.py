"""What the sections of the hydride page share: the chosen ensemble, pressure and shortlist rules."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import stored_result
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.workspace.models import keep_model
from cfr_core.formulas.symbols import ELEMENT_GROUPS
from screening.bundled import bundled_campaign
from screening.curation.public import curated_hydrides
from screening.model.validation import TRAINING
from screening.search.campaign import Campaign
from screening.search.grid import PAPER_ELEMENTS
from screening.search.rules import (
    CREDIBLE,
    MAX_RATIOS,
    MIN_PERCENTS,
    SMALL_FORMULA_ATOMS,
    Rules,
)

TRAINED_SLOT, OPENED_SLOT = "hydride-training", "hydride-screening"
ROWS_ITEM = "hydride.rows"
_OWN_ENSEMBLES = {TRAINED_SLOT: "Trained here", OPENED_SLOT: "Opened from a file"}


@dataclass(frozen=True)
class ChosenCampaign:
    """``key`` identifies the campaign in caches. ``rows`` are its training rows, when they are at hand."""

    campaign: Campaign
    key: str
    rows: pd.DataFrame | None

    @property
    def summary(self) -> str:
        ensemble = self.campaign.ensemble
        rows = len(ensemble.validation_.splits[TRAINING].mean)
        tuning = f"{ensemble.trials} Bayesian trials each" if ensemble.trials else "the quick preset"
        return (
            f"{len(ensemble.members)} XGBoost models trained on {rows:,} rows of "
            f"{self.campaign.data_name}, with {tuning}."
        )

    @property
    def methods(self) -> str:
        return (
            f"{self.campaign.ensemble.methods()} The rows came from {self.campaign.data_name}. "
            "Compositions in 1% steps were ranked by the lower 95% confidence limit of the models' mean."
        )

    def best(self, rules: Rules, pressure: float) -> pd.DataFrame:
        table = remembered(lambda: self.campaign.screen.best(rules), "hydride best", self.key, rules)
        return table[table["pressure_gpa"] == pressure]


def keep_for_predictions(slot: str, campaign: Campaign, key: str) -> None:
    label = f"Hydride ensemble: {_OWN_ENSEMBLES[slot].lower()}"
    keep_model(visitor_store(), slot, label, campaign.ensemble, key)


def choose_campaign() -> ChosenCampaign:
    own = {slot: outcome for slot in _OWN_ENSEMBLES if (outcome := stored_result(slot)).key}
    campaign, key = bundled_campaign(), "bundled"
    line = st.container(horizontal=True, vertical_alignment="center")
    if own:
        options = {slot: _OWN_ENSEMBLES[slot] for slot in own} | {"bundled": "Bundled"}
        with line:
            slot = controls.segments(
                "hydride.ensemble", "Ensemble", options, help="Whose results.", label_visibility="collapsed"
            )
        if slot in own:
            campaign, key = own[slot].value, own[slot].key
            keep_for_predictions(slot, campaign, key)
    at_hand = (visitor_store().get(ROWS_ITEM), curated_hydrides())
    matching = (rows for rows in at_hand if rows is not None and campaign.ensemble.was_trained_on(rows))
    chosen = ChosenCampaign(campaign, key, next(matching, None))
    line.caption(literal(f"Saved example: {chosen.summary}" if key == "bundled" else chosen.summary))
    return chosen


def choose_rules(campaign: Campaign) -> tuple[float, Rules]:
    """A pressure of the screen, and the rules of the shortlist."""
    pressures = {pressure: f"{pressure:g} GPa" for pressure in campaign.screen.pressures.tolist()}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        pressure = controls.segments(
            "hydride.pressure",
            "Pressure",
            pressures,
            200.0,
            help="A pressure at which every pair was screened.",
        )
        min_percent = controls.select(
            "hydride.min_percent",
            "Least A and B",
            {percent: f"{percent}% each" for percent in MIN_PERCENTS},
            CREDIBLE.min_percent,
            help="Atomic percent of each element besides H. At 1%, the best points are doped binaries.",
            width=140,
        )
        max_ratio = controls.select(
            "hydride.max_ratio",
            "Most H per atom",
            {ratio or 0.0: f"{ratio:g}" if ratio else "No limit" for ratio in MAX_RATIOS},
            CREDIBLE.max_ratio,
            help="H atoms per atom of A and B together: 10 in LaH₁₀, 9 in CaTiH₁₈.",
            width=150,
        )
        small_integers = controls.toggle(
            "hydride.small_integers",
            "Small whole numbers",
            help=f"At most {SMALL_FORMULA_ATOMS} atoms besides H: Ca₅Ti₅H₉₀ is CaTiH₁₈.",
        )
        with st.popover("Elements", icon=":material/filter_list:", help="Include or leave out elements."):
            include, exclude, seen_elements = _choose_elements()
    return pressure, Rules(min_percent, max_ratio or None, small_integers, include, exclude, seen_elements)


def _choose_elements() -> tuple[tuple[str, ...], tuple[str, ...], bool]:
    include = controls.multiselect(
        "hydride.include", "Must hold one of", PAPER_ELEMENTS, help="Leave empty to allow any pair."
    )
    exclude = controls.multiselect("hydride.exclude", "Leave out", PAPER_ELEMENTS, help="No pair with these.")
    for group, symbols in ELEMENT_GROUPS.items():
        if controls.toggle(f"hydride.without.{group}", f"Leave out: {group}", help=", ".join(symbols)):
            exclude = [*exclude, *symbols]
    seen_elements = controls.toggle(
        "hydride.seen_elements",
        "Only elements in the training data",
        CREDIBLE.seen_elements,
        help="Predictions for other elements rest on resemblance alone.",
    )
    return tuple(include), tuple(exclude), seen_elements
