"""Evenly spaced values of a condition or of a template's variable."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cfr_core.checks import require_number
from cfr_core.errors import InputError
from cfr_core.tables.reading import LARGEST_VALUE

STRIDES = (1, 4, 16)
SLACK = 1e-9
_MAX_STEPS = 1_000_000


class Numbered:
    """A part whose candidates are the numbers below ``size``."""

    width = 1

    @property
    def size(self) -> int:
        raise NotImplementedError

    def every(self) -> np.ndarray:
        return np.arange(self.size)[:, None]

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return rng.integers(self.size, size=(count, 1))

    def moves(self, points: np.ndarray) -> Iterator[np.ndarray]:
        return iter(())

    def admits(self, points: np.ndarray) -> np.ndarray:
        return (points[:, 0] >= 0) & (points[:, 0] < self.size)


@dataclass(frozen=True)
class Range(Numbered):
    """The values from ``low`` to ``high``.

    Parameters
    ----------
    low, high : float
        Equal for a fixed value.
    step : float, optional
        By default a round number that gives 10 to 25 steps.

    Examples
    --------
    >>> Range(600, 900, 50).size
    7
    """

    low: float
    high: float
    step: float | None = None

    def check(self, name: str) -> None:
        for end in (self.low, self.high):
            require_number(f"A limit of {name}", end, -LARGEST_VALUE, LARGEST_VALUE)
        if self.low > self.high:
            raise InputError(
                f"{name} runs from {self.low:g} down to {self.high:g}. Put the lower limit first."
            )
        if self.low < self.high:
            require_number(
                f"The step of {name}", self.spacing, (self.high - self.low) / _MAX_STEPS, LARGEST_VALUE
            )

    @property
    def spacing(self) -> float:
        return round_step(self.high - self.low) if self.step is None else self.step

    @property
    def size(self) -> int:
        return int((self.high - self.low) / self.spacing + SLACK) + 1 if self.low < self.high else 1

    def values(self, points: np.ndarray) -> np.ndarray:
        return np.round(self.low + points[:, 0] * float(self.spacing), 12)

    def moves(self, points: np.ndarray) -> Iterator[np.ndarray]:
        return (points + sign * stride for stride in STRIDES for sign in (-1, 1))


def round_step(span: float) -> float:
    """1, 2 or 5 times a power of ten, which cuts the span into 10 to 25 steps."""
    if span <= 0:
        return 1.0
    power = math.floor(math.log10(span / 10) + SLACK)
    return max(step for digit in (1, 2, 5) if (step := float(f"{digit}e{power}")) <= span / 10 * (1 + 1e-6))
