"""The fraction's first term: least squares, with a ridge only where the rows cannot support that."""

import numpy as np

from cfr_core.evaluation.splits import grouped_folds

_BLOCK_FEATURES = 8
_AMPLE_CASES_PER_FEATURE = 20
_RIDGES = np.r_[0, np.logspace(-4, 3, 15)]
# Plain least squares is the paper's choice, and stays unless a ridge cuts the error by this factor.
_CLEAR_GAIN = 0.8


def fingerprints(columns: np.ndarray) -> np.ndarray:
    """A number per row, equal for rows that are equal up to rounding: two random projections."""
    real, imaginary = np.einsum(
        "pf,fr->pr", np.random.default_rng(0).random((2, len(columns))) + 1, columns
    ).round(12)
    return real + 1j * imaginary


def distinct_cases(columns: np.ndarray) -> np.ndarray:
    """Group numbers for rows that agree in most features, such as one compound at many pressures."""
    blocks = np.array_split(columns, np.clip(len(columns) // _BLOCK_FEATURES, 1, 9))
    groupings = sorted(
        (np.unique(fingerprints(block), return_inverse=True)[1] for block in blocks), key=np.max
    )
    return groupings[len(groupings) // 2]


def _solutions(columns: np.ndarray, target: np.ndarray, ridges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slopes and intercepts, a row per ridge."""
    centre = columns.mean(axis=1)
    centred = columns - centre[:, None]
    variances, directions = np.linalg.eigh(centred @ centred.T)
    real = variances > max(1e-11 * variances[-1], 1e-20)
    moments = directions[:, real].T @ (centred @ (target - target.mean()))
    slopes = moments / (variances[real] + ridges[:, None]) @ directions[:, real].T
    return slopes, target.mean() - slopes @ centre


def fit_linear_term(columns: np.ndarray, target: np.ndarray, cases: np.ndarray) -> tuple[np.ndarray, float]:
    """With few cases per feature, correlated features cancel on them and explode on any other."""
    errors, count = np.zeros(len(_RIDGES)), cases.max() + 1
    if 2 < count < _AMPLE_CASES_PER_FEATURE * len(columns):
        for held_out in grouped_folds(cases, 0):
            slopes, intercepts = _solutions(columns[:, ~held_out], target[~held_out], _RIDGES)
            errors += ((slopes @ columns[:, held_out] + intercepts[:, None] - target[held_out]) ** 2).sum(
                axis=1
            )
    chosen = errors.argmin() if errors.min() < _CLEAR_GAIN * errors[0] or count <= len(columns) else 0
    slopes, intercepts = _solutions(columns, target, _RIDGES[[chosen]])
    return slopes[0], float(intercepts[0])
