"""The models that a study can compare."""

from dataclasses import replace
from typing import Any

import numpy as np

from cfr_core.evaluation.rivals import RIVALS, Rival

_OWN = {
    "blend": Rival("Blend", "cfr_core:BlendRegressor"),
    "hybrid": Rival("Hybrid", "cfr_core:HybridCFR"),
    "spline-cfr": Rival("Spln-CFR", "cfr_core:SplineCFR"),
    "mars": Rival("MARS", "cfr_core.regressors:MARS"),
    "extra-trees-upper": Rival("Extra trees (upper)", "cfr_core.studies.baselines:UpperExtraTrees"),
}
# Hamidieh's settings with fewer, shallower trees: a few per cent less accurate, and far quicker.
_LIGHT = RIVALS["xgboost"].using(n_estimators=120, learning_rate=0.06, max_depth=10, max_bin=32)
_ORDER = (
    "blend hybrid spline-cfr xgboost xgboost-light random-forest gradient-boosting adaboost kernel-ridge "
    "lasso-lars linear linear-svr mlp sgd mars pygam extra-trees-upper nearest constant"
)
_ALL = _OWN | RIVALS | {"xgboost-light": replace(_LIGHT, label="XGBoost (light)")}
ROSTER = {key: _ALL[key] for key in _ORDER.split()}
OTHER_LIBRARIES = ROSTER.keys() - _OWN.keys()
# These build their own features, so they are given formulas in place of the data set's descriptors.
READS_FORMULAS = ("blend",)
# Guessing the training mean, which is scored beside every model.
MEAN = "mean"
# The hybrid's second output is scored as a model of its own.
HYBRID_UPPER = "hybrid-upper"
LABELS = {key: rival.label for key, rival in ROSTER.items()} | {HYBRID_UPPER: "Hybrid (upper)"}
# These aim high on purpose, so a low error beyond the cut does not show skill.
UPPER_ESTIMATES = (HYBRID_UPPER, "extra-trees-upper", "constant")


def memory_needed(model: str, rows: int, features: int) -> float:
    """A rough peak in bytes."""
    splines = features * RIVALS["pygam"].settings["n_splines"]
    return {
        "spline-cfr": 8.0 * (29 * features) ** 2,
        "random-forest": 1e4 * rows,
        "mars": 32.0 * (16 * features) ** 2,
        "pygam": 80.0 * splines * (rows + splines),
    }.get(model, 40.0 * rows * features)


def fit_and_predict(model: Any, X: Any, y: np.ndarray, new: Any) -> dict[str, np.ndarray]:
    """``best`` for any model, and what else it gives: ``upper``, a 90% ``low`` and ``high``, ``flagged``."""
    model.fit(X, y)
    has_interval = hasattr(model, "calibration_") and model.calibration_.can_back(0.9)
    if hasattr(model, "estimates"):
        best, upper, error_scale = model.estimates(new)
        margin = model.calibration_.half_width(0.9) * error_scale if has_interval else 0
        outputs, ends = {"best": best, "upper": upper}, (best - margin, best + margin)
    elif hasattr(model, "forecast"):
        forecast = model.forecast(new)
        outputs = {"best": forecast.value, "flagged": ~model.supported(new)}
        ends = model.interval(forecast, 0.9) if has_interval else (forecast.value, forecast.value)
    else:
        return {"best": model.predict(new)}
    return outputs | {"low": ends[0], "high": ends[1]} if has_interval else outputs
