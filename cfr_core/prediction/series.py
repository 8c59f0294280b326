"""A doping series such as La2-xSrxCuO4, and the measurements that lie on it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product, starmap

import numpy as np
import pandas as pd

from cfr_core.datasets.literature import measured
from cfr_core.errors import FormulaError
from cfr_core.formulas import Compositions, parse_each, parse_formula, parse_formulas, subscripted
from cfr_core.formulas.nearest import nearest_compositions
from cfr_core.formulas.parser import MAX_FORMULA_LENGTH, normalise
from cfr_core.prediction.known import KnownRows
from cfr_core.prediction.model import Model
from cfr_core.prediction.query import as_table, read_query
from cfr_core.prediction.verdicts import LIKELY

_NUMBER = r"[0-9]*\.?[0-9]+"
_VARIABLE = re.compile(r"[xzδ]|(?<!D)y")  # Dy is dysprosium
_TERM = re.compile(
    rf"(?P<sign>[-+]?)\s*(?P<factor>{_NUMBER})?(?P<name>{_VARIABLE.pattern})(?:/(?P<divisor>[1-9][0-9]*))?"
)
_UNSIGNED = rf"(?:{_NUMBER})?(?:{_VARIABLE.pattern})(?:/[1-9][0-9]*)?"
_AMOUNT = re.compile(
    rf"(?:(?P<base>{_NUMBER})\s*(?=[-+]))?(?P<terms>(?(base)[-+]\s*){_UNSIGNED}(?:\s*[-+]\s*{_UNSIGNED})*)"
)
_SUBSCRIPTS = str.maketrans("0123456789+-x", "₀₁₂₃₄₅₆₇₈₉₊₋ₓ")
_CURVE_STEPS = 121
# By the number of variables: the steps along each, and how close a composition must come to one.
_MATCHING = {1: (2001, 5e-4), 2: (81, 5e-3)}


@dataclass(frozen=True)
class DopingSeries:
    """Each amount that holds a variable has a form such as ``a ± bx``, ``x/2`` or ``1-x-y``."""

    pattern: str

    @classmethod
    def parse(cls, text: str, most_variables: int = 1) -> "DopingSeries":
        """The variables may be x, y, z or δ. One that stands alone is renamed x."""
        series = cls(normalise(text[: MAX_FORMULA_LENGTH + 1]))
        count = len(series.variables)
        if not count:
            raise FormulaError("A series needs an x in its amounts, as in La2-xSrxCuO4.")
        if count > most_variables:
            raise FormulaError(
                f"This series has {count} variables ({', '.join(series.variables)}), and the limit here "
                f"is {most_variables}. Put numbers in place of the rest."
            )
        series = cls(_VARIABLE.sub("x", series.pattern)) if count == 1 else series
        parse_formula(series.at(*(min(end, 1) / 3 for end in series.largest)))
        return series

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(sorted(set(_VARIABLE.findall(self.pattern))))

    @cached_property
    def _lines(self) -> np.ndarray:
        """A row per amount that varies: its base, then its slope in each variable."""
        amounts = list(_AMOUNT.finditer(self.pattern))
        lines = np.zeros((len(amounts), 1 + len(self.variables)))
        for line, amount in zip(lines, amounts, strict=True):
            line[0] = float(amount["base"] or 0)
            for term in _TERM.finditer(amount["terms"]):
                size = float(term["sign"] + (term["factor"] or "1")) / float(term["divisor"] or 1)
                line[1 + self.variables.index(term["name"])] += size
        return lines

    @property
    def largest(self) -> tuple[float, ...]:
        """For each variable, with the other at 0: where the first amount runs out, if any does."""
        bases, *slopes = self._lines.T
        return tuple(float(np.min(-bases[own < 0] / own[own < 0], initial=np.inf)) for own in slopes)

    @property
    def largest_x(self) -> float:
        return self.largest[0]

    @property
    def subscripted(self) -> str:
        return subscripted(_AMOUNT.sub(lambda amount: amount[0].translate(_SUBSCRIPTS), self.pattern))

    def exists_at(self, values: np.ndarray) -> np.ndarray:
        """For each row of values of the variables, whether no amount is negative."""
        return (self._lines[:, 0] + values @ self._lines[:, 1:].T > -1e-9).all(axis=1)

    def at(self, *values: float) -> str:
        amounts = iter(np.maximum(self._lines @ [1, *values], 0))
        return _AMOUNT.sub(lambda _: np.format_float_positional(next(amounts), 6, trim="-"), self.pattern)

    def curve(
        self,
        model: Model,
        low: float,
        high: float,
        fixed: Mapping[str, float] | None = None,
        level: float = 0.9,
    ) -> pd.DataFrame:
        """The model's answers between two values of ``x``, with its numeric inputs at ``fixed``.

        Where superconductivity is less likely than not, the value and interval are 0 K.
        """
        x = np.linspace(low, high, _CURVE_STEPS)
        query = read_query(as_table(map(self.at, x)), True, model.signature.units, fixed)
        curve = model.answer(query, level).assign(x=x[query.given.index - 1])
        if "chance" in curve:
            curve.loc[curve["chance"] < LIKELY, ["value", "low", "high"]] = 0.0
        return curve

    def locate(self, compositions: Compositions, ranges: Sequence[tuple[float, float]]) -> np.ndarray:
        """The variables' values for each composition; NaN if it is not on the series within ``ranges``."""
        steps, tolerance = _MATCHING[len(ranges)]
        grid = np.array(list(product(*(np.linspace(low, high, steps) for low, high in ranges))))
        grid = grid[self.exists_at(grid)]
        series, empty = parse_each(starmap(self.at, grid))
        grid = np.delete(grid, list(empty), axis=0)
        places = np.full((len(compositions), len(ranges)), np.nan)
        rows = np.flatnonzero(np.isin(compositions.numbers, [0, *np.unique(series.numbers)]).all(axis=1))
        if len(grid):
            step, distance = (
                found[:, 0] for found in nearest_compositions(compositions.take(rows), series, 1)
            )
            places[rows[distance < tolerance]] = grid[step[distance < tolerance]]
        return places

    def published(self, low: float, high: float) -> pd.DataFrame:
        """The literature's reports on this series between two values of x: ``x``, then as in ``measured``."""
        elements = parse_formula(self.at(min(self.largest_x, 1) / 3))
        reports = measured(system="-".join(elements), within=True).query("nominal != ''")
        x = self.locate(parse_formulas(reports["nominal"]), [(low, high)])[:, 0]
        return reports.assign(x=x).dropna(subset="x").sort_values("x", ignore_index=True)

    def measured(self, known: KnownRows, low: float, high: float) -> pd.DataFrame:
        """The known rows on this series between two values of x: ``x``, ``formula`` and ``target``."""
        assert known.compositions is not None
        x = self.locate(known.compositions, [(low, high)])[:, 0]
        rows = np.isfinite(x)
        return pd.DataFrame({"x": x[rows], "formula": known.labels[rows], "target": known.target[rows]})
