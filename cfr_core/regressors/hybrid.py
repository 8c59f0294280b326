"""A continued-fraction trend with trees, for finding compounds beyond the best one known."""

from collections.abc import Iterator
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
_DEEPEST, _TRIAL_COEFFICIENTS, _TRIAL_ROWS, _TRIAL_TREES = 5, 1500, 3000, 16
_TRIAL_CUT, _LEAST_BEYOND = 0.85, 5
# The linear trend is the safest far from the data, and stays unless another cuts the error to this share.
_CLEAR_GAIN = 0.9


class Estimates(NamedTuple):
    """``error_scale`` is proportional to the error to expect; the calibration gives the factor."""

    best: np.ndarray
    upper: np.ndarray
    error_scale: np.ndarray


def _trends(X: np.ndarray, y: np.ndarray) -> Iterator[ContinuedFraction]:
    return grow_fraction(X, y, _TREND_KNOTS, lam=0.5, norm=5)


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
        trend = next(islice(_trends(X, y), depth, None))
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

    Parameters
    ----------
    depth : int or "auto"
        Of the continued-fraction trend; 0 is its linear term. "auto" takes the depth that best predicts the
        highest training rows from the others, and ``depth_`` tells which.
    n_trees : int
        Residual trees; twice as many are boosted.
    random_state : int or None

    Examples
    --------
    >>> x = np.linspace(0, 1, 50)[:, None]
    >>> HybridCFR().fit(x, 10 * x[:, 0]).predict([[1.5]]).round().tolist()
    [15.0]
    """

    def __init__(self, depth: int | str = "auto", n_trees: int = 100, random_state: int | None = 0) -> None:
        self.depth = depth
        self.n_trees = n_trees
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows that share a value in ``groups`` (by default, identical rows) are held out together."""
        if self.depth != "auto":
            require_whole("depth", self.depth, 0, 100)
        require_whole("n_trees", self.n_trees, 2, 10_000)
        features, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        target = target.astype(float)
        self.target_min_, self.target_span_ = float(target.min()), float(np.ptp(target)) or 1.0
        scaled = (target - self.target_min_) / self.target_span_
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        with one_blas_thread():
            depth = _best_depth(features, scaled, rng) if self.depth == "auto" else int(self.depth)
        check_model_size(features, depth * _TREND_KNOTS)
        folds = calibration_folds(row_groups(features) if groups is None else np.asarray(groups), rng)

        def grow(task: tuple[np.ndarray, np.random.Generator]) -> TrendAndTrees:
            held_out, own_rng = task
            trees = max(self.n_trees // 3, 2) if held_out.any() else self.n_trees
            return TrendAndTrees.grown(features[~held_out], scaled[~held_out], depth, trees, own_rng)

        with one_blas_thread():
            fold_models = thread_map(grow, zip(folds, rng.spawn(len(folds)), strict=True))
            self.parts_ = grow((np.zeros(len(target), bool), rng))
        errors = []
        for fold_model, held_out in zip(fold_models, folds, strict=True):
            estimates = fold_model(features[held_out])
            errors.append((scaled[held_out] - estimates.best) / estimates.error_scale)
        self.calibration_ = Calibration(np.sort(np.concatenate(errors)))
        return self

    @property
    def depth_(self) -> int:
        return len(self.parts_.trend.levels)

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


def _best_depth(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> int:
    """The trend's depth, by an inner out-of-domain test: learn from the lower rows, predict the highest."""
    sample = rng.permutation(len(y))[:_TRIAL_ROWS]
    is_beyond = y[sample] >= np.quantile(y[sample], _TRIAL_CUT)
    lower, beyond = sample[~is_beyond], sample[is_beyond]
    deepest = min(_DEEPEST, (_TRIAL_COEFFICIENTS // X.shape[1] - 4) // _TREND_KNOTS)
    if deepest < 1 or min(len(lower), len(beyond)) < _LEAST_BEYOND:
        return 0
    inner = (y - y[lower].min()) / (np.ptp(y[lower]) or 1)
    known, target = X[lower], inner[lower]
    trends = list(islice(_trends(known, target), deepest + 1))
    grower = TreeGrower(trends[0].scaled_columns(known).T, rng)
    boosted = grower.boosted(target - target.mean(), 2 * _TRIAL_TREES)
    errors = []
    for trend in trends:
        trial = TrendAndTrees(
            trend, grower.forest(target - trend(known), _TRIAL_TREES), boosted, target.mean()
        )
        errors.append(np.linalg.norm(trial(X[beyond]).best - inner[beyond]))
    return int(np.argmin(errors)) if min(errors) < _CLEAR_GAIN * errors[0] else 0
