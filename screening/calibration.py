"""Intervals and probabilities from the errors made on chemical systems that the models never saw."""

from dataclasses import dataclass

import numpy as np

from cfr_core.errors import InputError
from cfr_core.regressors import conformal
from cfr_core.storage import storable

# Errors grow about as the square root of the predicted Tc, and do not vanish at 0 K.
_FLOOR_K = 5.0


def _error_scale(predicted: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(predicted, 0) + _FLOOR_K)


@storable
@dataclass(frozen=True)
class Calibration:
    """``errors``: held-out (reported − predicted) over the error scale, sorted."""

    errors: np.ndarray

    @classmethod
    def from_held_out(cls, tc: np.ndarray, predicted: np.ndarray) -> "Calibration":
        return cls(np.sort((tc - np.maximum(predicted, 0)) / _error_scale(predicted)))

    def interval(self, predicted: np.ndarray, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """Conformal limits with equal tails. They hold the prediction and stay above 0 K."""
        if not 0 < level < 1:
            raise InputError(f"The interval's level is {level}; it must lie between 0 and 1, such as 0.9.")
        outside = max(int((len(self.errors) + 1) * (1 - level) / 2 + 1e-9), 1)
        below, above = min(self.errors[outside - 1], 0), max(self.errors[-outside], 0)
        centre, scale = np.maximum(predicted, 0), _error_scale(predicted)
        return np.maximum(centre + below * scale, 0), centre + above * scale

    def probability_above(self, predicted: np.ndarray, threshold: float) -> np.ndarray:
        """The share of held-out errors that would put Tc at or above ``threshold``."""
        if threshold <= 0:
            return np.ones(len(predicted))
        needed = (threshold - np.maximum(predicted, 0)) / _error_scale(predicted)
        return conformal.Calibration(self.errors).chance_of_at_least(needed)
