"""Checks that formulas, pressures and Tc can be trained and cross-validated on."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cfr_core.errors import InputError
from cfr_core.evaluation.splits import FOLDS
from cfr_core.formulas import Compositions, parse_formulas
from screening.curation.rows import MAX_TC_K
from screening.model.features import checked_pressures, feature_matrix
from screening.model.support import is_in_scope

MIN_ROWS, MAX_ROWS = 30, 50_000
_MIN_ROWS_OUTSIDE_A_SYSTEM = 15


class TrainingSet(NamedTuple):
    compositions: Compositions
    pressures: np.ndarray
    features: np.ndarray
    tc: np.ndarray


def training_set(formulas: Iterable[str], pressures: ArrayLike, tc: ArrayLike) -> TrainingSet:
    formulas = list(formulas)
    if not MIN_ROWS <= len(formulas) <= MAX_ROWS:
        raise InputError(
            f"Training takes {MIN_ROWS} to {MAX_ROWS:,} rows, and there are {len(formulas):,}. "
            "Add a small table to the public data, or thin out a large one."
        )
    compositions = parse_formulas(formulas)
    for row in np.flatnonzero(~is_in_scope(compositions.numbers)):
        raise InputError(
            f"Formula {row + 1} ({formulas[row]}) is not a binary or ternary hydride. Remove it."
        )
    _, sizes = np.unique(compositions.systems, return_counts=True)
    if len(sizes) < FOLDS or len(formulas) - sizes.max() < _MIN_ROWS_OUTSIDE_A_SYSTEM:
        raise InputError(
            f"Intervals are calibrated on held-out chemical systems, which needs {FOLDS} systems or more "
            f"and {_MIN_ROWS_OUTSIDE_A_SYSTEM} rows outside the largest. These rows have {len(sizes)} "
            f"and {len(formulas) - sizes.max()}. Add them to the public data."
        )
    pressures = checked_pressures(pressures, len(formulas))
    return TrainingSet(
        compositions, pressures, feature_matrix(compositions, pressures), _checked_tc(tc, len(formulas))
    )


def _checked_tc(tc: ArrayLike, count: int) -> np.ndarray:
    try:
        values = np.ravel(np.array(tc, dtype=float))
    except (TypeError, ValueError) as error:
        raise InputError("Tc must be numbers in K, such as 203.") from error
    if len(values) != count:
        raise InputError(f"There are {count} formulas but {len(values)} values of Tc. Give one each.")
    for row in np.flatnonzero(~((values >= 0) & (values <= MAX_TC_K))):
        raise InputError(f"Row {row + 1} has a Tc of {values[row]:g}. Give 0 to {MAX_TC_K:g} K.")
    if np.ptp(values) == 0:
        raise InputError(f"Every Tc is {values[0]:g} K, so there is nothing to learn. Check the Tc column.")
    return values
