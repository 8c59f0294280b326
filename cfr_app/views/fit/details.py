"""A closer look at the model on show: its errors, its depths and what it makes of each feature."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from sklearn.base import clone

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure
from cfr_app.ui.memo import remembered
from cfr_app.views.fit.work import Fit, tested
from cfr_app.words.fit import amount, capitalised, named
from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_feature
from cfr_core.figures.fit import effect_curves, error_by_depth
from cfr_core.figures.parity import parity, residuals
from cfr_core.prediction.predictor import Predictor

# The depth curve goes this far past the chosen depth, so that overfitting can show.
_FURTHER_DEPTHS = 3
NOT_A_CAUSE = "Descriptors move together in real compounds, so this describes the model, not a cause"


def show_accuracy(fit: Fit) -> None:
    dataset, rows, unit = fit.holdout.dataset, fit.held_out.rows, fit.holdout.dataset.unit
    measured, predicted = dataset.target[rows], fit.held_out.predicted[0, rows]
    points = (measured, predicted, dataset.hover_labels[rows], dataset.target_name, unit)
    misses, (left, right) = measured - predicted, st.columns(2)
    with left:
        show_figure(
            parity(*points),
            "Predicted against measured",
            f"Each of {len(rows):,} rows was predicted by a fit without it; the dashed line is exact.",
            fit.methods,
            finding=f"{capitalised(named(fit.name))} predicts half of unseen rows to within "
            f"{amount(np.median(np.abs(misses)), unit)}",
            footer=fit.footer,
        )
    with right:
        low, high = (amount(end, unit).replace("-", "−") for end in np.quantile(misses, [0.05, 0.95]))
        show_figure(
            residuals(*points),
            "Residuals",
            "Rows above zero were underestimated.",
            fit.methods,
            finding=f"Nine in ten of {named(fit.name)}'s errors lie between {low} and {high}",
            footer=fit.footer,
        )
    if fit.held_out.bounded:
        st.caption(
            f":material/info: For {fit.held_out.bounded} held-out rows the fraction left its training "
            "range and was held at the bound."
        )


def show_depths(fit: Fit) -> None:
    deeper = clone(fit.estimator).set_params(
        depth=fit.estimator.depth + _FURTHER_DEPTHS, early_stopping=False
    )
    if held_out := tested(fit.holdout, deeper, "fit-depth"):
        errors, unit = held_out.depth_errors, fit.holdout.dataset.unit
        show_figure(
            error_by_depth(errors, unit, fit.estimator.depth),
            "Error against depth",
            "A held-out error that rises while the training error falls means overfitting.",
            fit.methods,
            finding=depth_finding(errors["Held-out rows"], "held-out error", unit),
            footer=fit.footer,
        )


def depth_finding(errors: pd.Series, name: str, unit: str) -> str:
    return (
        f"The {name} is lowest at depth {errors.idxmin()}: {amount(errors.min(), unit)}, "
        f"against {amount(errors[0], unit)} for the linear term"
    )


def usual_values(dataset: Dataset, feature: str) -> np.ndarray:
    low, high = dataset.features[feature].quantile([0.01, 0.99])
    return np.linspace(low, high, 60)


def strongest_finding(swings: dict[str, float], dataset: Dataset) -> str:
    name = max(swings, key=swings.__getitem__)
    moved = amount(swings[name], dataset.unit)
    return f"{describe_feature(name).label} moves the predicted {dataset.target_name} most, by {moved}"


def show_effects(fit: Fit, predictor: Predictor) -> None:
    dataset, free = fit.holdout.dataset, list(predictor.free_features)

    def curve(name: str) -> tuple[np.ndarray, np.ndarray]:
        values = usual_values(dataset, name)
        return values, predictor.effect(name, values)

    def by_correlation() -> list[str]:
        varying = dataset.features[free].loc[:, lambda table: table.std() > 0]
        return varying.corrwith(pd.Series(dataset.target)).abs().nlargest(3).index.tolist()

    names = controls.multiselect(
        "fit.effects",
        "Features",
        {name: describe_feature(name).label for name in free},
        remembered(by_correlation, "correlated", dataset.digest, free),
        max_selections=12,
        help="At first, those most correlated with the target.",
    )
    if names:
        curves = {name: remembered(partial(curve, name), "effect", fit.key, name) for name in names}
        show_figure(
            effect_curves(curves, dataset.target_name, dataset.unit),
            "Feature effects",
            f"The mean prediction as one feature moves and the others stay. {NOT_A_CAUSE}.",
            predictor.methods(),
            finding=strongest_finding(
                {name: np.ptp(effect) for name, (_, effect) in curves.items()}, dataset
            ),
            footer=[dataset, f"{fit.name}, fitted to all rows"],
        )
