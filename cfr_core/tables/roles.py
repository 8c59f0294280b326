"""A first guess at what each column is for, from names and contents."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from types import EllipsisType

import numpy as np

from cfr_core.formulas import parse_each
from cfr_core.tables.names import mentions_tc, names_formula, names_pressure, names_target, names_tc, words
from cfr_core.tables.numbers import spread_sample
from cfr_core.tables.table import Table
from cfr_core.tables.units import UNITS

_ID_NAME = re.compile(
    r"^(?:|no|nr|num|number|row|line|index.*|idx|unnamed.*|entry|sample|sample n[or])$|(?:^| )id$"
)
_UNCERTAINTY_NAME = re.compile(r"(?:^| )(?:std|sd|err|error|width|delta|uncertainty|δ)(?: |$)")


@dataclass(frozen=True)
class Roles:
    """``features`` are the numeric columns to use by default."""

    formula: str | None
    target: str | None
    pressure: str | None
    features: tuple[str, ...]


def guess_roles(table: Table, target: str | None = None, formula: str | EllipsisType | None = ...) -> Roles:
    """Guess every role, or the others around a chosen ``target`` or ``formula`` (None for no formulas)."""
    formula = _guess_formula(table) if formula is ... else formula
    numeric = table.numeric_columns
    measured = [name for name in numeric if not _is_identifier(table, name)] or numeric
    # Among a column per element, P is phosphorus.
    has_elements = {"O", "Si", "P"} <= set(numeric)
    pressures = [name for name in measured if names_pressure(name) and not (has_elements and name == "P")]
    pressures += [
        name for name in measured if formula and _base_unit(table, name) == "GPa" and words(name) == ""
    ]
    target = target or _guess_target([name for name in measured if name not in pressures] or measured, table)
    pressure = next((name for name in pressures if name != target), None)
    others = [name for name in numeric if name != target]
    # A mostly empty column would take most rows out with it.
    features = [
        name
        for name in others
        if name in measured
        and 2 * len(table.numbers(name).problems) < len(table.cells)
        and not (target and _copies_target(table, name, target))
    ]
    if formula:
        return Roles(formula, target, pressure, (pressure,) if pressure and pressure in features else ())
    return Roles(None, target, pressure, tuple(features or others))


def skipped_conditions(table: Table, used: Collection[str]) -> list[str]:
    """The columns outside ``used`` that look like conditions of the measurement."""
    return [name for name in table.numeric_columns if name not in used and names_pressure(name)]


def _base_unit(table: Table, name: str) -> str:
    unit = table.numbers(name).unit
    return UNITS[unit].base if unit in UNITS else ""


def _guess_formula(table: Table) -> str | None:
    scores = {}
    for name in table.cells.columns.difference(table.numeric_columns, sort=False):
        cells = spread_sample(table.cells[name], 200)
        compositions, _ = parse_each(cells, nominal=True)
        readable = len(compositions) / max(len(cells), 1)
        is_named = names_formula(name)
        # Labels such as "B", "No" or "S1" parse too, so an unnamed column must hold compounds.
        has_compounds = compositions.numbers.shape[1] > 1 or len(set(compositions.systems)) > 4
        if (is_named and readable > 0.1) or (readable >= 0.5 and has_compounds) or words(name) == "formula":
            scores[name] = readable + 0.5 * is_named
    return max(scores, key=scores.__getitem__, default=None)


def _guess_target(candidates: list[str], table: Table) -> str | None:
    def rank(name: str) -> tuple[bool, ...]:
        said = words(name)
        return (
            not _UNCERTAINTY_NAME.search(said),
            said in ("tc", "t c", "critical temp", "critical temperature"),
            names_tc(name),
            names_target(name) and not (said == "y" and "z" in map(words, candidates)),
            name == candidates[-1] and _base_unit(table, name) == "K",
            name == candidates[-1] and not names_tc(name),
        )

    return max(candidates, key=rank, default=None)


def _is_identifier(table: Table, name: str) -> bool:
    if names_tc(name) or names_target(name):
        return False
    values = table.numbers(name).values
    whole = bool(np.all(np.nan_to_num(values) % 1 == 0))
    counts_rows = len(values) > 3 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))
    unnamed_first = name == "column 1" and "column 2" not in table.cells
    return counts_rows or (whole and (unnamed_first or bool(_ID_NAME.search(words(name)))))


def _copies_target(table: Table, name: str, target: str) -> bool:
    """The target in other units, or under a related name (log Tc, Tc onset)."""
    pair = np.array([table.numbers(name).values, table.numbers(target).values])
    pair = pair[:, np.isfinite(pair).all(axis=0)]
    if pair.shape[1] < 4 or not np.ptp(pair, axis=1).all():
        return False
    related = (mentions_tc(name) and mentions_tc(target)) or words(target) in words(name).split()
    scaled = pair / np.abs(pair).max(axis=1, keepdims=True)
    return bool(abs(np.corrcoef(scaled)[0, 1]) > (0.7 if related else 0.99999))
