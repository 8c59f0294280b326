"""The fitted equation, in full or on a few features, and its downloads."""

from functools import partial

import numpy as np
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import download, show_figure
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_app.views.fit.details import NOT_A_CAUSE, usual_values
from cfr_app.views.fit.work import Fit, tested
from cfr_app.words.fit import amount
from cfr_core.descriptors import describe_feature
from cfr_core.equation.equation import Equation
from cfr_core.equation.latex import fraction_latex, linear_latex
from cfr_core.figures.fit import term_curves
from cfr_core.prediction.predictor import Predictor
from cfr_core.regressors.compact import CompactCFR
from cfr_core.storage import dumps

_COMPACT_SIZES = (3, 4, 5)
_FILES = {
    "Python": ("py", "Needs only numpy: predict(X) takes the feature matrix."),
    "LaTeX": ("tex", "The fraction, its constants and its linear term."),
    "Knots and coefficients": ("csv", "Every number of the equation."),
}


def show_equation(fit: Fit, predictor: Predictor) -> None:
    count = len(predictor.feature_names)
    sizes = {0: f"All {count} features"} | {size: f"Best {size}" for size in _COMPACT_SIZES if size < count}
    size = len(sizes) > 1 and controls.segments(
        "fit.compact", "Features", sizes, help="A compact fit is easier to read, and usually less accurate."
    )
    if not size:
        _written_out(predictor, f"The equation, fitted to all rows, has RMSE {_error(fit)} on unseen ones")
        if count <= max(_COMPACT_SIZES):
            _terms(fit, predictor, f"An equation in {count} features predicts to {_error(fit)} (RMSE)")
    elif held_out := tested(fit.holdout, estimator := CompactCFR(size), "fit-compact"):
        compact = Fit(fit.holdout, estimator, held_out)
        if small := compact.refitted("fit-compact-model"):
            cost = (
                f"{size} features give an RMSE of {_error(compact)}, against {_error(fit)} with all {count}"
            )
            _written_out(small, cost)
            _terms(compact, small, cost)


def _error(fit: Fit) -> str:
    dataset = fit.holdout.dataset
    return amount(fit.held_out.scores(dataset.target)["rmse"], dataset.unit)


def _written_out(predictor: Predictor, finding: str) -> None:
    equation = predictor.equation()
    fraction = equation.fraction
    st.markdown(f"**{literal(finding)}.**")
    st.latex(fraction_latex(fraction, equation.floor))
    notes = [f"y is {literal(equation.target)}, and g₀ is linear in the features."]
    if fraction.levels:
        shifts = ", ".join(f"$C_{{{at}}}$ = {level.shift:.6g}" for at, level in enumerate(fraction.levels))
        notes.append(f"Every other g is a sum of cubic splines, one per feature. {shifts}.")
    st.caption(" ".join(notes))
    if len(equation.used) <= max(_COMPACT_SIZES):
        _linear_term(equation)
    with st.container(horizontal=True):
        for label, (suffix, tooltip) in _FILES.items():
            name = f"equation.{suffix}"
            download(label, partial(equation.file, name), name, help=tooltip)
        if isinstance(predictor.model, CompactCFR):
            download("Compact model", lambda: dumps(predictor, "model"), "compact.tcmodel")


def _linear_term(equation: Equation) -> None:
    st.latex(linear_latex(equation.fraction))
    labels = [literal(describe_feature(name).label) for name in equation.names]
    st.markdown("  \n".join(f"$x_{j}$: {label}" for j, label in enumerate(labels, 1)))


def _terms(fit: Fit, predictor: Predictor, finding: str) -> None:
    dataset = fit.holdout.dataset

    def curves() -> dict[str, tuple[np.ndarray, np.ndarray]]:
        values = {name: usual_values(dataset, name) for name in predictor.equation().names}
        return {name: (own, predictor.term_effects(name, own)) for name, own in values.items()}

    show_figure(
        term_curves(remembered(curves, "terms", fit.key), dataset.target_name, dataset.unit),
        "The terms of the equation",
        f"What each term adds to the prediction as one feature moves. {NOT_A_CAUSE}.",
        predictor.methods(),
        finding=finding,
        footer=fit.footer,
    )
