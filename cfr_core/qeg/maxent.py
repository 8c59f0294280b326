"""The maximum-entropy distribution on a grid of bins that has given moments.

The solution has the form p ~ exp(multipliers . moments), so Newton's method on the convex dual
finds it from a handful of unknowns, however many bins there are.
"""

import warnings
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from cfr_core.errors import NumericsWarning
from cfr_core.parallel import thread_map
from cfr_core.parallel.blas import one_blas_thread

_AIM = 1e-10
_ACCEPTED_MISMATCH = 1e-8
_MAX_NEWTON_STEPS = 100
_STEP_LENGTHS = 0.5 ** np.arange(60)
_ROUNDING = 1e-14
# Bags are solved together, as many as have this many bins in all.
_BATCH_CELLS = 2**17


class _Solutions(NamedTuple):
    multipliers: np.ndarray
    log_probabilities: np.ndarray
    mismatch: np.ndarray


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
    frequencies = counts.reshape(1, -1) / total
    whole = _solve(basis, frequencies, np.zeros(len(basis)))
    if not n_bags:
        return whole.log_probabilities.reshape(counts.shape)
    occupied = np.flatnonzero(frequencies)
    drawn = np.random.default_rng(rng).multinomial(total, frequencies[0, occupied], size=n_bags)

    def log_sum(some: np.ndarray) -> np.ndarray:
        bags = np.zeros((len(some), counts.size))
        bags[:, occupied] = some / total
        return _normalise(_solve(basis, bags, whole.multipliers[0]).log_probabilities.T)[0]

    batches = np.array_split(drawn, min(n_bags, -(-n_bags * counts.size // _BATCH_CELLS)))
    return (np.logaddexp.reduce(thread_map(log_sum, batches)) - np.log(n_bags)).reshape(counts.shape)


def _solve(basis: np.ndarray, frequencies: np.ndarray, start: np.ndarray) -> _Solutions:
    """A solution for each row of ``frequencies``."""
    solutions = _newton(basis, frequencies, start, _AIM)
    for row in np.flatnonzero(solutions.mismatch > _AIM):
        # High moments of a narrow class can stall the steps. Approach them from the uniform grid.
        own, start = frequencies[[row]], np.zeros(len(basis))
        for blur in 10.0 ** -np.arange(1, 12):
            start = _newton(basis, (1 - blur) * own + blur / own.size, start, blur / 100).multipliers[0]
        if (again := _newton(basis, own, start, _AIM)).mismatch[0] < solutions.mismatch[row]:
            for values, better in zip(solutions, again, strict=True):
                values[row] = better[0]
    if solutions.mismatch.max() > _ACCEPTED_MISMATCH:
        warnings.warn(
            f"A grid misses its moments by more than {_ACCEPTED_MISMATCH:g}. Use a lower moment degree.",
            NumericsWarning,
            stacklevel=2,
        )
    return solutions


def _newton(basis: np.ndarray, frequencies: np.ndarray, start: np.ndarray, aim: float) -> _Solutions:
    """Damped Newton steps on the dual, for all rows of ``frequencies`` at once.

    Moments on the boundary (one bin, a line of bins) have no finite multipliers. The steps then
    squeeze the impossible bins until what they hold is below the aim.
    """
    basis = basis - (basis @ frequencies.mean(axis=0))[:, None]
    wanted, second_moments = frequencies @ basis.T, _second_moments(basis, len(frequencies))
    multipliers = np.tile(start, (len(wanted), 1))
    exponents = start @ basis - (wanted @ start)[:, None]
    duals, probabilities = _normalise(exponents)
    for _ in range(_MAX_NEWTON_STEPS):
        means = probabilities @ basis.T
        rows = np.flatnonzero(np.abs(means - wanted).max(axis=1, initial=0.0) >= aim)
        if not len(rows):
            break
        means, mismatch = means[rows], (means - wanted)[rows]
        covariances = second_moments(probabilities[rows]) - means[:, :, None] * means[:, None]
        curvatures, directions = np.linalg.eigh(covariances)
        curvatures = np.maximum(curvatures, _ROUNDING * np.maximum(curvatures[:, -1:], _AIM))
        along = (mismatch[:, None] @ directions)[:, 0] / curvatures
        steps = -(directions @ along[:, :, None])[:, :, 0]
        slopes, before = (steps * mismatch).sum(axis=1), duals[rows]
        changes = steps @ basis - (steps * wanted[rows]).sum(axis=1, keepdims=True)
        for length in _STEP_LENGTHS:
            trials = exponents[rows] + length * changes
            duals[rows], probabilities[rows] = _normalise(trials)
            allowed = before + 1e-4 * length * slopes + _ROUNDING * (1 + np.abs(before))
            taken = (duals[rows] <= allowed) | (length == _STEP_LENGTHS[-1])
            exponents[rows[taken]] = trials[taken]
            multipliers[rows[taken]] += length * steps[taken]
            if taken.all():
                break
            rows, steps, slopes, before, changes = (a[~taken] for a in (rows, steps, slopes, before, changes))
    mismatch = np.abs(probabilities @ basis.T - wanted).max(axis=1, initial=0.0)
    return _Solutions(multipliers, exponents - duals[:, None], mismatch)


def _second_moments(basis: np.ndarray, count: int) -> Callable[[np.ndarray], np.ndarray]:
    """From up to ``count`` distributions to the mean product of each two polynomials."""
    if count <= len(basis):
        return lambda probabilities: (basis * probabilities[:, None]) @ basis.T
    first, second = np.triu_indices(len(basis))
    products, places = (basis[first] * basis[second]).T, np.empty((len(basis),) * 2, int)
    places[first, second] = places[second, first] = np.arange(len(first))
    return lambda probabilities: (probabilities @ products)[:, places]


def _normalise(exponents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the log of the sum of exponentials, and the distribution they give."""
    peaks = exponents.max(axis=1, keepdims=True)
    # The floor keeps denormal numbers, which are a hundred times slower, out of the products.
    weights = exponents - peaks
    np.exp(np.maximum(weights, -300.0, out=weights), out=weights)
    totals = weights.sum(axis=1, keepdims=True)
    weights /= totals
    return (peaks + np.log(totals))[:, 0], weights
