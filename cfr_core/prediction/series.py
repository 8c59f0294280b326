"""A doping series such as La2-xSrxCuO4, and the measurements that lie on it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cfr_core.errors import FormulaError
from cfr_core.formulas import parse_formula, parse_formulas, subscripted
from cfr_core.formulas.parser import MAX_FORMULA_LENGTH, normalise
from cfr_core.prediction.known import KnownRows
from cfr_core.prediction.model import Model
from cfr_core.prediction.nearest import nearest_compositions
from cfr_core.prediction.query import as_table, read_query

_NUMBER = r"[0-9]*\.?[0-9]+"
_AMOUNT = re.compile(
    rf"(?:(?P<base>{_NUMBER})\s*(?P<sign>[-+])\s*)?(?P<factor>{_NUMBER})?x(?:/(?P<divisor>[1-9][0-9]*))?"
)
_SUBSCRIPTS = str.maketrans("0123456789+-x", "₀₁₂₃₄₅₆₇₈₉₊₋ₓ")
_CURVE_STEPS = 121
_MATCHING_STEPS = 2001
_SAME_COMPOSITION = 5e-4


@dataclass(frozen=True)
class DopingSeries:
    """Each amount that holds x has the form ``a ± bx``, ``bx`` or ``x/2``."""

    pattern: str

    @classmethod
    def parse(cls, text: str) -> "DopingSeries":
        pattern = normalise(text[: MAX_FORMULA_LENGTH + 1])
        series = cls(pattern if "x" in pattern else pattern.replace("δ", "x"))
        if "x" not in series.pattern:
            raise FormulaError("A series needs an x in its amounts, as in La2-xSrxCuO4.")
        parse_formula(series.at(min(series.largest_x, 1) / 2))
        return series

    @property
    def largest_x(self) -> float:
        """Where the first amount runs out, if any does."""
        lines = map(_line, _AMOUNT.finditer(self.pattern))
        return min((-base / slope for base, slope in lines if slope < 0), default=np.inf)

    @property
    def subscripted(self) -> str:
        return subscripted(_AMOUNT.sub(lambda amount: amount[0].translate(_SUBSCRIPTS), self.pattern))

    def at(self, x: float) -> str:
        def amount(found: re.Match[str]) -> str:
            base, slope = _line(found)
            return np.format_float_positional(max(base + slope * x, 0), 6, trim="-")

        return _AMOUNT.sub(amount, self.pattern)

    def curve(
        self,
        model: Model,
        low: float,
        high: float,
        fixed: Mapping[str, float] | None = None,
        level: float = 0.9,
    ) -> pd.DataFrame:
        """The model's answers between two values of ``x``, with its numeric inputs at ``fixed``."""
        x = np.linspace(low, high, _CURVE_STEPS)
        query = read_query(as_table(map(self.at, x)), True, model.signature.units, fixed)
        return model.answer(query, level).assign(x=x[query.given.index - 1])

    def measured(self, known: KnownRows, low: float, high: float) -> pd.DataFrame:
        """The known rows on this series between two values of x: ``x``, ``formula`` and ``target``."""
        assert known.compositions is not None
        steps = np.linspace(low, high, _MATCHING_STEPS)
        line = parse_formulas(map(self.at, steps))
        candidates = np.flatnonzero(
            np.isin(known.compositions.numbers, [0, *np.unique(line.numbers)]).all(axis=1)
        )
        step, distance = (
            found[:, 0] for found in nearest_compositions(known.compositions.take(candidates), line, 1)
        )
        close = distance < _SAME_COMPOSITION
        rows = candidates[close]
        return pd.DataFrame(
            {"x": steps[step[close]], "formula": known.labels[rows], "target": known.target[rows]}
        )


def _line(amount: re.Match[str]) -> tuple[float, float]:
    slope = float(amount["factor"] or 1) / float(amount["divisor"] or 1)
    return float(amount["base"] or 0), -slope if amount["sign"] == "-" else slope
