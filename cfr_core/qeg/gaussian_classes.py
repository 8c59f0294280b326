"""Classes described by their means and covariances: the limit of a QEG map with very fine bins.

Being smooth and cheap, this stands in for the map while its axes are being chosen.
Points are held one axis a row, which is the fast layout for so few axes.
"""

import numpy as np

# Each class is widened by this share of the total variance, as bins blur it.
_BLUR = 0.02
_ROWS_FOR_PICKING = 4000


class GaussianClasses:
    """One Gaussian per class, fitted to centred ``points``; ``members`` is classes x rows, 0 or 1."""

    def __init__(self, points: np.ndarray, members: np.ndarray) -> None:
        self._points = points
        self._shares = members / members.sum(axis=1, keepdims=True)
        self._offsets = points - (self._shares @ points.T)[:, :, None]
        blur = _BLUR * points @ points.T / points.shape[1] + 1e-12 * np.eye(len(points))
        covariances = (self._offsets * self._shares[:, None]) @ self._offsets.mT + blur
        self._precisions = np.linalg.inv(covariances)
        self._pulls = self._precisions @ self._offsets
        log_volumes = np.linalg.slogdet(covariances).logabsdet[:, None]
        self.log_densities = -0.5 * ((self._pulls * self._offsets).sum(axis=1) + log_volumes)

    def gradient(self, by_log_density: np.ndarray) -> np.ndarray:
        """Carry a loss's gradient back to the points, also through the means and covariances."""
        weighted = self._pulls * by_log_density[:, None]
        by_covariance = (
            weighted @ self._pulls.mT - by_log_density.sum(axis=1)[:, None, None] * self._precisions
        )
        through_moments = weighted.sum(axis=2, keepdims=True) + by_covariance @ self._offsets
        through_blur = _BLUR / self._points.shape[1] * by_covariance.sum(axis=0) @ self._points
        return (through_moments * self._shares[:, None] - weighted).sum(axis=0) + through_blur


def class_members(classes: np.ndarray) -> np.ndarray:
    """Classes x rows, 1 where the row belongs to the class."""
    return (classes == np.unique(classes)[:, None]).astype(float)


def log_posteriors(log_joint: np.ndarray) -> np.ndarray:
    """Normalise log-probabilities over the classes, which lie along the first axis."""
    shifted = log_joint - log_joint.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))


def pick_axes(features: np.ndarray, classes: np.ndarray, count: int) -> list[int]:
    """Columns that separate the classes, added one at a time by their class-balanced Brier score."""
    rows = np.argsort(classes, kind="stable")[:: -(-len(classes) // _ROWS_FOR_PICKING)]
    members = class_members(classes[rows])
    weights = (members / members.sum(axis=1, keepdims=True)).sum(axis=0)
    spread = features[rows].std(axis=0)
    columns = np.ascontiguousarray(
        ((features[rows] - features[rows].mean(axis=0)) / np.where(spread, spread, 1)).T
    )
    picked: list[int] = []

    def brier_score(column: int) -> float:
        posteriors = np.exp(
            log_posteriors(GaussianClasses(columns[[*picked, column]], members).log_densities)
        )
        return float(((posteriors - members) ** 2).sum(axis=0) @ weights) if spread[column] else np.inf

    for _ in range(min(count, len(columns))):
        picked.append(
            min((column for column in range(len(columns)) if column not in picked), key=brier_score)
        )
    return picked
