"""Rough fitting times on two cores, to tell quick work from work that needs a progress bar."""

from typing import Any

import numpy as np

from cfr_core.regressors.additive_spline import is_wide
from cfr_core.regressors.blend import BlendRegressor
from cfr_core.regressors.compact import CompactCFR
from cfr_core.regressors.hybrid import HybridCFR
from cfr_core.regressors.spline_cfr_cv import SEARCH_COEFFICIENTS, SEARCH_ROWS, SplineCFRCV


def expected_seconds(estimator: Any, rows: int, features: int) -> float:
    """The time of one fit, to within a factor of two or so."""
    if isinstance(estimator, BlendRegressor):
        return 0.2 + 1e-6 * (rows + 100) * (features + 400)
    if isinstance(estimator, HybridCFR):
        trees = 7e-9 * (rows + 30) * (features + 40) * estimator.n_trees
        return (3 if rows < 4000 else 1) * (trees + _linear(rows, features))
    if isinstance(estimator, CompactCFR):
        return 2e-7 * min(rows * features, 500_000) + expected_seconds(
            SplineCFRCV(), rows, estimator.n_features
        )
    if isinstance(estimator, SplineCFRCV):
        folds = np.clip(np.ceil(7500 / rows), 1, 5)
        searched = int(0.8 * min(rows, SEARCH_ROWS))
        depth = 3 if 6 * features <= SEARCH_COEFFICIENTS else 0
        return float(folds) * (_linear(searched, features) + 8 * _splines(searched, features, depth, 3))
    fit = _linear(rows, features) + _splines(rows, features, estimator.depth, estimator.knots)
    return 2 * fit if estimator.early_stopping else fit


def _linear(rows: int, features: int) -> float:
    side = min(rows, features)
    return 2e-3 + rows * features * (6e-8 + 2e-10 * side) + 1e-9 * side**3


def _splines(rows: int, features: int, depth: int, knots: int) -> float:
    def seconds(size: int) -> float:
        if is_wide(rows, size):
            return rows * size * (1e-8 + 2e-11 * rows)
        return 3e-10 * rows * features * (features + 60) + 4e-12 * size**3

    sizes = [features * (4 + min(knots * level, rows)) for level in range(1, depth + 1)]
    return sum(2e-5 * features + seconds(size) for size in sizes)
