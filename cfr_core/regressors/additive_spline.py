"""One term of the fraction: a sum of penalised cubic splines, one per feature."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import pairwise

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from cfr_core.errors import NumericsWarning
from cfr_core.parallel import thread_count, thread_map
from cfr_core.regressors.kernels.splines import (
    ORDER,
    TILE,
    add_gram_rows,
    add_spline,
    fill_basis,
    weigh_and_project,
)

# Every feature's splines can form a constant, so without a ridge the system is singular.
RIDGE = 1e-6
_CHUNK_VALUES = 1_500_000
# Below this many values, starting threads costs more than it saves.
_THREADED_SIZE = 50_000
_ENDS = np.zeros(ORDER), np.ones(ORDER)


def clamped(interior_knots: np.ndarray) -> np.ndarray:
    return np.concatenate([_ENDS[0], interior_knots, _ENDS[1]])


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

    def coefficients_of(self, feature: int) -> np.ndarray:
        return self.coefficients[self.offsets[feature] : self.offsets[feature + 1]]

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        effects = np.zeros(columns.shape)

        def evaluate(features: range) -> None:
            spans, basis = np.empty(columns.shape[1], np.int32), np.empty((columns.shape[1], ORDER))
            for f in features:
                fill_basis(columns[f], clamped(self.knots[f]), spans, basis)
                add_spline(spans, basis, self.coefficients[self.offsets[f] :], effects[f])

        thread_map(evaluate, _shares(columns))
        return self.intercept + effects.sum(axis=0)


def _offsets(knots: Sequence[np.ndarray]) -> np.ndarray:
    return np.cumsum([0, *(len(interior) + ORDER for interior in knots)])


@cache
def _roughness(size: int) -> np.ndarray:
    differences = np.diff(np.eye(size), 2, axis=0)
    return differences.T @ differences


def fit_additive_spline(
    columns: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    knots: Sequence[np.ndarray],
    lam: float,
    ridge: float,
) -> AdditiveSpline:
    """Minimise weighted squared error plus ``lam`` times the squared second differences of the
    coefficients.
    """
    offsets, intercept = _offsets(knots), float(np.average(target, weights=weights))
    solve = _solve_by_rows if is_wide(len(target), offsets[-1]) else _solve_by_coefficients
    try:
        coefficients = solve(columns, target - intercept, weights, knots, lam, ridge)
    except LinAlgError:
        warnings.warn("The spline system was singular; its ridge was raised.", NumericsWarning, stacklevel=2)
        return fit_additive_spline(columns, target, weights, knots, lam, ridge * 1000)
    return AdditiveSpline(tuple(knots), coefficients, intercept)


def is_wide(rows: int, coefficients: int) -> bool:
    """Whether a system with an unknown per row is the cheaper one."""
    return 2 * rows < coefficients


def _solved(upper: np.ndarray, right: np.ndarray) -> np.ndarray:
    # The transpose is Fortran-ordered, so LAPACK factors it in place.
    factor = cho_factor(upper.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right, check_finite=False)


def _solve_by_coefficients(
    columns: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    knots: Sequence[np.ndarray],
    lam: float,
    ridge: float,
) -> np.ndarray:
    offsets = _offsets(knots)
    gram, moments = _normal_equations(columns, target, weights, knots, offsets)
    for start, stop in pairwise(offsets):
        gram[start:stop, start:stop] += lam * _roughness(stop - start)
    gram[np.diag_indices_from(gram)] += ridge
    return _solved(gram, moments)


@lru_cache(maxsize=512)
def _whitening(size: int, lam: float, ridge: float) -> np.ndarray:
    """R such that RR' is the inverse of one feature's penalty."""
    roughness, shapes = np.linalg.eigh(_roughness(size))
    roughness[:2] = 0  # straight lines
    return shapes / np.sqrt(lam * roughness + ridge)


def _solve_by_rows(
    columns: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    knots: Sequence[np.ndarray],
    lam: float,
    ridge: float,
) -> np.ndarray:
    """The same minimum in its dual form: with Z = BR, the coefficients are RZ'(ZZ' + 1/W)⁻¹t."""
    offsets, (features, rows) = _offsets(knots), columns.shape
    spans, basis = np.empty(columns.shape, np.int32), np.empty((features, rows, ORDER))
    for f in range(features):
        fill_basis(columns[f], clamped(knots[f]), spans[f], basis[f])
    design = np.zeros((offsets[-1], rows))
    design[(spans + offsets[:-1, None])[..., None] + np.arange(ORDER), np.arange(rows)[:, None]] = basis
    blocks = [(slice(a, b), _whitening(b - a, lam, ridge)) for a, b in pairwise(offsets.tolist())]
    for block, root in blocks:
        design[block] = root.T @ design[block]
    whitened = design @ _solved(design.T @ design + np.diag(1 / weights), target)
    return np.concatenate([root @ whitened[block] for block, root in blocks])


def _normal_equations(
    columns: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    knots: Sequence[np.ndarray],
    offsets: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The upper triangle of B'WB, and B'Wt. Threads own whole rows, so their number changes no digit."""
    gram, moments = np.zeros((offsets[-1], offsets[-1])), np.zeros(offsets[-1])
    tiles, roots = range(0, len(columns), TILE), np.sqrt(weights)

    def evaluate(features: range, rows: slice, spans: np.ndarray, basis: np.ndarray) -> None:
        for f in features:
            fill_basis(columns[f, rows], clamped(knots[f]), spans[f], basis[f])
            weigh_and_project(spans[f], basis[f], roots[rows], target[rows], moments[offsets[f] :])

    chunk_rows = max(_CHUNK_VALUES // len(columns), 2048)
    for start in range(0, len(target), chunk_rows):
        rows = slice(start, start + chunk_rows)
        spans = np.zeros((TILE * len(tiles), len(target[rows])), np.int32)
        basis = np.zeros((*spans.shape, ORDER))
        thread_map(partial(evaluate, rows=rows, spans=spans, basis=basis), _shares(columns))
        thread_map(partial(add_gram_rows, spans=spans, basis=basis, offsets=offsets, gram=gram), tiles)
    return gram, moments


def _shares(columns: np.ndarray) -> list[range]:
    """The features, dealt out to the threads that are worth starting."""
    workers = thread_count() if columns.size > _THREADED_SIZE else 1
    return [range(worker, len(columns), workers) for worker in range(workers)]
