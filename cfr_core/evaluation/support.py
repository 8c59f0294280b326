"""Whether the training data back a prediction: each model names its doubts, and the gravest is told."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike


def gravest(doubts: Mapping[str, np.ndarray], otherwise: str) -> np.ndarray:
    """For each row, the first of ``doubts`` whose mask holds it."""
    masks = np.array(list(doubts.values()), bool)
    return np.array([*doubts, otherwise], object)[np.where(masks.any(axis=0), masks.argmax(axis=0), -1)]


def is_outside(values: np.ndarray, low: ArrayLike, high: ArrayLike) -> np.ndarray:
    return np.less(values, low) | np.greater(values, high)
