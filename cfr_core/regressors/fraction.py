"""The fitted continued fraction, and how it grows by one depth at a time (Moscato et al., section 2)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cfr_core.parallel import thread_map
from cfr_core.regressors.additive_spline import RIDGE, AdditiveSpline, fit_additive_spline
from cfr_core.regressors.linear_term import (
    AMPLE_CASES_PER_FEATURE,
    distinct_cases,
    fingerprints,
    fit_linear_term,
    fit_ridge_term,
)

_KNOT_TIE = 1e-9
_TAIL_SLACK = 0.1
_REACH = 100.0
_NEARLY_CONSTANT = 0.9
_CASES_PER_FEATURE = 3
_PREDICTION_ROWS = 8192
_SHRUNK_REACH = 0.1


@dataclass(frozen=True)
class Level:
    """One denominator. ``shift`` is the C taken off the term above; the tail stays in [low, high]."""

    shift: float
    spline: AdditiveSpline
    low: float
    high: float


@dataclass(frozen=True)
class ContinuedFraction:
    """``norm * (g0 - C0 + 1 / (g1 - C1 + 1 / ...))`` on features scaled by ``origin`` and ``span``.

    The linear term follows each feature for ``reach`` spans beyond its training range.
    """

    origin: np.ndarray
    span: np.ndarray
    reach: np.ndarray
    slopes: np.ndarray
    intercept: float
    norm: float
    levels: tuple[Level, ...] = ()

    def scaled_columns(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(np.clip((X - self.origin) / self.span, -self.reach, 1 + self.reach).T)

    def linear_term(self, columns: np.ndarray) -> np.ndarray:
        # einsum, unlike BLAS, gives a row the same digits whatever rows or threads come with it.
        return self.intercept + np.einsum("f,fr->r", self.slopes, columns)

    def terms(self, X: np.ndarray) -> np.ndarray:
        """g0, g1, ... for each row, shaped (depth + 1, rows)."""

        def evaluate(start: int) -> np.ndarray:
            columns = self.scaled_columns(X[start : start + _PREDICTION_ROWS])
            return np.array([self.linear_term(columns), *(level.spline(columns) for level in self.levels)])

        return np.hstack(thread_map(evaluate, range(0, len(X), _PREDICTION_ROWS)))

    def combine(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fraction cut off after ``terms``, and the rows whose first denominator met its bound."""
        tail, bounded = terms[-1], np.zeros(terms.shape[1], bool)
        for level, term in reversed(list(zip(self.levels, terms[:-1], strict=False))):
            bounded = (tail < level.low) | (tail > level.high)
            tail = term - level.shift + 1 / np.clip(tail, level.low, level.high)
        return self.norm * tail, bounded

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.combine(self.terms(X))[0]


def select_knot_rows(residuals: np.ndarray, count: int, taken: np.ndarray) -> np.ndarray:
    """Rows not yet taken, by falling absolute residual, skipping any whose sign repeats the last one
    taken.
    """
    order = np.argsort(-np.abs(residuals), kind="stable")
    order = order[~taken[order]]
    signs = residuals[order] > 0
    return order[np.diff(signs, prepend=~signs[:1])][:count]


def _interior_knots(candidates: np.ndarray) -> list[np.ndarray]:
    """For each feature, its distinct values among ``candidates`` that lie between 0 and 1."""
    ordered = np.sort(candidates, axis=1)
    kept = (np.diff(ordered, prepend=0.0) > _KNOT_TIE) & (ordered < 1 - _KNOT_TIE)
    return [values[mask] for values, mask in zip(ordered, kept, strict=True)]


class Growth:
    """The linear term of some rows, from which fractions of any knots and λ grow.

    With ``shrinkage``, the linear term is a ridge regression and λ also pulls the splines towards zero.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, norm: float, shrinkage: bool = False) -> None:
        origin, span = X.min(axis=0), np.ptp(X, axis=0)
        # An infinite span maps a constant feature, and its rounding noise, to zero.
        span = np.where(span > 1e-12 * np.abs(origin), span, np.inf)
        # A feature that is the same in nearly all rows, like a trace of one element, has no trend to follow.
        at_ends = np.maximum((origin == X).mean(axis=0), (X.max(axis=0) == X).mean(axis=0))
        reach = np.where(at_ends > _NEARLY_CONSTANT, 0, _REACH)
        # Adding 1 to residuals under a billionth would round them away.
        norm = float(min(norm, 1e6 * np.ptp(y)) or norm)
        fraction = ContinuedFraction(origin, span, reach, np.zeros(len(span)), 0.0, norm)
        columns, target = fraction.scaled_columns(X), y / norm
        cases = distinct_cases(columns)
        self._scarce, self._shrinkage = cases.max() < _CASES_PER_FEATURE * len(columns), shrinkage
        slopes, intercept = (fit_ridge_term if shrinkage else fit_linear_term)(columns, target, cases)
        if shrinkage and cases.max() < AMPLE_CASES_PER_FEATURE * len(columns):
            reach = np.minimum(reach, _SHRUNK_REACH)
        elif self._scarce:
            reach = np.minimum(reach, 1)
        self.linear = replace(fraction, reach=reach, slopes=slopes, intercept=intercept)
        self._columns, self._residuals = columns, target - self.linear.linear_term(columns)

    @cached_property
    def _distinct_rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Identical rows share their basis values, so each is fitted once, with a weight."""
        _, firsts, copy_of, weights = np.unique(
            fingerprints(self._columns), return_index=True, return_inverse=True, return_counts=True
        )
        return np.ascontiguousarray(self._columns[:, firsts]), copy_of, weights

    def fractions(self, knots_per_depth: int, lam: float) -> Iterator[ContinuedFraction]:
        """Yield the fraction at depth 0, 1, 2, ... for as long as the caller asks."""
        fraction, residuals = self.linear, self._residuals
        yield fraction
        columns, copy_of, weights = self._distinct_rows
        is_knot = np.zeros(len(weights), bool)
        ridge = RIDGE + lam if self._shrinkage else 1.0 if self._scarce else RIDGE
        while True:
            is_knot[copy_of[select_knot_rows(residuals, knots_per_depth, is_knot[copy_of])]] = True
            knots = _interior_knots(columns[:, is_knot])
            # The paper's C = |min e| divides by zero. With this margin no target is under half the largest.
            shift = float(abs(residuals.min()) + max(1.0, np.ptp(residuals)))
            target = 1 / (residuals + shift)
            means = np.bincount(copy_of, target) / weights
            spline = fit_additive_spline(columns, means, weights, knots, lam, ridge)
            slack = _TAIL_SLACK * np.ptp(target)
            level = Level(shift, spline, float(target.min() - slack), float(target.max() + slack))
            fraction = replace(fraction, levels=(*fraction.levels, level))
            yield fraction
            residuals = target - spline(columns)[copy_of]


def grow_fraction(
    X: np.ndarray, y: np.ndarray, knots_per_depth: int, lam: float, norm: float
) -> Iterator[ContinuedFraction]:
    """Yield the paper's fraction at depth 0, 1, 2, ... for as long as the caller asks."""
    return Growth(X, y, norm).fractions(knots_per_depth, lam)
