"""The axes of a map, and a first choice of them, their bins and their moments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from heapq import nlargest
from itertools import combinations

import numpy as np
import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_feature
from cfr_core.errors import InputError, listed
from cfr_core.qeg.binning import Binning
from cfr_core.qeg.classes import classes_at, held_out
from cfr_core.qeg.classifier import MAX_AXES, QEGClassifier
from cfr_core.qeg.mixing.features import MixedFeatures
from cfr_core.qeg.performance import Performance
from cfr_core.qeg.readable import axis_features, readable_columns

_FEWEST_BINS = 5
_MIXED_BINS = 40
_FEATURE_BINS = {1: 20, 2: 50, 3: 10}
_FINE_BINS, _ROWS_FOR_TWO_PEAKS = 25, 300
_MOST_COLUMNS, _SHORTLIST = 50, 16
_ROWS_FOR_CHOOSING = 20_000


@dataclass(frozen=True)
class Axes:
    """The axes of a map.

    Parameters
    ----------
    columns : tuple of str
        One to three features, or the inputs of ``mixing``.
    mixing : MixedFeatures, optional
        Fitted; its outputs are then the axes.

    Examples
    --------
    >>> axes = Axes(("wtd_mean_Valence", "number_of_elements"))
    """

    columns: tuple[str, ...]
    mixing: MixedFeatures | None = None

    @property
    def labels(self) -> list[str]:
        if self.mixing:
            return [f"Mixed feature {number + 1}" for number in range(self.mixing.n_components)]
        return [describe_feature(column).label for column in self.columns]

    def place(self, features: pd.DataFrame) -> np.ndarray:
        values = column_values(features, self.columns)
        return self.mixing.transform(values) if self.mixing else values

    def methods(self) -> str:
        if (mixing := self.mixing) is None:
            return "; ".join(self.labels)
        text = f"{mixing.form} mixtures of {len(self.columns)} features, found by {mixing.search} search"
        if mixing.front_ is None:
            return text
        return (
            f"{text} ({mixing.distance} distance, point {mixing.point_ + 1} of {len(mixing.front_.values)})"
        )


def suggest_bins(points: np.ndarray, axes: Axes) -> tuple[int, ...]:
    """Few rows get fewer bins, and a count, such as the number of elements, no more than it has values."""
    most = _MIXED_BINS if axes.mixing else _FEATURE_BINS[points.shape[1]]
    most = min(most, max(_FEWEST_BINS, int(0.7 * len(points) ** (1 / points.shape[1]))))
    is_count = (points == points.round()).all(axis=0)
    return tuple(int(n) for n in np.where(is_count, np.minimum(np.ptp(points, axis=0) + 1, most), most))


def suggest_degree(axes: Axes, bins: int | Sequence[int], classes: np.ndarray) -> int:
    """The paper's means and covariances, unless a fine grid of plain features has the rows for two peaks."""
    is_rich = min(classes.sum(), np.sum(~classes)) >= _ROWS_FOR_TWO_PEAKS and np.max(bins) >= _FINE_BINS
    return 4 if is_rich and not axes.mixing and len(axes.columns) < MAX_AXES else 2


def suggest_axes(dataset: Dataset, threshold: float, count: int = 2, seed: int = 0) -> Axes:
    """The readable features whose map has the highest AUC on the training rows.

    Parameters
    ----------
    dataset : Dataset
    threshold : float
    count : int
        One to three. A third axis is added to the best pair.
    seed : int
        Picks the held-out rows, which play no part.

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> axes = suggest_axes(load_dataset("bundled"), threshold=77)
    """
    is_test = held_out(dataset, seed)
    classes = classes_at(dataset, threshold, is_test)
    train = np.flatnonzero(~is_test)
    # Ordered by class, so that thinning them keeps both.
    train = train[np.argsort(~classes[train], kind="stable")][:: -(-len(train) // _ROWS_FOR_CHOOSING)]
    readable, classes = readable_columns(dataset), classes[train]
    features = axis_features(dataset, readable).iloc[train]
    varying = features.columns[features.max() > features.min()]
    names = [name for name in readable if name in varying]
    names = names if len(names) >= count else list(varying)
    if not names:
        raise InputError("Every feature is the same in every training row. Choose columns that vary.")

    def auc(columns: tuple[str, ...]) -> float:
        points, axes = column_values(features, columns), Axes(columns)
        bins = suggest_bins(points, axes)
        grid = QEGClassifier(bins, degree=suggest_degree(axes, bins, classes)).fit(points, classes)
        return Performance.of(classes, grid.decision_function(points)).auc

    # A histogram ranks the choices roughly, at a hundredth of a map's cost.
    rough = _Histograms(features[names], classes).auc
    names = sorted(names, key=lambda name: -rough((name,)))[:_MOST_COLUMNS]

    def best_of(choices: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
        return max(nlargest(_SHORTLIST, choices, key=rough), key=auc)

    best = best_of(combinations(names, min(count, 2, len(names))))
    if len(best) < min(count, len(names)):
        best = best_of((*best, name) for name in names if name not in best)
    return Axes(best)


class _Histograms:
    def __init__(self, features: pd.DataFrame, classes: np.ndarray) -> None:
        values, self._classes = features.to_numpy(float), classes
        self._size = int(np.clip(np.sqrt(len(values)) / 3, 3, 16))
        bins = Binning.spanning(values, (self._size,) * values.shape[1]).locate(values)
        self._bins = dict(zip(features.columns, map(np.ascontiguousarray, bins), strict=True))

    def auc(self, columns: tuple[str, ...]) -> float:
        """That of scoring each row by the share of its bin that reaches the threshold."""
        cells = reduce(lambda cells, bins: cells * self._size + bins, (self._bins[name] for name in columns))
        counts = np.bincount(2 * cells + self._classes, minlength=2 * self._size ** len(columns))
        below, above = counts.reshape(-1, 2).T
        shares = (above + self._classes.mean()) / (above + below + 1)
        order = np.argsort(-shares)
        return Performance(shares[order], above[order], below[order]).auc


def column_values(features: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    missing = [column for column in columns if column not in features]
    if missing:
        raise InputError(
            f"These features are needed but absent: {listed(missing, 5)}. Check the names and the descriptor "
            "set, or give formulas to answer()."
        )
    values = features[list(columns)].to_numpy(float)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f"Row {row + 1} has no finite value for {columns[column]}. Fill it in or remove the row."
        )
    return values
