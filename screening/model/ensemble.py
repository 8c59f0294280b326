"""The XGBoost ensemble that predicts a hydride's Tc from its formula and pressure."""

import inspect
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfr_core import storage
from cfr_core.checks import require_whole
from cfr_core.errors import InputError, StorageError
from cfr_core.formulas import Compositions, parse_formulas
from cfr_core.parallel import Runner
from cfr_core.prediction.known import KnownRows
from cfr_core.prediction.model import Model, Signature
from cfr_core.prediction.query import Query
from screening.bundled import bundled_campaign
from screening.curation.public import curated_hydrides
from screening.model.calibration import TcCalibration
from screening.model.features import FEATURE_NAMES, checked_pressures, feature_label, feature_matrix
from screening.model.forest import Forest, flatten
from screening.model.importance import feature_importance
from screening.model.members import Member, agreement_score, design_member, member_predictions, train_member
from screening.model.support import Support
from screening.model.training_set import training_set
from screening.model.validation import UNSEEN_SYSTEM, validate

MAX_MEMBERS = 100
_ROWS_PER_BATCH = 8192
_PRESSURE = "Pressure (GPa)"

Formulas = Iterable[str] | Compositions


class HydrideEnsemble(Model):
    """Members that differ by seed, with intervals calibrated on held-out chemical systems.

    With ``trials`` above 0 each member gets its own feature filter and that many Bayesian trials,
    as in the paper. At 0 they share one filter and the usual settings.
    """

    def __init__(
        self, n_members: int = 30, *, trials: int = 0, physical_features: bool = True, random_state: int = 0
    ) -> None:
        self.n_members = n_members
        self.trials = trials
        self.physical_features = physical_features
        self.random_state = random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, for scikit-learn's ``clone``; its base class would take a second to import."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    @staticmethod
    def bundled() -> "HydrideEnsemble":
        """The ensemble trained on the curated public hydrides. It is shared, so do not refit it."""
        return bundled_campaign().ensemble

    @staticmethod
    def load(source: str | Path | bytes) -> "HydrideEnsemble":
        """Open a saved ensemble from a path, or from a file's content."""
        ensemble = storage.load(source, "model")
        if not isinstance(ensemble, HydrideEnsemble):
            raise StorageError("This file holds another kind of model, not a hydride ensemble.")
        return ensemble

    def save(self, path: str | Path) -> None:
        storage.save(self, path, "model")

    def check_state(self) -> None:
        if getattr(self, "feature_names_", FEATURE_NAMES) != FEATURE_NAMES:
            raise StorageError(
                "This ensemble uses the features of another version of Tc Explorer. Train it again."
            )

    def fit(
        self, formulas: Iterable[str], pressures: ArrayLike, tc: ArrayLike, runner: Runner | None = None
    ) -> Self:
        """Train, cross-validate and calibrate. Pressures are in GPa and Tc in K."""
        require_whole("n_members", self.n_members, 2, MAX_MEMBERS)
        require_whole("trials", self.trials, 0, 1000)
        require_whole("random_state", self.random_state, 0, 2**31)
        formulas = list(formulas)
        runner = runner or Runner()
        compositions, pressures, features, tc = training_set(formulas, pressures, tc)
        seeds = [self.random_state + offset for offset in range(self.n_members)]
        protocol = self.physical_features, self.trials
        designs = runner.map(
            "Filtering features and tuning",
            design_member,
            [(features, tc, *protocol, seed) for seed in (seeds if self.trials else seeds[:1])],
        )
        members = runner.map(
            "Training members",
            train_member,
            [(features, tc, designs[index % len(designs)], seed) for index, seed in enumerate(seeds)],
        )
        fitted = member_predictions(members, features)
        self.validation_ = validate(compositions, features, tc, fitted, *protocol, self.random_state, runner)
        self.calibration_ = TcCalibration.from_held_out(tc, self.validation_.splits[UNSEEN_SYSTEM].mean)
        self.support_ = Support.from_training(compositions, pressures)
        self.importance_ = feature_importance(members)
        self.training_digest_ = _rows_digest(compositions, pressures, tc)
        self.feature_names_ = FEATURE_NAMES
        self.members_ = members
        self.known_: KnownRows | None = KnownRows.listed(formulas, tc, {"GPa": pressures})
        self.check_tc_: float | None = _check_tc(members)
        for derived in ("forest", "_verified_members", "known_rows"):
            vars(self).pop(derived, None)
        return self

    @property
    def members(self) -> list[Member]:
        if not hasattr(self, "members_"):
            raise InputError("This ensemble is not trained. Call fit, or use HydrideEnsemble.bundled().")
        return self.members_

    @cached_property
    def forest(self) -> Forest:
        """Every tree in the flat form that the screening kernel walks."""
        return flatten(self._verified_members)

    @cached_property
    def _verified_members(self) -> list[Member]:
        """An XGBoost that misreads the members would shift every Tc in silence."""
        members = self.members
        if self.check_tc_ is not None and abs(_check_tc(members) - self.check_tc_) > 0.01:
            raise StorageError(
                "The installed XGBoost does not reproduce this ensemble's stored prediction. Upgrade XGBoost."
            )
        return members

    @property
    def signature(self) -> Signature:
        return Signature(units={_PRESSURE: "GPa"}, typical={_PRESSURE: 200.0}, descriptors="hydride")

    @cached_property
    def known_rows(self) -> KnownRows | None:
        """The public rows may not be passed on, so an ensemble without rows looks for its own among them."""
        rows = None if self.known_ else curated_hydrides()
        if rows is None or not self.was_trained_on(rows):
            return self.known_
        return KnownRows.listed(rows["formula"], rows["tc_k"], {"GPa": rows["pressure_gpa"].to_numpy()})

    def _answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        calibration = self.calibration_
        is_backed = calibration.can_back(level, tails=2)
        found = self.estimate(query.compositions or [], query.columns[:, 0], level if is_backed else 0.5)
        value = found.pop("mean").to_numpy()
        found.insert(0, "value", value)
        if not is_backed:
            found[["low", "high"]] = np.nan
        # The top of the 80% interval is the 90% point, like the other models' upper estimates.
        return found.assign(
            upper=calibration.interval(value, 0.8)[1],
            probability=calibration.probability_above(value, threshold),
        )

    def _explain(self, query: Query) -> tuple[float, pd.Series]:
        base, shares = self.contributions(query.compositions or "", query.columns[0, 0])
        return base, shares.rename(feature_label)

    def was_trained_on(self, rows: pd.DataFrame) -> bool:
        """Whether these rows (formula, pressure_gpa, tc_k) are the training rows, in order."""
        compositions = parse_formulas(rows["formula"])
        return self.training_digest_ == _rows_digest(compositions, rows["pressure_gpa"], rows["tc_k"])

    def methods(self) -> str:
        """A paragraph for reports, from the real settings."""
        tuning = f"{self.trials} Bayesian trials each" if self.trials else "fixed settings"
        added = " and added physical features" if self.physical_features else ""
        return (
            f"Tc is the mean of {len(self.members)} XGBoost models ({tuning}, seed {self.random_state}) "
            f"trained on {len(self.calibration_.errors):,} rows (checksum {self.training_digest_[:12]}), "
            f"with the hydride descriptors of Tokuyama et al.{added}. Intervals were calibrated on "
            "held-out chemical systems. Stability was not assessed."
        )

    def features(self, formulas: Formulas, pressures: ArrayLike) -> np.ndarray:
        """Unscaled float32 inputs: the paper's 220 descriptors, pressure, then the physical features."""
        return feature_matrix(*_parsed(formulas, pressures))

    def estimate(self, formulas: Formulas, pressures: ArrayLike, level: float = 0.9) -> pd.DataFrame:
        """Everything about each compound in one pass: mean, std, lower_ci, low, high and support."""
        members = self._verified_members
        compositions, pressures = _parsed(formulas, pressures)
        mean, std = np.empty((2, len(compositions)))
        for start in range(0, len(compositions), _ROWS_PER_BATCH):
            rows = slice(start, start + _ROWS_PER_BATCH)
            predictions = member_predictions(
                members, feature_matrix(compositions.take(rows), pressures[rows])
            )
            mean[rows], std[rows] = predictions.mean(axis=0), predictions.std(axis=0, ddof=1)
        low, high = self.calibration_.interval(mean, level)
        return pd.DataFrame(
            {
                "mean": np.maximum(mean, 0),
                "std": std,
                "lower_ci": agreement_score(mean, std, len(members)),
                "low": low,
                "high": high,
                "support": self.support_.flags(compositions.numbers, compositions.fractions, pressures),
            }
        )

    def predict(self, formulas: Formulas, pressures: ArrayLike) -> np.ndarray:
        """The members' mean Tc in K, never below 0."""
        return self.estimate(formulas, pressures)["mean"].to_numpy(copy=True)

    def predict_interval(
        self, formulas: Formulas, pressures: ArrayLike, level: float = 0.9
    ) -> tuple[np.ndarray, np.ndarray]:
        estimates = self.estimate(formulas, pressures, level)
        return estimates["low"].to_numpy(copy=True), estimates["high"].to_numpy(copy=True)

    def probability_above(self, formulas: Formulas, pressures: ArrayLike, threshold: float) -> np.ndarray:
        predicted = self.predict(formulas, pressures)
        return self.calibration_.probability_above(predicted, threshold)

    def support(self, formulas: Formulas, pressures: ArrayLike) -> np.ndarray:
        """A flag for each compound; ``screening.model.support`` names them."""
        compositions, pressures = _parsed(formulas, pressures)
        return self.support_.flags(compositions.numbers, compositions.fractions, pressures)

    def contributions(self, formula: str | Compositions, pressure: float) -> tuple[float, pd.Series]:
        """A base value and each used feature's SHAP value in K; together they make the members' mean."""
        import xgboost

        features = self.features(formula, pressure)
        totals = np.zeros(len(FEATURE_NAMES) + 1)
        for member in self._verified_members:
            matrix = xgboost.DMatrix(features[:, member.columns], nthread=1)
            totals[[*member.columns, -1]] += member.booster.predict(matrix, pred_contribs=True)[0]
        totals /= len(self.members)
        values = pd.Series(totals[:-1], index=FEATURE_NAMES)
        return float(totals[-1]), values[values != 0]


def _parsed(formulas: Formulas, pressures: ArrayLike) -> tuple[Compositions, np.ndarray]:
    compositions = formulas if isinstance(formulas, Compositions) else parse_formulas(formulas)
    return compositions, checked_pressures(pressures, len(compositions))


def _check_tc(members: list[Member]) -> float:
    return float(member_predictions(members, feature_matrix(*_parsed("CaYH12", 200))).mean())


def _rows_digest(compositions: Compositions, pressures: ArrayLike, tc: ArrayLike) -> str:
    return storage.digest(compositions.keys, np.asarray(pressures, float), np.asarray(tc, float))
