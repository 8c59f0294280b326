"""Scoring a user's list of candidates on a map."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from cfr_core.prediction.query import read_query
from cfr_core.qeg.maps import ProbabilityMap
from cfr_core.tables import Table


class ScoredCandidates(NamedTuple):
    """``scores`` has a ``name`` and the map's scores; ``table`` is the list as given, with scores added."""

    scores: pd.DataFrame
    table: pd.DataFrame
    left_out: pd.DataFrame


def score_candidates(
    fitted: ProbabilityMap, table: Table, columns: Mapping[str, str | None] | None = None
) -> ScoredCandidates:
    """Score every readable row. ``columns`` names the formula and numeric inputs, else guessed."""
    query = read_query(
        table,
        fitted.signature.needs_formula,
        fitted.numeric_inputs,
        nominal=fitted.recipe.nominal,
        columns=columns,
    )
    scores, labels = fitted.answer(query), fitted.axes.labels
    readable = scores.set_axis([*scores.columns[: -len(labels)], *labels], axis="columns")
    added = readable.drop(columns=[label for label in labels if label in fitted.numeric_inputs])
    return ScoredCandidates(scores.assign(name=query.labels), query.beside(added), query.left_out)
