"""Mixtures of elements on a grid, counted and sampled without being listed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from cfr_core.checks import require_number, require_whole
from cfr_core.errors import InputError
from cfr_core.formulas import SYMBOLS
from cfr_core.planning.ranges import SLACK, STRIDES, Range

MAX_ELEMENTS = 30
FINEST_STEP = 0.1
_CHUNK_ROWS = 2000


@dataclass(frozen=True)
class Mixtures:
    """Every way to make up 100 atomic percent from some elements.

    Parameters
    ----------
    ranges : mapping of str to (float, float)
        The least and most of each element, in atomic percent. A least above 0 puts it in every sample.
    step : float
        Amounts are multiples of this, which must divide 100.
    max_elements : int, optional
        The most elements in one sample.

    Examples
    --------
    >>> Mixtures({"Nb": (0, 100), "Ti": (0, 100), "Zr": (0, 100)}, step=10).size
    66.0
    """

    ranges: Mapping[str, tuple[float, float]]
    step: float = 5.0
    max_elements: int | None = None

    def __post_init__(self) -> None:
        if not 2 <= self.width <= MAX_ELEMENTS:
            raise InputError(f"Choose 2 to {MAX_ELEMENTS} elements; there are {self.width}.")
        require_number("The step", self.step, FINEST_STEP, 50)
        if abs(self._units * self.step - 100) > 1e-6:
            raise InputError(
                f"A step of {self.step:g} at.% does not divide 100. Use one such as 1, 2.5 or 5."
            )
        require_whole("The most elements in a sample", self._most, 1, MAX_ELEMENTS)
        for (symbol, (low, high)), (least, most) in zip(self.ranges.items(), self._limits.T, strict=True):
            if least > most:
                raise InputError(
                    f"No multiple of {self.step:g} lies in {symbol}'s range, {low:g} to {high:g} at.%. "
                    "Widen it or use a finer step."
                )
        if not self.size:
            raise InputError(f"No sample fits these ranges: {self._contradiction()}")

    def _contradiction(self) -> str:
        least, most = self._limits * self.step
        if least.sum() > 100:
            return f"the least amounts add up to {least.sum():g} at.%. Lower them."
        if most.sum() < 100:
            return f"the largest amounts add up to only {most.sum():g} at.%. Raise them or add an element."
        if (required := np.count_nonzero(least)) > self._most:
            return f"{required} elements must be present, but a sample may hold {self._most}. Allow more."
        return f"{self._most} of these elements cannot add up to 100 at.%. Allow more, or raise the limits."

    @property
    def width(self) -> int:
        return len(self.ranges)

    @property
    def size(self) -> float:
        return float(self._ways[0, self._most, self._units])

    @property
    def _units(self) -> int:
        return round(100 / self.step)

    @property
    def _most(self) -> int:
        return self.width if self.max_elements is None else self.max_elements

    @cached_property
    def _limits(self) -> np.ndarray:
        """The least and the most steps of each element."""
        for symbol, (low, high) in self.ranges.items():
            if symbol not in SYMBOLS[1:]:
                raise InputError(f"{symbol} is not an element's symbol.")
            for end in (low, high):
                require_number(f"A limit of {symbol}, in at.%,", end, 0, 100)
            Range(low, high).check(symbol)
        low, high = np.array(list(self.ranges.values())).T / self.step
        return np.array([np.ceil(low - SLACK), np.floor(high + SLACK)], int)

    @cached_property
    def _ways(self) -> np.ndarray:
        """How many ways there are to finish a sample, by next element, places left and steps left."""
        ways = np.zeros((self.width + 1, self._most + 1, self._units + 1))
        ways[-1, :, 0] = 1
        for element in reversed(range(self.width)):
            least, most = self._limits[:, element]
            if least == 0:
                ways[element] += ways[element + 1]
            for amount in range(max(least, 1), most + 1):
                ways[element, 1:, amount:] += ways[element + 1, :-1, : self._units + 1 - amount]
        return ways

    def every(self) -> np.ndarray:
        return self._decode(np.arange(self.size))

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self._decode(np.zeros(count), rng)

    def _decode(self, ranks: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
        """The samples at these places in the list of all, or with ``rng`` as many drawn evenly from it."""
        points = np.empty((len(ranks), self.width), int)
        for start in range(0, len(ranks), _CHUNK_ROWS):
            rank = ranks[start : start + _CHUNK_ROWS]
            rows = np.arange(len(rank))
            places, left = np.full(len(rank), self._most), np.full(len(rank), self._units)
            for element, (least, most) in enumerate(self._limits.T):
                amounts = np.arange(least, most + 1)
                after = places[:, None] - (amounts > 0), left[:, None] - amounts
                ways = np.where((after[0] >= 0) & (after[1] >= 0), self._ways[element + 1][after], 0)
                totals = ways.cumsum(axis=1)
                if rng:
                    rank = rng.random(len(rows)) * totals[:, -1]
                chosen = (totals > rank[:, None]).argmax(axis=1)
                rank = rank - (totals - ways)[rows, chosen]
                places, left = after[0][rows, chosen], after[1][rows, chosen]
                points[start + rows, element] = amounts[chosen]
        return points

    def moves(self, points: np.ndarray) -> Iterator[np.ndarray]:
        """Some, or all, of one element is replaced by another."""
        for giver, taker in permutations(range(self.width), 2):
            for amount in (*STRIDES, points[:, giver]):
                moved = points.copy()
                moved[:, giver] -= amount
                moved[:, taker] += amount
                yield moved

    def admits(self, points: np.ndarray) -> np.ndarray:
        within = (points >= self._limits[0]) & (points <= self._limits[1])
        return within.all(axis=1) & (np.count_nonzero(points, axis=1) <= self._most)

    def formulas(self, points: np.ndarray) -> list[str]:
        texts = np.array(
            [
                ["", *(f"{symbol}{units * self.step:g}" for units in range(1, self._units)), symbol]
                for symbol in self.ranges
            ],
            object,
        )
        return ["".join(parts) for parts in texts[np.arange(self.width), points].tolist()]
