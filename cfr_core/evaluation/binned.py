"""Points as counts on a grid: a picture of them that holds no rows."""

from dataclasses import dataclass

import numpy as np

_BINS = 60


@dataclass(frozen=True)
class Binned:
    """Counts of points on a grid, shaped (y, x)."""

    x_edges: np.ndarray
    y_edges: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> "Binned":
        counts, x_edges, y_edges = np.histogram2d(x, y, _BINS)
        return cls(x_edges, y_edges, counts.T.astype(np.int32))
