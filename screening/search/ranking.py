"""Picking the best points of a triangle, and describing them as rows of a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cfr_core.formulas import SYMBOLS
from screening.model.ensemble import HydrideEnsemble
from screening.search.grid import PAPER_GRID, Grid, written
from screening.search.rules import Rules


class BestPoints:
    """Finds the best point under each of many rules in one pass over the scores.

    Points that the same rules admit form a cell, and only a cell's best can win.
    """

    def __init__(self, rules: Sequence[Rules], grid: Grid = PAPER_GRID) -> None:
        admitted = np.array([rule.points(grid) for rule in rules])
        signatures = np.array([row.tobytes().hex() for row in np.packbits(admitted.T, axis=1)])
        _, examples, cell_of = np.unique(signatures, return_index=True, return_inverse=True)
        self._admits_cell = admitted[:, examples]
        self._order = np.argsort(cell_of, kind="stable")
        self._sizes = np.bincount(cell_of)
        self._starts = np.cumsum(self._sizes) - self._sizes
        # Trees predict one value over whole patches; of tied points, the simplest formula wins.
        self._by_simplicity = np.lexsort([grid.reduced[:, 0], grid.reduced[:, 2], grid.host_atoms])
        self._simplicity = np.argsort(self._by_simplicity)[self._order]

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """The distinct winners, best first."""
        scores = scores[self._order]
        tops = np.maximum.reduceat(scores, self._starts)
        tied = np.where(scores == np.repeat(tops, self._sizes), self._simplicity, len(scores))
        simplest = np.minimum.reduceat(tied, self._starts)
        ranked = np.lexsort([simplest, -tops])
        return self._by_simplicity[simplest[ranked[np.unique(self._admits_cell[:, ranked].argmax(axis=1))]]]


def describe_points(
    ensemble: HydrideEnsemble,
    pressures: np.ndarray,
    pairs: np.ndarray,
    points: np.ndarray,
    mean: np.ndarray,
    std: np.ndarray,
    grid: Grid = PAPER_GRID,
    lowest: np.ndarray | None = None,
) -> pd.DataFrame:
    """A row per grid point, with the columns of `HydrideEnsemble.estimate`."""
    numbers, symbols = np.insert(pairs, 0, 1, axis=1), np.array(SYMBOLS)
    estimates = ensemble.describe(numbers, grid.fractions[points], pressures, mean, std, lowest=lowest)
    return pd.DataFrame(
        {
            "pressure_gpa": pressures,
            "a": symbols[pairs[:, 0]],
            "b": symbols[pairs[:, 1]],
            "formula": written(pairs, grid.amounts[points]),
            "reduced_formula": written(pairs, grid.reduced[points]),
            **estimates,
            "hydrogen_ratio": grid.hydrogen_ratios[points],
            "trained": ensemble.support_.trained(numbers),
        }
    )
