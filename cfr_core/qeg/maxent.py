"""The maximum-entropy distribution on a grid of bins that has given moments.

The solution has the form p ~ exp(multipliers . moments), so Newton's method on the convex dual
finds it from a handful of unknowns, however many bins there are.
"""

import warnings
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from cfr_core.errors import NumericsWarning
from cfr_core.parallel.blas import one_blas_thread

_AIM = 1e-10
_ACCEPTED_MISMATCH = 1e-8
_MAX_NEWTON_STEPS = 100
_STEP_LENGTHS = 0.5 ** np.arange(60)
_ROUNDING = 1e-14


class _Solution(NamedTuple):
    multipliers: np.ndarray
    log_probabilities: np.ndarray
    mismatch: float


def moment_basis(shape: tuple[int, ...], degree: int) -> np.ndarray:
    """Polynomials up to a total degree at every bin centre, one polynomial a row.

    Legendre polynomials constrain the same moments as plain powers and are far better
    conditioned. An axis of k bins has no independent power above k - 1.
    """
    per_axis = [legvander(np.linspace(-1, 1, bins), min(degree, bins - 1)).T for bins in shape]
    rows = []
    for powers in product(*(range(len(polynomials)) for polynomials in per_axis)):
        if 0 < sum(powers) <= degree:
            values = np.ones(1)
            for polynomials, power in zip(per_axis, powers, strict=True):
                values = np.outer(values, polynomials[power]).ravel()
            rows.append(values)
    return np.array(rows).reshape(len(rows), int(np.prod(shape)))


@one_blas_thread()
def max_entropy_log_grid(
    counts: np.ndarray, degree: int = 2, n_bags: int = 0, rng: np.random.Generator | None = None
) -> np.ndarray:
    """Log of the maximum-entropy distribution with the moments of `counts`, in the same shape.

    With bags, it is the mean of the solutions for that many bootstrap samples of the counted rows.
    An empty class gives no information, so its distribution is uniform.
    """
    total = int(counts.sum())
    if total == 0:
        return np.full(counts.shape, -np.log(counts.size))
    basis = moment_basis(counts.shape, degree)
    frequencies = counts.ravel() / total
    multipliers, log_grid, _ = _solve(basis, frequencies, np.zeros(len(basis)))
    if n_bags:
        rng = np.random.default_rng(rng)
        occupied = np.flatnonzero(frequencies)
        bag = np.zeros_like(frequencies)
        log_sum = np.full_like(log_grid, -np.inf)
        for drawn in rng.multinomial(total, frequencies[occupied], size=n_bags):
            bag[occupied] = drawn / total
            log_sum = np.logaddexp(log_sum, _solve(basis, bag, multipliers).log_probabilities)
        log_grid = log_sum - np.log(n_bags)
    return log_grid.reshape(counts.shape)


def _solve(basis: np.ndarray, frequencies: np.ndarray, start: np.ndarray) -> _Solution:
    solution = _newton(basis, frequencies, start, _AIM)
    if solution.mismatch > _AIM:
        # High moments of a narrow class can stall the steps. Approach them from the uniform grid.
        start = np.zeros(len(basis))
        for blur in 10.0 ** -np.arange(1, 12):
            start = _newton(basis, (1 - blur) * frequencies + blur / len(frequencies), start, blur / 100)[0]
        solution = min(solution, _newton(basis, frequencies, start, _AIM), key=lambda found: found.mismatch)
    if solution.mismatch > _ACCEPTED_MISMATCH:
        warnings.warn(
            f"A grid misses its moments by more than {_ACCEPTED_MISMATCH:g}. Use a lower moment degree.",
            NumericsWarning,
            stacklevel=2,
        )
    return solution


def _newton(basis: np.ndarray, frequencies: np.ndarray, multipliers: np.ndarray, aim: float) -> _Solution:
    """Damped Newton steps on the dual.

    Moments on the boundary (one bin, a line of bins) have no finite multipliers. The steps then
    squeeze the impossible bins until what they hold is below the aim.
    """
    offsets = basis - (basis @ frequencies)[:, None]
    exponents = multipliers @ offsets
    dual, probabilities = _normalise(exponents)
    mismatch = offsets @ probabilities
    for _ in range(_MAX_NEWTON_STEPS):
        if np.abs(mismatch).max(initial=0.0) < aim:
            break
        covariance = (offsets * probabilities) @ offsets.T - np.outer(mismatch, mismatch)
        curvatures, directions = np.linalg.eigh(covariance)
        curvatures = np.maximum(curvatures, _ROUNDING * max(curvatures[-1], _AIM))
        step = -directions @ (mismatch @ directions / curvatures)
        change, slope = step @ offsets, step @ mismatch
        for length in _STEP_LENGTHS:
            trial_dual, probabilities = _normalise(exponents + length * change)
            if trial_dual <= dual + 1e-4 * length * slope + _ROUNDING * (1 + abs(dual)):
                break
        multipliers, exponents = multipliers + length * step, exponents + length * change
        dual, mismatch = trial_dual, offsets @ probabilities
    return _Solution(multipliers, exponents - dual, float(np.abs(mismatch).max(initial=0.0)))


def _normalise(exponents: np.ndarray) -> tuple[float, np.ndarray]:
    """Log of the sum of exponentials, and the distribution they give."""
    peak = exponents.max()
    # The floor keeps denormal numbers, which are a hundred times slower, out of the products.
    weights = np.exp(np.maximum(exponents - peak, -300.0))
    total = weights.sum()
    return float(peak + np.log(total)), weights / total
