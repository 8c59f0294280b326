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
from cfr_core.prediction.model import Model, Rows, Signature
from cfr_core.prediction.query import Query
from screening.bundled import bundled_campaign
from screening.curation.lookup import neighbours_in_words
from screening.curation.public import curated_hydrides
from screening.model.calibration import TcCalibration
from screening.model.features import FEATURE_NAMES, checked_pressures, feature_matrix, feature_subject
from screening.model.forest import Forest, flatten
from screening.model.importance import feature_importance
from screening.model.members import Member, agreement_score, design_member, member_predictions, train_member
from screening.model.pressure import PressureModel, hydrogen_ratios
from screening.model.support import SUPPORTED, Support, is_in_scope, support_in_words
from screening.model.training_set import training_set
from screening.model.validation import UNSEEN_SYSTEM, validate

MAX_MEMBERS = 100
_ROWS_PER_BATCH = 8192
_PRESSURE = "Pressure (GPa)"

Formulas = Iterable[str] | Compositions


class HydrideEnsemble(Model):
    """XGBoost models of a hydride's Tc from its formula and pressure, calibrated on held-out systems.

    Parameters
    ----------
    n_members : int
        How many models, which differ by seed.
    trials : int
        Above 0, each member gets its own feature filter and that many Bayesian trials, as in the paper.
        At 0 they share one filter and the usual settings.
    physical_features : bool
        Add 21 features of the host lattice to the paper's 221.
    random_state : int

    Attributes
    ----------
    validation_ : Validation
        Cross-validated ``scores``, and the ``top`` predictions' error.
    importance_ : DataFrame
        Each feature's share of gain, weight and cover.

    Examples
    --------
    >>> from screening import HydrideEnsemble
    >>> estimates = HydrideEnsemble.bundled().estimate(["CaYH12", "LaH10"], 200)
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
        """Write a file that `load` and ``cfr_core.load_model`` open."""
        storage.save(self, path, "model")

    def check_state(self) -> None:
        if getattr(self, "feature_names_", FEATURE_NAMES) != FEATURE_NAMES:
            raise StorageError(
                "This ensemble uses the features of another version of Tc Explorer. Train it again."
            )

    def fit(
        self,
        formulas: Iterable[str],
        pressures: ArrayLike,
        tc: ArrayLike,
        runner: Runner | None = None,
        *,
        methods: Iterable[str] | None = None,
        references: Iterable[str] | None = None,
        data_name: str | None = None,
    ) -> Self:
        """Train, cross-validate and calibrate.

        Parameters
        ----------
        formulas, pressures, tc
            Binary and ternary hydrides, with pressures in GPa and Tc in K.
        runner : Runner, optional
        methods, references : iterable of str, optional
            The curated rows' ``method`` and ``reference``, to label neighbours and reports.
        data_name : str, optional
            What to call the rows; it is saved with the ensemble.
        """
        require_whole("n_members", self.n_members, 2, MAX_MEMBERS)
        require_whole("trials", self.trials, 0, 1000)
        require_whole("random_state", self.random_state, 0, 2**31)
        formulas = list(formulas)
        runner = runner or Runner()
        compositions, pressures, features, tc = training_set(formulas, pressures, tc)
        rows = pd.DataFrame({"formula": formulas, "pressure_gpa": pressures, "tc_k": tc})
        for name, labels in (("method", methods), ("reference", references)):
            texts = [""] * len(rows) if labels is None else list(map(str, labels))
            if len(texts) != len(rows):
                raise InputError(f"There are {len(rows)} formulas but {len(texts)} {name}s. Give one each.")
            rows[name] = texts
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
        self.rows_: pd.DataFrame | None = rows
        self.data_name_ = data_name
        self.pressure_model_: PressureModel | None = PressureModel.from_training(
            compositions, pressures, self.random_state
        )
        self.check_tc_: float | None = check_tc(members)
        for derived in ("forest", "_verified_members"):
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
        if self.check_tc_ is not None and abs(check_tc(members) - self.check_tc_) > 0.01:
            raise StorageError(
                "The installed XGBoost does not reproduce this ensemble's stored prediction. Upgrade XGBoost."
            )
        return members

    @property
    def signature(self) -> Signature:
        return Signature(units={_PRESSURE: "GPa"}, typical={_PRESSURE: 200.0}, descriptors="hydride")

    @property
    def pressure_model(self) -> PressureModel:
        """Its own or, if its rows say nothing of where compounds exist, that of the public reports."""
        own = self.pressure_model_
        return own if own and own.is_informative else bundled_campaign().ensemble.pressure_model_

    @property
    def training_rows(self) -> pd.DataFrame | None:
        """The public rows may not be passed on, so the bundled ensemble finds them in the data folder."""
        public = curated_hydrides()
        return public if public is not None and self.was_trained_on(public) else self.rows_

    @property
    def known_rows(self) -> KnownRows | None:
        if (rows := self.training_rows) is None:
            return None
        return KnownRows.listed(rows["formula"], rows["tc_k"], {"GPa": rows["pressure_gpa"].to_numpy()})

    def neighbours(self, rows: Rows) -> list[str] | None:
        """The closest training compounds, each measured or calculated, at the pressure nearest the row's."""
        query, reports = self.read(rows), self.training_rows
        if reports is None or query.compositions is None:
            return None
        return neighbours_in_words(query.compositions, query.columns[:, 0], reports)

    def _answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        calibration = self.calibration_
        is_backed = calibration.can_back(level, tails=2)
        found = self.estimate(query.compositions or [], query.columns[:, 0], level if is_backed else 0.5)
        value = found.pop("mean").to_numpy()
        found.insert(0, "value", value)
        if not is_backed:
            found[["low", "high"]] = np.nan
        # The top of the 80% interval is the 90% point, like the other models' upper estimates.
        return found.drop(columns=["raw_mean", "floor_pressure_gpa", "plausible"]).assign(
            support=support_in_words(found),
            upper=calibration.interval(value, 0.8)[1],
            probability=calibration.probability_above(value, threshold),
        )

    def _explain(self, query: Query) -> tuple[float, pd.Series]:
        base, shares = self.contributions(query.compositions or "", query.columns[0, 0])
        values = self.estimate(query.compositions or [], query.columns[0, 0], 0.5).iloc[0]
        grouped = shares.groupby(feature_subject).sum()
        if values["mean"] < values["raw_mean"]:
            grouped["Correction for optimism"] = values["mean"] - values["raw_mean"]
        return base, grouped

    def was_trained_on(self, rows: pd.DataFrame) -> bool:
        """Whether these rows (formula, pressure_gpa, tc_k) are the training rows, in order."""
        compositions = parse_formulas(rows["formula"])
        return self.training_digest_ == _rows_digest(compositions, rows["pressure_gpa"], rows["tc_k"])

    def methods(self) -> str:
        """A paragraph for reports, from the real settings."""
        tuning = f"{self.trials} Bayesian trials each" if self.trials else "fixed settings"
        added = " and added physical features" if self.physical_features else ""
        calibration = self.calibration_
        corrected = (
            f"Above {calibration.knee:.0f} K, where held-out predictions ran high, each further kelvin "
            f"counts {calibration.slope:.2f}, except for the training compounds. "
            if calibration.slope < 1
            else ""
        )
        return (
            f"Tc is the mean of {len(self.members)} XGBoost models ({tuning}, seed {self.random_state}) "
            f"trained on {len(calibration.errors):,} rows (checksum {self.training_digest_[:12]}), "
            f"with the hydride descriptors of Tokuyama et al.{added}. {corrected}Intervals were calibrated "
            "on held-out chemical systems. Stability was not assessed."
        )

    def features(self, formulas: Formulas, pressures: ArrayLike) -> np.ndarray:
        """Unscaled float32 inputs: the paper's 220 descriptors, pressure, then the physical features."""
        return feature_matrix(*_parsed(formulas, pressures))

    def estimate(self, formulas: Formulas, pressures: ArrayLike, level: float = 0.9) -> pd.DataFrame:
        """Everything about each compound in one pass.

        Parameters
        ----------
        formulas : iterable of str
        pressures : array-like
            In GPa: one, or one each.
        level : float
            Of the interval.

        Returns
        -------
        DataFrame
            ``mean``, the Tc in K, between ``low`` and ``high``. ``raw_mean``, ``std`` and ``lower_ci`` are
            the members' own, before the correction. ``lowest_pressure_gpa`` is where such a compound would
            first be reported, and ``floor_pressure_gpa`` where anything as rich in H is. ``support`` is a
            `Backing` and ``supported`` its verdict; ``plausible`` is the same but for unseen elements.
        """
        members = self._verified_members
        compositions, pressures = _parsed(formulas, pressures)
        mean, std = np.empty((2, len(compositions)))
        for start in range(0, len(compositions), _ROWS_PER_BATCH):
            rows = slice(start, start + _ROWS_PER_BATCH)
            predictions = member_predictions(
                members, feature_matrix(compositions.take(rows), pressures[rows])
            )
            mean[rows], std[rows] = predictions.mean(axis=0), predictions.std(axis=0, ddof=1)
        return self.describe(compositions.numbers, compositions.fractions, pressures, mean, std, level)

    def describe(
        self,
        numbers: np.ndarray,
        fractions: np.ndarray,
        pressures: np.ndarray,
        mean: np.ndarray,
        std: np.ndarray,
        level: float = 0.9,
        lowest: np.ndarray | None = None,
    ) -> pd.DataFrame:
        """`estimate` for compounds whose members' mean and spread, and perhaps lowest pressure, are known."""
        tc = self.calibration_.corrected(mean, self.support_.holds(numbers, fractions))
        low, high = self.calibration_.interval(tc, level)
        ratios = hydrogen_ratios(fractions)
        floor = self.pressure_model.floor(ratios)
        lowest = self.pressure_model.lowest(numbers, fractions) if lowest is None else lowest
        doubts = self.support_.doubts(ratios, pressures, floor, lowest)
        support = pd.Series(self.support_.flags(numbers, pressures, doubts), dtype=object)
        return pd.DataFrame(
            {
                "mean": tc,
                "std": std,
                "lower_ci": agreement_score(mean, std, len(self.members)),
                "low": low,
                "high": high,
                "support": support,
                "supported": support.isin(SUPPORTED),
                "plausible": ~np.any([*doubts.values()], axis=0),
                "lowest_pressure_gpa": np.where(is_in_scope(numbers), lowest, np.nan),
                "floor_pressure_gpa": floor,
                "raw_mean": mean,
            }
        )

    def predict(self, formulas: Formulas, pressures: ArrayLike) -> np.ndarray:
        """Tc in K: the members' mean, corrected for optimism and never below 0."""
        return self.estimate(formulas, pressures)["mean"].to_numpy(copy=True)

    def predict_interval(
        self, formulas: Formulas, pressures: ArrayLike, level: float = 0.9
    ) -> tuple[np.ndarray, np.ndarray]:
        """The low and high ends in K."""
        estimates = self.estimate(formulas, pressures, level)
        return estimates["low"].to_numpy(copy=True), estimates["high"].to_numpy(copy=True)

    def probability_above(self, formulas: Formulas, pressures: ArrayLike, threshold: float) -> np.ndarray:
        """The chance of a Tc of ``threshold`` K or more, if the compound exists."""
        predicted = self.predict(formulas, pressures)
        return self.calibration_.probability_above(predicted, threshold)

    def support(self, formulas: Formulas, pressures: ArrayLike) -> np.ndarray:
        """A `Backing` for each compound."""
        return self.estimate(formulas, pressures, 0.5)["support"].to_numpy(copy=True)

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


def check_tc(members: list[Member]) -> float:
    """One prediction, which a saved ensemble must reproduce."""
    return float(member_predictions(members, feature_matrix(*_parsed("CaYH12", 200))).mean())


def _rows_digest(compositions: Compositions, pressures: ArrayLike, tc: ArrayLike) -> str:
    return storage.digest(compositions.keys, np.asarray(pressures, float), np.asarray(tc, float))
