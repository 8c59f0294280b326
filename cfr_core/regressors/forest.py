"""Extremely randomised trees, averaged or boosted, held in plain arrays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cfr_core.parallel import thread_budget, thread_count, thread_map
from cfr_core.regressors.kernels.trees import LEAF, find_all_leaves, find_leaves, grow_tree

_PREDICTION_ROWS = 1024
_CACHED_VALUES = 2_500_000
_FEATURE_SHARE = 0.6
_BOOSTING_ROW_SHARE = 0.7
# Trees times learning rate: how far boosting goes, however finely it steps.
_BOOSTING_DISTANCE = 7.0
_ROWS_PER_SPLIT = 12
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

    def __call__(self, X: np.ndarray) -> Votes:
        def vote(leaves: np.ndarray) -> tuple[np.ndarray, ...]:
            answers, count = np.sort(self.value.take(leaves)).astype(float), len(self.roots)
            median = (answers[:, (count - 1) // 2] + answers[:, count // 2]) / 2
            within = self.variance.take(leaves).mean(axis=1, dtype=float)
            return answers.mean(axis=1), median, answers.var(axis=1), within

        return Votes(*self._from_leaves(X, vote))

    def mean(self, X: np.ndarray) -> np.ndarray:
        return self._from_leaves(X, lambda leaves: self.value.take(leaves).mean(axis=1, dtype=float))

    def _from_leaves(self, X: np.ndarray, summary: Callable[[np.ndarray], Any]) -> np.ndarray:
        if X.shape[1] != self.width:
            raise ValueError(f"The trees take {self.width} features, not {X.shape[1]}.")
        splits = self.feature, self.threshold, self.left, self.roots
        chunks = [X[start : start + _PREDICTION_ROWS] for start in range(0, len(X), _PREDICTION_ROWS)]
        return np.hstack(thread_map(lambda rows: summary(find_all_leaves(_compact(rows), *splits)), chunks))


def _compact(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)


def _noise(rng: np.random.Generator, width: int) -> np.ndarray:
    return rng.random(8192 + 2 * width, np.float32)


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
        self._noise = _noise(rng, self._width)
        if size * len(self._columns) >= _CACHED_VALUES:
            self._rows = self._rows[_cache_friendly_order(X, self._rows, self._columns[0], self._noise)]
        self._views = [np.empty((len(self._rows), len(columns)), np.float32) for columns in self._columns]

        def fill(start: int) -> None:
            chunk = _compact(X[self._rows[start : start + _PREDICTION_ROWS]])
            for view, columns in zip(self._views, self._columns, strict=True):
                chunk.take(columns, axis=1, out=view[start : start + _PREDICTION_ROWS], mode="clip")

        self._map(fill, range(0, len(self._rows), _PREDICTION_ROWS))

    def forest(self, y: np.ndarray, count: int, min_split: int | None = None) -> Trees:
        """Independent trees on all rows. ``y`` has a value for each row of ``X``."""
        y = _compact(y[self._rows])
        min_split = min_split or int(np.clip(len(y) // 500, 3, 7))

        def grow(task: tuple[int, int]) -> tuple[np.ndarray, ...]:
            view, seed = task[0] * len(self._views) // count, task[1]
            rows = np.arange(len(y), dtype=np.int32)
            tree = grow_tree(self._views[view], y, rows, self._noise, seed, _FEATURE_SHARE, min_split)
            return self._in_all_columns(tree, view)

        return Trees.joined(self._map(grow, enumerate(self._seeds(count))), self._width)

    def boosted(self, y: np.ndarray, count: int) -> Trees:
        """Each round fits what the earlier ones left; values are scaled so that the trees' mean predicts."""
        remainder, size = np.array(y[self._rows], np.float32), len(self._rows)
        rate = np.float32(min(_BOOSTING_DISTANCE / count, 1 / _ROUND))
        min_split = int(np.clip(size // _ROWS_PER_SPLIT, 2, 40))
        # Each tree's sample is a window on one list of draws.
        drawn = self._rng.permutation(np.arange(2 * size) < 2 * size * _BOOSTING_ROW_SHARE)

        def grow(task: tuple[int, int]) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
            view, seed = task[0] % len(self._views), task[1]
            rows = np.flatnonzero(drawn[seed % size :][:size]).astype(np.int32)
            X = self._views[view]
            *splits, value, _ = grow_tree(X, remainder, rows, self._noise, seed, _FEATURE_SHARE, min_split)
            tree = (*splits, value * (rate * count), np.zeros_like(value))
            return self._in_all_columns(tree, view), value.take(find_leaves(X, *splits))

        trees, tasks = [], list(enumerate(self._seeds(count)))
        for start in range(0, count, _ROUND):
            for tree, fitted in self._map(grow, tasks[start : start + _ROUND]):
                trees.append(tree)
                remainder -= rate * fitted
        return Trees.joined(trees, self._width)

    def _seeds(self, count: int) -> list[int]:
        return self._rng.integers(2**62, size=count).tolist()

    def _map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        with thread_budget(self._threads):
            return thread_map(function, items)

    def _in_all_columns(self, tree: tuple[np.ndarray, ...], view: int) -> tuple[np.ndarray, ...]:
        # A leaf's mark, -1, picks the appended one.
        return np.append(self._columns[view], LEAF).astype(np.int16)[tree[0]], *tree[1:]


def _cache_friendly_order(
    X: np.ndarray, rows: np.ndarray, columns: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """The order of one tree's leaves: rows that share a node in any other then lie together in memory."""
    view, order = _compact(X[np.ix_(rows, columns)]), np.arange(len(rows), dtype=np.int32)
    standard = (view - view.mean(axis=0)) / (view.std(axis=0) + np.float32(1e-30))
    grow_tree(view, standard.mean(axis=1), order, noise, 0, _FEATURE_SHARE, 16)
    return order
