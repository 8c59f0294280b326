"""The paper's feature filter: drop constants, then the less informative of each correlated pair."""

import numpy as np

from cfr_core.evaluation.splits import grouped_folds
from screening.model.features import PHYSICAL_COLUMNS, PRESSURE_COLUMN

CORRELATION_THRESHOLDS = np.arange(70, 100) / 100
_RIDGE_PENALTIES = np.logspace(-3, 4, 29)


def choose_columns(
    features: np.ndarray, tc: np.ndarray, physical: bool, seed: int
) -> tuple[np.ndarray, float]:
    """The columns to train on, and the correlation threshold that the filter chose.

    Pressure, and the physical features if asked for, always stay.
    """
    from sklearn.feature_selection import mutual_info_regression

    paper = features[:, : PRESSURE_COLUMN + 1].astype(float)
    # Rounding leaves a constant descriptor a few float32 steps wide.
    varying = np.flatnonzero(np.ptp(paper, axis=0) > 1e-6 * np.abs(paper).max(axis=0))
    kept, threshold = varying, 1.0
    if len(varying) > 1:
        standard = (paper[:, varying] - paper[:, varying].mean(axis=0)) / paper[:, varying].std(axis=0)
        information = mutual_info_regression(standard, tc, random_state=seed)
        correlation = np.abs(np.corrcoef(standard.T))
        subsets = [uncorrelated(correlation, information, limit) for limit in CORRELATION_THRESHOLDS]
        masks = grouped_folds(np.arange(len(tc)), seed, even=True)
        best = int(np.argmin([ridge_criterion(standard[:, subset], tc, masks) for subset in subsets]))
        kept, threshold = varying[subsets[best]], float(CORRELATION_THRESHOLDS[best])
    return np.union1d(kept, [PRESSURE_COLUMN, *(PHYSICAL_COLUMNS if physical else ())]), threshold


def uncorrelated(correlation: np.ndarray, information: np.ndarray, threshold: float) -> np.ndarray:
    """Features by falling information, skipping any that correlates with one already kept."""
    kept, dropped = [], np.zeros(len(information), bool)
    for feature in np.argsort(-information, kind="stable"):
        if not dropped[feature]:
            kept.append(feature)
            dropped |= correlation[feature] > threshold
    return np.sort(kept)


def ridge_criterion(standard: np.ndarray, tc: np.ndarray, masks: list[np.ndarray]) -> float:
    """The mean of AIC and BIC for a ridge fit whose penalty is chosen by cross-validation."""
    errors = sum(
        ((_ridge_path(standard[~held], tc[~held], standard[held]) - tc[held, None]) ** 2).sum(axis=0)
        for held in masks
    )
    fitted = _ridge_path(standard, tc, standard)[:, np.argmin(errors)]
    rows, parameters = len(tc), standard.shape[1] + 1
    return float(rows * np.log(np.mean((fitted - tc) ** 2)) + parameters * (2 + np.log(rows)) / 2)


def _ridge_path(inputs: np.ndarray, tc: np.ndarray, new_inputs: np.ndarray) -> np.ndarray:
    """Predictions for every penalty at once, from one eigendecomposition."""
    centre = inputs.mean(axis=0)
    centred = inputs - centre
    spectrum, basis = np.linalg.eigh(centred.T @ centred)
    weights = basis @ ((basis.T @ (centred.T @ tc))[:, None] / (spectrum[:, None] + _RIDGE_PENALTIES))
    return (new_inputs - centre) @ weights + tc.mean()
