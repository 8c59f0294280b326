"""How well a score separates two classes, at every cut-off."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

_CALIBRATION_EDGES = np.array([0, 0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1])


class Confusion(NamedTuple):
    found: int
    missed: int
    false_alarms: int
    rejected: int

    @property
    def f1(self) -> float:
        return 2 * self.found / max(2 * self.found + self.missed + self.false_alarms, 1)


@dataclass(frozen=True)
class Performance:
    """Rows of each class at each distinct score, from the highest score down."""

    cutoffs: np.ndarray
    positives: np.ndarray
    negatives: np.ndarray

    @classmethod
    def of(cls, classes: np.ndarray, scores: np.ndarray) -> "Performance":
        negated, levels = np.unique(-scores, return_inverse=True)
        positives = np.bincount(levels[classes], minlength=len(negated))
        return cls(-negated, positives, np.bincount(levels) - positives)

    @property
    def has_both_classes(self) -> bool:
        """The curves and figures of merit need both."""
        return bool(self.positives.any() and self.negatives.any())

    @property
    def recall(self) -> np.ndarray:
        return self.positives.cumsum() / self.positives.sum()

    @property
    def false_positive_rate(self) -> np.ndarray:
        return self.negatives.cumsum() / self.negatives.sum()

    @property
    def precision(self) -> np.ndarray:
        return self.positives.cumsum() / (self.positives + self.negatives).cumsum()

    @property
    def f1(self) -> np.ndarray:
        return (
            2 * self.positives.cumsum() / ((self.positives + self.negatives).cumsum() + self.positives.sum())
        )

    @property
    def best_cutoff(self) -> float:
        """The cut-off with the highest F1."""
        return float(self.cutoffs[self.f1.argmax()])

    @property
    def auc(self) -> float:
        above = self.positives.cumsum() - self.positives / 2
        return float(above @ self.negatives / self.positives.sum() / self.negatives.sum())

    def merits(self) -> dict[str, float]:
        recall, rate = self.recall, self.false_positive_rate
        return {
            "AUC": self.auc,
            "J max": float((recall - rate).max()),
            "F1 max": float(self.f1.max()),
            "Average precision": float(np.diff(recall, prepend=0) @ self.precision),
        }

    def confusion(self, cutoff: float) -> Confusion:
        """The counts when rows that score at least ``cutoff`` are called positive."""
        called = self.cutoffs >= cutoff
        parts = (
            self.positives[called],
            self.positives[~called],
            self.negatives[called],
            self.negatives[~called],
        )
        return Confusion(*(int(part.sum()) for part in parts))

    @property
    def calibration_gap(self) -> float:
        """The mean distance between predicted and observed shares, over the rows."""
        bands = self.calibration()
        return float(np.average((bands.predicted - bands.observed).abs(), weights=bands.rows))

    def calibration(self) -> pd.DataFrame:
        """Predicted and observed shares in bands of probability, with Wilson's 95% interval."""
        bands = np.digitize(self.cutoffs, _CALIBRATION_EDGES[1:-1])
        sizes = self.positives + self.negatives
        filled = np.unique(bands)
        rows, predicted, hits = (
            np.bincount(bands, w)[filled] for w in (sizes, sizes * self.cutoffs, self.positives)
        )
        z = 1.96
        centre = (hits + z**2 / 2) / (rows + z**2)
        reach = z * np.sqrt(hits * (rows - hits) / rows + z**2 / 4) / (rows + z**2)
        shares = {"predicted": predicted / rows, "observed": hits / rows}
        return pd.DataFrame(
            {**shares, "low": centre - reach, "high": centre + reach, "rows": rows.astype(int)}
        )
