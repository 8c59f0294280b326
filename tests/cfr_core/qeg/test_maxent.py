from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import xlogy

from cfr_core.qeg.maxent import max_entropy_log_grid

# SciPy 1.14 warns in the optimiser that serves as the reference.
pytestmark = pytest.mark.filterwarnings("error", "ignore:Values in x were outside bounds")


def plain_powers(shape, degree):
    """Monomials of the bin centres in [0, 1]: not the basis that the solver uses."""
    centres = (np.indices(shape).reshape(len(shape), -1).T + 0.5) / shape
    exponents = [powers for powers in product(range(degree + 1), repeat=len(shape)) if sum(powers) <= degree]
    return np.array([np.prod(centres**powers, axis=1) for powers in exponents])


def solve(counts, degree=2, **options):
    return np.exp(max_entropy_log_grid(np.asarray(counts), degree, **options))


@st.composite
def sparse_counts(draw):
    shape = tuple(draw(st.lists(st.integers(1, 12), min_size=1, max_size=3)))
    counts = np.zeros(shape, int)
    cells = st.tuples(*(st.integers(0, bins - 1) for bins in shape))
    for cell, count in draw(st.lists(st.tuples(cells, st.integers(1, 5000)), min_size=1, max_size=15)):
        counts[cell] += count
    return counts


@settings(max_examples=150, deadline=None, derandomize=True)
@given(sparse_counts(), st.integers(1, 4))
def test_grids_match_their_moments(counts, degree):
    powers = plain_powers(counts.shape, degree)
    wanted = powers @ counts.ravel() / counts.sum()
    np.testing.assert_allclose(powers @ solve(counts, degree).ravel(), wanted, rtol=0, atol=1e-8)


@pytest.mark.parametrize(("shape", "degree"), [((12,), 2), ((10, 6), 2), ((4, 3, 4), 2), ((7, 6), 4)])
def test_grids_agree_with_a_general_optimiser(shape, degree):
    counts = np.random.default_rng(1).poisson(np.linspace(0.5, 6, np.prod(shape))).reshape(shape)
    powers = plain_powers(shape, degree)
    wanted = powers @ counts.ravel() / counts.sum()
    reference = minimize(
        lambda p: xlogy(p, p).sum(),
        np.full(counts.size, 1 / counts.size),
        jac=lambda p: np.log(p) + 1,
        method="SLSQP",
        bounds=[(1e-12, 1)] * counts.size,
        constraints={"type": "eq", "fun": lambda p: powers @ p - wanted, "jac": lambda p: powers},
        options={"ftol": 1e-15, "maxiter": 1000},
    )
    np.testing.assert_allclose(solve(counts, degree).ravel(), reference.x, rtol=0, atol=1e-7)


def test_an_empty_class_is_uniform():
    np.testing.assert_allclose(solve(np.zeros((4, 5), int), n_bags=3), 1 / 20)


@pytest.mark.parametrize("cell", [(0, 0), (3, 2), (9, 5)])
def test_a_single_bin_keeps_everything(cell):
    counts = np.zeros((10, 6), int)
    counts[cell] = 7
    assert solve(counts, n_bags=3)[cell] == pytest.approx(1, abs=1e-8)


def test_a_collinear_class_stays_on_its_line_with_the_one_axis_solution():
    along = np.array([1, 0, 4, 9, 2, 0, 3, 1])
    np.testing.assert_allclose(solve(np.diag(along)), np.diag(solve(along)), rtol=0, atol=1e-7)


def test_high_moments_of_a_narrow_class_are_matched():
    points = np.random.default_rng(3).standard_t(4, (500, 2)) * 0.02 + 0.4
    counts = np.histogramdd(points, 40, [(0, 1)] * 2)[0]
    powers = plain_powers(counts.shape, 6)
    np.testing.assert_allclose(powers @ (solve(counts, 6) - counts / counts.sum()).ravel(), 0, atol=1e-8)


def test_bagging_approaches_the_mean_over_all_bootstrap_samples():
    # Two rows give three samples: both rows (half the time), or either of them twice.
    both, first, second = solve([0, 1, 0, 0, 1]), np.eye(5)[1], np.eye(5)[4]
    bagged = solve([0, 1, 0, 0, 1], n_bags=600, rng=np.random.default_rng(0))
    np.testing.assert_allclose(bagged, both / 2 + first / 4 + second / 4, atol=0.03)
    assert np.abs(bagged - both).max() > 0.05
