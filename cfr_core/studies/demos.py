"""The paper's one-dimensional test functions, with noise, fitted at every depth."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.special import gamma

from cfr_core.evaluation.scores import rmse
from cfr_core.regressors.fraction import grow_fraction

_BEYOND = 0.12


@dataclass(frozen=True)
class Demo:
    """Samples are drawn from ``x_range`` where the function is within ``y_range``: gamma has poles."""

    name: str
    function: Callable[[np.ndarray], np.ndarray]
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    noise: float


DEMOS = {
    "gamma": Demo("Γ(x)", gamma, (-2.7, 4.5), (-14, 14), noise=1.0),
    "sinc": Demo("sin(x)/x", lambda x: np.sinc(x / np.pi), (-15, 15), (-0.3, 1.0), noise=0.05),
}


@dataclass(frozen=True)
class DemoFit:
    """``curves``, ``knots`` and the RMSE against the true curve and the samples are indexed by depth."""

    name: str
    x: np.ndarray
    y: np.ndarray
    grid: np.ndarray
    truth: np.ndarray
    y_range: tuple[float, float]
    curves: list[np.ndarray]
    knots: list[np.ndarray]
    errors: list[float]
    sample_errors: list[float]


def fit_demo(
    name: str, samples: int, noise: float, depth: int, knots: int, lam: float, norm: float
) -> DemoFit:
    demo, rng = DEMOS[name], np.random.default_rng(0)
    (left, right), (low, high) = demo.x_range, demo.y_range
    x = rng.uniform(left, right, 3 * samples)
    x = x[(demo.function(x) >= low) & (demo.function(x) <= high)][:samples]
    y = demo.function(x) + noise * rng.standard_normal(len(x))
    grid = np.linspace(left - _BEYOND * (right - left), right + _BEYOND * (right - left), 700)
    fraction = next(islice(grow_fraction(x[:, None], y, knots, lam, norm), depth, None))
    on_grid, on_samples = fraction.terms(grid[:, None]), fraction.terms(x[:, None])
    stages = [fraction.combine(on_samples[: d + 1])[0] for d in range(depth + 1)]
    truth, margin = demo.function(grid), 0.15 * (high - low) + 2 * noise
    return DemoFit(
        demo.name,
        x,
        y,
        grid,
        np.where(np.abs(truth) < 3 * high, truth, np.nan),
        (low - margin, high + margin),
        [fraction.combine(on_grid[: d + 1])[0] for d in range(depth + 1)],
        [
            np.empty(0),
            *(fraction.origin + fraction.span * level.spline.knots[0] for level in fraction.levels),
        ],
        [rmse(demo.function(x), stage) for stage in stages],
        [rmse(y, stage) for stage in stages],
    )
