"""Extremely randomised trees, averaged or boosted, held in plain arrays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from cfr_core.parallel import thread_budget, thread_count, thread_map
from cfr_core.regressors.kernels.trees import LEAF, find_leaves, grow_nodes

_PREDICTION_ROWS = 1000
_CACHED_VALUES = 500_000
_FEATURE_SHARE = 0.75
_BOOSTING_ROW_SHARE = 0.7
# Trees times learning rate: how far boosting goes, however finely it steps.
_BOOSTING_DISTANCE, _LOGISTIC_DISTANCE = 8.0, 12.0
_DAMPING = 1.0
_ROWS_PER_SPLIT = 30
# The scouts' gains make up at most this share of the odds, and half as much on a table this small.
_SCOUTED_ROWS, _MOST_TRUST, _HALF_TRUST_ROWS = 6000, 0.9, 200
# Trees of one round are grown at once, on the same remainder.
_ROUND = 4
_THREADED_VALUES = 50_000
_VIEW_WIDTH, _WIDEST_VIEW, _VIEWS = 64, 96, 16


class Votes(NamedTuple):
    """The trees' mean and median answer, its variance between them, and the variance within their leaves."""

    mean: np.ndarray
    median: np.ndarray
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

    def packed(self) -> "Trees":
        """The same trees for a smaller file: only the leaves keep their numbers, to 0.4% and 6%."""

        def rounded(values: np.ndarray, dropped_bits: int) -> np.ndarray:
            bits = (values.view(np.uint32) + (1 << dropped_bits - 1)) >> dropped_bits << dropped_bits
            return np.where(self.feature == LEAF, bits.view(np.float32), np.float32(0))

        return replace(self, value=rounded(self.value, 16), variance=rounded(self.variance, 20))

    def __call__(self, X: np.ndarray) -> Votes:
        def vote(leaves: np.ndarray) -> tuple[np.ndarray, ...]:
            answers, count = np.sort(self.value.take(leaves.T)).astype(float), len(self.roots)
            median = (answers[:, (count - 1) // 2] + answers[:, count // 2]) / 2
            within = self.variance.take(leaves).mean(axis=0, dtype=float)
            return answers.mean(axis=1), median, answers.var(axis=1), within

        return Votes(*self._from_leaves(X, vote))

    def mean(self, X: np.ndarray) -> np.ndarray:
        return self._from_leaves(X, lambda leaves: self.value.take(leaves).mean(axis=0, dtype=float))

    def _from_leaves(self, X: np.ndarray, summary: Callable[[np.ndarray], Any]) -> np.ndarray:
        if X.shape[1] != self.width:
            raise ValueError(f"The trees take {self.width} features, not {X.shape[1]}.")

        def walk(rows: np.ndarray) -> Any:
            # By columns, since a tree reads few of them, and near its root the same one for every row.
            cells, leaves = _compact(rows.T).ravel(), np.empty((len(self.roots), len(rows)), np.intp)
            find_leaves(cells, 1, len(rows), self.feature, self.threshold, self.left, self.roots, leaves)
            return summary(leaves)

        chunks = [X[start : start + _PREDICTION_ROWS] for start in range(0, len(X) or 1, _PREDICTION_ROWS)]
        return np.hstack(thread_map(walk, chunks))


def _compact(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)


class _Nodes(NamedTuple):
    """One tree. ``size`` counts each node's rows."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    value: np.ndarray
    variance: np.ndarray
    size: np.ndarray


class TreeGrower:
    """Grows trees on ``rows`` of ``X``. Features and targets must fit 32-bit floats.

    A node sweeps all the features that its tree sees. So each tree of a wide table sees one of several
    narrow views of it, whose columns are drawn with the given ``odds``.
    """

    def __init__(
        self,
        X: np.ndarray,
        rng: np.random.Generator,
        rows: np.ndarray | None = None,
        odds: np.ndarray | None = None,
    ) -> None:
        self._rng, self._width = rng, X.shape[1]
        self._rows = np.arange(len(X)) if rows is None else rows
        odds = np.ones(self._width) if odds is None else odds
        usable = np.flatnonzero(odds)
        self._columns = [usable]
        if len(usable) > _WIDEST_VIEW:
            races = rng.exponential(size=(_VIEWS, len(usable))) / odds[usable]
            self._columns = list(np.sort(usable[np.argsort(races)[:, :_VIEW_WIDTH]]))
        size = len(self._rows) * len(self._columns[0])
        self._threads = thread_count() if size >= _THREADED_VALUES else 1
        self._noise = rng.random(8192 + 2 * self._width, np.float32)
        if size >= _CACHED_VALUES:
            self._rows = self._rows[self._leaf_order(_compact(X[np.ix_(self._rows, self._columns[0])]))]
        self._views = [np.empty((len(self._rows), len(columns)), np.float32) for columns in self._columns]

        def fill(start: int) -> None:
            chunk = _compact(X[self._rows[start : start + _PREDICTION_ROWS]])
            for view, columns in zip(self._views, self._columns, strict=True):
                chunk.take(columns, axis=1, out=view[start : start + _PREDICTION_ROWS], mode="clip")

        self._map(fill, range(0, len(self._rows), _PREDICTION_ROWS))

    @classmethod
    def scouted(
        cls, X: np.ndarray, y: np.ndarray, rng: np.random.Generator, rows: np.ndarray, odds: np.ndarray
    ) -> "TreeGrower":
        """With views that favour the features on which a few first trees gained most."""
        if np.count_nonzero(odds) > _WIDEST_VIEW:
            scout = cls(X, rng, np.sort(rng.permutation(rows)[:_SCOUTED_ROWS]), odds)
            gains = np.zeros(len(odds))
            for tree in scout._independent(y, 2 * _VIEWS):
                splits = np.flatnonzero(tree.feature != LEAF)
                left, right = tree.left[splits], tree.left[splits] + 1
                balance = tree.size[left] / tree.size[splits] * tree.size[right]
                np.add.at(gains, tree.feature[splits], balance * (tree.value[left] - tree.value[right]) ** 2)
            trust = _MOST_TRUST * len(rows) ** 2 / (len(rows) ** 2 + _HALF_TRUST_ROWS**2)
            odds = trust * gains / (gains.sum() or 1) + (1 - trust) * odds / odds.sum()
        return cls(X, rng, rows, odds)

    def forest(self, y: np.ndarray, count: int) -> Trees:
        """Independent trees on all rows. ``y`` has a value for each row of ``X``."""
        return Trees.joined([tree[:-1] for tree in self._independent(y, count)], self._width)

    def boosted(self, y: np.ndarray, count: int) -> Trees:
        """Each round fits what the earlier ones left; values are scaled so that the trees' mean predicts."""
        y, ones = y[self._rows], np.ones(len(self._rows))
        share = _BOOSTING_ROW_SHARE * ones
        return self._boost(lambda scores: (y - scores, ones, share), count, _BOOSTING_DISTANCE)

    def log_odds(self, is_yes: np.ndarray, weights: np.ndarray, count: int) -> Trees:
        """Boosted on the logistic loss, so that the trees' mean is the log odds of a yes."""
        is_yes, weights = is_yes[self._rows], weights[self._rows]

        def slopes(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            chances = expit(scores)
            pull = weights * (is_yes - chances)
            # Rows that are settled say little about where to split.
            return pull, weights * chances * (1 - chances), np.minimum(0.08 + 8 * np.abs(pull), 0.8)

        return self._boost(slopes, count, _LOGISTIC_DISTANCE)

    def _boost(
        self, slopes: Callable[[np.ndarray], tuple[np.ndarray, ...]], count: int, distance: float
    ) -> Trees:
        """``slopes`` gives each row's pull, the loss's curvature, and its chance of a say in the splits."""
        size, rate = len(self._rows), min(distance / count, 1 / _ROUND)
        min_split = int(np.clip(size // _ROWS_PER_SPLIT, 2, 40))
        # Each tree's sample comes from a window on one list of draws.
        draws, scores, trees = self._rng.random(2 * size), np.zeros(size), []

        def grow(task: tuple[int, int]) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
            view, seed = task[0] % len(self._views), task[1]
            rows = np.flatnonzero(draws[seed % size :][:size] < say).astype(np.int32)
            X, rows = self._views[view], rows if len(rows) else np.zeros(1, np.int32)
            splits = self._grow(X, compact_pull, rows, seed, min_split)[:3]
            leaves, nodes = np.empty(size, np.intp), len(splits[0])
            find_leaves(X.ravel(), X.shape[1], 1, *splits, np.zeros(1, np.intp), leaves[None])
            steps = (
                rate * np.bincount(leaves, pull, nodes) / (np.bincount(leaves, curvature, nodes) + _DAMPING)
            )
            feature = self._in_all_columns(splits[0], view)
            return (feature, *splits[1:], _compact(steps * count), np.zeros(nodes, np.float32)), steps[leaves]

        tasks = list(enumerate(self._seeds(count)))
        for start in range(0, count, _ROUND):
            pull, curvature, say = slopes(scores)
            compact_pull = _compact(pull)
            for tree, step in self._map(grow, tasks[start : start + _ROUND]):
                trees.append(tree)
                scores += step
        return Trees.joined(trees, self._width)

    def _independent(self, y: np.ndarray, count: int) -> list[_Nodes]:
        y = _compact(y[self._rows])
        min_split = int(np.clip(len(y) // 500, 3, 7))

        def grow(task: tuple[int, int]) -> _Nodes:
            view, seed = task[0] * len(self._views) // count, task[1]
            tree = self._grow(self._views[view], y, np.arange(len(y), dtype=np.int32), seed, min_split)
            return tree._replace(feature=self._in_all_columns(tree.feature, view))

        return self._map(grow, enumerate(self._seeds(count)))

    def _grow(self, X: np.ndarray, y: np.ndarray, rows: np.ndarray, seed: int, min_split: int) -> _Nodes:
        feature, *arrays, start, stop, count = grow_nodes(
            X, y, rows, self._noise, seed, _FEATURE_SHARE, min_split
        )
        parts = [array[:count].copy() for array in arrays]
        return _Nodes._make([feature[:count].astype(np.int16), *parts, stop[:count] - start[:count]])

    def _leaf_order(self, X: np.ndarray) -> np.ndarray:
        """The order of one tree's leaves: rows that share a node in any other then lie together in memory."""
        order, spans = np.arange(len(X), dtype=np.int32), np.ptp(X, axis=0)
        self._grow(X, X @ (1 / np.where(spans > 0, spans, 1)), order, 0, 16)
        return order

    def _seeds(self, count: int) -> list[int]:
        return self._rng.integers(2**62, size=count).tolist()

    def _map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        with thread_budget(self._threads):
            return thread_map(function, items)

    def _in_all_columns(self, feature: np.ndarray, view: int) -> np.ndarray:
        return np.where(feature == LEAF, LEAF, self._columns[view][feature]).astype(np.int16)
