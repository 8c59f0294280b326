"""The paper's six regressors, each with its usual settings and the space in which it is tuned."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cfr_core.evaluation.rivals import RIVALS
from screening.model.features import PRESSURE_COLUMN

if TYPE_CHECKING:
    import xgboost

Settings = dict[str, Any]


class Range(NamedTuple):
    """Searched on a logarithmic scale; whole numbers if ``usual`` is one."""

    usual: float
    low: float
    high: float


XGBOOST = "XGBoost"
SEARCH_SPACES = {
    "Ridge": {"alpha": Range(10.0, 1e-3, 1e4)},
    "SVR": {"C": Range(300.0, 10, 3e3), "gamma": Range(0.01, 1e-3, 0.3), "epsilon": Range(5.0, 0.5, 30)},
    "Decision tree": {"max_depth": Range(10, 3, 30), "min_samples_leaf": Range(3, 1, 20)},
    "Random forest": {"max_features": Range(0.15, 0.05, 0.4), "min_samples_leaf": Range(1, 1, 8)},
    "Gradient boosting": {
        "learning_rate": Range(0.07, 0.03, 0.2),
        "max_depth": Range(6, 3, 8),
        "max_features": Range(0.1, 0.04, 0.25),
        "subsample": Range(0.8, 0.5, 1),
    },
    XGBOOST: {
        "eta": Range(0.07, 0.04, 0.12),
        "max_depth": Range(9, 5, 10),
        "gamma": Range(40.0, 30, 200),
        "lambda": Range(1.0, 0.5, 6),
        "subsample": Range(0.8, 0.6, 1),
        "colsample_bynode": Range(0.04, 0.025, 0.15),
        "huber_slope": Range(30.0, 20, 80),
    },
}

_BOOSTING_ROUNDS = 250
_BINS = 64
_TREE_COUNTS = {"random-forest": {"n_estimators": 60}, "gradient-boosting": {"n_estimators": 150}}
# With physical features, each split draws its candidates by these weights (a physical feature has 1).
# Drawn evenly, the paper's descriptors crowd them out and the gain on unseen systems is lost.
_PRESSURE_WEIGHT = 6.0
_ALL_DESCRIPTORS_WEIGHT = 5.0


def usual_settings(model: str) -> Settings:
    return {name: space.usual for name, space in SEARCH_SPACES[model].items()}


def train_booster(
    inputs: np.ndarray, tc: np.ndarray, columns: np.ndarray, settings: Settings, seed: int
) -> "xgboost.Booster":
    """``inputs`` holds these ``columns`` of the feature matrix, unscaled: trees ignore scale."""
    import xgboost

    weights = np.where(columns == PRESSURE_COLUMN, _PRESSURE_WEIGHT, 1.0)
    if columns.max() > PRESSURE_COLUMN:
        descriptors = columns < PRESSURE_COLUMN
        weights[descriptors] = _ALL_DESCRIPTORS_WEIGHT / max(descriptors.sum(), 1)
    parameters = {
        # Reports of one compound can differ by 200 K; squared error would chase them.
        "objective": "reg:pseudohubererror",
        "base_score": float(np.mean(tc)),
        "min_child_weight": 0,
        "max_bin": _BINS,
        "seed": seed,
        "nthread": 1,  # the pieces run side by side, and the result must not depend on the cores
    }
    matrix = xgboost.DMatrix(inputs, tc, feature_weights=weights, nthread=1)
    return xgboost.train(parameters | settings, matrix, _BOOSTING_ROUNDS)


def train_model(
    model: str, inputs: np.ndarray, tc: np.ndarray, columns: np.ndarray, settings: Settings, seed: int
) -> Callable[[np.ndarray], np.ndarray]:
    """Fit one of SEARCH_SPACES and return its prediction function."""
    if model == XGBOOST:
        return train_booster(inputs, tc, columns, settings, seed).inplace_predict
    key = model.lower().replace(" ", "-")
    rival = replace(RIVALS[key], scale_features=True).using(**_TREE_COUNTS.get(key, {}), **settings)
    pipeline = rival.build(seed).fit(inputs.astype(float), tc)
    return lambda new_inputs: pipeline.predict(new_inputs.astype(float))
