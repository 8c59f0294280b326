"""The lowest value that a target can take."""

import numpy as np

# Their zero is only a convention.
_RELATIVE_UNITS = ("°C", "°F", "dB")


def natural_floor(target: np.ndarray, unit: str = "") -> float | None:
    """0 for a quantity that was never measured negative, such as a Tc or a strength."""
    return 0.0 if np.all(target >= 0) and unit not in _RELATIVE_UNITS else None


def floored(values: np.ndarray, floor: float | None) -> np.ndarray:
    return values if floor is None else np.maximum(values, floor)
