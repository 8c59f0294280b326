"""The usual models of other libraries, beside which ours are scored. Each is imported when it is built."""

from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any

HAMIDIEH_XGBOOST = {
    "n_estimators": 374,
    "learning_rate": 0.02,
    "max_depth": 16,
    "min_child_weight": 1,
    "subsample": 0.5,
    "colsample_bytree": 0.5,
}


@dataclass(frozen=True)
class Rival:
    """``path`` names the estimator class."""

    label: str
    path: str
    settings: dict[str, Any] = field(default_factory=dict)
    scale_features: bool = False
    scale_target: bool = False

    def using(self, **settings: Any) -> "Rival":
        return replace(self, settings=self.settings | settings)

    def build(self, seed: int, scaled: bool = True) -> Any:
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        model = resolve_name(self.path)(**self.settings)
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        if scaled and self.scale_features:
            model = make_pipeline(StandardScaler(), model)
        if scaled and self.scale_target:
            return TransformedTargetRegressor(model, transformer=StandardScaler())
        return model


def _scaled(label: str, path: str, **settings: Any) -> Rival:
    return Rival(label, path, settings, scale_features=True, scale_target=True)


RIVALS = {
    "xgboost": Rival("XGBoost", "xgboost:XGBRegressor", {**HAMIDIEH_XGBOOST, "n_jobs": 1}),
    "random-forest": Rival("Random forest", "sklearn.ensemble:RandomForestRegressor"),
    "gradient-boosting": Rival("Gradient boosting", "sklearn.ensemble:GradientBoostingRegressor"),
    "adaboost": Rival("AdaBoost", "sklearn.ensemble:AdaBoostRegressor"),
    "decision-tree": Rival("Decision tree", "sklearn.tree:DecisionTreeRegressor"),
    "ridge": Rival("Ridge", "sklearn.linear_model:Ridge"),
    # scikit-learn's default kernel is linear, which is this model without the rows x rows matrix.
    "kernel-ridge": _scaled("Kernel ridge", "sklearn.linear_model:Ridge", fit_intercept=False),
    "lasso-lars": Rival("Lasso LARS", "sklearn.linear_model:LassoLars", scale_features=True),
    "linear": Rival("Linear", "sklearn.linear_model:LinearRegression", scale_features=True),
    "svr": Rival("SVR", "sklearn.svm:SVR"),
    "linear-svr": _scaled("Linear SVR", "sklearn.svm:LinearSVR"),
    "mlp": _scaled("MLP", "sklearn.neural_network:MLPRegressor"),
    "sgd": _scaled("SGD", "sklearn.linear_model:SGDRegressor"),
    "pygam": Rival("pyGAM", "pygam:LinearGAM", {"n_splines": 10}),
    "nearest": Rival(
        "Nearest neighbour", "sklearn.neighbors:KNeighborsRegressor", {"n_neighbors": 1}, scale_features=True
    ),
    "constant": Rival(
        "Constant maximum", "sklearn.dummy:DummyRegressor", {"strategy": "quantile", "quantile": 1.0}
    ),
    "extra-trees-classifier": Rival(
        "Extra trees", "sklearn.ensemble:ExtraTreesClassifier", {"criterion": "entropy"}
    ),
    "naive-bayes": Rival("Naive Bayes", "sklearn.naive_bayes:GaussianNB"),
}
