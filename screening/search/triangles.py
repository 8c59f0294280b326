"""One pair of elements in full: its triangle at any pressure, and the known compounds on it."""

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

_CURVE_STEP_GPA, _CURVE_END_GPA = 10, 500


@dataclass(frozen=True)
class Triangle:
    """``points`` has a row per entry of ``grid.PERCENTS``; ``a`` is the element of lower atomic number."""

    a: str
    b: str
    pressure: float
    points: pd.DataFrame

    def best(self, rules: Rules | None = None) -> int:
        """The row of the best point that the rules' composition limits admit."""
        return int(BestPoints([rules or Rules()])(self.points["lower_ci"].to_numpy())[0])

    def known(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The curated rows in A–H, B–H or A–B–H near this pressure, with their percent of A, B and H."""
        systems = (self.a, self.b, "-".join(sorted((self.a, self.b))))
        gap = (rows["pressure_gpa"] - self.pressure).abs()
        near = rows.assign(gap=gap)[rows["system"].isin(systems) & (gap <= NEAR_GPA)]
        nearest = near.sort_values("gap", kind="stable").drop_duplicates("formula").drop(columns="gap")
        fractions = parse_formulas(nearest["formula"]).element_fractions()
        corners = {"a_percent": self.a, "b_percent": self.b, "h_percent": "H"}
        return nearest.assign(
            **{name: 100 * fractions[:, SYMBOLS.index(symbol) - 1] for name, symbol in corners.items()}
        )


def triangle(ensemble: HydrideEnsemble, a: str, b: str, pressure: float) -> Triangle:
    """Predictions for all 4,851 compositions of A–B–H at one pressure in GPa."""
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
