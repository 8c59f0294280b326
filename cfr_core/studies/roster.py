"""The models that a study can compare."""

from typing import Any

import numpy as np

from cfr_core.evaluation.rivals import RIVALS, Rival

_OWN = {
    "hybrid": Rival("Hybrid", "cfr_core:HybridCFR"),
    "spline-cfr": Rival("Spln-CFR", "cfr_core:SplineCFR"),
    "mars": Rival("MARS", "cfr_core.regressors:MARS"),
    "extra-trees-upper": Rival("Extra trees (upper)", "cfr_core.studies.baselines:UpperExtraTrees"),
}
_ORDER = (
    "hybrid spline-cfr xgboost random-forest gradient-boosting adaboost kernel-ridge lasso-lars linear "
    "linear-svr mlp sgd mars pygam extra-trees-upper nearest constant"
)
ROSTER = {key: (_OWN | RIVALS)[key] for key in _ORDER.split()}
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


def fit_and_predict(model: Any, X: np.ndarray, y: np.ndarray, new: np.ndarray) -> dict[str, np.ndarray]:
    """``best`` for any model; for the hybrid also ``upper`` and, rows permitting, its 90% ``margin``."""
    model.fit(X, y)
    if not hasattr(model, "estimates"):
        return {"best": model.predict(new)}
    best, upper, error_scale = model.estimates(new)
    margin = model.calibration_.half_width(0.9) if model.calibration_.can_back(0.9) else np.nan
    return {"best": best, "upper": upper, "margin": margin * error_scale}
