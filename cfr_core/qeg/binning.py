"""Equal bins along each axis of a grid."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Binning:
    """``shape[k]`` equal bins from ``low[k]`` to ``high[k]``; the last bin includes its upper edge."""

    low: np.ndarray
    high: np.ndarray
    shape: tuple[int, ...]

    @classmethod
    def spanning(cls, points: np.ndarray, shape: tuple[int, ...]) -> "Binning":
        """The grid that just holds the points. A constant axis gets a unit width around its value."""
        low, high = points.min(axis=0), points.max(axis=0)
        padding = np.where(low == high, np.maximum(0.5, 1e-6 * np.abs(low)), 0.0)
        return cls(low - padding, high + padding, shape)

    def edges(self, axis: int) -> np.ndarray:
        return np.linspace(self.low[axis], self.high[axis], self.shape[axis] + 1)

    def centres(self, axis: int) -> np.ndarray:
        edges = self.edges(axis)
        return (edges[:-1] + edges[1:]) / 2

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, ...]:
        """The bin of each point, as an index into a grid. Points outside take the nearest bin."""
        positions = (points - self.low) / (self.high - self.low) * self.shape
        return tuple(np.clip(positions, 0, np.subtract(self.shape, 1)).astype(np.intp).T)

    def is_outside(self, points: np.ndarray) -> np.ndarray:
        rounding = 1e-9 * (self.high - self.low)
        return ((points < self.low - rounding) | (points > self.high + rounding)).any(axis=1)

    def count(self, points: np.ndarray) -> np.ndarray:
        flat = np.ravel_multi_index(self.locate(points), self.shape)
        return np.bincount(flat, minlength=int(np.prod(self.shape))).reshape(self.shape)
