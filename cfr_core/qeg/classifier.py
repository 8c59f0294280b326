"""The quasi-equilibrium grid (QEG) classifier of Trezza and Chiavazzo."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import log_expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cfr_core.checks import require_choice, require_whole
from cfr_core.errors import InputError
from cfr_core.evaluation.chances import calibrated_log_odds, fit_log_odds
from cfr_core.evaluation.support import gravest
from cfr_core.parallel.blas import one_blas_thread
from cfr_core.qeg.binning import Binning
from cfr_core.qeg.gaussian_classes import log_posteriors, pick_axes
from cfr_core.qeg.maxent import max_entropy_log_grid

RULES = ("posterior", "difference")
MAX_AXES = 3
MAX_BINS = 64_000
MAX_BAGS = 1000
MAX_DEGREE = 6
SUPPORTED, EMPTY_BIN, OUTSIDE = "supported", "empty bin", "outside the grid"


class QEGClassifier(ClassifierMixin, BaseEstimator):
    """Bayes' rule on one maximum-entropy grid per class.

    Each column of X is an axis. Of more than three columns, those that separate the classes best are used
    (two, or one per number in ``bins``), and ``axes_`` lists them. ``counts_`` and ``log_grids_`` hold
    one grid per class, laid out by ``binning_``.

    Parameters
    ----------
    bins : int or sequence of int
        Bins on every axis, or one number per axis.
    rule : "posterior" or "difference"
        The latter is the paper's n1 p1 - n0 p0, which takes two classes.
    n_bags : int
        Bootstrap samples whose grids are averaged; 0 solves once, on all rows.
    degree : int
        Highest total power of the matched moments; 2 means the means and covariances.
    random_state : int or None
    calibrated : bool
        Bend the posterior, keeping its order, to match the training rows' outcomes. It takes two classes.

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> data = load_dataset("bundled")
    >>> chances = QEGClassifier().fit(data.features, data.target >= 77).predict_proba(data.features)
    """

    def __init__(
        self,
        bins: int | Sequence[int] = 20,
        rule: str = "posterior",
        n_bags: int = 0,
        degree: int = 2,
        random_state: Any = 0,
        calibrated: bool = False,
    ) -> None:
        self.bins = bins
        self.rule = rule
        self.n_bags = n_bags
        self.degree = degree
        self.random_state = random_state
        self.calibrated = calibrated

    def fit(self, X: Any, y: Any) -> Self:
        require_choice("rule", self.rule, RULES)
        require_whole("n_bags", self.n_bags, 0, MAX_BAGS)
        require_whole("degree", self.degree, 1, MAX_DEGREE)
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The rows hold one class only. Move the threshold so that both sides have rows.")
        if self._takes_two_classes and len(self.classes_) > 2:
            raise InputError("Only binary classification is supported by rule 'difference' and calibration.")

        shape = self._grid_shape(X.shape[1])
        self.axes_ = (
            list(range(len(shape))) if X.shape[1] == len(shape) else pick_axes(X, classes, len(shape))
        )
        points = X[:, self.axes_]
        self.binning_ = Binning.spanning(points, shape)
        self.counts_ = np.array(
            [self.binning_.count(points[classes == k]) for k in range(len(self.classes_))]
        )
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.log_grids_ = np.array(
            [max_entropy_log_grid(counts, self.degree, self.n_bags, rng) for counts in self.counts_]
        )
        self.log_odds_ = self._fit_calibration() if self.calibrated else None
        return self

    def posterior_grids(self) -> np.ndarray:
        """The probability of each class in each bin."""
        return np.exp(self._log_posteriors())

    def paper_score_grid(self) -> np.ndarray:
        """The difference as the paper draws it: shifted to start at 0 and summing to 1 over the bins."""
        return self.as_paper_score(self._difference())

    def as_paper_score(self, difference: np.ndarray) -> np.ndarray:
        """Values of the difference n1 p1 - n0 p0, on the scale of ``paper_score_grid``."""
        grid = self._difference()
        total = (grid - grid.min()).sum()
        return (difference - grid.min()) / total if total else np.full(difference.shape, 1 / grid.size)

    def decision_function(self, X: Any) -> np.ndarray:
        """Log-odds of the second class (log-posteriors for more classes), or the difference."""
        bins = self._locate(X)
        if self.rule == "difference":
            return self._difference()[bins]
        grids = self._log_posteriors()
        return (grids[1] - grids[0])[bins] if len(grids) == 2 else np.moveaxis(grids, 0, -1)[bins]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Posteriors. Under "difference" it is that score put in [0, 1], which is not a probability."""
        bins = self._locate(X)
        if self.rule == "posterior":
            return np.moveaxis(self.posterior_grids(), 0, -1)[bins]
        difference = self._difference()
        score = 0.5 + 0.5 * difference[bins] / (np.abs(difference).max() or 1.0)
        return np.column_stack([1 - score, score])

    def predict(self, X: Any) -> np.ndarray:
        decisions = self.decision_function(X)
        return self.classes_[decisions.argmax(axis=1) if decisions.ndim == 2 else (decisions > 0).astype(int)]

    def support(self, X: Any) -> np.ndarray:
        """Per row: "supported", "empty bin" (no training row there) or "outside the grid"."""
        points = self._points(X)
        is_empty = self.counts_.sum(axis=0)[self.binning_.locate(points)] == 0
        return gravest({OUTSIDE: self.binning_.is_outside(points), EMPTY_BIN: is_empty}, SUPPORTED)

    def check_state(self) -> None:
        if hasattr(self, "binning_"):
            expected = (len(self.classes_), *self.binning_.shape)
            if not self.counts_.shape == self.log_grids_.shape == expected:
                raise ValueError("the grids do not match their bins")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = not self._takes_two_classes
        return tags

    @property
    def _takes_two_classes(self) -> bool:
        return self.rule == "difference" or self.calibrated

    def _grid_shape(self, n_columns: int) -> tuple[int, ...]:
        bins: list[Any] = np.ravel(self.bins).tolist()
        if np.ndim(self.bins) == 0:
            bins *= n_columns if n_columns <= MAX_AXES else 2
        if not 1 <= len(bins) <= MAX_AXES or (n_columns <= MAX_AXES and len(bins) != n_columns):
            raise InputError(
                f"bins has {len(bins)} numbers for {n_columns} feature(s). Give one number, or one "
                f"for each of 1 to {MAX_AXES} axes."
            )
        for count in bins:
            require_whole("bins", count, 1, MAX_BINS)
        if np.prod(bins) > MAX_BINS:
            raise InputError(f"bins makes a grid of {np.prod(bins):,}; the limit is {MAX_BINS:,}. Use fewer.")
        return tuple(bins)

    def _points(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False)[:, self.axes_]

    def _locate(self, X: Any) -> tuple[np.ndarray, ...]:
        points = self._points(X)
        return self.binning_.locate(points)

    def _log_joint(self) -> np.ndarray:
        sizes = self.counts_.sum(axis=tuple(range(1, self.counts_.ndim)), keepdims=True)
        return self.log_grids_ + np.log(sizes)

    def _log_posteriors(self) -> np.ndarray:
        joint = self._log_joint()
        if self.log_odds_ is None:
            return log_posteriors(joint)
        odds = calibrated_log_odds(joint[1] - joint[0], self.log_odds_)
        return log_expit(np.array([-odds, odds]))

    @one_blas_thread()
    def _fit_calibration(self) -> np.ndarray:
        """A smooth surface spreads a broad class too thinly where a narrow one is, and so overrates that."""
        joint, (classes, *bins) = self._log_joint(), np.nonzero(self.counts_)
        return fit_log_odds((joint[1] - joint[0])[*bins], classes == 1, self.counts_[classes, *bins])

    def _difference(self) -> np.ndarray:
        joint = np.exp(self._log_joint())
        return joint[1] - joint[0]
