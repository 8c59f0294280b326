"""A fitted regressor together with all it needs to answer for new compounds: the saved model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_feature
from cfr_core.equation.equation import Equation
from cfr_core.evaluation.floor import floored
from cfr_core.evaluation.intervals import Calibration
from cfr_core.evaluation.shapley import sampled_shapley
from cfr_core.prediction.known import KnownRows
from cfr_core.prediction.model import LIQUID_NITROGEN_K, Model, Signature
from cfr_core.prediction.query import Query
from cfr_core.regressors.domain import LIKE_TRAINING
from cfr_core.regressors.samples import Samples

MODEL_NAMES = {"HybridCFR": "Hybrid", "BlendRegressor": "Blend", "CompactCFR": "Compact Spln-CFR"}
_BACKGROUND_ROWS = 48
_UPPER_LEVEL = 0.9


def model_name(model: Any) -> str:
    return MODEL_NAMES.get(type(model).__name__, "Spln-CFR")


def model_methods(model: Any) -> str:
    settings = ", ".join(f"{key} {value}" for key, value in model.get_params().items() if key != "floor")
    return f"Model: {model_name(model)} ({settings})."


@dataclass(frozen=True)
class Predictor(Model):
    """Its features are the ``descriptors`` of a formula, if any, then the numeric ``columns``.

    ``background`` is a sample of training rows, against which predictions are explained. No prediction,
    interval or explanation goes below ``floor``.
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
    floor: float | None = None

    @classmethod
    def of(
        cls,
        model: Any,
        calibration: Calibration,
        dataset: Dataset,
        train: np.ndarray,
        note: str,
        floor: float | None = None,
    ) -> Self:
        sample = np.random.default_rng(0).permutation(train)[:_BACKGROUND_ROWS]
        return cls(
            model_name(model),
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
            f"{dataset.methods()} {model_methods(model)} {note}",
            floor,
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

    def equation(self) -> Equation:
        """Raises InputError unless the model is a Spln-CFR."""
        return Equation.of(self.model, self.feature_names, self.signature.title)

    def predict(self, features: np.ndarray) -> np.ndarray:
        """The best estimate for each row of a feature matrix."""
        return floored(self.model.predict(features), self.floor)

    def _answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        answers = self._estimates(query, level, threshold)
        # Errors too few to place an interval are too few to give odds.
        if not self.calibration.can_back(level):
            answers["probability"] = np.nan
        support = self.known.support(query.compositions, query.columns)
        return answers.assign(support=support, supported=support == LIKE_TRAINING)

    def _estimates(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        features, errors = query.features(self.descriptors), self.calibration
        if hasattr(self.model, "estimates"):
            best, upper, scale = self.model.estimates(features)
            best = floored(best, self.floor)
        else:
            best, scale = self.predict(features), 1.0
            upper = best + (
                max(np.quantile(errors.errors, _UPPER_LEVEL), 0) if len(errors.errors) else np.nan
            )
        margin = (errors.half_width(level) if errors.can_back(level) else np.nan) * scale
        values = pd.DataFrame({"value": best, "low": best - margin, "high": best + margin, "upper": upper})
        is_certain = self.floor is not None and threshold <= self.floor
        # Even a model without a floor never shows a Tc below zero.
        return values.clip(lower=0 if self.signature.title == "Tc (K)" else self.floor).assign(
            probability=1.0 if is_certain else errors.chance_of_at_least((threshold - best) / scale)
        )

    def _explain(self, query: Query) -> tuple[float, pd.Series]:
        # Statistics of one property move together, and apart they would cancel in large, idle pairs.
        subjects = [
            name if name in self.columns else describe_feature(name).subject for name in self.feature_names
        ]
        return self.contributions(query.features(self.descriptors)[0], subjects)

    def contributions(self, features: np.ndarray, names: Sequence[str] = ()) -> tuple[float, pd.Series]:
        """The background's mean prediction, and a row's Shapley values by feature or shared name."""
        return sampled_shapley(self.predict, features, self.background, names or self.feature_names)

    @property
    def free_features(self) -> tuple[str, ...]:
        """The features that ``effect`` can move on their own."""
        return self.feature_names

    def effect(self, feature: str, values: np.ndarray) -> np.ndarray:
        """Partial dependence: the background's mean prediction with ``feature`` set to each value."""
        return self.predict(self._swept(feature, values)).reshape(len(values), -1).mean(axis=1)

    def term_effects(self, feature: str, values: np.ndarray) -> np.ndarray:
        """What each term of a Spln-CFR adds to ``effect``, about its mean: a row per term."""
        stages = np.array(list(self.model.staged_predict(self._swept(feature, values))))
        terms = np.diff(stages.reshape(len(stages), len(values), -1).mean(axis=2), axis=0, prepend=0)
        return terms - terms.mean(axis=1, keepdims=True)

    def _swept(self, feature: str, values: np.ndarray) -> np.ndarray:
        rows = np.tile(self.background, (len(values), 1, 1))
        rows[:, :, self.feature_names.index(feature)] = values[:, None]
        return rows.reshape(-1, rows.shape[2])


@dataclass(frozen=True)
class BlendPredictor(Predictor):
    """A ``BlendRegressor``, which builds its own features from the formulas."""

    def _samples(self, query: Query) -> Samples:
        return Samples(query.compositions, query.columns, self.columns)

    def _estimates(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        forecast = self.model.forecast(self._samples(query))
        can_back = self.calibration.can_back(level)
        low, high = self.model.interval(forecast, level) if can_back else (np.nan, np.nan)
        upper = forecast.value + max(np.quantile(self.calibration.errors, _UPPER_LEVEL), 0) * forecast.up
        probability = self.model.chance_above(forecast, threshold)
        return pd.DataFrame(
            {"value": forecast.value, "low": low, "high": high, "upper": upper, "probability": probability}
        )

    def _explain(self, query: Query) -> tuple[float, pd.Series]:
        return self.model.explain(self._samples(query))

    @property
    def free_features(self) -> tuple[str, ...]:
        return self.columns

    def effect(self, feature: str, values: np.ndarray) -> np.ndarray:
        known = Samples(self.known.compositions, self.known.columns, self.columns)
        background = np.random.default_rng(0).permutation(len(known))[:_BACKGROUND_ROWS]
        rows = known.take(np.tile(background, len(values)))
        rows.columns[:, self.columns.index(feature)] = values.repeat(len(background))
        return self.model.predict(rows).reshape(len(values), -1).mean(axis=1)
