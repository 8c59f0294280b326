"""One pair of elements in full: its triangle at any pressure, and the known compounds on it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cfr_core.formulas import SYMBOLS, parse_formulas
from screening.model.ensemble import HydrideEnsemble
from screening.model.features import checked_pressures
from screening.model.support import NEAR_GPA
from screening.search.grid import element_pairs
from screening.search.ranking import BestPoints, describe_points
from screening.search.rules import Rules

PERCENT_COLUMNS = ["a_percent", "b_percent", "h_percent"]
_CURVE_STEP_GPA, _CURVE_END_GPA = 10, 500


@dataclass(frozen=True)
class Triangle:
    """``points`` has a row per entry of ``grid.PERCENTS``; ``a`` is the element of lower atomic number."""

    a: str
    b: str
    pressure: float
    points: pd.DataFrame

    def best(self, rules: Rules | None = None) -> pd.Series:
        """The row with the paper's best score, of those that the rules' composition limits admit."""
        return self.points.iloc[BestPoints([rules or Rules()])(self.points["lower_ci"].to_numpy())[0]]

    def known(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The reports in A–H, B–H or A–B–H near this pressure, with their percent of A, B and H."""
        compounds = parse_formulas(rows["formula"])
        inside = ~compounds.contains(set(SYMBOLS[2:]) - {self.a, self.b})
        near = rows.assign(gap=(rows["pressure_gpa"] - self.pressure).abs(), key=compounds.keys)[inside]
        near = near[near["gap"] <= NEAR_GPA].sort_values("gap", kind="stable")
        nearest = near.drop_duplicates("key").drop(columns=["gap", "key"])
        return nearest.assign(**dict(zip(PERCENT_COLUMNS, self.percents(nearest["formula"]).T, strict=True)))

    def percents(self, formulas: Iterable[str]) -> np.ndarray:
        """Each formula's atomic percent of A, B and H."""
        columns = [SYMBOLS.index(symbol) - 1 for symbol in (self.a, self.b, "H")]
        return 100 * parse_formulas(formulas).element_fractions()[:, columns].astype(float)


def triangle(ensemble: HydrideEnsemble, a: str, b: str, pressure: float) -> Triangle:
    """Predict all 4,851 compositions of A–B–H, in 1% steps, at one pressure.

    Parameters
    ----------
    ensemble : HydrideEnsemble
    a, b : str
        Element symbols, in either order.
    pressure : float
        In GPa.

    Returns
    -------
    Triangle
        Its ``points`` have the columns of `screen`.

    Examples
    --------
    >>> from screening import HydrideEnsemble, triangle
    >>> points = triangle(HydrideEnsemble.bundled(), "Ca", "Ti", 150).points
    """
    from screening.search.kernel import TriangleKernel

    pair, pressures = element_pairs([a, b])[0], checked_pressures(pressure, 1)
    (mean,), (std,) = TriangleKernel(ensemble.forest, pressures).predict(*pair)
    count = len(mean)
    points = describe_points(
        ensemble, pressures.repeat(count), np.tile(pair, (count, 1)), np.arange(count), mean, std
    )
    return Triangle(SYMBOLS[pair[0]], SYMBOLS[pair[1]], float(pressures[0]), points)


def pressure_curve(ensemble: HydrideEnsemble, formula: str) -> pd.DataFrame:
    """One compound's estimates from 0 to 500 GPa."""
    pressures = np.arange(0.0, _CURVE_END_GPA + 1, _CURVE_STEP_GPA)
    return ensemble.estimate([formula] * len(pressures), pressures).assign(pressure_gpa=pressures)
