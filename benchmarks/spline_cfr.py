"""Spln-CFR against five pyGAM fits of the same basis sizes: ``python benchmarks/spline_cfr.py``.

Needs the UCI data.
"""

import functools
import operator
import time

import numpy as np
from measuring import best_seconds, in_own_process

from cfr_core import SplineCFR
from cfr_core.datasets import load_dataset


def rows(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Beyond the data's size, rows repeat with 1% noise, so that knots do not coincide."""
    data, rng = load_dataset("uci"), np.random.default_rng(0)
    chosen = rng.permutation(max(count, len(data)))[:count] % len(data)
    X = data.matrix[chosen]
    if count > len(data):
        X *= rng.normal(1, 0.01, X.shape)
    return X, data.target[chosen]


def ours(count: int) -> float:
    X, y = rows(count)
    return best_seconds(lambda: SplineCFR().fit(X, y))


def five_gams(count: int) -> float:
    from pygam import LinearGAM, s

    X, y = rows(count)
    sizes = [
        [len(knots) + 4 for knots in level.spline.knots] for level in SplineCFR().fit(X, y).fraction_.levels
    ]
    started = time.perf_counter()
    for per_feature in sizes:
        terms = functools.reduce(
            operator.add, (s(i, n_splines=size, lam=0.5) for i, size in enumerate(per_feature))
        )
        LinearGAM(terms).fit(X, y)
    return time.perf_counter() - started


if __name__ == "__main__":
    own = in_own_process("Spln-CFR, 9,545 x 81", ours, 9_545)
    peer = in_own_process("Five pyGAM fits", five_gams, 9_545)
    print(f"Ratio: {peer / own:.0f}x")
    for count in (955, 21_263, 212_630):
        in_own_process(f"Spln-CFR, {count:,} x 81", ours, count)
