"""Spln-CFR with its settings chosen by cross-validation."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length

from cfr_core.checks import require_number, require_whole
from cfr_core.evaluation.floor import floored
from cfr_core.evaluation.scores import rmse
from cfr_core.evaluation.splits import calibration_folds, row_groups
from cfr_core.parallel.blas import one_blas_thread
from cfr_core.regressors.fraction import Growth
from cfr_core.regressors.spline_cfr import FractionRegressor, SplineCFR

LAMBDAS = (100.0, 10.0, 1.0, 0.1, 0.01, 0.001)
KNOTS = (2, 5, 10)
# A more flexible fraction must cut the error by this factor.
_GAIN = 0.99
SEARCH_ROWS = 20_000
SEARCH_COEFFICIENTS = 3000


class SplineCFRCV(FractionRegressor):
    """Spln-CFR with shrinkage, whose depth, knots and λ are chosen by grouped cross-validation.

    Parameters
    ----------
    max_depth : int
        The deepest fraction to try. Depth 0, which may be chosen, is a ridge regression.
    norm : float
        Divisor of the target.
    floor : float, optional
        The lowest value that is ever predicted, such as 0 for a Tc.
    random_state : int, optional
        Picks the folds.

    Attributes
    ----------
    depth_, knots_, lam_
        The choice, which is then fitted to all rows.
    cv_results_ : DataFrame
        The held-out ``rmse`` of each ``depth``, ``knots`` and ``lam`` that was tried.

    Examples
    --------
    >>> x = np.linspace(0, 3, 50)[:, None]
    >>> SplineCFRCV().fit(x, np.sin(x[:, 0])).predict([[1.5]]).round(1)
    array([1.])
    """

    def __init__(
        self, max_depth: int = 8, norm: float = 1000, floor: float | None = None, random_state: int | None = 0
    ) -> None:
        self.max_depth = max_depth
        self.norm = norm
        self.floor = floor
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows that share a value in ``groups`` (by default, identical rows) are held out together."""
        features, target = self._training_rows(X, y)
        self.fraction_ = self.choose(features, target, groups).fit(features, target).fraction_
        return self

    def choose(self, X: np.ndarray, y: np.ndarray, groups: ArrayLike | None = None) -> SplineCFR:
        """Only the search, on arrays of floats: an unfitted SplineCFR with the best settings."""
        require_whole("max_depth", self.max_depth, 0, 100)
        require_number("norm", self.norm, 1e-12, 1e18)
        check_consistent_length(y, groups)
        groups = row_groups(X) if groups is None else pd.factorize(np.asarray(groups))[0]
        with one_blas_thread():
            search = _Search(self, X, y, groups)
            self.depth_, self.knots_, self.lam_ = search.best()
        self.cv_results_ = pd.DataFrame(search.tried, columns=["depth", "knots", "lam", "rmse"])
        return SplineCFR(self.depth_, self.knots_, self.lam_, self.norm, shrinkage=True, floor=self.floor)


class _Search:
    """Walks from smooth to flexible, first in λ and then in knots, for as long as the error falls."""

    def __init__(self, model: SplineCFRCV, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        rng = np.random.default_rng(model.random_state)
        if len(y) > SEARCH_ROWS:
            rows = rng.choice(len(y), SEARCH_ROWS, replace=False)
            X, y, groups = X[rows], y[rows], groups[rows]
        folds = calibration_folds(groups, rng) if len(np.unique(groups)) > 2 else []
        self._model, self._features = model, X.shape[1]
        self._folds = [(Growth(X[~fold], y[~fold], model.norm, shrinkage=True), X[fold]) for fold in folds]
        self._measured = [y[fold] for fold in folds]
        self.tried: list[tuple[int, int, float, float]] = []

    def best(self) -> tuple[int, int, float]:
        knots, lam = KNOTS[0], LAMBDAS[0]
        if not self._folds:
            return 0, knots, lam
        error, depth = self._best_depth(knots, lam)
        for rougher in LAMBDAS[1:]:
            its_error, its_depth = self._best_depth(knots, rougher)
            if its_error < _GAIN * error:
                error, depth, lam = its_error, its_depth, rougher
            # Heavy smoothing can hide a gain that lighter smoothing shows.
            elif rougher <= 1:
                break
        for more in KNOTS[1:] if depth else ():
            its_error, its_depth = self._best_depth(more, lam)
            if its_error >= _GAIN * error:
                break
            error, depth, knots = its_error, its_depth, more
        return depth, knots, lam

    def _best_depth(self, knots: int, lam: float) -> tuple[float, int]:
        deepest = min(self._model.max_depth, (SEARCH_COEFFICIENTS // self._features - 4) // knots)
        stages = zip(*(_stages(growth, X, knots, lam) for growth, X in self._folds), strict=True)
        best = np.inf, 0
        for depth, predicted in zip(range(max(deepest, 0) + 1), stages, strict=False):
            error = rmse(np.hstack(self._measured), floored(np.hstack(predicted), self._model.floor))
            self.tried.append((depth, knots, lam, error))
            if error >= _GAIN * best[0]:
                break
            best = error, depth
        return best


def _stages(growth: Growth, X: np.ndarray, knots: int, lam: float) -> Iterator[np.ndarray]:
    """Predictions at depth 0, 1, 2, ..., each term evaluated once."""
    columns = growth.linear.scaled_columns(X)
    terms: list[np.ndarray] = []
    for fraction in growth.fractions(knots, lam):
        terms.append(fraction.levels[-1].spline(columns) if terms else fraction.linear_term(columns))
        yield fraction.combine(np.array(terms))[0]
