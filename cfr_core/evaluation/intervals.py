"""Intervals and probabilities from the errors made on held-out rows."""

from dataclasses import dataclass

import numpy as np

from cfr_core.errors import InputError


@dataclass(frozen=True)
class Calibration:
    """``errors`` are measured minus predicted, sorted, each divided by its row's expected size of error."""

    errors: np.ndarray

    def can_back(self, level: float, tails: int = 1) -> bool:
        """Whether there are errors enough to place the ends of an interval, judged on 1 or 2 tails."""
        if not 0 < level < 1:
            raise InputError(f"The level must lie between 0 and 1, such as 0.9, not {level}.")
        return self._beyond(level, tails) > 0

    def half_width(self, level: float) -> float:
        return float(np.sort(np.abs(self.errors))[-self._rank(level, 1)])

    def equal_tails(self, level: float) -> tuple[float, float]:
        """The errors at the two ends of an interval, which always holds the prediction."""
        rank = self._rank(level, 2)
        return min(self.errors[rank - 1], 0), max(self.errors[-rank], 0)

    def _beyond(self, level: float, tails: int) -> int:
        return int((len(self.errors) + 1) * (1 - level) / tails + 1e-9)

    def _rank(self, level: float, tails: int) -> int:
        if not self.can_back(level, tails):
            raise InputError(
                f"{len(self.errors)} held-out rows are too few for a {100 * level:g}% "
                "interval. Lower the level or add rows."
            )
        return self._beyond(level, tails)

    def chance_of_at_least(self, error: np.ndarray) -> np.ndarray:
        """Never quite 0 or 1, since a new row may exceed every error seen."""
        above = len(self.errors) - np.searchsorted(self.errors, error)
        return (above + 0.5) / (len(self.errors) + 1)
