"""Corrected Tc, intervals and probabilities, from the errors made on systems that the models never saw."""

from dataclasses import dataclass, replace

import numpy as np

from cfr_core.evaluation.intervals import Calibration

# Errors grow as this power of the predicted Tc, and do not vanish at 0 K.
_POWER, _FLOOR_K = 0.7, 5.0
_TOP_SHARE, _MIN_TOP_ROWS = 0.02, 5
_MIN_SLOPE = 0.25  # above 0, so that the correction keeps the order


@dataclass(frozen=True)
class TcCalibration(Calibration):
    """``errors``: held-out (reported − corrected) over the error scale, sorted.

    The highest predictions are the most optimistic: of each kelvin above ``knee``, only ``slope`` holds.
    Intervals and probabilities take corrected predictions.
    """

    knee: float = 0.0
    slope: float = 1.0
    power: float = _POWER

    @classmethod
    def from_held_out(cls, tc: np.ndarray, predicted: np.ndarray) -> "TcCalibration":
        predicted = np.maximum(predicted, 0)
        top = np.argsort(predicted)[-max(_MIN_TOP_ROWS, round(_TOP_SHARE * len(tc))) :]
        knee = float(predicted[top[0]])
        promised, found = predicted[top] - knee, tc[top] - knee
        slope = promised @ found / (promised @ promised) if promised.any() else 1.0
        curve = cls(np.empty(0), knee, float(np.clip(slope, _MIN_SLOPE, 1)))
        corrected = curve.corrected(predicted)
        return replace(curve, errors=np.sort((tc - corrected) / curve._error_scale(corrected)))

    def corrected(self, predicted: np.ndarray, is_fitted: np.ndarray | bool = False) -> np.ndarray:
        """Never below 0 K. A compound that the models were fitted to is no guess, and is not lowered."""
        excess = np.where(is_fitted, 0, np.maximum(predicted - self.knee, 0))
        return np.maximum(predicted - (1 - self.slope) * excess, 0)

    def interval(self, predicted: np.ndarray, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """Conformal limits with equal tails. They hold the prediction and stay above 0 K."""
        below, above = self.equal_tails(level)
        scale = self._error_scale(predicted)
        return np.maximum(predicted + below * scale, 0), predicted + above * scale

    def probability_above(self, predicted: np.ndarray, threshold: float) -> np.ndarray:
        """The share of held-out errors that would put Tc at or above ``threshold``."""
        if threshold <= 0:
            return np.ones(len(predicted))
        return self.chance_of_at_least((threshold - predicted) / self._error_scale(predicted))

    def _error_scale(self, predicted: np.ndarray) -> np.ndarray:
        return (predicted + _FLOOR_K) ** self.power
