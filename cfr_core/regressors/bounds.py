"""Values for rows that give only an upper bound, such as Tc < 1.8 K."""

import numpy as np
from scipy.stats import truncnorm

from cfr_core.evaluation.splits import grouped_folds, row_groups
from cfr_core.regressors.gaussian_process import GaussianProcess, learn_kernel

_ROUNDS = 2


def fill_bounds(
    features: np.ndarray, y: np.ndarray, below: np.ndarray, blocks: np.ndarray, floor: float
) -> np.ndarray:
    """``y``, with each bound replaced by what the other rows expect there, given that it lies below."""
    rows, filled = np.flatnonzero(below & (y > floor)), y.copy()
    if not len(rows):
        return filled
    # A loose bound must not pull its neighbours up, so it starts no higher than a typical measurement.
    filled[rows] = np.minimum(y[rows], np.median(y[~below]))
    folds = [rows[fold] for fold in grouped_folds(row_groups(features[rows]), 0)]
    kernel = learn_kernel(features, filled, blocks)
    points = kernel.encode(features)
    for fold in folds * _ROUNDS:
        mean, sd = GaussianProcess(kernel, np.delete(points, fold, 0), np.delete(filled, fold))(points[fold])
        sd = np.sqrt(sd**2 + kernel.noise * kernel.variance)
        expected = truncnorm.median((floor - mean) / sd, (y[fold] - mean) / sd, mean, sd)
        filled[fold] = np.clip(np.where(np.isfinite(expected), expected, filled[fold]), floor, y[fold])
    return filled
