"""The lowest pressure at which a hydride would be reported.

Tc is published only where a phase was found stable, so the Tc model never learns that LaH10 cannot exist
at 0 GPa. This is evidence about the literature, not a stability calculation.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cfr_core.evaluation.scores import error_scores
from cfr_core.evaluation.splits import grouped_folds
from cfr_core.formulas import Compositions
from cfr_core.regressors.forest import TreeGrower, Trees
from screening.model.physical import physical_features

# How far below its estimated lowest pressure a compound is still plausible. Tc rises with hydrogen,
# so a search crowds into this margin.
MARGIN_GPA = 15.0
_TREES = 40
_USEFUL_ERROR_SHARE = 0.8


def hydrogen_ratios(fractions: np.ndarray) -> np.ndarray:
    """H atoms per host atom, for fractions that begin with hydrogen's."""
    return np.round(fractions[:, 0] / np.maximum(fractions[:, 1:].sum(axis=1), 1e-9), 6)


def _inputs(numbers: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    return np.array(physical_features(numbers.T, fractions.T), np.float32).T


def _grow(inputs: np.ndarray, lowest: np.ndarray, random: np.random.Generator) -> Trees:
    """Each row counts twice, so that it gets its own leaf and a reported compound its own pressure back."""
    return TreeGrower(inputs.repeat(2, axis=0), random).forest(lowest.repeat(2), _TREES)


def _estimate(trees: Trees, inputs: np.ndarray) -> np.ndarray:
    """Reports cluster at 0 GPa and above 100: the mean falls between the two, and the median jumps."""
    votes = trees(inputs)
    return (votes.mean + votes.median) / 2


@dataclass(frozen=True)
class PressureModel:
    """Extra trees on the physical features, and the edge of the reports in hydrogen content and pressure.

    Nothing richer than ``ratios[k - 1]`` is reported below ``floors[k]``. The errors are mean absolute
    ones in GPa, on unseen systems: of all compounds, of those not reported at 0 GPa, and of the median.
    """

    trees: Trees
    ratios: np.ndarray
    floors: np.ndarray
    error: float
    error_under_pressure: float
    baseline_error: float

    @classmethod
    def from_training(cls, compositions: Compositions, pressures: np.ndarray, seed: int) -> "PressureModel":
        rows = pd.Series(pressures).groupby(compositions.keys).idxmin().to_numpy()
        compounds, lowest = compositions.take(rows), pressures[rows]
        inputs, random = _inputs(compounds.numbers, compounds.fractions), np.random.default_rng(seed)
        held_out, median = np.empty((2, len(rows)))
        for held in grouped_folds(compounds.systems, seed, even=True):
            trees = _grow(inputs[~held], lowest[~held], random)
            held_out[held] = _estimate(trees, inputs[held])
            median[held] = np.median(lowest[~held])
        by_ratio = pd.Series(lowest).groupby(hydrogen_ratios(compounds.fractions)).min()
        edge = by_ratio[::-1].cummin().drop_duplicates()[::-1]
        misses = pd.Series(np.abs(held_out - lowest))
        return cls(
            _grow(inputs, lowest, random),
            edge.index.to_numpy(),
            edge.to_numpy(),
            float(misses.mean()),
            float(misses[lowest > 0].mean()),
            error_scores(lowest, median)["mae"],
        )

    @property
    def is_informative(self) -> bool:
        """A table calculated at fixed pressures, stable or not, says nothing of where compounds exist."""
        return self.error < _USEFUL_ERROR_SHARE * self.baseline_error

    def floor(self, ratios: np.ndarray) -> np.ndarray:
        """The lowest pressure at which anything with at least this many H per host atom is reported."""
        return self.floors[np.minimum(np.searchsorted(self.ratios, ratios), len(self.floors) - 1)]

    def lowest(self, numbers: np.ndarray, fractions: np.ndarray) -> np.ndarray:
        """In whole GPa, for rows of ascending atomic numbers and their fractions."""
        if not len(numbers):
            return np.empty(0)
        estimate = _estimate(self.trees, _inputs(numbers, fractions))
        return np.round(np.maximum(estimate, self.floor(hydrogen_ratios(fractions))))
