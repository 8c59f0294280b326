"""Leaving rows out by their elements, family, year or target."""

import numpy as np

from cfr_core.datasets.literature import system_elements
from cfr_core.datasets.recipe import Recipe, SystemMatch
from cfr_core.datasets.years import year_column, years_in
from cfr_core.errors import InputError
from cfr_core.formulas import ATOMIC_NUMBERS, Compositions
from cfr_core.formulas.families import families_of, family_named, holds_all
from cfr_core.tables import Table
from cfr_core.tables.reading import Reading


def filter_compounds(recipe: Recipe, reading: Reading) -> None:
    if (parsed := reading.parsed) is None:
        if recipe.system or recipe.families:
            raise InputError("A filter by system or family needs a formula column.")
        return
    positions = np.flatnonzero(reading.readable)
    if recipe.with_elements:
        lacking = ~parsed.contains(recipe.with_elements)
        reading.drop(positions[lacking], f"Filter: has no {' or '.join(recipe.with_elements)}.")
    holding = parsed.contains(recipe.without_elements)
    reading.drop(positions[holding], f"Filter: contains {' or '.join(recipe.without_elements)}.")
    if recipe.system:
        symbols = system_elements(recipe.system)
        outside = ~_in_system(parsed, symbols, recipe.system_match)
        reading.drop(positions[outside], f"Filter: outside the system {'-'.join(symbols)}.")
    if recipe.families:
        others = ~np.isin(families_of(parsed), np.array([*map(family_named, recipe.families)], object))
        reading.drop(positions[others], "Filter: in another family.")


def filter_years(table: Table, recipe: Recipe, reading: Reading) -> None:
    if recipe.year_min is None and recipe.year_max is None:
        return
    if (name := year_column(table.cells)) is None:
        raise InputError("A filter by year needs a column named year or date.")
    years = years_in(table.cells[name])
    reading.drop(np.isnan(years), f"Filter: {name} holds no year.")
    if recipe.year_min is not None:
        reading.drop(years < recipe.year_min, f"Filter: before {recipe.year_min}.")
    if recipe.year_max is not None:
        reading.drop(years > recipe.year_max, f"Filter: after {recipe.year_max}.")


def filter_target(targets: np.ndarray, below: np.ndarray, recipe: Recipe, reading: Reading) -> None:
    if recipe.target_min is not None:
        reading.drop(targets < recipe.target_min, f"Filter: below {recipe.target_min:g}.")
        if recipe.target_min > 0:
            reading.drop(below, f"Filter: may be below {recipe.target_min:g}.")
    if recipe.target_max is not None:
        reading.drop(targets > recipe.target_max, f"Filter: above {recipe.target_max:g}.")


def _in_system(compositions: Compositions, symbols: tuple[str, ...], match: SystemMatch) -> np.ndarray:
    has_no_other = np.isin(compositions.numbers, [0, *map(ATOMIC_NUMBERS.__getitem__, symbols)]).all(axis=1)
    has_all = holds_all(compositions, "-".join(symbols))
    return {
        SystemMatch.WITHIN: has_no_other,
        SystemMatch.EXACT: has_no_other & has_all,
        SystemMatch.HOLDING: has_all,
    }[match]
