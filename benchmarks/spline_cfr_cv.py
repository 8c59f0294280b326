"""SplineCFRCV against ridge regression on ten real tables: ``python benchmarks/spline_cfr_cv.py``.

Needs ``mdr_primary.csv`` and ``extrapolation/`` in the data folder. No setting was chosen on these tables.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cfr_core import SplineCFR, SplineCFRCV
from cfr_core.datasets import load_dataset
from cfr_core.evaluation.scores import rmse
from cfr_core.evaluation.splits import grouped_folds, row_groups
from cfr_core.formulas.families import holds_all

DATA = Path(os.environ.get("TC_EXPLORER_DATA", "../shared/data"))
SHEETS = {"Y-Ba-Cu": 300, "Tl-Ba-Cu": 300, "Ba-Fe-As": 150, "Bi-S": 150, "Ni-B-C": 80, "Nb-Sn": 40, "Ti": 40}
SEEDS = (100, 101, 102)
MODELS = {
    "SplineCFRCV": SplineCFRCV(),
    "Ridge": make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 5, 25))),
    "Paper's settings": SplineCFR(),
    "Mean": DummyRegressor(),
}


def tables(seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    reports = load_dataset(DATA / "mdr_primary.csv", target="critical_temp", columns=(), nominal=True)
    assert reports.compositions is not None
    for family, size in SHEETS.items():
        members = np.flatnonzero(holds_all(reports.compositions, family))
        rows = np.random.default_rng(seed).permutation(members)[:size]
        yield f"{family}, {len(rows)} rows", reports.matrix[rows], reports.target[rows]
    for name in ("airfoil", "concrete", "yacht"):
        values = pd.read_csv(DATA / f"extrapolation/{name}.csv").to_numpy(float)
        yield f"{name}, {len(values)} rows", values[:, :-1], values[:, -1]


def errors(X: np.ndarray, y: np.ndarray, seed: int) -> dict[str, float]:
    """RMSE over five folds, with identical rows kept together."""
    predicted = {name: np.empty(len(y)) for name in MODELS}
    for fold in grouped_folds(row_groups(X), seed):
        for name, model in MODELS.items():
            predicted[name][fold] = model.fit(X[~fold], y[~fold]).predict(X[fold])
    return {name: rmse(y, values) for name, values in predicted.items()}


if __name__ == "__main__":
    runs = [{"table": name, **errors(X, y, seed)} for seed in SEEDS for name, X, y in tables(seed)]
    scores = pd.DataFrame(runs).groupby("table", sort=False).mean()
    scores["Over ridge"] = scores["SplineCFRCV"] / scores["Ridge"]
    print(f"Mean RMSE over {len(SEEDS)} seeds:\n{scores.round(2).to_string()}")
    print(f"Worst ratio to ridge regression: {scores['Over ridge'].max():.3f}")
