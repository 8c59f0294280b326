"""Which study the page shows: the visitor's latest, an earlier one or a saved one."""

from functools import cache

import streamlit as st

from cfr_app.locations import EXAMPLES
from cfr_app.ui import controls
from cfr_app.ui.background import Outcome, background, label_outcome
from cfr_app.ui.data import current_dataset, current_table, dataset_line, guessed_recipe
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.views.extrapolation.setup import choose_settings
from cfr_app.words.studies import study_title
from cfr_core.datasets import Dataset
from cfr_core.storage import load
from cfr_core.studies.result import StudyResult
from cfr_core.studies.study import run_study
from cfr_core.tables.layout import unique_names

SAVED, OWN = "Saved study", "Your study"
_CHOSEN, _OTHERS = "The chosen data", "Saved and earlier studies"


@cache
def saved_studies() -> list[StudyResult]:
    """UCI with copies on one side, the literature, five of other kinds, and UCI on the paper's splits."""
    return [*load(EXAMPLES / "studies.tcresult", "result"), load(EXAMPLES / "paper_study.tcresult", "result")]


def own_studies() -> list[StudyResult]:
    """Every study that the visitor finished, latest first, without its rows."""
    return list(reversed(visitor_store().get("studies", {}).values()))


def all_studies() -> dict[str, tuple[StudyResult, str]]:
    """By a unique title, each study and its origin."""
    studies = [(study, OWN) for study in own_studies()] + [(study, SAVED) for study in saved_studies()]
    titles = [study_title(study) + (" (saved)" if origin == SAVED else "") for study, origin in studies]
    return dict(zip(unique_names(titles), studies, strict=True))


def choose_study() -> tuple[StudyResult, str] | None:
    """The study to show, and its origin. Under a data set's name, only a study of that data is shown."""
    tooltip = "Study the data that every page uses, or look at a finished study."
    source = controls.segments(
        "study.shown", "Show", [_CHOSEN, _OTHERS], help=tooltip, label_visibility="collapsed"
    )
    if source == _OTHERS:
        studies = all_studies()
        return studies[controls.select("study.other", "Study", list(studies), help="Yours come first.")]
    dataset, outcome = None, Outcome()
    with st.container(border=True), showing_errors():
        dataset = current_dataset()
        dataset_line(dataset)
        arguments = {"dataset": dataset, "settings": choose_settings(dataset)}
        outcome = background(
            "study",
            run_study,
            arguments,
            button="Run study",
            labels=False,
            suits=lambda study: dataset.checksum in study.methods,
        )
    if dataset is None:
        return None
    _keep(outcome)
    if outcome.value is not None and outcome.value.data_name == dataset.name:
        if outcome.value.protocols:
            label_outcome(outcome)
            return outcome.value, OWN
        if not outcome.partial and not outcome.stale:
            st.error("Every model failed.", icon=":material/error:")
            st.dataframe(outcome.value.failures(), hide_index=True)
            return None
    if earlier := _finished_study_of(dataset):
        return earlier
    st.info(literal(f"No finished study of {dataset.name} yet. Run one above, or open “{_OTHERS}”."))
    return None


def _keep(outcome: Outcome) -> None:
    if outcome.key and outcome.value.protocols and controls.choice("study.seen") != outcome.key:
        store = visitor_store()
        store.put("studies", {**store.get("studies", {}), outcome.key: outcome.value.without_rows()})
        controls.choose({"study.seen": outcome.key})


def _finished_study_of(dataset: Dataset) -> tuple[StudyResult, str] | None:
    own = [(study, OWN) for study in own_studies() if study.methods.startswith(dataset.methods())]
    is_whole = dataset.recipe == guessed_recipe(current_table())
    saved = [(study, SAVED) for study in saved_studies() if is_whole and dataset.checksum in study.methods]
    return next(iter(own + saved), None)
