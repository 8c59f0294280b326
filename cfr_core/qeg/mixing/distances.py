"""How far apart two classes lie in the unit square (or on the unit line). Larger is better."""

import numpy as np
from scipy.spatial import KDTree

from cfr_core.qeg.binning import Binning

HISTOGRAM_BINS = 20
NEIGHBOUR_RADIUS = 0.05
_SLICE_ANGLES = np.linspace(0, np.pi, 8, endpoint=False)


def bhattacharyya(first: np.ndarray, second: np.ndarray) -> float:
    """Minus the log of the overlap of the two histograms, capped where they do not overlap at all."""
    overlap = np.sqrt(_histogram(first) * _histogram(second)).sum()
    return float(-np.log(max(overlap, 1e-9)))


def earth_movers(first: np.ndarray, second: np.ndarray) -> float:
    """The work needed to turn one histogram into the other.

    Exact on a line. In the plane it is the mean over eight directions (the sliced distance),
    because the exact value needs a linear programme for each of thousands of candidates.
    """
    excess = (_histogram(first) - _histogram(second)).ravel()
    centres = np.indices((HISTOGRAM_BINS,) * first.shape[1]).reshape(first.shape[1], -1) / HISTOGRAM_BINS
    if len(centres) == 2:
        centres = np.column_stack([np.cos(_SLICE_ANGLES), np.sin(_SLICE_ANGLES)]) @ centres
    order = np.argsort(centres, axis=1)
    gaps = np.diff(np.take_along_axis(centres, order, axis=1))
    return float((np.abs(np.cumsum(excess[order], axis=1))[:, :-1] * gaps).sum(axis=1).mean())


def fewest_neighbours(first: np.ndarray, second: np.ndarray) -> float:
    """Minus the share of the first class that lies near a typical row of the second."""
    pairs = KDTree(first).count_neighbors(KDTree(second), NEIGHBOUR_RADIUS)
    return -float(pairs) / (len(first) * len(second))


DISTANCES = {"bhattacharyya": bhattacharyya, "earth_movers": earth_movers, "neighbours": fewest_neighbours}


def _histogram(points: np.ndarray) -> np.ndarray:
    n_axes = points.shape[1]
    return Binning(np.zeros(n_axes), np.ones(n_axes), (HISTOGRAM_BINS,) * n_axes).count(points) / len(points)
