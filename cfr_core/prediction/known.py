"""The measurements behind a model: a new row's neighbours, and whether it is unlike them all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.datasets import Dataset
from cfr_core.evaluation.support import gravest, is_outside
from cfr_core.formulas import SYMBOLS, Compositions, parse_formulas, subscripted
from cfr_core.prediction.nearest import nearest_compositions

LIKE_TRAINING = "like the training data"
NEIGHBOURS = 3
_USUAL_SHARE = 0.99
_SAMPLE_ROWS = 1000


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
        rows = pd.DataFrame(columns).assign(group=dataset.groups)
        _, first, members = np.unique(
            pd.util.hash_pandas_object(rows, index=False), return_index=True, return_inverse=True
        )
        return cls(
            dataset.row_labels[first],
            np.bincount(members, dataset.target) / np.bincount(members),
            np.isin(np.arange(len(first)), members[train]),
            None if dataset.compositions is None else dataset.compositions.take(first),
            columns[first],
            names,
        )

    @classmethod
    def listed(cls, formulas: ArrayLike, target: ArrayLike, columns: dict[str, np.ndarray]) -> "KnownRows":
        values = np.column_stack(list(columns.values()))
        labels, trained = np.array(formulas, object), np.ones(len(values), bool)
        return cls(labels, np.array(target, float), trained, parse_formulas(labels), values, tuple(columns))

    def nearest(
        self, compositions: Compositions | None, columns: np.ndarray, among: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The closest known rows and their distances: by composition, else by range-scaled columns."""
        among = np.arange(len(self.labels)) if among is None else among
        if self.compositions is not None and compositions is not None:
            rows, distances = nearest_compositions(compositions, self.compositions.take(among), NEIGHBOURS)
        else:
            from sklearn.neighbors import NearestNeighbors

            centre, span = self.columns.mean(axis=0), np.ptp(self.columns, axis=0) + 1e-300
            search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(among))).fit(
                (self.columns[among] - centre) / span
            )
            distances, rows = search.kneighbors(np.clip((columns - centre) / span, -1e6, 1e6))
        return among[rows], distances

    @cached_property
    def _usual_distance(self) -> float:
        """How far a training row is, at most and usually, from the closest other one."""
        trained = np.flatnonzero(self.trained)
        sample = trained[:: max(1, len(trained) // _SAMPLE_ROWS)]
        compositions = None if self.compositions is None else self.compositions.take(sample)
        distances = self.nearest(compositions, self.columns[sample], trained)[1]
        return float(np.quantile(distances[:, min(1, len(trained) - 1)], _USUAL_SHARE))

    def support(self, compositions: Compositions | None, columns: np.ndarray) -> np.ndarray:
        """For each new row, the most serious way in which it is unlike the training rows."""
        trained = np.flatnonzero(self.trained)
        doubts, seen = {}, self.columns[trained]
        if self.compositions is not None and compositions is not None:
            for z in np.setdiff1d(compositions.numbers, [0, *np.unique(self.compositions.numbers[trained])])[
                ::-1
            ]:
                doubts[f"no {SYMBOLS[z]} in the training data"] = (compositions.numbers == z).any(axis=1)
        for name, outside in zip(
            self.column_names, is_outside(columns, seen.min(0), seen.max(0)).T, strict=True
        ):
            doubts[f"{name} outside the training range"] = outside
        distances = self.nearest(compositions, columns, trained)[1][:, 0]
        doubts["far from the training data"] = distances > self._usual_distance + 1e-6
        return gravest(doubts, LIKE_TRAINING)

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
