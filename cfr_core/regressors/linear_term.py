"""The fraction's first term: least squares, with a ridge only where the rows cannot support that."""

import numpy as np

from cfr_core.evaluation.splits import grouped_folds

_BLOCK_FEATURES = 8
AMPLE_CASES_PER_FEATURE = 20
_RIDGES = np.r_[0, np.logspace(-4, 3, 15)]
# Plain least squares is the paper's choice, and stays unless a ridge cuts the error by this factor.
_CLEAR_GAIN = 0.8
_STANDARDISED_RIDGES = np.logspace(-3, 5, 25)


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
    if len(target) < len(columns):
        directions, lengths, _ = np.linalg.svd(centred, full_matrices=False)
        variances = lengths**2
    else:
        variances, directions = np.linalg.eigh(centred @ centred.T)
    real = variances > max(1e-11 * variances.max(), 1e-20)
    moments = directions[:, real].T @ (centred @ (target - target.mean()))
    slopes = moments / (variances[real] + ridges[:, None]) @ directions[:, real].T
    return slopes, target.mean() - slopes @ centre


def _held_out_errors(
    columns: np.ndarray, target: np.ndarray, cases: np.ndarray, ridges: np.ndarray
) -> np.ndarray:
    errors = np.zeros(len(ridges))
    for held_out in grouped_folds(cases, 0):
        slopes, intercepts = _solutions(columns[:, ~held_out], target[~held_out], ridges)
        errors += ((slopes @ columns[:, held_out] + intercepts[:, None] - target[held_out]) ** 2).sum(axis=1)
    return errors


def fit_linear_term(columns: np.ndarray, target: np.ndarray, cases: np.ndarray) -> tuple[np.ndarray, float]:
    """With few cases per feature, correlated features cancel on them and explode on any other."""
    errors, count = np.zeros(len(_RIDGES)), cases.max() + 1
    if 2 < count < AMPLE_CASES_PER_FEATURE * len(columns):
        errors = _held_out_errors(columns, target, cases, _RIDGES)
    chosen = errors.argmin() if errors.min() < _CLEAR_GAIN * errors[0] or count <= len(columns) else 0
    slopes, intercepts = _solutions(columns, target, _RIDGES[[chosen]])
    return slopes[0], float(intercepts[0])


def fit_ridge_term(columns: np.ndarray, target: np.ndarray, cases: np.ndarray) -> tuple[np.ndarray, float]:
    """Ridge regression on standardised features, averaged over the ridges that do well on held-out cases.

    On few rows the single best ridge is largely luck.
    """
    spread = columns.std(axis=1)
    spread[spread == 0] = 1
    standardised, weights = columns / spread[:, None], np.isclose(_STANDARDISED_RIDGES, 1)
    if cases.max() > 1:
        errors = _held_out_errors(standardised, target, cases, _STANDARDISED_RIDGES) + 1e-300
        weights = (errors.min() / errors) ** max(10, len(target) / 20)
    slopes, intercepts = _solutions(standardised, target, _STANDARDISED_RIDGES)
    return np.average(slopes, 0, weights) / spread, float(np.average(intercepts, 0, weights))
