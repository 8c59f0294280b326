"""A continued fraction on so few features that it can be read."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from cfr_core.checks import require_whole
from cfr_core.parallel.blas import one_blas_thread
from cfr_core.regressors.spline_cfr import FractionRegressor
from cfr_core.regressors.spline_cfr_cv import SplineCFRCV

_SELECTION_VALUES = 400_000
_ROWS_PER_BEND = 50
_MOST_BENDS = 4
# As much as a reader can follow.
_MOST_DEPTH, _MOST_KNOTS = 2, 3


class CompactCFR(FractionRegressor):
    """``SplineCFRCV`` on a few features, picked by forward selection. It takes the whole feature matrix.

    Parameters
    ----------
    n_features : int
        How many features to keep, at most.
    floor : float, optional
        The lowest value that is ever predicted.
    random_state : int, optional
        Picks the folds.

    Attributes
    ----------
    columns_ : ndarray
        The positions of the kept features, the most useful first.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((200, 10))
    >>> CompactCFR(n_features=2).fit(X, 3 * X[:, 7] + X[:, 2] ** 2).columns_
    array([7, 2])
    """

    def __init__(self, n_features: int = 4, floor: float | None = None, random_state: int | None = 0) -> None:
        self.n_features = n_features
        self.floor = floor
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows that share a value in ``groups`` (by default, identical rows) are held out together."""
        require_whole("n_features", self.n_features, 1, 100)
        features, target = self._training_rows(X, y)
        step = 1 + len(target) // max(_SELECTION_VALUES // features.shape[1], 1000)
        with one_blas_thread():
            self.columns_ = _forward_selection(features[::step], target[::step], self.n_features)
        kept, chooser = features[:, self.columns_], SplineCFRCV(_MOST_DEPTH, random_state=self.random_state)
        model = chooser.set_params(floor=self.floor).choose(kept, target, groups)
        self.fraction_ = model.set_params(knots=min(model.knots, _MOST_KNOTS)).fit(kept, target).fraction_
        return self

    def _checked(self, X: ArrayLike) -> np.ndarray:
        return super()._checked(X)[:, self.columns_]


def _forward_selection(X: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    """Add, one at a time, the feature whose broken line explains most of what is left."""
    span = np.ptp(X, axis=0)
    scaled = ((X - X.min(axis=0)) / np.where(span > 0, span, 1)).T
    bends = min(len(y) // _ROWS_PER_BEND, _MOST_BENDS)
    corners = np.quantile(scaled, np.arange(bends + 1) / (bends + 1), axis=1).T
    lines = np.maximum(scaled[:, None] - corners[..., None], 0)  # feature, bend, row
    lines -= lines.mean(axis=2, keepdims=True)
    left = y - y.mean()
    chosen: list[int] = []
    for _ in range(min(count, len(lines))):
        # The ridge keeps a near-copy of a chosen feature from fitting its rounding noise.
        inverse = np.linalg.inv(lines @ lines.transpose(0, 2, 1) + 1e-6 * len(y) * np.eye(bends + 1))
        moments = lines @ left
        gains = np.einsum("fi,fij,fj->f", moments, inverse, moments)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        own, dual = lines[best].copy(), inverse[best] @ lines[best]
        left = left - (dual @ left) @ own
        lines -= (lines @ dual.T) @ own
    return np.array(chosen)
