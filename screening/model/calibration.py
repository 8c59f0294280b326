"""Intervals and probabilities from the errors made on chemical systems that the models never saw."""

from dataclasses import dataclass

import numpy as np

from cfr_core.evaluation.intervals import Calibration

# Errors grow about as the square root of the predicted Tc, and do not vanish at 0 K.
_FLOOR_K = 5.0


def _error_scale(predicted: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(predicted, 0) + _FLOOR_K)


@dataclass(frozen=True)
class TcCalibration(Calibration):
    """``errors``: held-out (reported − predicted) over the error scale, sorted."""

    @classmethod
    def from_held_out(cls, tc: np.ndarray, predicted: np.ndarray) -> "TcCalibration":
        return cls(np.sort((tc - np.maximum(predicted, 0)) / _error_scale(predicted)))

    def interval(self, predicted: np.ndarray, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """Conformal limits with equal tails. They hold the prediction and stay above 0 K."""
        below, above = self.equal_tails(level)
        centre, scale = np.maximum(predicted, 0), _error_scale(predicted)
        return np.maximum(centre + below * scale, 0), centre + above * scale

    def probability_above(self, predicted: np.ndarray, threshold: float) -> np.ndarray:
        """The share of held-out errors that would put Tc at or above ``threshold``."""
        if threshold <= 0:
            return np.ones(len(predicted))
        needed = (threshold - np.maximum(predicted, 0)) / _error_scale(predicted)
        return self.chance_of_at_least(needed)
