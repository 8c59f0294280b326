"""Extremely randomised trees, averaged or boosted, held in plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cfr_core.parallel import thread_map
from cfr_core.regressors.kernels.trees import LEAF, find_leaves, grow_tree, sum_trees

_PREDICTION_ROWS = 4096
_CACHED_VALUES = 2_500_000
_FEATURE_SHARE = 0.6
_BOOSTING_ROW_SHARE = 0.7
# Trees times learning rate: how far boosting goes, however finely it steps.
_BOOSTING_DISTANCE = 7.0
_ROWS_PER_SPLIT = 12


class Votes(NamedTuple):
    """The trees' mean answer, its variance between the trees, and the variance within their leaves."""

    mean: np.ndarray
    between: np.ndarray
    within: np.ndarray


@dataclass(frozen=True)
class Trees:
    """All nodes end to end. A node's children are ``left`` and ``left + 1``, counted from its root."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    value: np.ndarray
    variance: np.ndarray
    roots: np.ndarray
    width: int

    @classmethod
    def joined(cls, trees: Sequence[tuple[np.ndarray, ...]], width: int) -> "Trees":
        feature, threshold, left, value, variance = map(np.concatenate, zip(*trees, strict=True))
        return cls(
            feature,
            threshold,
            left,
            value,
            variance,
            np.cumsum([0, *(len(tree[0]) for tree in trees[:-1])]),
            width,
        )

    def check_state(self) -> None:
        """The compiled walk checks no bounds, so a loaded file must not lead it astray."""
        nodes = len(self.feature)
        own_root = np.repeat(self.roots, np.diff([*self.roots, nodes]))
        splits = np.flatnonzero(self.feature != LEAF)
        children = own_root[splits] + self.left[splits]
        sound = (
            len(self.threshold)
            == len(self.left)
            == len(self.value)
            == len(self.variance)
            == len(own_root)
            == nodes
            > self.roots[-1]
            and np.all((children > splits) & (children + 1 < nodes))
            and np.all(own_root[children + 1] == own_root[splits])
            and np.all((self.feature >= LEAF) & (self.feature < self.width))
        )
        if not sound:
            raise ValueError("the trees are inconsistent")

    def __call__(self, X: np.ndarray) -> Votes:
        if X.shape[1] != self.width:
            raise ValueError(f"The trees take {self.width} features, not {X.shape[1]}.")
        arrays = self.feature, self.threshold, self.left, self.value, self.variance, self.roots
        chunks = [X[start : start + _PREDICTION_ROWS] for start in range(0, len(X), _PREDICTION_ROWS)]
        sums = np.hstack(thread_map(lambda rows: sum_trees(_compact(rows), *arrays), chunks))
        mean, squares, within = sums / len(self.roots)
        return Votes(mean, np.maximum(squares - mean**2, 0), within)


def _compact(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)


def _noise(rng: np.random.Generator, width: int) -> np.ndarray:
    return rng.random(8192 + 2 * width, np.float32)


def cache_friendly_order(X: np.ndarray, y: np.ndarray) -> np.ndarray | slice:
    """For data too large for the processor's cache, the rows in the order of one tree's leaves.

    Rows that share a node in any other tree then tend to lie together in memory.
    """
    if X.size < _CACHED_VALUES:
        return slice(None)
    rows = np.arange(len(y), dtype=np.int32)
    grow_tree(_compact(X), _compact(y), rows, _noise(np.random.default_rng(0), X.shape[1]), _FEATURE_SHARE, 2)
    return rows


def grow_forest(X: np.ndarray, y: np.ndarray, count: int, rng: np.random.Generator) -> Trees:
    """Independent trees on all rows. ``X`` and ``y`` should be of order 1, as 32-bit floats hold them."""
    X, y = _compact(X), _compact(y)
    min_split = int(np.clip(len(y) // 500, 3, 7))

    def grow(noise: np.ndarray) -> tuple[np.ndarray, ...]:
        return grow_tree(X, y, np.arange(len(y), dtype=np.int32), noise, _FEATURE_SHARE, min_split)

    return Trees.joined(thread_map(grow, [_noise(rng, X.shape[1]) for _ in range(count)]), X.shape[1])


def grow_boosted(X: np.ndarray, y: np.ndarray, count: int, rng: np.random.Generator) -> Trees:
    """Each tree fits what the earlier ones left; their values are scaled so that the mean predicts."""
    X, remainder = _compact(X), np.array(y, np.float32)
    rate = min(_BOOSTING_DISTANCE / count, 1.0)
    min_split = int(np.clip(len(y) // _ROWS_PER_SPLIT, 2, 40))
    trees = []
    for _ in range(count):
        rows = np.sort(rng.permutation(len(y))[: int(np.ceil(_BOOSTING_ROW_SHARE * len(y)))]).astype(np.int32)
        *splits, value, _ = grow_tree(X, remainder, rows, _noise(rng, X.shape[1]), _FEATURE_SHARE, min_split)
        remainder -= np.float32(rate) * value[find_leaves(X, *splits)]
        trees.append((*splits, value * np.float32(rate * count), np.zeros_like(value)))
    return Trees.joined(trees, X.shape[1])
