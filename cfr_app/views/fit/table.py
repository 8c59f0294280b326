"""A model fitted to the chosen data, judged on held-out rows."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from cfr_app.jobs import inputs_key
from cfr_app.ui import controls
from cfr_app.ui.background import background
from cfr_app.ui.data import dataset_line
from cfr_app.ui.display import download, show_figure, show_metrics, show_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import predict_button
from cfr_app.ui.visitor import visitor_store
from cfr_app.workspace.models import keep_model
from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_feature
from cfr_core.figures.fit import effect_curves, error_by_depth
from cfr_core.figures.parity import parity, residuals
from cfr_core.figures.typeset import fraction_latex
from cfr_core.regressors.hybrid import HybridCFR
from cfr_core.regressors.spline_cfr import SplineCFR
from cfr_core.storage import dumps
from cfr_core.studies.holdout import HoldoutFit, fit_holdout
from cfr_core.studies.protocols import SplitKind
from cfr_core.tables import to_csv

_LONGEST_WAIT_SECONDS = 2.0


def _expected_seconds(dataset: Dataset, estimator: SplineCFR | HybridCFR) -> float:
    """A rough cost on two cores: only which side of the limit it falls on matters."""
    rows, features = dataset.features.shape
    if isinstance(estimator, HybridCFR):
        return rows * (features + 40) * estimator.n_trees * 7e-9
    sizes = features * (4 + estimator.knots * np.arange(1, estimator.depth + 1))
    seconds = np.sum(rows * features * (features + 60) * 3e-10 + sizes**3.0 * 4e-12)
    return float(seconds) * (2 if estimator.early_stopping else 1)


def show_table_fit(
    dataset: Dataset, estimator: SplineCFR | HybridCFR, protocol: SplitKind, seed: int
) -> None:
    dataset_line(dataset)
    arguments = {"dataset": dataset, "estimator": estimator, "protocol": protocol, "seed": seed}
    key = inputs_key(fit_holdout, arguments)
    if _expected_seconds(dataset, estimator) < _LONGEST_WAIT_SECONDS:
        fit = remembered(lambda: fit_holdout(dataset, estimator, protocol, seed), key, doing="Fitting")
    else:
        outcome = background("fit", fit_holdout, arguments, button="Fit", auto=True)
        if outcome.value is None or outcome.stale:
            return
        fit = outcome.value
    predictor = fit.predictor
    keep_model(
        visitor_store(),
        predictor.name.lower(),
        f"Your latest {predictor.name} fit: {dataset.name}",
        predictor,
        key,
    )
    _scores(fit)
    is_fraction = isinstance(estimator, SplineCFR)
    section = controls.tabs(
        "fit.section", ["Accuracy", "Feature effects", *(["Depth and formula"] if is_fraction else [])]
    )
    if section == "Accuracy":
        _accuracy(dataset, fit)
    elif section == "Feature effects":
        _effects(dataset, fit, key)
    else:
        _depths(fit)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Predictions", lambda: to_csv(fit.predictions(dataset)), "predictions.csv")
        download(
            "Model",
            lambda: dumps(predictor, "model"),
            f"{predictor.name.lower()}.tcmodel",
            help="It includes the measured rows, to show as neighbours.",
        )
        predict_button(predictor.name.lower())


def _scores(fit: HoldoutFit) -> None:
    own, linear = fit.scores.iloc[0], fit.scores.iloc[1]
    unit = f" ({fit.predictor.unit})" if fit.predictor.unit else ""
    scores = {
        "rmse": (f"RMSE{unit}", "Root mean squared error"),
        "mae": (f"MAE{unit}", "Mean absolute error"),
        "r2": ("R²", "Share of the variance explained"),
    }
    show_metrics(
        {
            label: (
                f"{own[name]:.4g}" if name != "r2" else f"{own[name]:.3f}",
                f"{meaning}, on {len(fit.test):,} held-out rows.",
            )
            for name, (label, meaning) in scores.items()
        },
        notes=[
            f"linear baseline: {linear[name]:.4g}" if name != "r2" else f"linear baseline: {linear[name]:.3f}"
            for name in scores
        ],
    )
    if own["rmse"] > linear["rmse"] * 1.02:
        st.caption(
            ":material/info: The linear baseline does better here. Try a lower "
            "depth, a larger λ or the other model."
        )
    if fit.bounded:
        st.caption(
            f":material/info: For {fit.bounded} held-out rows the fraction left its "
            "training range and was held at the bound."
        )


def _accuracy(dataset: Dataset, fit: HoldoutFit) -> None:
    points = (
        dataset.target[fit.test],
        fit.predicted[fit.test],
        dataset.row_labels[fit.test],
        dataset.target_name,
        dataset.unit,
    )
    left, right = st.columns(2)
    with left:
        caption = f"{fit.predictor.name} on {len(fit.test):,} held-out rows; the dashed line is exact."
        show_figure(parity(*points), "Predicted against measured", caption, fit.predictor.methods())
    with right:
        show_figure(
            residuals(*points), "Residuals", "Rows above zero were underestimated.", fit.predictor.methods()
        )


def _effects(dataset: Dataset, fit: HoldoutFit, key: str) -> None:
    def curve(name: str) -> tuple[np.ndarray, np.ndarray]:
        low, high = dataset.features[name].quantile([0.01, 0.99])
        values = np.linspace(low, high, 60)
        return values, fit.predictor.effect(name, values)

    def by_correlation() -> list[str]:
        varying = dataset.features.loc[:, dataset.features.std() > 0]
        return varying.corrwith(pd.Series(dataset.target)).abs().nlargest(3).index.tolist()

    names = controls.multiselect(
        "fit.effects",
        "Features",
        {name: describe_feature(name).label for name in dataset.features},
        remembered(by_correlation, "correlated", dataset.digest),
        max_selections=12,
        help="At first, those most correlated with the target.",
    )
    if names:
        show_figure(
            effect_curves(
                {name: remembered(partial(curve, name), "effect", key, name) for name in names},
                dataset.target_name,
                dataset.unit,
            ),
            "Feature effects",
            "The mean prediction as one feature moves and the others stay. Descriptors move together in real "
            "compounds, so this describes the model, not a cause.",
            fit.predictor.methods(),
        )


def _depths(fit: HoldoutFit) -> None:
    model = fit.predictor.model
    stopped = f" Early stopping chose depth {model.depth_}." if model.early_stopping else ""
    left, right = st.columns([3, 2])
    with left:
        caption = f"A held-out error that rises while the training error falls means overfitting.{stopped}"
        show_figure(
            error_by_depth(fit).update_layout(height=320),
            "Error against depth",
            caption,
            fit.predictor.methods(),
        )
    with right:
        scores = fit.scores.set_axis(["RMSE", "MAE", "R²"], axis="columns").reset_index(names="Model")
        show_table(scores, "Held-out scores", "Beside the linear baseline.", fit.predictor.methods())
    st.subheader("The fitted fraction", anchor=False)
    st.caption("g₀ is linear in the features; every other g is a sum of cubic splines, one per feature.")
    st.latex(fraction_latex(model.fraction_))
