"""Applying a recipe to a table, with a reason for every row that is left out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cfr_core.datasets.added_rows import check_takes_literature, with_literature
from cfr_core.datasets.dataset import Bounds, Dataset
from cfr_core.datasets.filters import filter_compounds, filter_target, filter_years
from cfr_core.datasets.literature import TRAINING_FILE
from cfr_core.datasets.recipe import AGREEMENT_SD, Duplicates, Recipe, usual_lowest_tested
from cfr_core.descriptors import describe_compositions, filled_in_values
from cfr_core.errors import InputError, listed
from cfr_core.formulas import ATOMIC_NUMBERS, Compositions
from cfr_core.tables import Table, open_table
from cfr_core.tables.doubts import doubts
from cfr_core.tables.layout import unique_names
from cfr_core.tables.names import names_tc, stem
from cfr_core.tables.reading import LARGEST_VALUE, Reading, read_rows
from cfr_core.tables.roles import copies_of
from cfr_core.tables.units import convert, split_unit


class NoRowsError(InputError):
    """Every row was left out."""


def build_dataset(table: Table, recipe: Recipe) -> Dataset:
    """The rows that a recipe keeps, with their features. Raises InputError if it keeps none.

    Parameters
    ----------
    table : Table
        From ``public_table`` or ``cfr_core.tables.open_table``.
    recipe : Recipe
    """
    own = _own_rows(table, recipe)
    if recipe.literature is None:
        return own
    check_takes_literature(own)
    chosen = replace(recipe.literature, descriptors=recipe.descriptors)
    try:
        return with_literature(own, _own_rows(open_table(TRAINING_FILE), chosen))
    except NoRowsError:
        raise InputError("No literature compound passes these filters. Widen them, or add none.") from None


def _own_rows(table: Table, recipe: Recipe) -> Dataset:
    _check(recipe)
    units = {name: _unit_of(table, name, recipe) for name in recipe.columns}
    reading = read_rows(table, recipe.formula, units, nominal=recipe.nominal)
    unit = _unit_of(table, recipe.target, recipe)
    is_tc = names_tc(recipe.target) and unit == "K"
    targets, below = _read_target(table, recipe, unit, is_tc, reading)
    filter_compounds(recipe, reading)
    filter_years(table, recipe, reading)
    groups, measurements = _copies(reading)
    lines = table.cells.index.to_numpy()
    if recipe.duplicates == Duplicates.AVERAGE:
        _average_duplicates(targets, measurements, lines, reading.kept & ~below, reading)
    filter_target(targets, below, recipe, reading)

    left_out = table.left_out(reading.reasons)
    exact, bounded = reading.kept & ~below, reading.kept & below
    if not exact.any():
        example = "".join(f" For example, line {n}: {why}" for n, why in left_out.iloc[:1, :2].to_numpy())
        cause = f" {recipe.target} holds only upper limits." if bounded.any() else example
        raise NoRowsError(f"No row is usable. Check the column roles and filters.{cause}")
    names = [
        name if table.numbers(name).unit in ("", u) else f"{stem(name)} ({u})" for name, u in units.items()
    ]
    extras = table.cells.drop(columns=[recipe.formula, recipe.target, *units], errors="ignore")
    # The unit of a converted number no longer belongs beside it.
    extras = extras.drop(
        columns=[table.unit_columns.get(n) for n in (recipe.target, *units)], errors="ignore"
    )
    # The exact rows come first, so that their groups are numbered without gaps.
    order = np.concatenate([np.flatnonzero(exact), np.flatnonzero(bounded)])
    groups[order] = pd.factorize(groups[order])[0]
    systems = np.full(len(lines), -1)
    if reading.parsed is not None:
        systems[order] = pd.factorize(reading.parsed.systems[np.cumsum(reading.readable)[order] - 1])[0]

    def described(rows: np.ndarray) -> dict:
        return {
            "features": _features(reading, rows, names, recipe.descriptors),
            "formulas": None if reading.formulas is None else reading.formulas[rows],
            "groups": groups[rows],
            "systems": systems[rows] if recipe.formula else None,
            "lines": lines[rows],
            "extras": extras[rows].reset_index(drop=True),
        }

    notes = doubts(table, [recipe.target, *units])
    if copies := [name for name in copies_of(table, recipe.target) if name not in units]:
        notes.append(f"Not used as features, since they are copies of the target: {listed(copies, 8)}.")
    if reading.formulas is not None and (compositions := reading.compositions(reading.kept)):
        notes += formula_notes(reading.formulas[reading.kept], compositions, recipe.descriptors)
    return Dataset(
        name=table.name,
        checksum=table.checksum,
        recipe=recipe,
        target=targets[exact],
        target_name="Tc" if is_tc else split_unit(recipe.target)[0],
        unit=unit,
        left_out=left_out,
        notes=(*notes, *reading.notes),
        column_units=tuple(units.values()),
        bounds=Bounds(limits=targets[bounded], **described(bounded)),
        **described(exact),
    )


def _check(recipe: Recipe) -> None:
    if not recipe.formula and not recipe.columns:
        raise InputError("There is nothing to predict from. Choose a formula column or some numeric columns.")
    if recipe.target in (recipe.formula, *recipe.columns):
        raise InputError(
            f"{recipe.target} is the target, so it cannot also be an input. Choose another column."
        )
    if len(set(recipe.columns)) < len(recipe.columns):
        raise InputError("An input column is named twice. Name each once.")
    if recipe.lowest_tested is not None and not 0 < recipe.lowest_tested < LARGEST_VALUE:
        raise InputError("The lowest temperature tested must be above 0 K.")
    for symbol in {*recipe.with_elements, *recipe.without_elements} - ATOMIC_NUMBERS.keys():
        raise InputError(f"{symbol} is not an element symbol. Write symbols such as Cu or O.")


def _unit_of(table: Table, name: str, recipe: Recipe) -> str:
    """Materials data is in K and GPa throughout; any other table keeps its own units."""
    column = table.numbers(name)
    if recipe.formula and name in table.pressure_columns and not column.unit:
        return "GPa"
    return column.base_unit if recipe.formula or names_tc(name) else column.unit


def _read_target(
    table: Table, recipe: Recipe, unit: str, is_tc: bool, reading: Reading
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's value or upper limit, and which rows have a limit."""
    name, column = recipe.target, table.numbers(recipe.target)
    below = ~np.isnan(column.limits)
    targets = convert(np.where(below, column.limits, column.values), column.unit or unit, unit)
    if column.unit not in ("", unit):
        reading.notes.append(f"{name} was converted from {column.unit} to {unit}.")
    if is_tc and (count := int((column.denials & reading.kept).sum())):
        lowest = recipe.lowest_tested or usual_lowest_tested(table, name)
        targets[column.denials], below = lowest, below | column.denials
        reading.notes.append(
            f"No superconductivity, in {count:,} of the rows, is read as below {lowest:g} K."
        )
    reading.drop_each(table.number_problems(name, np.isnan(targets)))
    reading.drop(np.abs(targets) > LARGEST_VALUE, f"{name} is beyond 1e18; rescale it.")
    if is_tc:
        reading.drop(targets < 0, f"{name} is below absolute zero.")
    return targets, below


def _copies(reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """By row, numbers that are equal for one compound, and for one measurement of it.

    One compound at two pressures, or in two polymorphs, is two measurements, yet one held-out group.
    """
    compounds, phases = np.full((2, len(reading.kept)), -1)
    if reading.parsed is not None:
        compounds[reading.readable] = pd.factorize(reading.parsed.keys)[0]
        phases[reading.readable] = pd.factorize(reading.labels)[0]
    rows = pd.DataFrame(reading.values).assign(compound=compounds, phase=phases)
    measurements = pd.factorize(pd.util.hash_pandas_object(rows, index=False))[0]
    return measurements.copy() if reading.parsed is None else compounds, measurements


def _average_duplicates(
    targets: np.ndarray, copies: np.ndarray, lines: np.ndarray, exact: np.ndarray, reading: Reading
) -> None:
    rows = np.flatnonzero(exact)
    grouped = pd.DataFrame({"target": targets[rows], "row": rows}).groupby(copies[rows])
    disagree = grouped["target"].transform("std").to_numpy() > AGREEMENT_SD + 1e-9
    reading.drop(rows[disagree], f"Duplicates disagree: their SD is above {AGREEMENT_SD:g}.")
    targets[rows] = grouped["target"].transform("mean")
    firsts = grouped["row"].transform("first").to_numpy()
    later = rows != firsts
    merged = zip(rows[later].tolist(), lines[firsts[later]].tolist(), strict=True)
    reading.drop_each({row: f"Duplicate: averaged into line {line}." for row, line in merged})


def _features(reading: Reading, rows: np.ndarray, names: list[str], descriptors: str) -> pd.DataFrame:
    features = pd.DataFrame(reading.values[rows], columns=unique_names(names))
    if (compositions := reading.compositions(rows)) is None:
        return features
    features = pd.concat([describe_compositions(compositions, descriptors), features], axis="columns")
    return features.set_axis(unique_names(list(features.columns)), axis="columns")


def formula_notes(formulas: np.ndarray, compositions: Compositions, descriptors: str) -> list[str]:
    """What a reader should know about how these formulas were described."""
    notes = []
    if count := int((formulas == "NaN").sum()):
        notes.append(
            f"{count} formulas are NaN, read as sodium nitride. If they are exported blanks, delete them."
        )
    if count := int(np.count_nonzero(compositions.deuterium)):
        notes.append(
            f"{count} compounds hold D. It takes hydrogen's descriptors, but is never a duplicate of H."
        )
    if filled := filled_in_values(compositions, descriptors):
        listed = "; ".join(
            f"{element} ({', '.join(names) if len(names) < 5 else 'most'})"
            for element, names in filled.items()
        )
        notes.append(f"Element values missing from the descriptors' source were filled in: {listed}.")
    return notes
