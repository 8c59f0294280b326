"""Would it have found them? Holding out each family in turn, and everything reported after a year."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.datasets.years import year_column, years_in
from cfr_core.errors import InputError, listed
from cfr_core.evaluation.scores import rmse
from cfr_core.evaluation.splits import grouped_folds
from cfr_core.formulas.families import families_of
from cfr_core.studies.protocols import Split
from cfr_core.studies.roster import MEAN
from cfr_core.tables.names import words

MOST_GROUPS = 24
FEWEST_GROUP_ROWS = 3
# A group is misjudged if its predicted and measured ranks differ by more than this, out of 100.
RANK_TOLERANCE = 10
_KNOWN_SHARE = 0.75
_BLOCKS = 10
_GROUP_NAME = re.compile(r"\b(?:family|group|class|batch|series)\b")
Outputs = Mapping[str, np.ndarray]


class Judgement(StrEnum):
    RANKED_RIGHT = "ranked-right"
    UNDERRATED = "underrated"
    OVERRATED = "overrated"


@dataclass(frozen=True)
class Discoveries:
    """How held-out groups were predicted. ``year`` is the last one trained on, in the test by year.

    ``summary`` has a row per model and group: its ``rows``, those of its kind ``trained_on``, the median
    ``measured`` and ``predicted`` values, the percentage of training rows that each beats (``measured_rank``,
    ``predicted_rank``), the ``judgement``, ``rmse`` beside that of the training mean (``mean_rmse``),
    Spearman's ``order`` within the group, and the shares ``covered`` by 90% intervals and ``flagged`` as
    unsupported. ``errors`` holds each model's RMSE on independent blocks of rows, from which noise is
    judged. ``rows`` (label, group, measured, a column per model) may be withheld.
    """

    year: int | None
    summary: pd.DataFrame
    errors: pd.DataFrame
    rows: pd.DataFrame | None

    def of_model(self, model: str) -> pd.DataFrame:
        """Its part of the summary, the groups that rank highest first."""
        own = self.summary[self.summary["model"] == model]
        return own.sort_values("measured_rank", ascending=False, kind="stable").reset_index(drop=True)

    def rows_of(self, model: str, group: str = "") -> pd.DataFrame:
        """The rows that the model predicted, of one group or of all."""
        rows = pd.DataFrame(self.rows).dropna(subset=model)
        return rows[rows["group"] == group] if group else rows


def other_columns(dataset: Dataset) -> pd.DataFrame:
    """Every column of the table but the formula and the target."""
    return pd.concat([dataset.extras, dataset.features[list(dataset.column_names)]], axis="columns")


def groups_of(dataset: Dataset, column: str | None = None) -> np.ndarray | None:
    """Each row's group: from ``column``, or one named like a family, or else by its chemistry."""
    cells = other_columns(dataset)
    if column is not None and column not in cells:
        raise InputError(f"There is no column {column} to group by. Choose from: {listed([*cells], 20)}.")
    if column := column or next((name for name in cells if _GROUP_NAME.search(words(name))), None):
        names = cells[column].astype("str").fillna("").str.strip().str.replace(r"\.0$", "", regex=True)
        return names.groupby(names.str.casefold()).transform("first").to_numpy(object)
    if dataset.compositions is None:
        return None
    families = families_of(dataset.compositions).astype(str).astype(object)
    return families if len(_testable(families[dataset.is_own])) > 1 else dataset.compositions.systems


def years_of(dataset: Dataset) -> np.ndarray | None:
    cells = other_columns(dataset)
    return years_in(cells[name]) if (name := year_column(cells)) else None


def family_splits(dataset: Dataset, groups: np.ndarray | None) -> list[Split]:
    """One split for each of the largest groups, with no copy of its compounds left in training."""
    if groups is None:
        raise InputError("Unseen families need a formula column, or a column named family or group.")
    names = _testable(groups[dataset.is_own])
    if not names:
        raise InputError(f"No family or group has {FEWEST_GROUP_ROWS} rows. Group by another column.")
    splits = []
    for name in names:
        held_out = groups == name
        known = ~np.isin(dataset.groups, dataset.groups[held_out])
        splits.append(Split(np.flatnonzero(known), np.flatnonzero(held_out & dataset.is_own)))
    return splits


def last_year(dataset: Dataset, year: int | None) -> int:
    """``year``, or by default the one by which three quarters of the rows were known."""
    years = years_of(dataset)
    dated = np.array([]) if years is None else years[dataset.is_own & ~np.isnan(years)]
    if len(np.unique(dated)) < 2:
        raise InputError("Later reports need a column named year or date, with at least two different years.")
    usual = min(np.quantile(dated, _KNOWN_SHARE, method="lower"), np.unique(dated)[-2])
    return int(usual) if year is None else year


def year_split(dataset: Dataset, year: int) -> Split:
    """Rows up to the year against later ones on compounds that were not yet known."""
    years = np.asarray(years_of(dataset))
    known = years <= year
    is_new = (years > year) & dataset.is_own & ~np.isin(dataset.groups, dataset.groups[known])
    return Split(np.flatnonzero(known), np.flatnonzero(is_new))


def gather_discoveries(
    dataset: Dataset,
    groups: np.ndarray | None,
    trials: list[tuple[Split, str, Outputs]],
    sign: int,
    year: int | None,
) -> Discoveries:
    """From each finished split, model and outputs, whose ``predicted`` values have the target's own sign."""
    groups = np.full(len(dataset), "all", object) if groups is None else groups
    summary = []
    predicted: dict[str, np.ndarray] = {}
    for split, model, outputs in trials:
        predicted.setdefault(model, np.full(len(dataset), np.nan))[split.test] = outputs["predicted"]
        for name in _testable(groups[split.test]):
            scores = _summary(dataset.target, split, outputs, groups[split.test] == name, sign)
            trained_on = int(np.sum(groups[split.train] == name))
            summary.append({"model": model, "group": name, "trained_on": trained_on, **scores})
    rows = pd.DataFrame(
        {"label": dataset.hover_labels, "group": groups, "measured": dataset.target, **predicted}
    )
    rows = rows.dropna(subset=list(predicted), how="all")
    if year is None:
        blocks = rows["group"].to_numpy()
    else:
        related = dataset.groups if dataset.systems is None else dataset.systems
        blocks = np.argmax(grouped_folds(related[rows.index], 0, _BLOCKS, even=True), axis=0)
    errors = (rows[list(predicted)].sub(rows["measured"], axis="index") ** 2).groupby(blocks).mean() ** 0.5
    means = np.full(len(dataset), np.nan)
    for split, _, _ in trials:
        means[split.test] = dataset.target[split.train].mean()
    errors[MEAN] = ((rows["measured"] - means[rows.index]) ** 2).groupby(blocks).mean() ** 0.5
    table = pd.DataFrame(summary) if summary else pd.DataFrame(columns=["model", "measured_rank"])
    return Discoveries(year, table, errors.reset_index(drop=True), rows.reset_index(drop=True))


def _testable(groups: np.ndarray) -> list[str]:
    sizes = pd.Series(groups).value_counts().drop("", errors="ignore")
    return list(sizes[sizes >= FEWEST_GROUP_ROWS].index[:MOST_GROUPS])


def _summary(target: np.ndarray, split: Split, outputs: Outputs, rows: np.ndarray, sign: int) -> dict:
    known, measured, predicted = target[split.train], target[split.test][rows], outputs["predicted"][rows]

    def rank(values: np.ndarray) -> float:
        return 100 * float(np.mean(np.sign(sign * (np.median(values) - known)) + 1) / 2)

    shortfall = rank(measured) - rank(predicted)
    misjudged = Judgement.UNDERRATED if shortfall > 0 else Judgement.OVERRATED
    varies = np.ptp(measured) > 0 and np.ptp(predicted) > 0
    return {
        "rows": len(measured),
        "measured": float(np.median(measured)),
        "predicted": float(np.median(predicted)),
        "measured_rank": rank(measured),
        "predicted_rank": rank(predicted),
        "judgement": str(misjudged if abs(shortfall) > RANK_TOLERANCE else Judgement.RANKED_RIGHT),
        "rmse": rmse(measured, predicted),
        "mean_rmse": rmse(measured, known.mean()),
        "order": pd.Series(measured).rank().corr(pd.Series(predicted).rank()) if varies else np.nan,
        **{
            name: outputs[name][rows].mean() if name in outputs else np.nan for name in ("covered", "flagged")
        },
    }
