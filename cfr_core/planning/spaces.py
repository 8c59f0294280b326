"""Where to look: mixtures of elements, a doping template or a list, and numeric conditions.

A candidate is a row of whole numbers, so a space can be counted, sampled and walked without being listed.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from cfr_core.errors import InputError
from cfr_core.formulas import parse_each
from cfr_core.planning.mixtures import Mixtures
from cfr_core.planning.ranges import Numbered, Range
from cfr_core.prediction.series import DopingSeries

FORMULA = "formula"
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
class Listed(Numbered):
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
