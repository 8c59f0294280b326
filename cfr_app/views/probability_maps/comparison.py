"""The maps against other classifiers."""

from dataclasses import replace

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import background
from cfr_app.ui.data import dataset_line
from cfr_app.ui.display import show_figure, show_metrics, show_table
from cfr_app.ui.page import showing_errors
from cfr_app.views.probability_maps import settings as qeg_settings
from cfr_core.datasets import Dataset
from cfr_core.figures.qeg_classifiers import confusion_matrix, precision_recall_curves, roc_curves
from cfr_core.qeg.comparison import NO_SKILL, QEG_MIXED, TREES_ALL, Comparison
from cfr_core.qeg.workflows import run_comparison

_FIRST_SHOWN = (QEG_MIXED, "QEG 2D", "QEG 2D, paper's score", TREES_ALL, "Naive Bayes 2D", NO_SKILL)


def explore_comparison(dataset: Dataset) -> None:
    left, right = st.columns([1, 3.3], gap="large")
    with left:
        settings = qeg_settings.choose_grid(
            qeg_settings.choose_threshold(dataset), qeg_settings.choose_seed()
        )
        plan, ranking = qeg_settings.choose_mixing(dataset), qeg_settings.choose_ranking()
    with right, showing_errors():
        dataset_line(dataset)
        plan = replace(plan, ranking=ranking) if plan.top else plan
        arguments = {"dataset": dataset, "ranking": ranking, "plan": plan, "settings": settings}
        outcome = background("classifiers", run_comparison, arguments, button="Compare", auto=True)
        if outcome.value is not None and not outcome.stale:
            show_comparison(outcome.value, dataset.methods())


def show_comparison(comparison: Comparison, data_methods: str) -> None:
    methods, names = f"{data_methods} {comparison.methods()}", list(comparison.performance)
    first_shown = [name for name in _FIRST_SHOWN if name in names]
    shown = controls.multiselect("qeg.curves", "Curves", names, first_shown, help="The classifiers to draw.")
    performances = {name: comparison.performance[name] for name in shown}
    left, right = st.columns(2)
    with left:
        show_figure(roc_curves(performances), "ROC curves", "Closer to the top left is better.", methods)
    with right:
        caption = "Closer to the top right is better."
        show_figure(precision_recall_curves(performances), "Precision and recall", caption, methods)
    caption = (
        f"Finding {comparison.class_names[1]} among the same held-out rows. J max and F1 max take the best "
        "cut-off in hindsight; the one recommended here comes from the training rows alone."
    )
    table = comparison.to_frame().sort_values("AUC", ascending=False)
    show_table(table, "Classifier scores", caption, methods, height="content")
    _cutoff(comparison, methods)


def _cutoff(comparison: Comparison, methods: str) -> None:
    left, right = st.columns(2, gap="large", vertical_alignment="center")
    with left:
        name = controls.select(
            "qeg.classifier", "Classifier", list(comparison.performance), help="The one to try."
        )
        recommended = comparison.cutoffs[name]
        cutoff = controls.slider(
            f"qeg.cutoff.{name}.{recommended:.6f}",
            "Cut-off",
            0.0,
            1.0,
            recommended,
            step=0.001,
            format="%.3f",
            help=f"Rows that score at least this are called positive. Recommended: {recommended:.3f}.",
        )
        confusion = comparison.performance[name].confusion(cutoff)
        called = confusion.found + confusion.false_alarms
        show_metrics(
            {
                "Precision": (
                    f"{confusion.found / called:.0%}" if called else "–",
                    "The share of calls that are right.",
                ),
                "Recall": (
                    f"{confusion.found / (confusion.found + confusion.missed):.0%}",
                    "The share that is found.",
                ),
                "F1": (f"{confusion.f1:.2f}", "The harmonic mean of precision and recall."),
            }
        )
    with right:
        caption = f"{name}, at a cut-off of {cutoff:.3f}."
        show_figure(confusion_matrix(confusion, comparison.class_names), "Confusion matrix", caption, methods)
