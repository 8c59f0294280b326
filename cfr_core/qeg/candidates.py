"""Scoring a user's list of candidates on a map."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cfr_core.descriptors import describe_compositions
from cfr_core.errors import InputError
from cfr_core.formulas import parse_each
from cfr_core.qeg.maps import ProbabilityMap
from cfr_core.tables import Table, guess_roles
from cfr_core.tables.layout import unique_names
from cfr_core.tables.roles import names_tc


class ScoredCandidates(NamedTuple):
    """``scores`` has a ``name`` and the map's scores; ``table`` is the list as given, with scores added."""

    scores: pd.DataFrame
    table: pd.DataFrame
    left_out: pd.DataFrame


def typed_formulas(text: str) -> Table:
    """Formulas separated by new lines or semicolons, as a table. Commas occur inside (La,Y)H10."""
    formulas = [formula.strip() for formula in text.replace(";", "\n").splitlines() if formula.strip()]
    return Table(
        "typed formulas", "", pd.DataFrame({"formula": formulas}, range(1, len(formulas) + 1), dtype="str")
    )


def score_candidates(fitted: ProbabilityMap, table: Table) -> ScoredCandidates:
    """Score every readable row. Numeric inputs are matched by column name."""
    recipe = fitted.recipe
    problems: dict[int, str] = {}
    numeric = [name for name in fitted.feature_names if name in recipe.columns]
    features = pd.DataFrame(index=range(len(table.cells)))
    names = [f"line {line}" for line in table.cells.index]
    if len(numeric) < len(fitted.feature_names):
        names = table.texts(_formula_column(table))
        compositions, problems = parse_each(names, nominal=recipe.nominal)
        features = describe_compositions(compositions, recipe.descriptors).set_axis(
            features.index.drop(problems)
        )
    for name in numeric:
        column = table.numbers(name)
        problems = table.number_problems(name) | problems
        features[name] = pd.Series(
            (column.in_base_unit() if recipe.formula or names_tc(name) else column).values
        )

    features, left_out = features.drop(index=list(problems), errors="ignore"), table.left_out(problems)
    if features.empty:
        cause = "".join(f" Line {line}: {reason}" for line, reason in left_out.iloc[:1, :2].to_numpy())
        raise InputError(f"No candidate can be scored.{cause}")
    scores = fitted.score(features)
    added = scores.set_axis(
        [*scores.columns[: -len(fitted.axes.labels)], *fitted.axes.labels], axis="columns"
    )
    given = table.cells.iloc[features.index].set_axis(features.index)
    whole = pd.concat(
        [given, added.drop(columns=given.columns.intersection(numeric), errors="ignore")], axis="columns"
    )
    whole.columns = unique_names(list(whole.columns))
    return ScoredCandidates(scores.assign(name=np.array(names, object)[features.index]), whole, left_out)


def _formula_column(table: Table) -> str:
    column = table.cells.columns[0] if table.cells.shape[1] == 1 else guess_roles(table).formula
    if column is None:
        raise InputError('This map needs formulas, but no column holds them. Add a column named "formula".')
    return column
