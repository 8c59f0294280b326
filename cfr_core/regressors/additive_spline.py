"""One term of the fraction: a sum of penalised cubic splines, one per feature."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from cfr_core.errors import NumericsWarning
from cfr_core.parallel import thread_count, thread_map
from cfr_core.regressors.spline_kernels import ORDER, add_normal_equations, add_spline, fill_basis
from cfr_core.storage import storable

# Every feature's splines can form a constant, so without a ridge the system is singular.
RIDGE = 1e-6
_CHUNK_VALUES = 1_500_000
# Below this many values, starting threads costs more than it saves.
_THREADED_SIZE = 50_000


def clamped(interior_knots: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(ORDER), interior_knots, np.ones(ORDER)])


@storable
@dataclass(frozen=True)
class AdditiveSpline:
    """Works on features scaled to [0, 1] and is constant beyond. ``knots`` are the interior ones."""

    knots: tuple[np.ndarray, ...]
    coefficients: np.ndarray
    intercept: float

    @cached_property
    def offsets(self) -> np.ndarray:
        return _offsets(self.knots)

    def check_state(self) -> None:
        if self.coefficients.shape != (self.offsets[-1],):
            raise ValueError("coefficients do not match the knots")

    def effect(self, feature: int, x: np.ndarray) -> np.ndarray:
        total = np.zeros(len(x))
        spans, basis = np.empty(len(x), np.int32), np.empty((len(x), ORDER))
        fill_basis(np.ascontiguousarray(x), clamped(self.knots[feature]), spans, basis)
        add_spline(spans, basis, self.coefficients[self.offsets[feature] :], total)
        return total

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        total = np.full(columns.shape[1], self.intercept)
        for feature, x in enumerate(columns):
            total += self.effect(feature, x)
        return total


def _offsets(knots: Sequence[np.ndarray]) -> np.ndarray:
    return np.cumsum([0, *(len(interior) + ORDER for interior in knots)])


def fit_additive_spline(
    columns: np.ndarray, target: np.ndarray, knots: Sequence[np.ndarray], lam: float, ridge: float = RIDGE
) -> AdditiveSpline:
    """Minimise squared error plus ``lam`` times the squared second differences of the coefficients."""
    offsets, intercept = _offsets(knots), float(target.mean())
    gram, moments = _normal_equations(columns, target - intercept, knots, offsets)
    for start, stop in pairwise(offsets):
        differences = np.diff(np.eye(stop - start), 2, axis=0)
        gram[start:stop, start:stop] += lam * differences.T @ differences
    gram[np.diag_indices_from(gram)] += ridge
    try:
        # The transpose is Fortran-ordered, so LAPACK factors it in place.
        factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
    except LinAlgError:
        warnings.warn("The spline system was singular; its ridge was raised.", NumericsWarning, stacklevel=2)
        return fit_additive_spline(columns, target, knots, lam, ridge * 1000)
    return AdditiveSpline(tuple(knots), cho_solve(factor, moments, check_finite=False), intercept)


def _normal_equations(
    columns: np.ndarray, target: np.ndarray, knots: Sequence[np.ndarray], offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The upper triangle of B'B, and B't. Threads own whole rows of B'B, so their number changes no digit."""
    gram, moments = np.zeros((offsets[-1], offsets[-1])), np.zeros(offsets[-1])
    workers = thread_count() if columns.size > _THREADED_SIZE else 1
    shares = [range(worker, len(columns), workers) for worker in range(workers)]
    knot_vectors = [clamped(interior) for interior in knots]

    def evaluate(features: range, rows: slice, spans: np.ndarray, basis: np.ndarray) -> None:
        for feature in features:
            fill_basis(columns[feature, rows], knot_vectors[feature], spans[feature], basis[feature])

    def accumulate(features: range, rows: slice, spans: np.ndarray, basis: np.ndarray) -> None:
        for feature in features:
            add_normal_equations(feature, spans, basis, offsets, target[rows], gram, moments)

    chunk_rows = max(_CHUNK_VALUES // len(columns), 2048)
    for start in range(0, len(target), chunk_rows):
        rows = slice(start, start + chunk_rows)
        spans = np.empty((len(columns), len(target[rows])), np.int32)
        basis = np.empty((*spans.shape, ORDER))
        for step in (evaluate, accumulate):
            thread_map(partial(step, rows=rows, spans=spans, basis=basis), shares)
    return gram, moments
