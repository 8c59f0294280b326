"""How far the training data back a prediction."""

from dataclasses import dataclass

import numpy as np

from cfr_core.evaluation.support import gravest, is_outside
from cfr_core.formulas import SYMBOLS, Compositions

NEAR_GPA = 50.0
_PRESSURE_STEP_GPA = 10.0

PAIR_SEEN = "pair seen near this pressure"
ELEMENTS_SEEN = "elements seen"
RATIO_OUTSIDE = "hydrogen ratio outside the data"
PRESSURE_OUTSIDE = "pressure outside the data"
ELEMENT_UNSEEN = "element unseen"
OUT_OF_SCOPE = "not a binary or ternary hydride"


def is_in_scope(numbers: np.ndarray) -> np.ndarray:
    """Whether each row of ascending atomic numbers is H with one or two other elements."""
    return (numbers[:, 0] == 1) & np.isin((numbers > 1).sum(axis=1), (1, 2))


def _system_codes(numbers: np.ndarray) -> np.ndarray:
    """One number for the two elements after H."""
    padded = np.pad(numbers, ((0, 0), (0, 2)))
    return padded[:, 1] * len(SYMBOLS) + padded[:, 2]


def _hydrogen_ratios(fractions: np.ndarray) -> np.ndarray:
    return np.round(fractions[:, 0] / np.maximum(fractions[:, 1:].sum(axis=1), 1e-9), 6)


@dataclass(frozen=True)
class Support:
    """A coarse summary of the training data; the rows cannot be recovered from it.

    ``visits`` has a row per system code and pressure (to 10 GPa); ``element_rows`` is indexed by Z.
    """

    visits: np.ndarray
    element_rows: np.ndarray
    pressure_range: tuple[float, float]
    ratio_range: tuple[float, float]

    @classmethod
    def from_training(cls, compositions: Compositions, pressures: np.ndarray) -> "Support":
        coarse = np.round(pressures / _PRESSURE_STEP_GPA) * _PRESSURE_STEP_GPA
        ratios = _hydrogen_ratios(compositions.fractions)
        return cls(
            np.unique(np.column_stack([_system_codes(compositions.numbers), coarse]), axis=0),
            np.bincount(compositions.numbers[compositions.numbers > 0], minlength=len(SYMBOLS)),
            (float(pressures.min()), float(pressures.max())),
            (float(ratios.min()), float(ratios.max())),
        )

    def trained(self, numbers: np.ndarray) -> np.ndarray:
        """Whether each row's system is in the training data, at any pressure."""
        return np.isin(_system_codes(numbers), self.visits[:, 0])

    def flags(self, numbers: np.ndarray, fractions: np.ndarray, pressures: np.ndarray) -> np.ndarray:
        """The most serious flag that applies to each row."""
        # Systems lie far apart on this one axis, so a window around a query stays inside its system.
        visited, asked = self.visits @ [1e5, 1], _system_codes(numbers) * 1e5 + pressures
        near = np.searchsorted(visited, asked + NEAR_GPA, "right") > np.searchsorted(
            visited, asked - NEAR_GPA
        )
        ratios = _hydrogen_ratios(fractions)
        conditions = {
            OUT_OF_SCOPE: ~is_in_scope(numbers),
            ELEMENT_UNSEEN: ((self.element_rows[numbers] == 0) & (numbers > 0)).any(axis=1),
            PRESSURE_OUTSIDE: is_outside(pressures, *self.pressure_range),
            RATIO_OUTSIDE: is_outside(ratios, *self.ratio_range),
            PAIR_SEEN: near,
        }
        return gravest(conditions, ELEMENTS_SEEN)
