"""The maps against other classifiers."""

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import background
from cfr_app.ui.display import show_figure, show_metrics, show_table
from cfr_app.ui.page import showing_errors
from cfr_app.views.probability_maps import settings as qeg_settings
from cfr_app.views.probability_maps.explorer import choose_map
from cfr_app.views.probability_maps.source import Source, Texts, source_of
from cfr_core.datasets import Dataset
from cfr_core.figures.qeg_classifiers import confusion_matrix, precision_recall_curves, roc_curves
from cfr_core.qeg.comparison import NO_SKILL, QEG_MIXED, TREES_ALL, YOUR_MAP, Comparison
from cfr_core.qeg.workflows import run_comparison

_FIRST_SHOWN = (YOUR_MAP, QEG_MIXED, "QEG 2D", TREES_ALL, "Naive Bayes 2D", NO_SKILL)


def explore_comparison(dataset: Dataset) -> None:
    left, right = st.columns([1, 3.3], gap="large")
    with right, showing_errors():
        if not (chosen := choose_map(dataset, left)):
            return
        with left:
            ranking = chosen.ranking or qeg_settings.choose_ranking()
        arguments = {"dataset": dataset, "ranking": ranking, "axes": chosen.axes, "settings": chosen.settings}
        outcome = background("classifiers", run_comparison, arguments, button="Compare", auto=True)
        if outcome.value is not None and not outcome.stale:
            show_comparison(outcome.value, source_of(outcome, dataset))


def show_comparison(comparison: Comparison, source: Source) -> None:
    texts, names = Texts.of(source, comparison.methods()), list(comparison.performance)
    first_shown = [name for name in _FIRST_SHOWN if name in names]
    shown = controls.multiselect("qeg.curves", "Curves", names, first_shown, help="The classifiers to draw.")
    performances = {name: comparison.performance[name] for name in shown}
    table = comparison.to_frame().set_index("Classifier")
    footer = [*texts.footer, "One split, with 15% of the rows held out"]

    def finding(merit: str) -> str:
        rival = table[merit].drop(names[0]).idxmax()
        return f"{names[0]}: {merit} {table[merit].iloc[0]:.2f}. {rival}: {table[merit][rival]:.2f}"

    left, right = st.columns(2)
    with left:
        caption = f"Finding {comparison.class_names[1]}. Closer to the top left is better."
        figure = roc_curves(performances)
        show_figure(figure, "ROC curves", caption, texts.methods, finding=finding("AUC"), footer=footer)
    with right:
        show_figure(
            precision_recall_curves(performances),
            "Precision and recall",
            f"Finding {comparison.class_names[1]}. Closer to the top right is better.",
            texts.methods,
            finding=finding("Average precision"),
            footer=footer,
        )
    show_table(
        table.reset_index().sort_values("AUC", ascending=False),
        "Classifier scores",
        f"Finding {comparison.class_names[1]} among the same held-out rows. J max and F1 max take the best "
        "cut-off in hindsight; the one recommended here comes from the training rows alone.",
        texts.methods,
        finding=finding("AUC"),
        footer=footer,
        slide_columns=["Classifier", "AUC", "Average precision", "F1 at cut-off"],
        column_config={"Cut-off": st.column_config.NumberColumn(format="%.4g")},
        height="content",
    )
    _cutoff(comparison, Texts(texts.methods, footer))


def _cutoff(comparison: Comparison, texts: Texts) -> None:
    left, right = st.columns(2, gap="large", vertical_alignment="center")
    with left:
        name = controls.select(
            "qeg.classifier", "Classifier", list(comparison.performance), help="The one to try."
        )
        recommended = comparison.cutoffs[name]
        # The paper's score sums to 1 over the bins, so its whole range is small.
        top = (
            float(max(recommended, comparison.performance[name].cutoffs[0], 1e-9)) if "paper" in name else 1.0
        )
        cutoff = controls.slider(
            f"qeg.cutoff.{name}.{recommended:.6f}",
            "Cut-off",
            0.0,
            top,
            recommended,
            step=top / 1000,
            format="%.4g",
            help=f"Rows that score at least this are called positive. Recommended: {recommended:.4g}.",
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
        show_figure(
            confusion_matrix(confusion, comparison.class_names),
            "Confusion matrix",
            f"{name}, at a cut-off of {cutoff:.4g}.",
            texts.methods,
            finding=f"{confusion.found:,} of {confusion.found + confusion.missed:,} rows with "
            f"{comparison.class_names[1]} are found, with {confusion.false_alarms:,} false alarms",
            footer=texts.footer,
        )
