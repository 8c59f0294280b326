"""The cleaned, featurised rows that every page and model works from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cfr_core.datasets.recipe import AGREEMENT_SD, Duplicates, Recipe
from cfr_core.descriptors import DESCRIPTOR_SETS
from cfr_core.errors import InputError, listed
from cfr_core.formulas import Compositions, parse_each
from cfr_core.storage import digest
from cfr_core.tables.layout import unique_names

MIN_ROWS = 10


@dataclass(frozen=True)
class Dataset:
    """Rows that share a number in ``groups`` are copies of one compound (or of one row of features).

    ``formulas`` are as typed; they and ``systems`` are None for a numeric table. ``left_out`` lists
    every other line of the file with its reason. ``column_units`` are those of ``recipe.columns``.
    """

    name: str
    checksum: str
    recipe: Recipe
    features: pd.DataFrame
    target: np.ndarray
    target_name: str
    unit: str
    formulas: np.ndarray | None
    groups: np.ndarray
    systems: np.ndarray | None
    lines: np.ndarray
    left_out: pd.DataFrame
    notes: tuple[str, ...]
    column_units: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def digest(self) -> str:
        return digest(self)

    @cached_property
    def matrix(self) -> np.ndarray:
        return np.ascontiguousarray(self.features.to_numpy(float))

    @cached_property
    def compositions(self) -> Compositions | None:
        return None if self.formulas is None else parse_each(self.formulas, nominal=self.recipe.nominal)[0]

    @property
    def column_names(self) -> tuple[str, ...]:
        """The features that are numeric columns, named with the unit that they were converted to."""
        return tuple(self.features.columns[self.features.shape[1] - len(self.recipe.columns) :])

    @property
    def target_label(self) -> str:
        return f"{self.target_name} ({self.unit})" if self.unit else self.target_name

    @property
    def row_labels(self) -> np.ndarray:
        """What to call each row: its formula, or its line in the file."""
        return (
            np.array([f"line {line}" for line in self.lines], object)
            if self.formulas is None
            else self.formulas
        )

    def check_fit_for_modelling(self) -> None:
        if len(self) < MIN_ROWS:
            raise InputError(
                f"Only {len(self)} rows are usable; a model needs at least {MIN_ROWS}. Add rows."
            )
        if np.ptp(self.target) == 0:
            raise InputError(f"{self.target_name} is the same in every row, so there is nothing to learn.")
        if not np.ptp(self.matrix, axis=0).any():
            raise InputError("Every feature is the same in every row. Choose columns that vary.")

    def to_frame(self) -> pd.DataFrame:
        formulas = {} if self.formulas is None else {"formula": self.formulas}
        front = pd.DataFrame({"line": self.lines, **formulas, self.target_label: self.target})
        whole = pd.concat([front, self.features], axis="columns")
        return whole.set_axis(unique_names(list(whole.columns)), axis="columns")

    def methods(self) -> str:
        """How these rows were obtained, for a report."""
        recipe = self.recipe
        steps = [
            f"Data: {self.name} (SHA-256 {self.checksum}), {len(self):,} rows used and "
            f"{len(self.left_out):,} left out; the target is {self.target_label}."
        ]
        if recipe.formula:
            steps.append(f"Formulas were described by {DESCRIPTOR_SETS[recipe.descriptors]} descriptors.")
        optional = {
            f"Numeric columns used: {listed(recipe.columns, 20)}.": recipe.columns,
            "Unknown offsets such as O7-δ were read as the nominal amount.": recipe.nominal,
            f"Duplicates were averaged if their SD was at most {AGREEMENT_SD:g}, else dropped.": (
                recipe.duplicates == Duplicates.AVERAGE
            ),
            f"Only compounds with {' or '.join(recipe.with_elements)} were kept.": recipe.with_elements,
            f"Compounds with {', '.join(recipe.without_elements)} were left out.": recipe.without_elements,
            f"Targets below {recipe.target_min} were left out.": recipe.target_min is not None,
            f"Targets above {recipe.target_max} were left out.": recipe.target_max is not None,
        }
        return " ".join(steps + [sentence for sentence, applies in optional.items() if applies])
