"""The samples of a search, round by round, and the sheet that holds them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

import numpy as np
import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.errors import InputError
from cfr_core.formulas import nominal_formula, parse_formulas, subscripted
from cfr_core.planning.batch import Plan, plan
from cfr_core.planning.goal import Goal, best_row
from cfr_core.planning.spaces import FORMULA, Space
from cfr_core.prediction.query import matching_column, read_query
from cfr_core.tables import Table
from cfr_core.tables.layout import unique_names
from cfr_core.tables.names import names_tc
from cfr_core.tables.reading import LARGEST_VALUE
from cfr_core.tables.units import UNITS, convert

ROUND = "round"
_FORECAST = ["prediction", "low", "high"]
_FAILED = r"(?:synthesis )?fail(?:ed|ure)?(?: synthesis)?"


class Outcome(StrEnum):
    """A value is how the sheet writes it, before the number if there is one."""

    MEASURED = ""
    BELOW = "<"
    ABOVE = ">"
    FAILED = "failed"
    IN_PROGRESS = "in progress"


@dataclass(frozen=True)
class Logbook:
    """Samples and what became of them. The first ``own`` rows are the user's table, which is round 0.

    ``samples`` holds the model's inputs, and ``units`` the unit of each numeric one. ``results`` has
    ``round``, ``outcome`` and ``value``, and the ``prediction``, ``low`` and ``high`` made beforehand.
    ``literature`` has any published samples that the data set added, with their Tc last.

    Examples
    --------
    >>> from cfr_core.planning import Space, Template
    >>> book = Logbook.empty()
    >>> book = book.started(book.plan(Space(Template("Ba1-xKxFe2As2")), n=3).batch)
    >>> book.with_results({0: "36.5", 1: "<1.8", 2: "failed"}).sheet()["Tc (K)"].tolist()
    ['36.5', '<1.8', 'failed']
    """

    samples: pd.DataFrame
    results: pd.DataFrame
    own: int
    quantity: str
    unit: str
    units: Mapping[str, str]
    literature: pd.DataFrame | None = None

    @classmethod
    def empty(cls, quantity: str = "Tc", unit: str = "K") -> Self:
        """For a search of formulas that starts with no measurements."""
        return cls(pd.DataFrame({FORMULA: []}, dtype="str"), _results(0, [], []), 0, quantity, unit, {})

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """From a data set, with its upper limits."""
        whole, below = dataset.with_bounds()
        samples = whole.inputs
        if dataset.formulas is not None and dataset.recipe.nominal:
            samples[FORMULA] = samples[FORMULA].map(nominal_formula)
        results = _results(0, np.where(below, Outcome.BELOW, Outcome.MEASURED), whole.target)
        units = dict(zip(samples.columns[dataset.formulas is not None :], dataset.column_units, strict=True))
        own, added = whole.is_own, ~whole.is_own
        literature = (
            pd.concat([samples[added], results["value"][added]], axis="columns") if added.any() else None
        )
        samples, results = (part[own].reset_index(drop=True) for part in (samples, results))
        return cls(samples, results, len(samples), dataset.target_name, dataset.unit, units, literature)

    @property
    def has_formulas(self) -> bool:
        return len(self.units) < self.samples.shape[1]

    @property
    def title(self) -> str:
        return f"{self.quantity} ({self.unit})" if self.unit else self.quantity

    @property
    def is_tc(self) -> bool:
        return names_tc(self.quantity) and self.unit in ("K", "")

    @property
    def last_round(self) -> int:
        return int(np.max(self.results[ROUND].to_numpy(), initial=0))

    @property
    def added(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The samples and results that are not the table's, as ``extended`` takes them."""
        return self.samples[self.own :].reset_index(drop=True), self.results[self.own :].reset_index(
            drop=True
        )

    def extended(self, samples: pd.DataFrame, results: pd.DataFrame) -> Self:
        return replace(
            self,
            samples=pd.concat([self.samples, samples[self.samples.columns]], ignore_index=True),
            results=pd.concat([self.results, results], ignore_index=True),
        )

    def measured(self) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """The samples that have a number, those numbers, and which are upper limits.

        A lower limit such as ">300" counts as its number.
        """
        rows = self.results[self.results["value"].notna()]
        return (
            self.samples.loc[rows.index],
            rows["value"].to_numpy(),
            (rows["outcome"] == Outcome.BELOW).to_numpy(),
        )

    def plan(self, space: Space, n: int = 5, goal: Goal = "max", explore: float = 0.5, seed: int = 0) -> Plan:
        """The next batch, away from the samples that failed or are in progress."""
        samples, values, below = self.measured()
        avoid = self.samples[self.results["value"].isna()]
        own = len(values)
        if (more := self.literature) is not None:
            samples = pd.concat([samples, more.iloc[:, :-1]])
            values, below = np.r_[values, more.iloc[:, -1]], np.r_[below, np.zeros(len(more), bool)]
        return plan(samples, values, space, n, goal, seed, explore=explore, below=below, avoid=avoid, own=own)

    def started(self, batch: pd.DataFrame) -> Self:
        """With these rows of a batch in progress, as a new round."""
        results = _results(self.last_round + 1, [Outcome.IN_PROGRESS] * len(batch), np.nan)
        results[_FORECAST] = batch[["value", "low", "high"]].to_numpy()
        return self.extended(batch, results)

    def with_results(self, typed: Mapping[int, str]) -> Self:
        """By row, a result as typed: a number, "<1.8", ">300", "failed", or nothing while in progress."""
        cells = pd.DataFrame({self.title: list(typed.values())}, list(typed), dtype="str")
        results = self.results.copy()
        results.loc[list(typed), "outcome"], results.loc[list(typed), "value"] = self._read_results(
            Table("results", "", cells), self.title, ""
        )
        return replace(self, results=results)

    def without(self, rows: list[int]) -> Self:
        samples, results = (part.drop(rows).reset_index(drop=True) for part in (self.samples, self.results))
        return replace(
            self, samples=samples, results=results, own=self.own - sum(row < self.own for row in rows)
        )

    def progress(self, goal: Goal) -> pd.DataFrame:
        """For each round with a result: the ``best`` value so far, and its ``row``."""
        samples, values, below = self.measured()
        rounds, found = self.results.loc[samples.index, ROUND].to_numpy(), []
        for number in np.unique(rounds):
            rows = np.flatnonzero(rounds <= number)
            if (best := best_row(values[rows], below[rows], goal)) is not None:
                found.append((number, values[rows[best]], samples.index[rows[best]]))
        return pd.DataFrame(found, columns=[ROUND, "best", "row"])

    def sheet(self) -> pd.DataFrame:
        """Every sample, with its result last, as ``updated_from`` and ``load_dataset`` read it."""
        numbers = ["" if np.isnan(value) else f"{value:.12g}" for value in self.results["value"]]
        result = (self.results["outcome"] + pd.Series(numbers, dtype="str")).rename(self.title)
        sheet = pd.concat(
            [self.results[ROUND], self.samples, self.results[_FORECAST], result], axis="columns"
        )
        return sheet.set_axis(unique_names(list(sheet.columns)), axis="columns")

    def updated_from(self, sheet: Table) -> Self:
        """With a sheet's results and new samples. It removes nothing, and leaves the table's rows alone."""
        names = [self.title, ROUND, *_FORECAST]
        result, *others = (matching_column(sheet, name, names) for name in names)
        if result is None:
            raise InputError(f"The sheet needs a column {self.title}. Start from the downloaded sheet.")
        query = read_query(sheet, self.has_formulas, self.units)
        for line, reason in query.left_out.iloc[:1, :2].to_numpy():
            raise InputError(f"Line {line}: {reason}")
        samples = pd.DataFrame(query.columns, columns=list(self.units))
        if self.has_formulas:
            samples.insert(0, FORMULA, query.formulas)
        numbers = [sheet.numbers(name).values if name else np.full(len(samples), np.nan) for name in others]
        is_round = (numbers[0] >= 0) & (numbers[0] < 1e6) & (numbers[0] % 1 == 0)
        for position in np.flatnonzero(~is_round & np.isfinite(numbers[0]))[:1]:
            raise InputError(f"Line {sheet.cells.index[position]}: a round is a whole number from 0.")
        results = _results(0, *self._read_results(sheet, result, "Line {}: "))
        results[_FORECAST] = np.transpose(numbers[1:])
        rounds = np.where(is_round, numbers[0], self._likely_rounds(samples, results))
        results[ROUND] = rounds.astype(int)

        rows = self._entries(self.samples, self.results).get_indexer(self._entries(samples, results))
        is_news = (rows >= self.own) & (results["outcome"] != Outcome.IN_PROGRESS)
        updated = self.results.copy()
        for name in ("outcome", "value"):
            updated.loc[rows[is_news], name] = results.loc[is_news, name].to_numpy()
        return replace(self, results=updated).extended(samples[rows < 0], results[rows < 0])

    def _likely_rounds(self, samples: pd.DataFrame, results: pd.DataFrame) -> list[int]:
        """For rows that name none: where that result already is, or the sample is awaited, or a new one."""

        def rows(samples: pd.DataFrame, results: pd.DataFrame) -> list[tuple]:
            return list(
                zip(self._identities(samples), results["outcome"], results["value"].fillna(0), strict=True)
            )

        known = dict(zip(rows(self.samples, self.results), self.results[ROUND], strict=True))
        return [
            known.get(row, known.get((row[0], Outcome.IN_PROGRESS, 0), self.last_round + 1))
            for row in rows(samples, results)
        ]

    def _identities(self, samples: pd.DataFrame) -> pd.Series:
        keys = parse_formulas(samples[FORMULA]).keys if self.has_formulas else [""] * len(samples)
        numbers = samples[list(self.units)].to_numpy(float)
        return pd.Series(
            [key + "".join(f" {x:.9g}" for x in row) for key, row in zip(keys, numbers, strict=True)],
            dtype="str",
        )

    def _entries(self, samples: pd.DataFrame, results: pd.DataFrame) -> pd.MultiIndex:
        """What tells rows apart: the sample, the round, and which repeat it is."""
        pairs = pd.DataFrame({"sample": self._identities(samples), ROUND: results[ROUND]})
        return pd.MultiIndex.from_frame(pairs.assign(repeat=pairs.groupby(["sample", ROUND]).cumcount()))

    def _read_results(self, table: Table, name: str, where: str) -> tuple[np.ndarray, np.ndarray]:
        texts = pd.Series(table.texts(name), table.cells.index, dtype="str").str.strip()
        is_above = texts.str.match(">|≥").to_numpy()
        unsigned = table.cells.assign(**{name: texts.str.replace(r"^(?:>=?|≥)\s*", "", regex=True)})
        column = replace(table, cells=unsigned).numbers(name)
        values = np.fmin(column.values, column.limits)
        if self.unit and column.unit not in ("", self.unit):
            if self.unit not in UNITS or column.base_unit != UNITS[self.unit].base:
                raise InputError(f"A result is in {column.unit}. Give it in {self.unit}.")
            values = convert(values, column.unit, self.unit)
        kinds = {
            Outcome.ABOVE: is_above & np.isfinite(column.values),
            Outcome.MEASURED: np.isfinite(column.values),
            Outcome.BELOW: np.isfinite(column.limits),
            Outcome.FAILED: texts.str.fullmatch(_FAILED, case=False).to_numpy(),
            Outcome.IN_PROGRESS: (column.blanks & ~is_above)
            | (texts.str.lower() == Outcome.IN_PROGRESS).to_numpy(),
        }
        is_impossible = (np.abs(values) > LARGEST_VALUE) | ((values < 0) & self.is_tc)
        for position in np.flatnonzero(~np.any(list(kinds.values()), axis=0) | is_impossible)[:1]:
            raise InputError(
                f'{where.format(texts.index[position])}"{texts.iloc[position][:40]}" '
                f"{column.problems.get(position, 'is not a possible value')}. Write a number such as 9.2, "
                "a limit such as <1.8 (the lowest value tested), or failed."
            )
        return np.select(list(kinds.values()), [kind.value for kind in kinds], ""), values


def sample_names(samples: pd.DataFrame) -> list[str]:
    """Each sample's formula with subscripts, then its conditions."""
    return [
        ", ".join(
            subscripted(cell) if isinstance(cell, str) else _condition(name, cell)
            for name, cell in row.items()
        )
        for row in samples.to_dict("records")
    ]


def _condition(name: str, value: float) -> str:
    """``Pressure (GPa)`` and 8 as ``Pressure 8 GPa``."""
    named = re.fullmatch(r"(.+) \((.+)\)", str(name))
    return f"{named[1]} {value:g} {named[2]}" if named else f"{name} {value:g}"


def _results(number: Any, outcomes: Any, values: Any) -> pd.DataFrame:
    results = pd.DataFrame({"outcome": [str(outcome) for outcome in outcomes]}, dtype="str")
    results = results.assign(**{ROUND: number, "value": values}, **dict.fromkeys(_FORECAST, np.nan))
    return results.astype({ROUND: int, "value": float})
