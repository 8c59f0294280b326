"""Spline continued fraction regression as a scikit-learn estimator."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from cfr_core.checks import require_number, require_whole
from cfr_core.errors import InputError
from cfr_core.evaluation.splits import hold_out_groups, row_groups
from cfr_core.parallel.blas import one_blas_thread
from cfr_core.regressors.fraction import grow_fraction

# The normal equations are a dense square of this side: 1.2 GB.
MAX_COEFFICIENTS = 12_000


def check_model_size(X: np.ndarray, knots: int) -> None:
    if X.shape[1] * (knots + 4) <= MAX_COEFFICIENTS:
        return
    size = sum(min(knots, len(np.unique(column))) + 4 for column in X.T)
    if size > MAX_COEFFICIENTS:
        raise InputError(
            f"This model would need {size:,} spline coefficients at its last depth; the limit is "
            f"{MAX_COEFFICIENTS:,}. Lower the depth or the knots, or use fewer features."
        )


class SplineCFR(RegressorMixin, BaseEstimator):
    """A continued fraction of additive splines with adaptive knots (Moscato et al.).

    depth: spline terms under the linear one. knots: new knots per depth and feature.
    lam: penalty on second differences of the coefficients. norm: divisor of the target.
    early_stopping: stop at the depth where the error on ``validation_fraction`` of the rows first
    rises, then refit on all rows. ``random_state`` picks those rows.
    """

    def __init__(
        self,
        depth: int = 5,
        knots: int = 5,
        lam: float = 0.5,
        norm: float = 1000,
        early_stopping: bool = False,
        validation_fraction: float = 0.2,
        random_state: int | None = 0,
    ) -> None:
        self.depth = depth
        self.knots = knots
        self.lam = lam
        self.norm = norm
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_whole("depth", self.depth, 0, 100)
        require_whole("knots", self.knots, 1, 1000)
        require_number("lam", self.lam, 0, 1e9)
        require_number("norm", self.norm, 1e-12, 1e18)
        require_number("validation_fraction", self.validation_fraction, 0.01, 0.9)
        features, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        target = target.astype(float)
        check_model_size(features, self.depth * self.knots)
        with one_blas_thread():
            self.depth_ = (
                self._depth_before_error_rises(features, target) if self.early_stopping else self.depth
            )
            self.fraction_ = next(islice(self._grow(features, target), self.depth_, None))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        features = self._checked(X)
        return self.fraction_(features)

    def staged_predict(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """Predictions at depth 0 (linear), 1, ... up to the fitted depth."""
        features = self._checked(X)
        terms = self.fraction_.terms(features)
        for depth in range(len(terms)):
            yield self.fraction_.combine(terms[: depth + 1])[0]

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _grow(self, X: np.ndarray, y: np.ndarray) -> Iterator[Any]:
        # Adding 1 to residuals under a billionth would round them away.
        norm = min(self.norm, 1e6 * np.ptp(y)) or self.norm
        return grow_fraction(X, y, self.knots, self.lam, norm)

    def _depth_before_error_rises(self, X: np.ndarray, y: np.ndarray) -> int:
        groups = row_groups(X)
        if groups.max() < 2:
            return 0
        train, test = hold_out_groups(
            groups, self.validation_fraction, np.random.default_rng(self.random_state)
        )
        best = np.inf
        # As in the paper, the search starts from depth 1.
        for depth, fraction in enumerate(islice(self._grow(X[train], y[train]), 1, self.depth + 1)):
            error = np.mean((fraction(X[test]) - y[test]) ** 2)
            if error > best:
                return depth
            best = error
        return self.depth
