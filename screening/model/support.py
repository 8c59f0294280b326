"""How far the training data back a prediction."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from cfr_core.evaluation.support import gravest, is_outside
from cfr_core.formulas import SYMBOLS, Compositions
from screening.model.pressure import MARGIN_GPA, hydrogen_ratios

NEAR_GPA = 50.0
_PRESSURE_STEP_GPA = 10.0


class Backing(StrEnum):
    """What the data say of a compound at a pressure, gravest first. The last two count as supported.

    Examples
    --------
    >>> from screening import Backing, HydrideEnsemble
    >>> HydrideEnsemble.bundled().support(["LaH10"], 0)[0] == Backing.TOO_RICH
    True
    """

    OUT_OF_SCOPE = "not a binary or ternary hydride"
    ELEMENT_UNSEEN = "element unseen"
    PRESSURE_OUTSIDE = "pressure outside the data"
    RATIO_OUTSIDE = "hydrogen ratio outside the data"
    TOO_RICH = "too rich in hydrogen for this pressure"
    PRESSURE_TOO_LOW = "far below its lowest pressure"
    PAIR_SEEN = "pair seen near this pressure"
    ELEMENTS_SEEN = "elements seen"


SUPPORTED = (Backing.PAIR_SEEN, Backing.ELEMENTS_SEEN)


def support_in_words(estimates: pd.DataFrame) -> list[str]:
    """Each row's ``support``, with the pressure that it speaks of."""
    sentences = {
        Backing.TOO_RICH: "nothing this rich in hydrogen is reported below {floor:.0f} GPa",
        Backing.PRESSURE_TOO_LOW: "likely needs about {lowest:.0f} GPa",
    }
    rows = estimates[["support", "floor_pressure_gpa", "lowest_pressure_gpa"]].to_numpy().tolist()
    return [
        sentences.get(flag, flag).format(floor=floor, lowest=round(lowest, -1))
        for flag, floor, lowest in rows
    ]


def is_in_scope(numbers: np.ndarray) -> np.ndarray:
    """Whether each row of ascending atomic numbers is H with one or two other elements."""
    return (numbers[:, 0] == 1) & np.isin((numbers > 1).sum(axis=1), (1, 2))


def _system_codes(numbers: np.ndarray) -> np.ndarray:
    """One number for the two elements after H."""
    padded = np.pad(numbers, ((0, 0), (0, 2)))
    return padded[:, 1] * len(SYMBOLS) + padded[:, 2]


def _compound_codes(numbers: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """One number for the system and, in millionths, the fractions of H and the next element."""
    millionths = np.round(np.pad(fractions, ((0, 0), (0, 1)))[:, :2] * 1e6).astype(np.int64)
    return (_system_codes(numbers) * 10**6 + millionths[:, 0]) * 10**6 + millionths[:, 1]


@dataclass(frozen=True)
class Support:
    """A coarse summary of the training data; the rows cannot be recovered from it.

    ``visits`` has a row per system code and pressure (to 10 GPa); ``element_rows`` is indexed by Z.
    ``compounds`` has a code for each composition.
    """

    visits: np.ndarray
    element_rows: np.ndarray
    pressure_range: tuple[float, float]
    ratio_range: tuple[float, float]
    compounds: np.ndarray

    @classmethod
    def from_training(cls, compositions: Compositions, pressures: np.ndarray) -> "Support":
        coarse = np.round(pressures / _PRESSURE_STEP_GPA) * _PRESSURE_STEP_GPA
        ratios = hydrogen_ratios(compositions.fractions)
        return cls(
            np.unique(np.column_stack([_system_codes(compositions.numbers), coarse]), axis=0),
            np.bincount(compositions.numbers[compositions.numbers > 0], minlength=len(SYMBOLS)),
            (float(pressures.min()), float(pressures.max())),
            (float(ratios.min()), float(ratios.max())),
            np.unique(_compound_codes(compositions.numbers, compositions.fractions)),
        )

    def trained(self, numbers: np.ndarray) -> np.ndarray:
        """Whether each row's system is in the training data, at any pressure."""
        return np.isin(_system_codes(numbers), self.visits[:, 0])

    def holds(self, numbers: np.ndarray, fractions: np.ndarray) -> np.ndarray:
        """Whether each compound is in the training data, at any pressure."""
        return np.isin(_compound_codes(numbers, fractions), self.compounds)

    def doubts(
        self, ratios: np.ndarray, pressures: np.ndarray, floor: np.ndarray, lowest: np.ndarray
    ) -> dict[str, np.ndarray]:
        """What makes a composition implausible at a pressure, given `PressureModel`'s floor and estimate."""
        doubts = {
            Backing.PRESSURE_OUTSIDE: is_outside(pressures, *self.pressure_range),
            Backing.RATIO_OUTSIDE: is_outside(ratios, *self.ratio_range),
            Backing.TOO_RICH: pressures < floor,
            Backing.PRESSURE_TOO_LOW: pressures < lowest - MARGIN_GPA,
        }
        return dict(zip(doubts, np.broadcast_arrays(*doubts.values()), strict=True))

    def flags(self, numbers: np.ndarray, pressures: np.ndarray, doubts: dict[str, np.ndarray]) -> np.ndarray:
        """The gravest `Backing` that applies to each row."""
        # Systems lie far apart on this one axis, so a window around a query stays inside its system.
        visited, asked = self.visits @ [1e5, 1], _system_codes(numbers) * 1e5 + pressures
        near = np.searchsorted(visited, asked + NEAR_GPA, "right") > np.searchsorted(
            visited, asked - NEAR_GPA
        )
        conditions = {
            Backing.OUT_OF_SCOPE: ~is_in_scope(numbers),
            Backing.ELEMENT_UNSEEN: ((self.element_rows[numbers] == 0) & (numbers > 0)).any(axis=1),
            **doubts,
            Backing.PAIR_SEEN: near,
        }
        return gravest(conditions, Backing.ELEMENTS_SEEN)
