"""The measurements behind a model: a new row's neighbours, and whether it is unlike them all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.datasets import Dataset
from cfr_core.formulas import Compositions, parse_each, parse_formulas, subscripted
from cfr_core.regressors.domain import LIKE_TRAINING as LIKE_TRAINING
from cfr_core.regressors.domain import Domain
from cfr_core.regressors.samples import Samples

NEIGHBOURS = 3


@dataclass(frozen=True)
class KnownRows:
    """A row per distinct compound (or numeric row), with its mean ``target``.

    ``trained`` marks those that the model saw; ``columns`` are the numeric inputs, named ``column_names``.
    """

    labels: np.ndarray
    target: np.ndarray
    trained: np.ndarray
    compositions: Compositions | None
    columns: np.ndarray
    column_names: tuple[str, ...]

    @classmethod
    def of(cls, dataset: Dataset, train: np.ndarray) -> "KnownRows":
        names = dataset.column_names
        columns = dataset.matrix[:, dataset.matrix.shape[1] - len(names) :]
        samples = Samples(dataset.compositions, columns, names)
        return cls.averaged(dataset.row_labels, dataset.target, samples, dataset.groups, train)

    @classmethod
    def averaged(
        cls,
        labels: np.ndarray,
        target: np.ndarray,
        samples: Samples,
        groups: np.ndarray,
        train: np.ndarray | slice = slice(None),
    ) -> "KnownRows":
        """Rows with the same group and numeric columns become one."""
        rows = pd.DataFrame(samples.columns).assign(group=groups)
        _, first, members = np.unique(
            pd.util.hash_pandas_object(rows, index=False), return_index=True, return_inverse=True
        )
        means, kept = np.bincount(members, target) / np.bincount(members), samples.take(first)
        trained = np.isin(np.arange(len(first)), members[train])
        return cls(labels[first], means, trained, kept.compositions, kept.columns, samples.names)

    @classmethod
    def listed(cls, formulas: ArrayLike, target: ArrayLike, columns: dict[str, np.ndarray]) -> "KnownRows":
        values = np.column_stack(list(columns.values()))
        labels, trained = np.array(formulas, object), np.ones(len(values), bool)
        return cls(labels, np.array(target, float), trained, parse_formulas(labels), values, tuple(columns))

    def take(self, rows: np.ndarray) -> "KnownRows":
        kept = self.samples.take(rows)
        return KnownRows(
            self.labels[rows],
            self.target[rows],
            self.trained[rows],
            kept.compositions,
            kept.columns,
            kept.names,
        )

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.compositions, self.columns, self.column_names)

    @cached_property
    def _trained(self) -> Domain:
        return Domain(self.samples.take(self.trained))

    def nearest(
        self, compositions: Compositions | None, columns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The closest known rows and their distances: by composition, else by range-scaled columns."""
        return Domain(self.samples).nearest(Samples(compositions, columns), NEIGHBOURS)

    def has_trained_on(self, formula: str) -> bool:
        """Whether the model saw this very compound, so that agreeing with its Tc proves nothing."""
        if self.compositions is None:
            return False
        keys = parse_each([formula], nominal=True)[0].keys
        return len(keys) > 0 and bool(np.any(self.compositions.keys[self.trained] == keys[0]))

    def support(self, compositions: Compositions | None, columns: np.ndarray) -> np.ndarray:
        """For each new row, the most serious way in which it is unlike the training rows."""
        return self._trained.support(Samples(compositions, columns))

    def neighbours(self, compositions: Compositions | None, columns: np.ndarray, unit: str) -> list[str]:
        """For each new row, its nearest measurements in words."""
        rows = self.nearest(compositions, columns)[0]
        words = {row: self._in_words(row, unit) for row in np.unique(rows).tolist()}
        return ["; ".join([words[row] for row in own]) for own in rows.tolist()]

    def _in_words(self, row: int, unit: str) -> str:
        conditions = (
            zip(self.column_names, self.columns[row], strict=True) if self.compositions is not None else ()
        )
        where = "".join(f", {name} {value:.4g}" for name, value in conditions)
        return f"{subscripted(self.labels[row])}{where}: {self.target[row]:.4g} {unit}".strip()
