from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from cfr_core.regressors import gaussian_process
from cfr_core.regressors.gaussian_process import GaussianProcess, learn_kernel

RNG = np.random.default_rng(0)
X = RNG.random((1500, 3), np.float32)
Y = np.sin(5 * X[:, 0]) + X[:, 1] + RNG.normal(0, 0.05, 1500)
BLOCKS = ["columns"] * 3


@pytest.mark.parametrize(("smoothness", "peer"), [(0, Matern(1, nu=0.5)), (1, Matern(5**0.5, nu=2.5))])
def test_mean_and_sd_match_scikit_learns(smoothness, peer):
    kernel = replace(learn_kernel(X[:60], Y[:60], BLOCKS), smoothness=smoothness, noise=0.01, variance=1.0)
    known, new = kernel.encode(X[:60]), kernel.encode(X[60:90])
    mean, sd = GaussianProcess(kernel, known, Y[:60])(new)
    # A large constant in the kernel stands for a mean that is estimated from the rows.
    with_level = GaussianProcessRegressor(peer + 1e5, alpha=0.01, optimizer=None).fit(known, Y[:60])
    plain = GaussianProcessRegressor(peer, alpha=0.01, optimizer=None).fit(known, Y[:60])
    np.testing.assert_allclose(mean, with_level.predict(new), atol=2e-3)
    np.testing.assert_allclose(sd, plain.predict(new, return_std=True)[1], atol=2e-3)


def test_the_likelihoods_slopes_match_finite_differences():
    def misfit(free):
        return gaussian_process._misfit(X[:30] * np.exp(free[2:] / 2), Y[:30], free[0], free[1])

    free = np.array([0.4, 0.05, 0.3, -0.2, 0.1])
    np.testing.assert_allclose(
        misfit(free).slopes, approx_fprime(free, lambda at: misfit(at).value), rtol=1e-3
    )


def test_it_learns_the_noise_and_which_column_is_idle():
    kernel = learn_kernel(X[:300], Y[:300], BLOCKS)
    assert np.sqrt(kernel.noise * kernel.variance) == pytest.approx(0.05, rel=0.25)
    assert kernel.scales[2] < 0.1 * kernel.scales[0]


def test_cells_answer_like_the_exact_process(monkeypatch):
    in_cells = GaussianProcess.fitted(X[:1200], Y[:1200], BLOCKS)
    new = in_cells.kernel.encode(X[1200:])
    mean = in_cells(new)[0]
    monkeypatch.setattr(gaussian_process, "_EXACT_ROWS", 2000)
    exact = GaussianProcess(in_cells.kernel, in_cells.points, in_cells.target)(new)[0]
    assert 0 < np.std(mean - exact) < 0.01
