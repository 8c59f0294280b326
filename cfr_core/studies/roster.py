"""The models that a study can compare."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

_GAM_SPLINES = 10
HAMIDIEH_XGBOOST = {
    "n_estimators": 374,
    "learning_rate": 0.02,
    "max_depth": 16,
    "min_child_weight": 1,
    "subsample": 0.5,
    "colsample_bytree": 0.5,
}


@dataclass(frozen=True)
class Contender:
    """``path`` names the estimator class. ``memory`` estimates its bytes from (rows, features)."""

    label: str
    path: str
    settings: dict[str, Any] | None = None
    scale_features: bool = False
    scale_target: bool = False
    memory: Callable[[int, int], float] = lambda rows, features: 40.0 * rows * features

    def build(self, seed: int, scaled: bool) -> Any:
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        module, name = self.path.rsplit(".", 1)
        model = getattr(import_module(module), name)(**(self.settings or {}))
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        if scaled and self.scale_features:
            model = make_pipeline(StandardScaler(), model)
        return (
            TransformedTargetRegressor(model, transformer=StandardScaler())
            if scaled and self.scale_target
            else model
        )


def _scaled(label: str, path: str, **settings: Any) -> Contender:
    return Contender(label, path, settings, scale_features=True, scale_target=True)


ROSTER = {
    "hybrid": Contender("Hybrid", "cfr_core.HybridCFR"),
    "spline-cfr": Contender(
        "Spln-CFR", "cfr_core.SplineCFR", memory=lambda rows, features: 8.0 * (29 * features) ** 2
    ),
    "xgboost": Contender("XGBoost", "xgboost.XGBRegressor", {**HAMIDIEH_XGBOOST, "n_jobs": 1}),
    "random-forest": Contender(
        "Random forest", "sklearn.ensemble.RandomForestRegressor", memory=lambda rows, features: 1e4 * rows
    ),
    "gradient-boosting": Contender("Gradient boosting", "sklearn.ensemble.GradientBoostingRegressor"),
    "adaboost": Contender("AdaBoost", "sklearn.ensemble.AdaBoostRegressor"),
    # scikit-learn's default kernel is linear, which is this model without the rows x rows matrix.
    "kernel-ridge": _scaled("Kernel ridge", "sklearn.linear_model.Ridge", fit_intercept=False),
    "lasso-lars": Contender("Lasso LARS", "sklearn.linear_model.LassoLars", scale_features=True),
    "linear": Contender("Linear", "sklearn.linear_model.LinearRegression", scale_features=True),
    "linear-svr": _scaled("Linear SVR", "sklearn.svm.LinearSVR"),
    "mlp": _scaled("MLP", "sklearn.neural_network.MLPRegressor"),
    "sgd": _scaled("SGD", "sklearn.linear_model.SGDRegressor"),
    "mars": Contender(
        "MARS", "cfr_core.regressors.MARS", memory=lambda rows, features: 32.0 * (16 * features) ** 2
    ),
    "pygam": Contender(
        "pyGAM",
        "pygam.LinearGAM",
        {"n_splines": _GAM_SPLINES},
        memory=lambda rows, features: 80.0 * _GAM_SPLINES * features * (rows + _GAM_SPLINES * features),
    ),
    "extra-trees-upper": Contender("Extra trees (upper)", "cfr_core.studies.baselines.UpperExtraTrees"),
    "nearest": Contender(
        "Nearest neighbour", "sklearn.neighbors.KNeighborsRegressor", {"n_neighbors": 1}, scale_features=True
    ),
    "constant": Contender(
        "Constant maximum", "sklearn.dummy.DummyRegressor", {"strategy": "quantile", "quantile": 1.0}
    ),
}
# The hybrid's second output is scored as a model of its own.
HYBRID_UPPER = "hybrid-upper"
LABELS = {key: contender.label for key, contender in ROSTER.items()} | {HYBRID_UPPER: "Hybrid (upper)"}
# These aim high on purpose, so a low error beyond the cut does not show skill.
OPTIMISTS = (HYBRID_UPPER, "extra-trees-upper", "constant")


def fit_and_predict(model: Any, X: np.ndarray, y: np.ndarray, new: np.ndarray) -> dict[str, np.ndarray]:
    """``best`` for any model; for the hybrid also ``upper`` and, rows permitting, its 90% ``margin``."""
    model.fit(X, y)
    if not hasattr(model, "estimates"):
        return {"best": model.predict(new)}
    best, upper, error_scale = model.estimates(new)
    margin = model.calibration_.half_width(0.9) if model.calibration_.can_back(0.9) else np.nan
    return {"best": best, "upper": upper, "margin": margin * error_scale}
