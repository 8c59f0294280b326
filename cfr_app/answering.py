"""One face for the three kinds of model, so that the Predict page and command treat them alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from cfr_app.locations import EXAMPLES
from cfr_core.descriptors import describe_feature
from cfr_core.errors import InputError
from cfr_core.prediction.known import KnownRows
from cfr_core.prediction.query import Query
from cfr_core.storage import load

BUNDLED_MODELS = {
    "superconductors": "Ready: hybrid on the bundled superconductors",
    "hydrides": "Ready: hydrides under pressure",
}
LIQUID_NITROGEN_K = 77.0


class Answerer(ABC):
    """``units`` names the numeric inputs.

    ``threshold`` is the class limit: a default, unless ``is_classifier``.
    """

    needs_formula = True
    is_classifier = False
    is_for_hydrides = False
    descriptors: str | None = None
    quantity, unit = "Tc", "K"
    threshold = LIQUID_NITROGEN_K
    known: KnownRows | None = None
    units: dict[str, str]
    typical: dict[str, float]
    methods: str

    @abstractmethod
    def answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        """Per row, ``probability`` and ``support``; and ``best``, ``low``, ``high`` and ``upper`` from
        a regressor.
        """

    def explain(self, query: Query, row: int) -> tuple[float, pd.Series]:
        """The average prediction, and what each feature adds to it for one row."""
        raise InputError("A map's answer is its place on the map. See it on the Probability maps page.")

    @property
    def title(self) -> str:
        return f"{self.quantity} ({self.unit})" if self.unit else self.quantity

    def table(self, query: Query, answers: pd.DataFrame, level: float, threshold: float) -> pd.DataFrame:
        """The user's rows and their answers, under headings for people."""
        if self.known:
            answers = answers.assign(
                nearest=self.known.neighbours(query.compositions, query.columns, self.unit)
            )
        answers = answers.round({"probability": 3})
        headings = {
            "best": f"Predicted {self.title}",
            "low": f"{level:.0%} low",
            "high": f"{level:.0%} high",
            "upper": "Upper (for ranking)",
            "probability": f"P(≥ {f'{threshold:g} {self.unit}'.strip()})",
            "support": "Support",
            "nearest": "Nearest measured",
        }
        return query.beside(answers[[name for name in headings if name in answers]].rename(columns=headings))


class _Regressor(Answerer):
    def __init__(self, predictor: Any) -> None:
        self._predictor = predictor
        self.needs_formula, self.known, self.methods = (
            bool(predictor.descriptors),
            predictor.known,
            predictor.methods,
        )
        self.quantity, self.unit, self.descriptors = predictor.quantity, predictor.unit, predictor.descriptors
        self.units = dict(zip(predictor.columns, predictor.column_units, strict=True))
        self.typical = dict(
            zip(predictor.columns, np.median(predictor.known.columns, axis=0).tolist(), strict=True)
        )
        if self.title != "Tc (K)" or predictor.known.target.max() < LIQUID_NITROGEN_K:
            self.threshold = float(f"{np.quantile(predictor.known.target, 0.9):.3g}")

    def answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        features = self._predictor.features(query.compositions, query.columns)
        support = self._predictor.known.support(query.compositions, query.columns)
        return pd.DataFrame(self._predictor.forecast(features, level, threshold)._asdict()).assign(
            support=support
        )

    def explain(self, query: Query, row: int) -> tuple[float, pd.Series]:
        rows = slice(row, row + 1)
        features = self._predictor.features(
            query.compositions and query.compositions.take(rows), query.columns[rows]
        )
        base, shares = self._predictor.contributions(features[0])
        # Statistics of one property move together, and apart they would cancel in large, idle pairs.
        subjects = [
            name if name in self.units else describe_feature(name).label.split(", ")[0]
            for name in shares.index
        ]
        return base, shares.groupby(subjects).sum()


class _Hydrides(Answerer):
    is_for_hydrides = True
    descriptors = "hydride"

    def __init__(self, ensemble: Any) -> None:
        from screening import curated_hydrides

        self._ensemble = ensemble
        self.units, self.typical = {"Pressure (GPa)": "GPa"}, {"Pressure (GPa)": 200.0}
        self.methods = ensemble.methods()
        if (rows := curated_hydrides()) is not None:
            pressures = {"GPa": rows["pressure_gpa"].to_numpy()}
            self.known = KnownRows.listed(
                rows["formula"].to_numpy(object), rows["tc_k"].to_numpy(), pressures
            )

    def answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        estimates = self._ensemble.estimate(query.compositions, query.columns[:, 0], level).rename(
            columns={"mean": "best"}
        )
        best, calibration = estimates["best"].to_numpy(), self._ensemble.calibration_
        # The top of the 80% interval is the 90% point, like the other models' upper estimates.
        return estimates.assign(
            upper=calibration.interval(best, 0.8)[1],
            probability=calibration.probability_above(best, threshold),
        )

    def explain(self, query: Query, row: int) -> tuple[float, pd.Series]:
        from screening.features import feature_label

        assert query.compositions is not None
        base, shares = self._ensemble.contributions(
            query.compositions.take(slice(row, row + 1)), query.columns[row, 0]
        )
        return base, shares.rename(feature_label)


class _Map(Answerer):
    is_classifier = True

    def __init__(self, fitted: Any) -> None:
        self._map, self.threshold = fitted, fitted.threshold
        self.needs_formula, self.units = fitted.needs_formula, fitted.numeric_inputs
        self.typical, self.unit = dict.fromkeys(self.units, 0.0), ""
        self.methods = (
            f"Class probabilities for {fitted.class_names[1]} come from a QEG "
            f"map. Axes: {fitted.axes.methods()}."
        )

    def answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        return self._map.score_query(query)


def answerer_for(model: Any) -> Answerer:
    kinds: dict[str, Callable[[Any], Answerer]] = {
        "Predictor": _Regressor,
        "HydrideEnsemble": _Hydrides,
        "ProbabilityMap": _Map,
    }
    if type(model).__name__ not in kinds:
        raise InputError(
            "This file holds no model that can predict. Download one from a page, or use fit --save."
        )
    return kinds[type(model).__name__](model)


@cache
def _ready_predictor() -> Any:
    return load(EXAMPLES / "superconductors.tcmodel", "model")


def bundled_answerer(name: str) -> Answerer:
    if name == "hydrides":
        from screening import HydrideEnsemble

        return answerer_for(HydrideEnsemble.bundled())
    return answerer_for(_ready_predictor())
