"""The fitted fraction as a Python module that needs only numpy."""

from collections.abc import Sequence

from cfr_core.regressors.additive_spline import clamped
from cfr_core.regressors.fraction import ContinuedFraction
from cfr_core.version import __version__

_CODE = f'''"""A spline continued fraction, fitted by Tc Explorer {__version__}. Call predict(X).

    f(x) = NORM * (g0 - C0 + 1 / (g1 - C1 + 1 / ...)), and never below FLOOR

g0 is linear in the scaled features. Every other g is a sum of cubic B-splines, one per feature.
"""

import numpy as np
from numpy import inf  # the span of a constant feature


def predict(X):
    """TARGET for each row of X, a matrix or DataFrame whose columns are FEATURES."""
    if hasattr(X, "columns") and set(FEATURES) <= set(X.columns):
        X = X[FEATURES]
    X = np.atleast_2d(np.asarray(X, dtype=float))
    if X.ndim != 2 or X.shape[1] != len(FEATURES):
        raise ValueError(f"X must have {{len(FEATURES)}} columns, in the order of FEATURES.")
    reach = np.array(REACH)
    u = np.clip((X[:, USED] - ORIGIN) / SPAN, -reach, 1 + reach)
    terms = [INTERCEPT + u @ SLOPES]
    for level in LEVELS:
        splines = zip(u.T, level["knots"], level["coefficients"])
        terms.append(level["intercept"] + sum(_spline(*spline) for spline in splines))
    tail = terms.pop()
    for level in reversed(LEVELS):
        tail = terms.pop() - level["shift"] + 1 / np.clip(tail, *level["bounds"])
    return NORM * tail if FLOOR is None else np.maximum(NORM * tail, FLOOR)


def _spline(u, knots, coefficients):
    """De Boor's algorithm. The spline is constant beyond 0 and 1."""
    u, t, c = np.clip(u, 0, 1), np.array(knots), np.array(coefficients)
    first = np.searchsorted(t[4:-4], u, side="right")
    points = [c[first + j] for j in range(4)]
    for step in (1, 2, 3):
        for j in range(3, step - 1, -1):
            left, right = t[first + j], t[first + j + 4 - step]
            points[j] = points[j - 1] + (u - left) / (right - left) * (points[j] - points[j - 1])
    return points[3]


'''


def python_source(
    fraction: ContinuedFraction,
    floor: float | None,
    features: Sequence[str],
    used: Sequence[int],
    target: str,
) -> str:
    """Names enter as string literals only, so none can run as code."""
    constants = {
        "TARGET": target,
        "FEATURES": list(features),
        "USED": list(used),
        "FLOOR": None if floor is None else float(floor),
        "NORM": fraction.norm,
        "ORIGIN": fraction.origin.tolist(),
        "SPAN": fraction.span.tolist(),
        "REACH": fraction.reach.tolist(),
        "INTERCEPT": fraction.intercept,
        "SLOPES": fraction.slopes.tolist(),
    }
    lines = [*(f"{name} = {value!a}" for name, value in constants.items()), "LEVELS = ["]
    for level in fraction.levels:
        spline = level.spline
        lines += [
            "    {",
            f'        "shift": {level.shift!r},',
            f'        "bounds": {(level.low, level.high)!r},',
            f'        "intercept": {spline.intercept!r},',
        ]
        coefficients = map(spline.coefficients_of, range(len(used)))
        for name, lists in (("knots", map(clamped, spline.knots)), ("coefficients", coefficients)):
            lines += [
                f'        "{name}": [',
                *(f"            {row.tolist()}," for row in lists),
                "        ],",
            ]
        lines.append("    },")
    return _CODE + "\n".join([*lines, "]", ""])
