"""Setting up and running a study, and choosing between it and the saved one."""

from dataclasses import asdict
from functools import cache

import streamlit as st

from cfr_app.locations import EXAMPLES
from cfr_app.ui import controls
from cfr_app.ui.background import Outcome, background
from cfr_app.ui.data import current_dataset, dataset_line
from cfr_app.ui.page import showing_errors
from cfr_app.ui.visitor import visitor_store
from cfr_core.storage import load
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.result import StudyResult
from cfr_core.studies.roster import LABELS, ROSTER
from cfr_core.studies.settings import MAX_RUNS, PRESETS, StudySettings
from cfr_core.studies.study import run_study

_PRESET_LABELS = {"quick": "Quick", "thorough": "All models, 10 runs", "paper": "The paper's 100 runs"}


@cache
def saved_studies() -> list[StudyResult]:
    """The UCI study first, then five on data of other kinds."""
    return load(EXAMPLES / "studies.tcresult", "result")


def own_studies() -> dict[str, StudyResult]:
    """The visitor's latest study of each data set, without its rows."""
    return visitor_store().get("studies", {})


def choose_study() -> tuple[StudyResult, bool]:
    """The study to show, and whether it is the saved example."""
    outcome = Outcome()
    with st.container(border=True), showing_errors():
        dataset = current_dataset()
        dataset_line(dataset)
        settings = _choose_settings(has_systems=dataset.systems is not None)
        outcome = background(
            "study", run_study, {"dataset": dataset, "settings": settings}, button="Run study"
        )
    if outcome.value is None or not outcome.value.protocols:
        if outcome.value is not None and not outcome.partial:
            st.dataframe(outcome.value.failures(), hide_index=True)
        return saved_studies()[0], True
    if outcome.key and controls.choice("study.seen") != outcome.key:
        visitor_store().put(
            "studies", {**own_studies(), outcome.value.data_name: outcome.value.without_rows()}
        )
        controls.choose({"study.seen": outcome.key, "study.shown": "Your study"})
    shown = controls.segments(
        "study.shown",
        "Show",
        ["Your study", "Saved UCI study"],
        help="Your latest study, or the example.",
        label_visibility="collapsed",
    )
    return (outcome.value, False) if shown == "Your study" else (saved_studies()[0], True)


def _choose_settings(has_systems: bool) -> StudySettings:
    preset = controls.segments(
        "study.preset",
        "Study",
        _PRESET_LABELS,
        help="Quick takes about 30 s on the bundled data. The paper's set-up, with unscaled "
        "features, takes hours on the UCI data.",
        label_visibility="collapsed",
    )
    usual, key = asdict(PRESETS[preset]), f"study.{preset}"
    with st.expander("Models, tests and runs"):
        models = controls.multiselect(
            f"{key}.models",
            "Models",
            {name: LABELS[name] for name in ROSTER},
            usual["models"],
            help="The hybrid is scored twice: its best and its upper estimate.",
        )
        offered = {
            protocol: protocol.label for protocol in SplitKind if has_systems or protocol != SplitKind.SYSTEM
        }
        meanings = "\n\n".join(f"**{protocol.label}** {protocol.meaning}." for protocol in offered)
        protocols = controls.multiselect(
            f"{key}.protocols", "Tests", offered, usual["protocols"], help=meanings
        )
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            runs = controls.number(
                f"{key}.runs",
                "Runs",
                1,
                MAX_RUNS,
                usual["runs"],
                help="Splits per test, each with its own seed.",
            )
            cut = controls.slider(
                f"{key}.cut", "Cut (%)", 50, 98, 90, help="The share of rows that count as known territory."
            )
            seed = controls.number(
                f"{key}.seed", "First seed", 0, 10**6, 0, help="The same seed gives the same splits."
            )
            low = controls.toggle(
                f"{key}.low",
                "Seek low targets",
                help="Extrapolate to the lowest values instead of the highest.",
            )
            scaled = controls.toggle(
                f"{key}.scaled",
                "Scale features",
                usual["scaled"],
                help="For the models that need it. The paper does not.",
            )
    return StudySettings(tuple(models), tuple(protocols), runs, cut / 100, low, scaled, seed)
