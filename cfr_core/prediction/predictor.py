"""A fitted regressor together with all it needs to answer for new compounds: the saved model."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_compositions
from cfr_core.formulas import Compositions
from cfr_core.prediction.known import KnownRows
from cfr_core.regressors.conformal import Calibration
from cfr_core.storage import storable

_BACKGROUND_ROWS = 48
_UPPER_LEVEL = 0.9


class Forecast(NamedTuple):
    best: np.ndarray
    low: np.ndarray
    high: np.ndarray
    upper: np.ndarray
    probability: np.ndarray


@storable
@dataclass(frozen=True)
class Predictor:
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
    methods: str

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

    def features(self, compositions: Compositions | None, columns: np.ndarray) -> np.ndarray:
        if compositions is None or self.descriptors is None:
            return columns
        return np.hstack([describe_compositions(compositions, self.descriptors).to_numpy(), columns])

    def forecast(self, features: np.ndarray, level: float, threshold: float) -> Forecast:
        """``probability`` is that of reaching ``threshold``, judged by the held-out errors."""
        if hasattr(self.model, "estimates"):
            best, upper, scale = self.model.estimates(features)
        else:
            best, scale = self.model.predict(features), 1.0
            upper = best + max(np.quantile(self.calibration.errors, _UPPER_LEVEL), 0)
        # Too few held-out rows leave the interval empty, and the estimate still stands.
        is_backed = self.calibration.can_back(level) or level >= 1
        margin = (self.calibration.half_width(level) if is_backed else np.nan) * scale
        floor = 0 if (self.quantity, self.unit) == ("Tc", "K") else -np.inf
        best_, low, high, upper = (
            np.maximum(values, floor) for values in (best, best - margin, best + margin, upper)
        )
        return Forecast(
            best_, low, high, upper, self.calibration.chance_of_at_least((threshold - best) / scale)
        )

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
