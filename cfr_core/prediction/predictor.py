"""A fitted regressor together with all it needs to answer for new compounds: the saved model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_feature
from cfr_core.evaluation.intervals import Calibration
from cfr_core.prediction.known import KnownRows
from cfr_core.prediction.model import LIQUID_NITROGEN_K, Model, Signature
from cfr_core.prediction.query import Query

_BACKGROUND_ROWS = 48
_UPPER_LEVEL = 0.9


@dataclass(frozen=True)
class Predictor(Model):
    """Its features are the ``descriptors`` of a formula, if any, then the numeric ``columns``.

    ``background`` is a sample of training rows, against which predictions are explained.
    """

    name: str
    model: Any
    calibration: Calibration
    descriptors: str | None
    columns: tuple[str, ...]
    column_units: tuple[str, ...]
    feature_names: tuple[str, ...]
    quantity: str
    unit: str
    known: KnownRows
    background: np.ndarray
    description: str

    @classmethod
    def of(
        cls, model: Any, calibration: Calibration, dataset: Dataset, train: np.ndarray, note: str
    ) -> "Predictor":
        name = "Hybrid" if hasattr(model, "estimates") else "Spln-CFR"
        settings = ", ".join(f"{key} {value}" for key, value in model.get_params().items())
        sample = np.random.default_rng(0).permutation(train)[:_BACKGROUND_ROWS]
        return cls(
            name,
            model,
            calibration,
            dataset.recipe.descriptors if dataset.recipe.formula else None,
            dataset.column_names,
            dataset.column_units,
            tuple(dataset.features.columns),
            dataset.target_name,
            dataset.unit,
            KnownRows.of(dataset, train),
            dataset.matrix[sample],
            f"{dataset.methods()} Model: {name} ({settings}). {note}",
        )

    @cached_property
    def signature(self) -> Signature:
        target = self.known.target
        is_warm = (self.quantity, self.unit) == ("Tc", "K") and target.max() >= LIQUID_NITROGEN_K
        return Signature(
            needs_formula=bool(self.descriptors),
            units=dict(zip(self.columns, self.column_units, strict=True)),
            typical=dict(zip(self.columns, np.median(self.known.columns, axis=0).tolist(), strict=True)),
            descriptors=self.descriptors,
            quantity=self.quantity,
            unit=self.unit,
            threshold=LIQUID_NITROGEN_K if is_warm else float(f"{np.quantile(target, 0.9):.3g}"),
        )

    @property
    def known_rows(self) -> KnownRows:
        return self.known

    def methods(self) -> str:
        return self.description

    def _answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        features = query.features(self.descriptors)
        if hasattr(self.model, "estimates"):
            best, upper, scale = self.model.estimates(features)
        else:
            best, scale = self.model.predict(features), 1.0
            upper = best + max(np.quantile(self.calibration.errors, _UPPER_LEVEL), 0)
        margin = (self.calibration.half_width(level) if self.calibration.can_back(level) else np.nan) * scale
        values = pd.DataFrame({"value": best, "low": best - margin, "high": best + margin, "upper": upper})
        return values.clip(lower=0 if self.signature.title == "Tc (K)" else None).assign(
            probability=self.calibration.chance_of_at_least((threshold - best) / scale),
            support=self.known.support(query.compositions, query.columns),
        )

    def _explain(self, query: Query) -> tuple[float, pd.Series]:
        base, shares = self.contributions(query.features(self.descriptors)[0])
        # Statistics of one property move together, and apart they would cancel in large, idle pairs.
        subjects = [
            name if name in self.columns else describe_feature(name).label.split(", ")[0]
            for name in shares.index
        ]
        return base, shares.groupby(subjects).sum()

    def contributions(self, features: np.ndarray) -> tuple[float, pd.Series]:
        """Sampled Shapley values of one row: with the background's mean prediction they sum to its own."""
        width, rng = len(features), np.random.default_rng(0)
        starts = self.background[: max(2, 2_000_000 // width**2)]
        ranks = np.array([rng.permutation(width) for _ in starts])
        # Each path turns a background row into this one, a feature at a time, forwards and backwards.
        starts, ranks = np.vstack([starts, starts]), np.vstack([ranks, width - 1 - ranks])
        paths = np.where(ranks[:, None, :] < np.arange(width + 1)[:, None], features, starts[:, None, :])
        along = self.model.predict(paths.reshape(-1, width)).reshape(len(starts), -1)
        shares = np.take_along_axis(np.diff(along), ranks, axis=1).mean(axis=0)
        return float(along[:, 0].mean()), pd.Series(shares, list(self.feature_names))

    def effect(self, feature: str, values: np.ndarray) -> np.ndarray:
        """Partial dependence: the background's mean prediction with ``feature`` set to each value."""
        rows = np.tile(self.background, (len(values), 1, 1))
        rows[:, :, self.feature_names.index(feature)] = values[:, None]
        return self.model.predict(rows.reshape(-1, rows.shape[2])).reshape(len(values), -1).mean(axis=1)
