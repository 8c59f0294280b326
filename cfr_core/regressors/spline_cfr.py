"""Spline continued fraction regression as a scikit-learn estimator."""

from collections.abc import Iterator
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from cfr_core.checks import require_number, require_whole
from cfr_core.errors import InputError
from cfr_core.evaluation.floor import floored
from cfr_core.evaluation.splits import hold_out_groups, row_groups
from cfr_core.parallel.blas import one_blas_thread
from cfr_core.regressors.fraction import ContinuedFraction, Growth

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


class FractionRegressor(RegressorMixin, BaseEstimator):
    """What every estimator of a continued fraction answers, once it has a ``fraction_``."""

    fraction_: ContinuedFraction
    floor: float | None

    def predict(self, X: ArrayLike) -> np.ndarray:
        features = self._checked(X)
        return floored(self.fraction_(features), self.floor)

    def staged_predict(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """Predictions at depth 0 (linear), 1, ... up to the fitted depth."""
        yield from self.stages(X)[0]

    def stages(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """A row of predictions per depth, and which rows' denominator met its bound at the last."""
        features = self._checked(X)
        terms = self.fraction_.terms(features)
        values, bounded = zip(
            *(self.fraction_.combine(terms[: d + 1]) for d in range(len(terms))), strict=True
        )
        return floored(np.array(values), self.floor), bounded[-1]

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        if self.floor is not None:
            require_number("floor", self.floor, -1e18, 1e18)
        features, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        return features, target.astype(float)


class SplineCFR(FractionRegressor):
    """A continued fraction of additive splines with adaptive knots (Moscato et al.).

    Parameters
    ----------
    depth : int
        Spline terms under the linear one.
    knots : int
        New knots per depth and feature.
    lam : float
        Penalty on second differences of the coefficients.
    norm : float
        Divisor of the target.
    early_stopping : bool
        Stop at the depth where the error on held-out rows first rises, then refit on all rows.
    validation_fraction : float
        The share of rows that early stopping holds out.
    random_state : int, optional
        Picks those rows.
    shrinkage : bool
        Make the linear term a ridge regression, and let ``lam`` also pull the splines towards zero.
    floor : float, optional
        The lowest value that is ever predicted, such as 0 for a Tc.

    Examples
    --------
    >>> x = np.linspace(0, 3, 50)[:, None]
    >>> SplineCFR(depth=2, floor=0).fit(x, np.sin(x[:, 0])).predict([[1.5]]).round(1)
    array([1.])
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
        shrinkage: bool = False,
        floor: float | None = None,
    ) -> None:
        self.depth = depth
        self.knots = knots
        self.lam = lam
        self.norm = norm
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.shrinkage = shrinkage
        self.floor = floor

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_whole("depth", self.depth, 0, 100)
        require_whole("knots", self.knots, 1, 1000)
        require_number("lam", self.lam, 0, 1e9)
        require_number("validation_fraction", self.validation_fraction, 0.01, 0.9)
        require_number("norm", self.norm, 1e-12, 1e18)
        features, target = self._training_rows(X, y)
        check_model_size(features, self.depth * self.knots)
        with one_blas_thread():
            self.depth_ = (
                self._depth_before_error_rises(features, target) if self.early_stopping else self.depth
            )
            self.fraction_ = next(islice(self._grow(features, target), self.depth_, None))
        return self

    def _grow(self, X: np.ndarray, y: np.ndarray) -> Iterator[ContinuedFraction]:
        return Growth(X, y, self.norm, self.shrinkage).fractions(self.knots, self.lam)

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
            error = np.mean((floored(fraction(X[test]), self.floor) - y[test]) ** 2)
            if error > best:
                return depth
            best = error
        return self.depth
