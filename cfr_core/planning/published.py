"""What the literature offers a search: the closest report to a sample, and a small table to try it on."""

from collections.abc import Iterable
from functools import cache

import pandas as pd

from cfr_core.datasets import Dataset, build_dataset, public_table, suggest_recipe
from cfr_core.formulas import Compositions, parse_formulas
from cfr_core.formulas.nearest import nearest_compositions
from cfr_core.tables import open_table, to_csv

_EXAMPLE_ELEMENTS = {"Nb", "Ti", "Zr"}


@cache
def _literature() -> tuple[pd.DataFrame, Compositions]:
    table = public_table("literature")
    numbers = {"tc": table.numbers("Tc (K)").values, "year": table.numbers("year").values}
    rows = pd.DataFrame({"formula": table.texts("formula"), **numbers})
    return rows, parse_formulas(rows["formula"])


def nearest_published(formulas: Iterable[str] | Compositions) -> pd.DataFrame:
    """For each formula: the closest superconductor's ``formula``, ``tc`` and ``year``, and the ``distance``
    to it as a share of atoms.
    """
    rows, compositions = _literature()
    found, distances = nearest_compositions(parse_formulas(formulas), compositions, 1)
    return rows.iloc[found[:, 0]].reset_index(drop=True).assign(distance=distances[:, 0])


@cache
def example_alloys() -> Dataset:
    """Every alloy of niobium, titanium and zirconium in the literature table, about 60.

    Examples
    --------
    >>> from cfr_core.planning import Logbook, default_space
    >>> book = Logbook.of(example_alloys())
    >>> len(book.plan(default_space(book)).batch)
    5
    """
    rows, compositions = _literature()
    is_alloy = [_EXAMPLE_ELEMENTS.issuperset(system.split("-")) for system in compositions.systems]
    alloys = rows.loc[is_alloy, ["formula", "tc"]].rename(columns={"tc": "Tc (K)"})
    table = open_table(to_csv(alloys), "Nb–Ti–Zr alloys from the literature")
    return build_dataset(table, suggest_recipe(table))
