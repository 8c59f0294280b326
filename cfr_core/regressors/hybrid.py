"""A continued-fraction trend with trees, for finding compounds beyond the best one known."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from cfr_core.checks import require_whole
from cfr_core.evaluation.intervals import Calibration
from cfr_core.evaluation.splits import calibration_folds, row_groups
from cfr_core.parallel import thread_map
from cfr_core.parallel.blas import one_blas_thread
from cfr_core.regressors.forest import TreeGrower, Trees
from cfr_core.regressors.fraction import ContinuedFraction, grow_fraction
from cfr_core.regressors.spline_cfr import check_model_size

# The 90% point of a normal distribution, fixed beforehand and never fitted.
UPPER_Z = 1.2816
_TREND_WEIGHT = 0.25
_FULL_TREND_FROM = 0.7
_TREND_KNOTS = 5


class Estimates(NamedTuple):
    """``error_scale`` is proportional to the error to expect; the calibration gives the factor."""

    best: np.ndarray
    upper: np.ndarray
    error_scale: np.ndarray


@dataclass(frozen=True)
class TrendAndTrees:
    """Two estimates of a target scaled to [0, 1]: trend plus residual trees, and boosted trees.

    Boosted trees are the more accurate among known rows but cannot pass them; the trend can. So the
    trend leads where it points up from near the top of the known range, and has a quarter share elsewhere.
    """

    trend: ContinuedFraction
    residual_trees: Trees
    boosted_trees: Trees
    mean: float

    @classmethod
    def grown(
        cls, X: np.ndarray, y: np.ndarray, depth: int, trees: int, rng: np.random.Generator
    ) -> "TrendAndTrees":
        trend = next(islice(grow_fraction(X, y, _TREND_KNOTS, lam=0.5, norm=5), depth, None))
        grower = TreeGrower(trend.scaled_columns(X).T, rng)
        residual_trees = grower.forest(y - trend(X), trees)
        return cls(trend, residual_trees, grower.boosted(y - y.mean(), 2 * trees), float(y.mean()))

    def __call__(self, X: np.ndarray) -> Estimates:
        scaled = self.trend.scaled_columns(X).T
        correction, _, between, within = self.residual_trees(scaled)
        boosted = self.mean + self.boosted_trees.mean(scaled)
        lead = self.trend(X) + correction - boosted
        nearness = np.clip(boosted / _FULL_TREND_FROM, 0, 1)
        best = boosted + lead * (_TREND_WEIGHT + (1 - _TREND_WEIGHT) * nearness * (lead > 0))
        # Scatter among near-copies hints at better samples only near the top; lower down it is noise.
        upper = best + UPPER_Z * np.sqrt(between + within * nearness**2 / 2)
        return Estimates(best, upper, np.sqrt(between + within + lead**2) + 0.01)


class HybridCFR(RegressorMixin, BaseEstimator):
    """A best estimate, an upper estimate for ranking candidates, and conformal intervals.

    depth: of the continued-fraction trend; 0, its linear term, extrapolates best on Tc data.
    n_trees: residual trees; twice as many are boosted.
    """

    def __init__(self, depth: int = 0, n_trees: int = 100, random_state: int | None = 0) -> None:
        self.depth = depth
        self.n_trees = n_trees
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows that share a value in ``groups`` (by default, identical rows) are held out together."""
        require_whole("depth", self.depth, 0, 100)
        require_whole("n_trees", self.n_trees, 2, 10_000)
        features, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        check_model_size(features, self.depth * _TREND_KNOTS)
        target = target.astype(float)
        self.target_min_, self.target_span_ = float(target.min()), float(np.ptp(target)) or 1.0
        scaled = (target - self.target_min_) / self.target_span_
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        folds = calibration_folds(row_groups(features) if groups is None else np.asarray(groups), rng)

        def grow(task: tuple[np.ndarray, np.random.Generator]) -> TrendAndTrees:
            held_out, own_rng = task
            trees = self.n_trees // 2 if held_out.any() else self.n_trees
            return TrendAndTrees.grown(features[~held_out], scaled[~held_out], self.depth, trees, own_rng)

        tasks = zip([np.zeros(len(target), bool), *folds], rng.spawn(len(folds) + 1), strict=True)
        with one_blas_thread():
            self.parts_, *fold_models = thread_map(grow, tasks)
        errors = []
        for fold_model, held_out in zip(fold_models, folds, strict=True):
            estimates = fold_model(features[held_out])
            errors.append((scaled[held_out] - estimates.best) / estimates.error_scale)
        self.calibration_ = Calibration(np.sort(np.concatenate(errors)))
        return self

    def estimates(self, X: ArrayLike) -> Estimates:
        """Everything the other prediction methods give, in one pass over the trees."""
        check_is_fitted(self)
        best, upper, error_scale = self.parts_(validate_data(self, X, dtype=np.float64, reset=False))
        low, span = self.target_min_, self.target_span_
        return Estimates(low + span * best, low + span * upper, span * error_scale)

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.estimates(X).best

    def predict_upper(self, X: ArrayLike) -> np.ndarray:
        """Optimistic on purpose, by 1.28 SD of the trees: for ranking candidates, not for quoting."""
        return self.estimates(X).upper

    def predict_interval(self, X: ArrayLike, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        best, _, error_scale = self.estimates(X)
        margin = self.calibration_.half_width(level) * error_scale
        return best - margin, best + margin
