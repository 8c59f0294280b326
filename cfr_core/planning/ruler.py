"""How unlike two samples are, on a scale that the search itself sets."""

from dataclasses import dataclass

import numpy as np

from cfr_core.descriptors import describe_compositions, magpie
from cfr_core.formulas import SYMBOLS
from cfr_core.parallel import thread_map
from cfr_core.regressors.samples import Samples

_CHUNK_ROWS = 4096
# Root fractions and deuterium, then Magpie's descriptors, then the numeric columns.
_BLOCK_STARTS = (0, len(SYMBOLS), len(SYMBOLS) + len(magpie.COLUMNS))
# Descriptors such as the lowest melting point, which jump when a trace of an element is added.
_JUMPY = [
    _BLOCK_STARTS[1] + column
    for column, name in enumerate(magpie.COLUMNS)
    if " mean " not in name and " avg_dev " not in name
]
_COMMON_SHARE = 0.08


def raw_features(samples: Samples) -> np.ndarray:
    """What a Ruler reads. The square root of the fractions opens up small amounts of a dopant."""
    features = np.zeros((len(samples), _BLOCK_STARTS[-1] + samples.columns.shape[1]), np.float32)
    features[:, _BLOCK_STARTS[-1] :] = samples.columns

    def fill(start: int) -> None:
        assert samples.compositions is not None
        rows = slice(start, start + _CHUNK_ROWS)
        chunk = samples.compositions.take(rows)
        features[rows, : _BLOCK_STARTS[1]] = np.sqrt(np.c_[chunk.element_fractions(), chunk.deuterium])
        features[rows, _BLOCK_STARTS[1] : _BLOCK_STARTS[2]] = describe_compositions(chunk, "magpie")

    if samples.compositions is not None:
        thread_map(fill, range(0, len(samples), _CHUNK_ROWS))
    return features


@dataclass(frozen=True)
class Ruler:
    """The mean of up to three distances: in composition, in Magpie descriptors and in numeric columns.

    Each is about 1 between two of the samples that the ruler was made for. Nothing is learned from
    the target, since a few poor samples say little about which differences matter elsewhere.
    """

    used: np.ndarray
    centre: np.ndarray
    scales: np.ndarray
    blocks: tuple[slice, ...]

    @classmethod
    def of(cls, candidates: np.ndarray, *others: np.ndarray) -> "Ruler":
        """From the ``raw_features`` of all the samples in play."""
        parts = [part for part in (candidates, *others) if len(part)]
        low, high = np.min([p.min(axis=0) for p in parts], 0), np.max([p.max(axis=0) for p in parts], 0)
        used = np.flatnonzero(high - low > 1e-6 * np.abs(high))
        # Jumps tell assorted compounds apart, but among mixtures of one set of elements they mislead.
        shares = (candidates[:, : _BLOCK_STARTS[1]] > 0).mean(axis=0)
        if shares.any() and np.median(shares[shares > 0]) >= _COMMON_SHARE:
            used = np.setdiff1d(used, _JUMPY)
        sample = np.vstack([part[:: 1 + len(part) // _CHUNK_ROWS, used] for part in parts]).astype(float)
        # The floor is for a feature that varies only among rows that the sample missed.
        sd = np.maximum(sample.std(axis=0), 0.01 * (high - low)[used])
        scales = np.where(used < _BLOCK_STARTS[1], 1, 1 / sd)
        edges = np.unique([*np.searchsorted(used, _BLOCK_STARTS), len(used)])
        blocks = tuple(map(slice, edges[:-1], edges[1:]))
        for block in blocks:
            scales[block] /= np.sqrt(2 * np.sum((sd * scales)[block] ** 2)) * len(blocks)
        return cls(used, sample.mean(axis=0).astype(np.float32), scales.astype(np.float32), blocks)

    def points(self, features: np.ndarray) -> np.ndarray:
        points = features.take(self.used, axis=1)
        points -= self.centre
        points *= self.scales
        return points

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """From each point of ``a`` to each of ``b``, to about three decimals."""
        total = np.zeros((len(a), len(b)), a.dtype)
        for block in self.blocks:
            first, second = a[:, block], b[:, block]
            squares = first @ (-2 * second.T)
            squares += np.einsum("ij,ij->i", first, first)[:, None]
            squares += np.einsum("ij,ij->i", second, second)
            total += np.sqrt(np.abs(squares, out=squares), out=squares)
        return total

    def along(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """From each point of ``a`` to its partner in ``b``, or to the one point ``b``; 0 for a copy."""
        steps, total = a - b, np.zeros(len(a))
        for block in self.blocks:
            total += np.sqrt(np.einsum("ij,ij->i", steps[:, block], steps[:, block]))
        return total

    def width(self, points: np.ndarray) -> float:
        """The usual distance between two of these points."""
        variances = points[:: 1 + len(points) // _CHUNK_ROWS].var(axis=0, dtype=float)
        return float(sum(np.sqrt(2 * variances[block].sum()) for block in self.blocks))
