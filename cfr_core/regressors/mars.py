"""Additive multivariate adaptive regression splines (Friedman, 1991); py-earth no longer installs."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

_CHUNK_ROWS = 2048
_KNOT_COST = 3.0


class MARS(RegressorMixin, BaseEstimator):
    """Additive hinge functions, added greedily and pruned by generalised cross-validation.

    Parameters
    ----------
    max_terms : int
        The most hinges before pruning.
    n_knots : int
        The quantiles of each feature at which a hinge may sit.

    Examples
    --------
    >>> model = MARS().fit([[x] for x in range(30)], [abs(x - 15) for x in range(30)])
    """

    def __init__(self, max_terms: int = 60, n_knots: int = 8) -> None:
        self.max_terms = max_terms
        self.n_knots = n_knots

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        quantiles = np.quantile(features, np.arange(self.n_knots) / self.n_knots, axis=0).T
        candidates = np.array(
            [
                (f, knot, side)
                for f, knots in enumerate(quantiles)
                for knot in np.unique(knots)
                for side in (1, -1)
            ]
        )
        gram, moments, means = _centred_moments(features, target - target.mean(), candidates)
        scales = np.sqrt(np.maximum(np.diag(gram), 0))
        scales[scales == 0] = 1
        gram, moments = gram / np.outer(scales, scales), moments / scales
        chosen = _add_terms(gram, moments, min(self.max_terms, len(target) // 3))
        chosen = _prune(gram, moments, chosen, len(target) * target.var(), len(target))
        self.hinges_ = candidates[chosen]
        self.coef_ = np.linalg.solve(gram[np.ix_(chosen, chosen)], moments[chosen]) / scales[chosen]
        self.intercept_ = target.mean() - means[chosen] @ self.coef_
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return (
            self.intercept_
            + _hinges(validate_data(self, X, dtype=np.float64, reset=False), self.hinges_) @ self.coef_
        )


def _hinges(X: np.ndarray, hinges: np.ndarray) -> np.ndarray:
    feature, knot, side = hinges.T
    return np.maximum(side * (X[:, feature.astype(int)] - knot), 0)


def _centred_moments(X: np.ndarray, deviations: np.ndarray, hinges: np.ndarray) -> tuple[np.ndarray, ...]:
    gram, moments, sums = np.zeros((len(hinges), len(hinges))), np.zeros(len(hinges)), np.zeros(len(hinges))
    for start in range(0, len(X), _CHUNK_ROWS):
        design = _hinges(X[start : start + _CHUNK_ROWS], hinges)
        gram += design.T @ design
        moments += design.T @ deviations[start : start + _CHUNK_ROWS]
        sums += design.sum(axis=0)
    return gram - np.outer(sums, sums) / len(X), moments, sums / len(X)


def _add_terms(gram: np.ndarray, moments: np.ndarray, most: int) -> list[int]:
    """Forward selection as a pivoted Cholesky factorisation: each step takes the hinge that explains most."""
    chosen: list[int] = []
    factor, novelty, moments = np.zeros((len(gram), most)), np.diag(gram).copy(), moments.copy()
    for step in range(most):
        gains = np.where(novelty > 1e-6, moments**2 / np.maximum(novelty, 1e-6), 0)
        best = int(gains.argmax())
        if gains[best] <= 0:
            break
        factor[:, step] = (gram[best] - factor @ factor[best]) / np.sqrt(novelty[best])
        moments -= factor[:, step] * moments[best] / np.sqrt(novelty[best])
        novelty -= factor[:, step] ** 2
        chosen.append(best)
    return chosen


def _prune(
    gram: np.ndarray, moments: np.ndarray, chosen: list[int], variation: float, rows: int
) -> list[int]:
    best: list[int] = []
    best_score = variation / max(rows - 1, 1) ** 2
    chosen = list(chosen)
    while chosen:
        inverse = np.linalg.inv(gram[np.ix_(chosen, chosen)])
        coefficients = inverse @ moments[chosen]
        freedom = max(rows - 1 - len(chosen) * (1 + _KNOT_COST / 2), 1e-9)
        score = max(variation - coefficients @ moments[chosen], 1e-12 * variation) / freedom**2
        if score <= best_score:
            best, best_score = list(chosen), score
        del chosen[int(np.argmin(coefficients**2 / np.diag(inverse)))]
    return best
