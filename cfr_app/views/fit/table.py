"""A model fitted to the chosen data: the verdict first, then its sections, then the model to keep."""

from typing import Any

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.data import dataset_line
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.views.fit import details, work
from cfr_app.views.fit.equation import show_equation
from cfr_app.views.fit.keeping import offer_model
from cfr_app.views.fit.settings import choose_estimator, choose_holdout, choose_model
from cfr_app.views.fit.verdict import say_verdict, show_contest, show_scores
from cfr_core.datasets import Dataset
from cfr_core.studies.holdout import LINEAR, HeldOut, Holdout
from cfr_core.studies.verdict import BLEND, SPLINE, Contest, baselines, judge


def show_table_fit(dataset: Dataset) -> None:
    dataset.check_fit_for_modelling()
    left, right = st.columns([1, 3.3], gap="large")
    with left:
        model, settings, holdout = choose_model(), st.container(), choose_holdout(dataset)
    with right, showing_errors():
        sentence = st.container()
        dataset_line(dataset, uses_bounds=model == BLEND)
        with st.container():  # always present, so that what follows keeps its place when a job ends
            saved = work.saved_contest(holdout)
            contest = saved or work.contest_so_far(holdout)
            with settings:
                estimator = choose_estimator(model, contest.chosen, dataset)
            own = _own_test(holdout, contest, model, estimator)
        rivals = contest.held_out or _quick_baselines(holdout)
        if own is None or not rivals:
            return
        fit, verdict = work.Fit(holdout, estimator, own), judge(holdout, {**rivals, model: own})
        with sentence:
            say_verdict(fit, verdict, contest, is_saved=bool(saved))
        show_scores(fit, verdict)
        sections = ["Verdict", "Accuracy"]
        sections += ["Feature effects"] if model != BLEND or dataset.column_names else []
        section = controls.tabs("fit.section", sections + (["Depth", "Equation"] if model == SPLINE else []))
        body = st.container()
        with body:
            if section == "Verdict":
                show_contest(fit, verdict, contest.curve)
            elif section == "Accuracy":
                details.show_accuracy(fit)
            elif section == "Depth":
                details.show_depths(fit)
        # Last, so that a slider redraws the figures without waiting for it.
        if predictor := fit.refitted():
            with body:
                if section == "Feature effects":
                    details.show_effects(fit, predictor)
                elif section == "Equation":
                    show_equation(fit, predictor)
            offer_model(fit, predictor)


def _own_test(holdout: Holdout, contest: Contest, model: str, estimator: Any) -> HeldOut | None:
    """None while a job is still to test the model on show."""
    if model != BLEND and estimator is not contest.chosen:
        return work.tested(holdout, estimator)
    if model in contest.held_out:
        return contest.held_out[model]
    is_quick = model == SPLINE and work.seconds_to_test(holdout, estimator) < work.LONGEST_WAIT_SECONDS
    return work.tested(holdout, estimator) if is_quick else None


def _quick_baselines(holdout: Holdout) -> dict[str, HeldOut]:
    if work.seconds_to_test(holdout, LINEAR) > work.LONGEST_WAIT_SECONDS:
        return {}
    return remembered(lambda: baselines(holdout), "baselines", holdout.digest, doing="Fitting")
