"""What the sections of the hydride page share: the chosen ensemble, and the reports at hand."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import label_outcome, stored_result
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.workspace.models import keep_model
from screening.bundled import bundled_campaign
from screening.curation.lookup import known_reports
from screening.curation.public import download_public_reports, public_files_present
from screening.figures.labels import CAVEAT
from screening.search.campaign import Campaign
from screening.search.rules import Rules

TRAINED_SLOT, OPENED_SLOT = "hydride-training", "hydride-screening"
_OWN_ENSEMBLES = {TRAINED_SLOT: "Trained here", OPENED_SLOT: "Opened from a file"}
# Where a workspace holds the training rows of an ensemble that was saved without them.
_ROWS_ITEM = "hydride.rows"


@dataclass(frozen=True)
class ChosenCampaign:
    """``key`` identifies the campaign in caches. ``rows`` are its training rows, when they are at hand."""

    campaign: Campaign
    key: str
    rows: pd.DataFrame | None

    @property
    def reports(self) -> pd.DataFrame | None:
        inputs = self.key, public_files_present(), self.rows is None
        return remembered(lambda: known_reports(self.rows), "hydride reports", *inputs)

    @property
    def data(self) -> str:
        return f"{len(self.campaign.ensemble.calibration_.errors):,} rows of {self.campaign.data_name}"

    @property
    def methods(self) -> str:
        return f"{self.campaign.ensemble.methods()} The rows came from {self.campaign.data_name}."

    def footer(self, conditions: str = "", rules: Rules | None = None) -> list[str]:
        filters = f"Filters: {rules.in_words()}" if rules else ""
        return [f"Trained on {self.data}", conditions, filters, CAVEAT]


def keep_for_predictions(slot: str, campaign: Campaign, key: str) -> None:
    keep_model(visitor_store(), slot, f"Hydride ensemble on {campaign.data_name}", campaign.ensemble, key)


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
            label_outcome(own[slot])
    ensemble = campaign.ensemble
    rows = ensemble.training_rows
    if (
        rows is None
        and (kept := visitor_store().get(_ROWS_ITEM)) is not None
        and ensemble.was_trained_on(kept)
    ):
        rows = kept
    chosen = ChosenCampaign(campaign, key, rows)
    summary = f"{len(ensemble.members)} XGBoost models trained on {chosen.data}."
    line.caption(literal(f"Saved example: {summary}" if key == "bundled" else summary))
    return chosen


def offer_literature() -> None:
    """The way to the public tables, while they are not on this machine."""
    if public_files_present():
        return
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown("**Literature not loaded**, so known compounds cannot be told from new ones.")
        is_asked = st.button(
            "Download the four tables", icon=":material/cloud_download:", help="0.3 MB from GitHub."
        )
    if is_asked:
        with showing_errors(), st.spinner("Downloading…", show_time=True):
            download_public_reports()
            st.rerun()
