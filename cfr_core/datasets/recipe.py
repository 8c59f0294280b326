"""Every choice that turns a table into a data set."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from cfr_core.errors import InputError
from cfr_core.tables import Table, guess_roles

AGREEMENT_SD = 5.0
# The lowest temperature, in K, of the usual helium-4 cryostat.
CRYOSTAT_BASE = 1.8
# Trezza and Chiavazzo's subset: no cuprates, iron or nickel compounds or oxides, and no outliers.
CLASSICAL: dict[str, Any] = {"without_elements": ("Cu", "Fe", "Ni", "O"), "target_max": 50.0}


class Duplicates(StrEnum):
    """What becomes of several rows of one compound at the same conditions.

    Attributes
    ----------
    KEEP
        Each stays a row.
    AVERAGE
        They become their mean if their SD is at most 5 K, and are left out otherwise.
    """

    KEEP = "keep"
    AVERAGE = "average"


class SystemMatch(StrEnum):
    """How a compound's elements must relate to a chemical system's.

    Attributes
    ----------
    WITHIN
        It has no other element.
    EXACT
        It has all of them and no other.
    HOLDING
        It has all of them, and may have more.
    """

    WITHIN = "within"
    EXACT = "exact"
    HOLDING = "holding"


@dataclass(frozen=True)
class Recipe:
    """The columns, descriptors and filters that turn a table into a data set.

    Parameters
    ----------
    target, formula : str
        Column names. A table of numbers has no ``formula``.
    descriptors : str
        A descriptor set, such as "hamidieh", "magpie" or "physical".
    columns : tuple of str
        Numeric inputs, such as pressure.
    nominal : bool
        Read ``O7-δ`` as ``O7``.
    duplicates : Duplicates
    with_elements, without_elements : tuple of str
        A row must hold one of the first, if any are given, and none of the second.
    target_min, target_max : float, optional
    lowest_tested : float, optional
        A Tc of ``no`` means below this, in K: by default 1.8, or the table's usual limit if higher.
    system : str
        Such as "La-Sr-Cu-O", matched as ``system_match`` says.
    system_match : SystemMatch
    families : tuple of str
    year_min, year_max : int, optional
    literature : Recipe, optional
        Published compounds to learn from too, from ``literature_rows``.
    """

    target: str
    formula: str | None = None
    descriptors: str = "hamidieh"
    columns: tuple[str, ...] = ()
    nominal: bool = False
    duplicates: Duplicates = Duplicates.KEEP
    with_elements: tuple[str, ...] = ()
    without_elements: tuple[str, ...] = ()
    target_min: float | None = None
    target_max: float | None = None
    lowest_tested: float | None = None
    system: str = ""
    system_match: SystemMatch = SystemMatch.WITHIN
    families: tuple[str, ...] = ()
    year_min: int | None = None
    year_max: int | None = None
    literature: "Recipe | None" = None

    @property
    def roles(self) -> dict[str, Any]:
        """The columns by role."""
        inputs = "conditions" if self.formula else "features"
        return {"formula": self.formula, "target": self.target, inputs: self.columns}

    def filters(self, quantity: str = "Tc", unit: str = "K") -> list[str]:
        """Each filter in a few words."""
        how = {SystemMatch.WITHIN: "within", SystemMatch.EXACT: "exactly", SystemMatch.HOLDING: "holding"}
        phrases = {
            f"with {' or '.join(self.with_elements)}": self.with_elements,
            f"without {', '.join(self.without_elements)}": self.without_elements,
            f"{how[self.system_match]} {self.system}": self.system,
            f"family {' or '.join(self.families)}": self.families,
            f"from {self.year_min}": self.year_min is not None,
            f"up to {self.year_max}": self.year_max is not None,
            f"{quantity} ≥ {self.target_min or 0:g} {unit}": self.target_min is not None,
            f"{quantity} ≤ {self.target_max or 0:g} {unit}": self.target_max is not None,
        }
        return [phrase.strip() for phrase, applies in phrases.items() if applies]


def literature_rows(**filters: Any) -> Recipe:
    """A choice of literature compounds, to add to a table of your own.

    Parameters
    ----------
    **filters
        Fields of ``Recipe``, such as ``system``, ``families`` and ``year_max``.

    Examples
    --------
    >>> load_dataset("alloys.csv", literature=literature_rows(system="Nb-Ti-Zr"))  # doctest: +SKIP
    """
    return Recipe("Tc (K)", "formula", **filters)


def usual_lowest_tested(table: Table, target: str) -> float:
    """The commonest limit among cells such as ``<4.2``, in K, but at least CRYOSTAT_BASE."""
    limits = table.numbers(target).in_base_unit().limits
    distinct, counts = np.unique(limits[limits > 0], return_counts=True)
    return float(distinct[counts == counts.max(initial=0)].max(initial=CRYOSTAT_BASE))


def suggest_recipe(table: Table, **choices: Any) -> Recipe:
    """A recipe with the guessed formula, target and condition columns.

    Parameters
    ----------
    table : Table
    **choices
        Fields of ``Recipe``, which override the guesses.
    """
    roles = guess_roles(table, choices.get("target"), choices.get("formula", ...))
    if roles.target is None:
        raise InputError(
            "No column holds numbers, so there is nothing to fit. The table needs a target such as Tc; "
            f"its columns are: {', '.join(table.cells.columns[:30])}."
        )
    return replace(Recipe(roles.target, roles.formula, columns=roles.features), **choices)
