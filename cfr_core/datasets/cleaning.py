"""Applying a recipe to a table, with a reason for every row that is left out."""

import numpy as np
import pandas as pd

from cfr_core.datasets.dataset import Dataset
from cfr_core.datasets.recipe import AGREEMENT_SD, Duplicates, Recipe
from cfr_core.descriptors import describe_compositions, filled_in_values
from cfr_core.errors import InputError
from cfr_core.formulas import ATOMIC_NUMBERS, Compositions, parse_each
from cfr_core.tables import NumberColumn, Table
from cfr_core.tables.layout import unique_names
from cfr_core.tables.names import names_pressure, names_tc, stem
from cfr_core.tables.units import split_unit

# Squares of anything larger overflow the 32-bit floats that tree models work in.
LARGEST_VALUE = 1e18


class _Account:
    """The first reason given for a row is the one it keeps."""

    def __init__(self, rows: int) -> None:
        self.kept = np.ones(rows, bool)
        self.reasons: dict[int, str] = {}

    def drop_each(self, reasons: dict[int, str]) -> None:
        self.reasons = reasons | self.reasons
        self.kept[list(reasons)] = False

    def drop(self, positions: np.ndarray, reason: str) -> None:
        self.drop_each(dict.fromkeys(positions.tolist(), reason))


def build_dataset(table: Table, recipe: Recipe) -> Dataset:
    _check(recipe)
    account = _Account(len(table.cells))
    if recipe.formula:
        formulas = np.array(table.texts(recipe.formula), object)
        parsed, refused = parse_each(formulas, nominal=recipe.nominal)
        account.drop_each(refused)
        readable = np.flatnonzero(account.kept)
        _drop_unknown_oxygen(formulas, account)
    target, *columns = (_read(table, name, recipe, account) for name in (recipe.target, *recipe.columns))
    is_tc = names_tc(recipe.target) and target.unit == "K"
    if is_tc:
        account.drop(np.flatnonzero(target.values < 0), f"{recipe.target} is below absolute zero.")
    if recipe.formula:
        _filter_elements(parsed, readable, recipe, account)

    values = np.column_stack([column.values for column in columns] or [np.zeros(len(account.kept))])
    compounds = np.full(len(values), -1)
    if recipe.formula:
        compounds[readable] = pd.factorize(parsed.keys)[0]
    # One compound at two pressures is two measurements, yet one group when rows are held out.
    measurements = pd.factorize(
        pd.util.hash_pandas_object(pd.DataFrame(values).assign(c=compounds), index=False)
    )[0]
    targets = target.values.copy()
    if recipe.duplicates == Duplicates.AVERAGE:
        _average_duplicates(targets, measurements, table.cells.index.to_numpy(), account)
    if recipe.target_min is not None:
        account.drop(np.flatnonzero(targets < recipe.target_min), f"Filter: below {recipe.target_min:g}.")
    if recipe.target_max is not None:
        account.drop(np.flatnonzero(targets > recipe.target_max), f"Filter: above {recipe.target_max:g}.")

    kept, left_out = account.kept, table.left_out(account.reasons)
    if not kept.any():
        line, reason = left_out.iloc[0, :2]
        raise InputError(
            f"No row is usable. Check the column roles and filters. For example, line {line}: {reason}"
        )
    names = [
        name if column.unit == table.numbers(name).unit else f"{stem(name)} ({column.unit})"
        for name, column in zip(recipe.columns, columns, strict=True)
    ]
    features = pd.DataFrame(values[kept][:, : len(columns)], columns=unique_names(names))
    notes: list[str] = []
    if recipe.formula:
        compositions = parsed.take(kept[readable])
        features = pd.concat(
            [describe_compositions(compositions, recipe.descriptors), features], axis="columns"
        )
        features.columns = unique_names(list(features.columns))
        notes = formula_notes(formulas[kept], compositions, recipe.descriptors)
    for name, column in zip((recipe.target, *recipe.columns), (target, *columns), strict=True):
        if column.unit != table.numbers(name).unit:
            notes.append(f"{name} was converted from {table.numbers(name).unit} to {column.unit}.")
    return Dataset(
        name=table.name,
        checksum=table.checksum,
        recipe=recipe,
        features=features,
        target=targets[kept],
        target_name="Tc" if is_tc else split_unit(recipe.target)[0],
        unit=target.unit,
        formulas=formulas[kept] if recipe.formula else None,
        groups=pd.factorize((compounds if recipe.formula else measurements)[kept])[0],
        systems=pd.factorize(compositions.systems)[0] if recipe.formula else None,
        lines=table.cells.index.to_numpy()[kept],
        left_out=left_out,
        notes=tuple(notes),
        column_units=tuple(
            column.unit or ("GPa" if recipe.formula and names_pressure(name) else "")
            for name, column in zip(recipe.columns, columns, strict=True)
        ),
    )


def _check(recipe: Recipe) -> None:
    if not recipe.formula and not recipe.columns:
        raise InputError("There is nothing to predict from. Choose a formula column or some numeric columns.")
    if recipe.target in (recipe.formula, *recipe.columns):
        raise InputError(
            f"{recipe.target} is the target, so it cannot also be an input. Choose another column."
        )
    for symbol in {*recipe.with_elements, *recipe.without_elements} - ATOMIC_NUMBERS.keys():
        raise InputError(f"{symbol} is not an element symbol. Write symbols such as Cu or O.")


def _read(table: Table, name: str, recipe: Recipe, account: _Account) -> NumberColumn:
    column = table.numbers(name)
    account.drop_each(table.number_problems(name))
    account.drop(np.flatnonzero(np.abs(column.values) > LARGEST_VALUE), f"{name} is beyond 1e18; rescale it.")
    # Materials data is in K and GPa throughout; any other table keeps its own units.
    return column.in_base_unit() if recipe.formula or names_tc(name) else column


def _drop_unknown_oxygen(formulas: np.ndarray, account: _Account) -> None:
    """``Cu2OY`` is a valid formula, but not to be trusted in a table that also writes ``OX`` or ``O4-Y``."""
    if any(formula.endswith(("OX", "OZ", "-Y", "+Y")) for formula in formulas[~account.kept]):
        suspects = np.flatnonzero([formula.endswith("OY") for formula in formulas])
        account.drop(suspects, "The final Y may be an unknown amount of O. Give a number, or Y1 for yttrium.")


def _filter_elements(parsed: Compositions, positions: np.ndarray, recipe: Recipe, account: _Account) -> None:
    if recipe.with_elements:
        lacking = ~parsed.contains(recipe.with_elements)
        account.drop(positions[lacking], f"Filter: has no {' or '.join(recipe.with_elements)}.")
    holding = parsed.contains(recipe.without_elements)
    account.drop(positions[holding], f"Filter: contains {' or '.join(recipe.without_elements)}.")


def _average_duplicates(
    targets: np.ndarray, copies: np.ndarray, lines: np.ndarray, account: _Account
) -> None:
    rows = np.flatnonzero(account.kept)
    grouped = pd.DataFrame({"target": targets[rows], "row": rows}).groupby(copies[rows])
    disagree = grouped["target"].transform("std").to_numpy() > AGREEMENT_SD + 1e-9
    account.drop(rows[disagree], f"Duplicates disagree: their SD is above {AGREEMENT_SD:g}.")
    targets[rows] = grouped["target"].transform("mean")
    firsts = grouped["row"].transform("first").to_numpy()
    later = rows != firsts
    merged = zip(rows[later].tolist(), lines[firsts[later]].tolist(), strict=True)
    account.drop_each({row: f"Duplicate: averaged into line {line}." for row, line in merged})


def formula_notes(formulas: np.ndarray, compositions: Compositions, descriptors: str) -> list[str]:
    """What a reader should know about how these formulas were described."""
    notes = []
    if count := int((formulas == "NaN").sum()):
        notes.append(
            f"{count} formulas are NaN, read as sodium nitride. If they are exported blanks, delete them."
        )
    if count := sum(formula.endswith("OY") for formula in formulas):
        notes.append(
            f"{count} formulas end in OY, read as oxygen and yttrium. Y may stand for an unknown amount."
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
