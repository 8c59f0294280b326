"""A fitted fraction with the names of its inputs, and the three forms in which it leaves the product."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from cfr_core.equation.latex import latex_document
from cfr_core.equation.python_source import python_source
from cfr_core.errors import InputError
from cfr_core.regressors.additive_spline import clamped
from cfr_core.regressors.fraction import ContinuedFraction
from cfr_core.tables import to_csv

SUFFIXES = (".py", ".tex", ".csv")
NO_EQUATION = "Only a fitted Spln-CFR has an equation; trees and Gaussian processes have none to read."


def check_file_name(name: str | PurePath) -> str:
    """The suffix that decides the form."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"An equation file ends in .py, .tex or .csv, and {name} does not.")
    return suffix


@dataclass(frozen=True)
class Equation:
    """The equation of a fitted Spln-CFR. Build it with ``Equation.of``.

    Parameters
    ----------
    fraction : ContinuedFraction
    floor : float or None
        The lowest value that it gives.
    features : tuple of str
        The columns of the feature matrix.
    used : tuple of int
        The positions of those that the fraction takes.
    target : str

    Examples
    --------
    >>> from cfr_core import SplineCFR
    >>> x = np.linspace(0, 3, 50)[:, None]
    >>> equation = Equation.of(SplineCFR(depth=2).fit(x, np.sin(x[:, 0])), ["angle"], "sine")
    >>> source, document, coefficients = equation.python(), equation.latex(), equation.table()
    """

    fraction: ContinuedFraction
    floor: float | None
    features: tuple[str, ...]
    used: tuple[int, ...]
    target: str

    @classmethod
    def of(cls, model: Any, features: Sequence[str] | None = None, target: str = "y") -> "Equation":
        """``features`` default to the columns that the model was fitted on."""
        if not hasattr(model, "fraction_"):
            raise InputError(NO_EQUATION)
        positions = range(model.n_features_in_)
        if features is None:
            features = getattr(model, "feature_names_in_", [f"x{position + 1}" for position in positions])
        if len(features) != len(positions):
            raise InputError(f"The model takes {len(positions)} features, but {len(features)} are named.")
        used = tuple(map(int, getattr(model, "columns_", positions)))
        return cls(model.fraction_, model.floor, tuple(map(str, features)), used, target)

    @property
    def names(self) -> list[str]:
        """The features that the fraction takes."""
        return [self.features[position] for position in self.used]

    def python(self) -> str:
        """A module that needs only numpy, whose ``predict(X)`` takes the feature matrix."""
        return python_source(self.fraction, self.floor, self.features, self.used, self.target)

    def latex(self) -> str:
        """A document with the fraction, its constants and its linear term."""
        return latex_document(self.fraction, self.floor, self.names, self.target)

    def table(self) -> pd.DataFrame:
        """Every number of the equation, one a row. Knots are in the features' own units."""
        fraction = self.fraction
        rows: list[tuple[str, str, str, int | None, float]] = [("f", "", "norm", None, fraction.norm)]
        if self.floor is not None:
            rows.append(("f", "", "floor", None, self.floor))
        rows.append(("g0", "", "intercept", None, fraction.intercept))
        for f, name in enumerate(self.names):
            scaling = {"origin": fraction.origin, "span": fraction.span, "reach": fraction.reach}
            rows += [("u", name, kind, None, values[f]) for kind, values in scaling.items()]
            rows.append(("g0", name, "slope", None, fraction.slopes[f]))
        for depth, level in enumerate(fraction.levels, 1):
            term, spline = f"g{depth}", level.spline
            rows.append((f"g{depth - 1}", "", "shift C", None, level.shift))
            constants = {"intercept": spline.intercept, "lower bound": level.low, "upper bound": level.high}
            rows += [(term, "", kind, None, value) for kind, value in constants.items()]
            for f in np.flatnonzero(np.isfinite(fraction.span)).tolist():
                lists = {
                    "knot": fraction.origin[f] + fraction.span[f] * clamped(spline.knots[f]),
                    "coefficient": spline.coefficients_of(f),
                }
                for kind, values in lists.items():
                    rows += [(term, self.features[self.used[f]], kind, *at) for at in enumerate(values, 1)]
        table = pd.DataFrame(rows, columns=["Term", "Feature", "Quantity", "Index", "Value"])
        return table.astype({"Index": "Int64"})

    def file(self, name: str | PurePath) -> bytes:
        """The content for a file of this name: ``.py``, ``.tex`` or ``.csv``."""
        suffix = check_file_name(name)
        if suffix == ".csv":
            return to_csv(self.table())
        return (self.python() if suffix == ".py" else self.latex()).encode()
