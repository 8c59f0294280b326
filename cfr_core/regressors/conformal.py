"""Intervals and probabilities from the errors made on held-out rows."""

import math
from dataclasses import dataclass

import numpy as np

from cfr_core.errors import InputError
from cfr_core.storage import storable


@storable
@dataclass(frozen=True)
class Calibration:
    """``errors`` are measured minus predicted, sorted, each divided by its row's expected size of error."""

    errors: np.ndarray

    def can_back(self, level: float) -> bool:
        return level * (len(self.errors) + 1) - 1e-9 <= len(self.errors)

    def half_width(self, level: float) -> float:
        if not 0 < level < 1:
            raise InputError(f"The level must lie between 0 and 1, such as 0.9, not {level}.")
        rank = math.ceil(level * (len(self.errors) + 1) - 1e-9)
        if not self.can_back(level):
            raise InputError(
                f"{len(self.errors)} held-out rows are too few for a {level:.0%} "
                "interval. Lower the level or add rows."
            )
        return float(np.sort(np.abs(self.errors))[rank - 1])

    def chance_of_at_least(self, error: np.ndarray) -> np.ndarray:
        """Never quite 0 or 1, since a new row may exceed every error seen."""
        above = len(self.errors) - np.searchsorted(self.errors, error)
        return (above + 0.5) / (len(self.errors) + 1)
