"""Where to look: mixtures of elements, a doping template or a list, and numeric conditions.

A candidate is a row of whole numbers, so a space can be counted, sampled and walked without being listed.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Protocol

import numpy as np
import pandas as pd

from cfr_core.checks import require_number, require_whole
from cfr_core.errors import InputError
from cfr_core.formulas import SYMBOLS, parse_each
from cfr_core.prediction.series import DopingSeries
from cfr_core.tables.reading import LARGEST_VALUE

FORMULA = "formula"
MAX_ELEMENTS = 30
FINEST_STEP = 0.1
_MAX_STEPS = 1_000_000
_STRIDES = (1, 4, 16)
_CHUNK_ROWS = 2000
_SLACK = 1e-9
_NONE = re.compile(r"(?:[A-Z][a-z]?|\([^()]*\))0(?![0-9.])")
_ONE = re.compile(r"(?<=[A-Za-z)])1(?![0-9.])")


class _Part(Protocol):
    """One independent choice within a space, which takes ``width`` numbers of each candidate."""

    @property
    def size(self) -> float: ...
    @property
    def width(self) -> int: ...
    def every(self) -> np.ndarray: ...
    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray: ...
    def moves(self, points: np.ndarray) -> Iterator[np.ndarray]: ...
    def admits(self, points: np.ndarray) -> np.ndarray: ...


class _Numbered:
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
class Range(_Numbered):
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
        return int((self.high - self.low) / self.spacing + _SLACK) + 1 if self.low < self.high else 1

    def values(self, points: np.ndarray) -> np.ndarray:
        return np.round(self.low + points[:, 0] * float(self.spacing), 12)

    def moves(self, points: np.ndarray) -> Iterator[np.ndarray]:
        return (points + sign * stride for stride in _STRIDES for sign in (-1, 1))


def round_step(span: float) -> float:
    """1, 2 or 5 times a power of ten, which cuts the span into 10 to 25 steps."""
    if span <= 0:
        return 1.0
    power = math.floor(math.log10(span / 10) + _SLACK)
    return max(step for digit in (1, 2, 5) if (step := float(f"{digit}e{power}")) <= span / 10 * (1 + 1e-6))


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
        return np.array([np.ceil(low - _SLACK), np.floor(high + _SLACK)], int)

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
            for amount in (*_STRIDES, points[:, giver]):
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


@dataclass(frozen=True)
class Template:
    """A formula with one or two variables in its amounts.

    Parameters
    ----------
    pattern : str
        Such as ``Ba1-xKxFe2As2`` or ``FeSe1-x-yTexSy``.
    ranges : mapping of str to Range, optional
        By default a variable runs from 0 to 1, or until an amount runs out.

    Examples
    --------
    >>> Template("Ba1-xKxFe2As2").variables
    {'x': Range(low=0.0, high=1.0, step=None)}
    """

    pattern: str
    ranges: Mapping[str, Range] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in set(self.ranges) - set(self.series.variables):
            raise InputError(f"{self.series.pattern} has no variable {name}.")
        for name, values in self.variables.items():
            values.check(name)

    @cached_property
    def series(self) -> DopingSeries:
        return DopingSeries.parse(self.pattern, most_variables=2)

    @property
    def variables(self) -> dict[str, Range]:
        ends = zip(self.series.variables, self.series.largest, strict=True)
        return {name: self.ranges.get(name, Range(0.0, min(end, 1.0))) for name, end in ends}

    def formula(self, values: np.ndarray) -> str:
        """As a chemist writes it: BaFe2As2 at x = 0, and not Ba1K0Fe2As2."""
        return _ONE.sub("", _NONE.sub("", self.series.at(*values)))


@dataclass(frozen=True)
class Listed(_Numbered):
    """Candidates that are given one by one.

    Parameters
    ----------
    rows : DataFrame
        A ``formula`` column, any conditions that differ by row, and other columns to carry along.

    Examples
    --------
    >>> Listed(pd.DataFrame({"formula": ["Nb3Sn", "V3Si"]})).size
    2
    """

    rows: pd.DataFrame

    @property
    def size(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class Space:
    """Everything that the next samples may be.

    Parameters
    ----------
    chemistry : Mixtures, Template, Listed or None
        None for a table without formulas.
    conditions : mapping of str to Range, optional
        Numeric inputs, such as pressure, by their column names.
    without : tuple of str
        No sample may hold these elements.

    Examples
    --------
    >>> Space(Template("Ba1-xKxFe2As2"), {"pressure": Range(0, 4, 2)}).size
    33
    """

    chemistry: Mixtures | Template | Listed | None
    conditions: Mapping[str, Range] = field(default_factory=dict)
    without: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, values in self.conditions.items():
            values.check(name)
        if not self._parts or not self.size:
            raise InputError("There is nothing to choose from. Give elements, a template or a list.")

    @property
    def _variables(self) -> dict[str, Range]:
        return self.chemistry.variables if isinstance(self.chemistry, Template) else {}

    @cached_property
    def _parts(self) -> list[_Part]:
        first: list[_Part] = [self.chemistry] if isinstance(self.chemistry, Mixtures | Listed) else []
        return [*first, *self._variables.values(), *self.conditions.values()]

    @property
    def size(self) -> float:
        """How many candidates there are, before ``without`` and a template's own limits."""
        return math.prod(part.size for part in self._parts)

    def _split(self, points: np.ndarray) -> list[np.ndarray]:
        return np.split(points, np.cumsum([part.width for part in self._parts])[:-1], axis=1)

    def points(self, most: int) -> np.ndarray:
        """Every candidate or, if there are more than ``most``, an even sample that is always the same."""
        if self.size <= most:
            own = [part.every() for part in self._parts]
            combinations = np.indices([len(points) for points in own]).reshape(len(own), -1)
            return self._admitted(
                np.hstack([points[rows] for points, rows in zip(own, combinations, strict=True)])
            )
        rng = np.random.default_rng(0)
        return self._admitted(np.unique(np.hstack([part.sample(most, rng) for part in self._parts]), axis=0))

    def around(self, points: np.ndarray) -> np.ndarray:
        """The candidates one move away from any of these."""
        pieces, found = self._split(points), [points]
        for position, part in enumerate(self._parts):
            for moved in part.moves(pieces[position]):
                found.append(
                    np.hstack([*pieces[:position], moved, *pieces[position + 1 :]])[part.admits(moved)]
                )
        return self._admitted(np.unique(np.vstack(found), axis=0))

    def _admitted(self, points: np.ndarray) -> np.ndarray:
        if isinstance(self.chemistry, Template):
            points = points[self.chemistry.series.exists_at(self._values(points)[:, : len(self._variables)])]
        if self.chemistry and (self.without or isinstance(self.chemistry, Template)):
            compositions, unreadable = parse_each(self.table(points)[FORMULA])
            points = np.delete(points, list(unreadable), axis=0)[~compositions.contains(self.without)]
        return points

    def _values(self, points: np.ndarray) -> np.ndarray:
        """A column for each of the template's variables, then for each condition."""
        pairs = zip(self._parts, self._split(points), strict=True)
        columns = [part.values(own) for part, own in pairs if isinstance(part, Range)]
        return np.array(columns).reshape(len(columns), len(points)).T

    def table(self, points: np.ndarray) -> pd.DataFrame:
        """The candidates as a model takes them: ``formula``, and a column for each condition."""
        variables, conditions = np.split(self._values(points), [len(self._variables)], axis=1)
        match self.chemistry:
            case Mixtures():
                table = pd.DataFrame({FORMULA: self.chemistry.formulas(self._split(points)[0])})
            case Template():
                table = pd.DataFrame({FORMULA: [self.chemistry.formula(values) for values in variables]})
            case Listed():
                table = self.chemistry.rows.iloc[points[:, 0]].reset_index(drop=True)
            case None:
                table = pd.DataFrame(index=range(len(points)))
        table[list(self.conditions)] = conditions
        return table
