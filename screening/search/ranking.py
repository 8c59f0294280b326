"""Picking the best points of a triangle, and describing them as rows of a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cfr_core.formulas import SYMBOLS
from screening.model.ensemble import HydrideEnsemble
from screening.model.members import agreement_score
from screening.search.grid import FRACTIONS, PERCENTS, REDUCED, written
from screening.search.rules import Rules

# Trees predict one value over whole patches; of tied points, the simplest formula wins.
_BY_SIMPLICITY = np.lexsort([REDUCED[:, 0], REDUCED[:, 2], REDUCED[:, :2].sum(axis=1)])
_SIMPLICITY = np.argsort(_BY_SIMPLICITY)


class BestPoints:
    """Finds the best point under each of many rules in one pass over the scores.

    Points that the same rules admit form a cell, and only a cell's best can win.
    """

    def __init__(self, rules: Sequence[Rules]) -> None:
        admitted = np.array([rule.points() for rule in rules])
        signatures = np.array([row.tobytes().hex() for row in np.packbits(admitted.T, axis=1)])
        _, examples, cell_of = np.unique(signatures, return_index=True, return_inverse=True)
        self._admits_cell = admitted[:, examples]
        self._order = np.argsort(cell_of, kind="stable")
        self._sizes = np.bincount(cell_of)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._simplicity = _SIMPLICITY[self._order]

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """The distinct winners, best first."""
        scores = scores[self._order]
        tops = np.maximum.reduceat(scores, self._starts)
        tied = np.where(scores == np.repeat(tops, self._sizes), self._simplicity, len(scores))
        simplest = np.minimum.reduceat(tied, self._starts)
        ranked = np.lexsort([simplest, -tops])
        return _BY_SIMPLICITY[simplest[ranked[np.unique(self._admits_cell[:, ranked].argmax(axis=1))]]]


def describe_points(
    ensemble: HydrideEnsemble,
    pressures: np.ndarray,
    pairs: np.ndarray,
    points: np.ndarray,
    mean: np.ndarray,
    std: np.ndarray,
) -> pd.DataFrame:
    """A row per grid point. ``low`` and ``high`` bound the calibrated 90% interval."""
    numbers, symbols, percents = np.insert(pairs, 0, 1, axis=1), np.array(SYMBOLS), PERCENTS[points]
    low, high = ensemble.calibration_.interval(mean)
    return pd.DataFrame(
        {
            "pressure_gpa": pressures,
            "a": symbols[pairs[:, 0]],
            "b": symbols[pairs[:, 1]],
            "formula": written(pairs, percents),
            "reduced_formula": written(pairs, REDUCED[points]),
            "mean": mean,
            "std": std,
            "lower_ci": agreement_score(mean, std, len(ensemble.members)),
            "low": low,
            "high": high,
            "hydrogen_ratio": percents[:, 2] / percents[:, :2].sum(axis=1),
            "trained": ensemble.support_.trained(numbers),
            "support": ensemble.support_.flags(numbers, FRACTIONS[points], pressures),
        }
    )
