"""Our forest and booster beside scikit-learn's and XGBoost's, on all cores: ``python benchmarks/trees.py``.

Each learns from two thirds of the UCI data, on Hamidieh's 81 descriptors, and predicts the rest.
"""

import time

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import root_mean_squared_error as rmse
from spline_cfr import rows
from xgboost import XGBRegressor

from cfr_core.regressors.forest import TreeGrower

TRAINING_ROWS = 14_175


def main() -> None:
    X, y = rows(21_000)
    (X, new), (y, truth) = np.split(X, [TRAINING_ROWS]), np.split(y, [TRAINING_ROWS])

    def grower() -> TreeGrower:
        return TreeGrower(X, np.random.default_rng(0))

    grower().boosted(y, 4).mean(new)
    forest = ExtraTreesRegressor(max_features=0.75, min_samples_split=7, n_jobs=-1, random_state=0)
    # As many trees as ours, with as many rows each.
    booster = XGBRegressor(
        n_estimators=200, learning_rate=0.05, max_depth=12, subsample=0.7, colsample_bytree=0.5
    )
    pairs = {
        "Forest of 100": {
            "ours": lambda: grower().forest(y, 100).mean(new),
            "scikit-learn": lambda: forest.fit(X, y).predict(new),
        },
        "Booster of 200": {
            "ours": lambda: y.mean() + grower().boosted(y - y.mean(), 200).mean(new),
            "XGBoost": lambda: booster.fit(X, y).predict(new),
        },
    }
    for kind, pair in pairs.items():
        taken = []
        for name, predict in pair.items():
            started = time.perf_counter()
            predicted = predict()
            taken.append(time.perf_counter() - started)
            print(f"{kind}, {name}: {taken[-1]:.3g} s, RMSE {rmse(truth, predicted):.2f} K")
        print(f"Ratio: {taken[1] / taken[0]:.1f}x")


if __name__ == "__main__":
    main()
