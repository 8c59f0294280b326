"""Whether a compound superconducts, and its Tc if it does."""

from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted

from cfr_core.datasets import Dataset
from cfr_core.errors import InputError
from cfr_core.formulas import Compositions
from cfr_core.formulas.families import Family, families_of
from cfr_core.prediction.known import KnownRows
from cfr_core.prediction.loading import READY_SUPERCONDUCTORS, load_model
from cfr_core.prediction.model import LIQUID_NITROGEN_K, Model, Signature
from cfr_core.prediction.query import Query
from cfr_core.regressors.blend import BlendRegressor, Forecast
from cfr_core.regressors.blend_members import feature_odds
from cfr_core.regressors.chance import ChanceTrees
from cfr_core.regressors.domain import LIKE_TRAINING, Domain
from cfr_core.regressors.samples import Samples

LEAST_OF_EACH = 5
# A measured failure is rare in print and close to the successes, so the trees work hardest on it.
_FAILURE_WEIGHT, _ASSUMED_WEIGHT = 4.0, 0.3
# Some assumed failures would superconduct if anyone looked, so the calibration counts them a little less.
_ASSUMED_COUNT = 0.92
# With fewer chemical systems than this, compounds are held out instead.
_LEAST_SYSTEMS = 25
_WHERE = "the data"
# Squared, this is a tenth above the best known Tc.
_ROOT_HEADROOM = 0.05
# Four H per host atom, just past Th4H15.
_HYDROGEN_RICH = 0.8


class SuperconductorModel(BaseEstimator, Model):
    """The chance that a compound superconducts, from boosted trees, and its Tc if it does, from the blend.

    Both are calibrated on held-out chemical systems. ``answer`` gives ``value``, ``low`` and ``high`` (Tc if
    it superconducts), ``chance``, ``probability`` (of superconducting at the threshold), ``support`` and
    ``supported``. There, an unsupported row has NaN for ``chance`` and ``probability``. The other methods
    always give numbers: read them beside ``supported``.

    Parameters
    ----------
    random_state : int or None

    Examples
    --------
    >>> ready = SuperconductorModel.bundled()
    >>> (ready.predict_proba(["MgB2", "NaCl"])[:, 1] > 0.5).tolist()
    [True, False]
    >>> ready.support(["La3Ni2O7"])[0]
    'no bilayer nickelate in the data'
    """

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    @staticmethod
    def bundled() -> "SuperconductorModel":
        """The ready model, trained on the literature and on compounds that are not known to superconduct."""
        return cast(SuperconductorModel, load_model(READY_SUPERCONDUCTORS))

    @classmethod
    def of(cls, dataset: Dataset, random_state: int | None = 0) -> Self:
        """Fitted to a table of formulas and Tc whose failures are zeros, or bounds such as "<1.8"."""
        if dataset.unit not in ("K", ""):
            raise InputError(f"This model takes Tc in K, not {dataset.target_label}. Use the blend.")
        whole, below = dataset.with_bounds()
        columns = whole.features[list(whole.column_names)].to_numpy(float)
        samples = Samples(whole.compositions, columns, whole.column_names)
        model = cls(random_state)._fit(samples, whole.row_labels, whole.target, below, None)
        model.units_ = whole.column_units
        model.description_ = f"{dataset.methods()} {model.description_}"
        return model

    def fit(
        self, X: Any, y: ArrayLike, below: ArrayLike | None = None, assumed: ArrayLike | None = None
    ) -> Self:
        """Learn from superconductors and failures.

        Parameters
        ----------
        X : formulas, or a DataFrame with a column of them and numbers such as pressure
        y : array of float
            Tc in K, and 0 for a compound that does not superconduct.
        below : array of bool, optional
            Marks rows such as "<1.8", which count as not superconducting.
        assumed : array of bool, optional
            Marks zeros that nobody measured. They weigh little, and vouch for no family.
        """
        return self._fit(Samples.read(X), _as_typed(X), y, below, assumed)

    def _fit(self, samples: Samples, labels: np.ndarray | None, y: Any, below: Any, assumed: Any) -> Self:
        tc = column_or_1d(y, dtype=float)
        below, assumed = (
            np.zeros(len(tc), bool) if m is None else np.asarray(m, bool) for m in (below, assumed)
        )
        check_consistent_length(samples.columns, tc, below, assumed)
        if (compositions := samples.compositions) is None:
            raise InputError("The superconductor model needs formulas. For numbers alone, use the blend.")
        for row in np.flatnonzero(~(np.isfinite(tc) & (tc >= 0)))[:1]:
            raise InputError(f"Row {row + 1}: Tc is {tc[row]:g}. Give 0 or more, in K.")
        tc = np.where(below, 0, tc)
        does, assumed = tc > 0, assumed & (tc == 0)
        if min(does.sum(), np.sum(~does)) < LEAST_OF_EACH:
            raise InputError(
                f"The table has {does.sum()} superconductors and {np.sum(~does)} rows with Tc 0 or a bound; "
                f"this model needs {LEAST_OF_EACH} of each. Add rows, or use the blend."
            )
        by_system = len(set(compositions.systems[does])) >= _LEAST_SYSTEMS
        groups = pd.factorize(compositions.systems if by_system else compositions.keys)[0]
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        # The root evens out the errors, so that 1 K is told from 5 K as well as 80 K is from 100 K.
        self.root_tc_ = BlendRegressor(0.0, self.random_state, _ROOT_HEADROOM)
        self.root_tc_.fit(samples.take(does), np.sqrt(tc[does]), groups=groups[does])
        self.ends_ = samples.ends()
        features = self.ends_.features(samples)
        weights = np.select([does, assumed], [1, _ASSUMED_WEIGHT], _failure_weight(does, assumed))
        counts = np.where(assumed, _ASSUMED_COUNT, 1)
        odds = feature_odds(features, samples.layout["block"].to_numpy())
        self.chance_ = ChanceTrees.grown(features, odds, does, weights, counts, groups, rng)
        labels = compositions.keys if labels is None else labels
        self.known_ = KnownRows.averaged(
            labels[~assumed], tc[~assumed], samples.take(~assumed), compositions.keys[~assumed]
        )
        self.assumed_ = samples.take(assumed)
        self.families_ = sorted(map(str, set(families_of(compositions.take(~assumed)))))
        self.units_: tuple[str, ...] = ("",) * len(samples.names)
        found = np.count_nonzero(self.known_.target)
        self.description_ = (
            f"Model: boosted trees for the chance of superconducting, trained on {found:,} superconductors, "
            f"{len(self.known_.target) - found:,} measured failures and {assumed.sum():,} assumed "
            "ones; and the blend on the square root of the superconductors' Tc. Chances and intervals were "
            f"calibrated on held-out {'chemical systems' if by_system else 'compounds'}."
        )
        self.__dict__.pop("_domains", None)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """For each row, the chances that it does not and that it does superconduct."""
        chance = self._chance(self._samples(X))
        return np.column_stack([1 - chance, chance])

    def predict(self, X: Any) -> np.ndarray:
        """Tc in K, if the compound superconducts."""
        return self.root_tc_.predict(self._samples(X)) ** 2

    def predict_interval(self, X: Any, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """The low and high ends for Tc, if the compound superconducts."""
        low, high = self.root_tc_.predict_interval(self._samples(X), level)
        return low**2, high**2

    def probability_above(self, X: Any, limit: float) -> np.ndarray:
        """The chance that each compound superconducts, and does so at ``limit`` K."""
        samples = self._samples(X)
        return self._chance(samples) * self.root_tc_.probability_above(samples, np.sqrt(max(limit, 0)))

    def support(self, X: Any) -> np.ndarray:
        """For each row, in chemical words how it is unlike the data, or "like the training data"."""
        samples = self._samples(X)
        return self._support(samples, self._chance(samples))

    def supported(self, X: Any) -> np.ndarray:
        """Whether the data back the answer for each row."""
        return self.support(X) == LIKE_TRAINING

    @property
    def signature(self) -> Signature:
        known = self.known_rows
        high = (
            LIQUID_NITROGEN_K if known.target.max() >= LIQUID_NITROGEN_K else np.quantile(known.target, 0.9)
        )
        return Signature(
            units=dict(zip(known.column_names, self.units_, strict=True)),
            typical=dict(zip(known.column_names, np.median(known.columns, axis=0).tolist(), strict=True)),
            threshold=float(f"{high:.3g}"),
        )

    @property
    def known_rows(self) -> KnownRows:
        check_is_fitted(self)
        return self.known_

    def methods(self) -> str:
        return self.description_

    def _answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        samples, blend = self._samples(Samples(query.compositions, query.columns)), self.root_tc_
        chances, forecasts = [], []
        for batch in samples.batches():
            features = self.ends_.features(batch)
            chances.append(self.chance_(features))
            # The blend scales numeric columns to its own rows; the descriptors are the same.
            features[:, : len(batch.names)] = blend.members_.samples.scaled(batch.columns)
            forecasts.append(blend.forecast_from(features))
        chance, forecast = np.concatenate(chances), Forecast(*np.hstack(forecasts))
        support = self._support(samples, chance)
        chance = np.where(support == LIKE_TRAINING, chance, np.nan)
        low = high = if_it_does = np.full(len(chance), np.nan)
        if blend.calibration_.can_back(level):
            low, high = blend.interval(forecast, level)
            if_it_does = blend.chance_above(forecast, np.sqrt(max(threshold, 0)))
        answers = {"value": forecast.value**2, "low": low**2, "high": high**2, "chance": chance}
        return pd.DataFrame(answers).assign(
            probability=chance * if_it_does, support=support, supported=support == LIKE_TRAINING
        )

    def _explain(self, query: Query) -> tuple[float, pd.Series]:
        base, shares = self.root_tc_.explain(Samples(query.compositions, query.columns))
        # Tc - base² = (root - base) (root + base), so these add up in K.
        return base**2, shares * (2 * base + shares.sum())

    def _samples(self, X: Any) -> Samples:
        check_is_fitted(self)
        return Samples.read(X).arranged_like(self.ends_)

    def _chance(self, samples: Samples) -> np.ndarray:
        return np.concatenate([self.chance_(self.ends_.features(batch)) for batch in samples.batches()])

    def _support(self, samples: Samples, chance: np.ndarray) -> np.ndarray:
        """A yes must lie near superconductors, since its Tc rests on them; a no may lie near any row."""
        support, is_yes = np.empty(len(samples), object), chance >= 0.5
        for domain, rows in zip(self._domains, (is_yes, ~is_yes), strict=True):
            if rows.any():
                support[rows] = domain.support(samples.take(rows))
        # Such compounds exist only under pressure, where their poorer relatives say nothing about them.
        if not _is_superhydride(self._domains[0].samples).any():
            support[_is_superhydride(samples)] = f"no hydrogen-rich superconductor in {_WHERE}"
        return support

    @cached_property
    def _domains(self) -> tuple[Domain, Domain]:
        known, families = self.known_.samples, frozenset(map(Family, self.families_))
        return (
            Domain(known.take(self.known_.target > 0), _WHERE),
            Domain(Samples.joined([known, self.assumed_]), _WHERE, families),
        )


def _as_typed(X: Any) -> np.ndarray | None:
    """The formulas as the user wrote them, unless they came parsed."""
    if isinstance(X, Samples | Compositions):
        return None
    cells = (
        X.select_dtypes(exclude=["number", "bool"]).to_numpy().ravel() if isinstance(X, pd.DataFrame) else X
    )
    return np.array(list(map(str, cells)), object)


def _is_superhydride(samples: Samples) -> np.ndarray:
    compositions = samples.compositions
    assert compositions is not None
    is_rich = (compositions.numbers[:, 0] == 1) & (compositions.fractions[:, 0] >= _HYDROGEN_RICH)
    is_rich[is_rich] = families_of(compositions.take(is_rich)) == Family.HYDRIDE
    return is_rich


def _failure_weight(does: np.ndarray, assumed: np.ndarray) -> float:
    """As much as evens out the measured failures and the superconductors, within limits."""
    return float(np.clip(does.sum() / max(np.sum(~does & ~assumed), 1), 1, _FAILURE_WEIGHT))
