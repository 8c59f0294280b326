"""The descriptor sets behind one interface. Each module has COLUMNS, compute and describe."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pandas as pd

from cfr_core.descriptors.elements import element_table
from cfr_core.errors import InputError
from cfr_core.formulas import Compositions, parse_formulas
from cfr_core.formulas.parser import Formula

DESCRIPTOR_SETS = {
    "hamidieh": "Hamidieh's 81",
    "magpie": "Magpie's 145",
    "hydride": "the hydride paper's 220",
    "physical": "8 physical",
    "chemistry": "15 doping and magnetism",
}


class FeatureDescription(NamedTuple):
    label: str
    meaning: str

    @property
    def subject(self) -> str:
        """The property alone. Its statistics move together, so explanations add them up."""
        subject = re.sub(r"^(Sum|Mean|Range|Maximum|Minimum) of (weighted )?|, .*| \(.*", "", self.label)
        return subject[0].upper() + subject[1:]


def _module(descriptors: str) -> ModuleType:
    if descriptors not in DESCRIPTOR_SETS:
        raise InputError(f"There is no descriptor set {descriptors!r}. Use {', '.join(DESCRIPTOR_SETS)}.")
    return import_module(f"cfr_core.descriptors.{descriptors}")


def featurize(formulas: Iterable[Formula], descriptors: str = "hamidieh") -> pd.DataFrame:
    """Describe each formula by numbers.

    Parameters
    ----------
    formulas : iterable of str or pymatgen.core.Composition
        A Series keeps its index. One that cannot be read raises FormulaError.
    descriptors : str
        A key of ``DESCRIPTOR_SETS``.

    Examples
    --------
    >>> featurize(["MgB2", "Nb3Sn"], "magpie").shape
    (2, 145)
    """
    features = describe_compositions(parse_formulas(formulas), descriptors)
    return features.set_axis(formulas.index) if isinstance(formulas, pd.Series) else features


def describe_compositions(compositions: Compositions, descriptors: str) -> pd.DataFrame:
    module = _module(descriptors)
    values = module.compute(compositions) if len(compositions) else np.empty((0, len(module.COLUMNS)))
    return pd.DataFrame(values, columns=list(module.COLUMNS), copy=False)


@cache
def describe_feature(name: str) -> FeatureDescription:
    """A readable name and one-line meaning; a user's own column keeps its name."""
    for descriptors in DESCRIPTOR_SETS:
        module = _module(descriptors)
        if name in module.COLUMNS:
            return FeatureDescription(*module.describe(name))
    return FeatureDescription(name, "A column of the table.")


def filled_in_values(compositions: Compositions, descriptors: str) -> dict[str, list[str]]:
    """For each element present, the properties that its source lacks and a rule filled in."""
    table = element_table(descriptors).loc[np.setdiff1d(compositions.numbers, [0])]
    return {
        element: filled.split() for element, filled in zip(table.element, table.filled, strict=True) if filled
    }
