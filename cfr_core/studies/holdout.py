"""One model on one held-out split: what the Fit page and ``tc-explorer fit`` show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from cfr_core.datasets import Dataset
from cfr_core.evaluation.intervals import Calibration
from cfr_core.evaluation.scores import error_scores
from cfr_core.parallel import Runner
from cfr_core.prediction.predictor import Predictor
from cfr_core.regressors.hybrid import HybridCFR
from cfr_core.regressors.spline_cfr import SplineCFR
from cfr_core.studies.protocols import SplitKind, make_split


@dataclass(frozen=True)
class HoldoutFit:
    """``predicted`` covers every row of the data set. ``scores`` is by model, on the ``test`` rows.

    ``depth_errors`` and ``bounded``, the held-out rows whose denominator met its bound, are Spln-CFR's.
    """

    predictor: Predictor
    test: np.ndarray
    predicted: np.ndarray
    scores: pd.DataFrame
    depth_errors: pd.DataFrame
    bounded: int

    def predictions(self, dataset: Dataset) -> pd.DataFrame:
        table = dataset.to_frame().iloc[:, : -dataset.features.shape[1]]
        held_out = np.isin(np.arange(len(dataset)), self.test)
        return table.assign(predicted=self.predicted, split=np.where(held_out, "held out", "training"))


def fit_holdout(
    dataset: Dataset,
    estimator: SplineCFR | HybridCFR,
    protocol: SplitKind = SplitKind.COMPOUND,
    seed: int = 0,
    runner: Runner | None = None,
) -> HoldoutFit:
    """Fit on two thirds of the rows and score on the rest, beside a linear model."""
    if runner:
        return runner.map("Fitting", fit_holdout, [(dataset, estimator, protocol, seed)])[0]
    dataset.check_fit_for_modelling()
    split = make_split(dataset, protocol, seed)
    X, y, train, test = dataset.matrix, dataset.target, split.train, split.test
    model: Any = clone(estimator)
    depth_errors, bounded = pd.DataFrame(), 0
    if isinstance(model, HybridCFR):
        groups = dataset.systems if protocol == SplitKind.SYSTEM else dataset.groups
        predicted = model.fit(X[train], y[train], None if groups is None else groups[train]).predict(X)
        calibration = model.calibration_
        linear = SplineCFR(depth=0).fit(X[train], y[train]).predict(X)
    else:
        fraction = model.fit(X[train], y[train]).fraction_
        terms = fraction.terms(X)
        stages = [fraction.combine(terms[: depth + 1])[0] for depth in range(len(terms))]
        linear, predicted, bounded = stages[0], stages[-1], int(fraction.combine(terms)[1][test].sum())
        sides = {"Training rows": train, "Held-out rows": test}
        depth_errors = pd.DataFrame(
            {
                side: [error_scores(y[rows], stage[rows])["rmse"] for stage in stages]
                for side, rows in sides.items()
            }
        )
        calibration = Calibration(np.sort(y[test] - predicted[test]))
    held_out = (
        f"The test {protocol.meaning} (seed {seed}): {len(train):,} rows trained and {len(test):,} tested."
    )
    predictor = Predictor.of(model, calibration, dataset, train, held_out)
    scores = {predictor.name: predicted, "Linear": linear}
    table = pd.DataFrame({name: error_scores(y[test], values[test]) for name, values in scores.items()}).T
    return HoldoutFit(predictor, test, predicted, table, depth_errors, bounded)
