"""A model fitted to the chosen data: the verdict first, then its sections, then the model to keep."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import label_outcome, stored_result
from cfr_app.ui.data import dataset_line
from cfr_app.ui.display import draw_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.views.fit import details, work
from cfr_app.views.fit.equation import show_equation
from cfr_app.views.fit.failures import show_failure_fit
from cfr_app.views.fit.keeping import offer_model
from cfr_app.views.fit.settings import TWO_STAGE, choose_estimator, choose_holdout, choose_model
from cfr_app.views.fit.verdict import say_verdict, show_contest, show_scores
from cfr_core.datasets import Dataset
from cfr_core.regressors.spline_cfr import SplineCFR
from cfr_core.studies.holdout import LINEAR, HeldOut, Holdout
from cfr_core.studies.verdict import BLEND, SPLINE, Contest, baselines, judge


def show_table_fit(dataset: Dataset) -> None:
    dataset.check_fit_for_modelling()
    presets = st.container(horizontal=True, gap="large")
    left, right = st.columns([1, 3.3], gap="large")
    with presets:
        model = choose_model(dataset)
    with left:
        settings, holdout = st.container(), choose_holdout(dataset, model)
    with right, showing_errors():
        if model == TWO_STAGE:
            dataset_line(dataset, uses_bounds=True)
            show_failure_fit(dataset, holdout.seed)
        else:
            _show_regression(holdout, model, partial(choose_estimator, model, dataset, presets, settings))
        _show_earlier_fit()


def _show_regression(holdout: Holdout, model: str, choose: Callable[[SplineCFR], Any]) -> None:
    """``choose`` draws the model's controls, starting from the cross-validated settings."""
    dataset = holdout.dataset
    sentence = st.container()
    dataset_line(dataset, uses_bounds=model == BLEND)
    with st.container():  # always present, so that what follows keeps its place when a job ends
        saved = work.saved_contest(holdout)
        contest = saved or work.contest_so_far(holdout)
        estimator = choose(contest.chosen)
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
        offer_model(predictor, fit.name, dataset, fit.key, lambda: holdout.predictions(predictor, own))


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


def _show_earlier_fit() -> None:
    """A long fit that an earlier version stored."""
    if (outcome := stored_result("fit")).value is not None:
        with st.expander("An earlier fit"):
            label_outcome(outcome)
            st.caption(literal(outcome.value.predictor.methods()))
            draw_table(outcome.value.scores.rename(columns=str.upper).reset_index(names="Model"))
