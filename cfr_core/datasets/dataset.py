"""The cleaned, featurised rows that every page and model works from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cfr_core.datasets.literature import SOURCE
from cfr_core.datasets.recipe import AGREEMENT_SD, Duplicates, Recipe
from cfr_core.descriptors import DESCRIPTOR_SETS
from cfr_core.errors import InputError, listed
from cfr_core.formulas import Compositions, parse_each
from cfr_core.storage import digest
from cfr_core.tables.layout import unique_names
from cfr_core.tables.names import names_record

MIN_ROWS = 10
NO_LINE = 0
_HOVER_COLUMNS = 4
_HOVER_WIDTH = 60


@dataclass(frozen=True)
class Bounds:
    """The rows whose target is only known to lie below a limit, such as ``<1.8``.

    Attributes
    ----------
    limits : ndarray
    features, formulas, groups, systems, lines, extras
        As in a Dataset, whose numbering of ``groups`` and ``systems`` they continue.
    """

    limits: np.ndarray
    features: pd.DataFrame
    formulas: np.ndarray | None
    groups: np.ndarray
    systems: np.ndarray | None
    lines: np.ndarray
    extras: pd.DataFrame

    def __len__(self) -> int:
        return len(self.limits)


@dataclass(frozen=True)
class Dataset:
    """A table's usable rows, with their features and target.

    Attributes
    ----------
    features : DataFrame
        The descriptors and the ``recipe``'s numeric columns, whose units are ``column_units``.
    target : ndarray
        Exact values of ``target_name``, in ``unit``.
    formulas, systems : ndarray or None
        As typed, and a number for each chemical system. None for a table of numbers.
    groups : ndarray
        Rows that share a number are copies of one compound, or of one row of features.
    lines : ndarray
        Each row's line in the file.
    extras : DataFrame
        The table's unused columns, such as sample ids.
    bounds : Bounds
        Rows such as ``<1.8``.
    left_out : DataFrame
        Every other line of the file, with its reason.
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
    extras: pd.DataFrame
    bounds: Bounds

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
    def is_own(self) -> np.ndarray:
        """False for rows added from the literature, which models learn from but are not scored on."""
        return self.lines != NO_LINE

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

    @cached_property
    def hover_labels(self) -> np.ndarray:
        """``row_labels``, each followed by a line for each of its first other cells: ``Sample: A-17``."""
        labels = pd.Series(self.row_labels, dtype="str")
        for name in sorted(self.extras, key=lambda name: not names_record(name))[:_HOVER_COLUMNS]:
            cells = self.extras[name].astype("str").fillna("").str.replace(r"\s+", " ", regex=True)
            labels += (f"\n{name}: " + cells.str.slice(0, _HOVER_WIDTH)).where(cells != "", "")
        return labels.to_numpy(object)

    @property
    def inputs(self) -> pd.DataFrame:
        """A ``formula`` column, if there are formulas, and the numeric columns: X for ``BlendRegressor``."""
        formulas = pd.DataFrame({} if self.formulas is None else {"formula": self.formulas})
        return _side_by_side(formulas, self.features[list(self.column_names)])

    def with_bounds(self) -> tuple["Dataset", np.ndarray]:
        """The exact rows and then the bounds, with their limits as the target, and which rows are bounds.

        Examples
        --------
        >>> whole, below = dataset.with_bounds()  # doctest: +SKIP
        >>> BlendRegressor().fit(whole.inputs, whole.target, below=below)  # doctest: +SKIP
        """
        joined: dict[str, Any] = {}
        none: dict[str, Any] = {}
        for name, more in vars(self.bounds).items():
            own_name = "target" if name == "limits" else name
            none[name] = None if more is None else more[:0]
            if isinstance(more, pd.DataFrame):
                joined[own_name] = pd.concat([getattr(self, own_name), more], ignore_index=True)
            elif more is not None:
                joined[own_name] = np.concatenate([getattr(self, own_name), more])
        whole = replace(self, bounds=Bounds(**none), **joined) if len(self.bounds) else self
        return whole, np.arange(len(whole)) >= len(self)

    def beside(self, results: pd.DataFrame, rows: np.ndarray | slice = slice(None)) -> pd.DataFrame:
        """For a download: the line, formula, other columns and inputs of ``rows``, then their results."""
        formulas = {} if self.formulas is None else {"formula": self.formulas[rows]}
        front, columns = pd.DataFrame({"line": self.lines[rows], **formulas}), list(self.column_names)
        return _side_by_side(front, self.extras.iloc[rows], self.features[columns].iloc[rows], results)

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
        """The exact rows: their other columns, numeric inputs, target and descriptors."""
        descriptors = self.features.drop(columns=list(self.column_names))
        return self.beside(_side_by_side(pd.DataFrame({self.target_label: self.target}), descriptors))

    def methods(self) -> str:
        """How these rows were obtained, for a report."""
        recipe = self.recipe
        steps = [
            f"Data: {self.name} (SHA-256 {self.checksum}), {len(self):,} rows used and "
            f"{len(self.left_out):,} left out; the target is {self.target_label}."
        ]
        if recipe.formula:
            steps.append(f"Formulas were described by {DESCRIPTOR_SETS[recipe.descriptors]} descriptors.")
        filters = "; ".join(recipe.filters(self.target_name, self.unit))
        optional = {
            f"Numeric columns used: {listed(recipe.columns, 20)}.": recipe.columns,
            f"Another {len(self.bounds):,} rows give only an upper limit.": len(self.bounds),
            "Unknown offsets such as O7-δ were read as the nominal amount.": recipe.nominal,
            f"Duplicates were averaged if their SD was at most {AGREEMENT_SD:g}, else dropped.": (
                recipe.duplicates == Duplicates.AVERAGE
            ),
            f"Filters: {filters}.": filters,
        }
        if recipe.literature:
            chosen = "; ".join(recipe.literature.filters()) or "all"
            steps.append(
                f"{(~self.is_own).sum():,} of the rows ({chosen}), never scored, are from the {SOURCE}."
            )
        return " ".join(steps + [sentence for sentence, applies in optional.items() if applies])


def _side_by_side(*frames: pd.DataFrame) -> pd.DataFrame:
    whole = pd.concat([frame.reset_index(drop=True) for frame in frames], axis="columns")
    return whole.set_axis(unique_names(list(whole.columns)), axis="columns")
