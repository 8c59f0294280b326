"""One member of the ensemble: its design (columns and settings) and its XGBoost model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cfr_core.errors import StorageError
from cfr_core.parallel import thread_count
from screening.model.features import FEATURE_NAMES
from screening.model.filtering import choose_columns
from screening.model.regressors import XGBOOST, Settings, train_booster
from screening.model.tuning import tune

if TYPE_CHECKING:
    import xgboost


@dataclass(frozen=True)
class Design:
    columns: np.ndarray
    correlation_threshold: float
    settings: Settings


@dataclass(frozen=True)
class Member:
    """``model`` is XGBoost's own UBJSON; its inputs are ``columns`` of the feature matrix."""

    model: bytes
    design: Design

    @property
    def columns(self) -> np.ndarray:
        return self.design.columns

    @cached_property
    def booster(self) -> "xgboost.Booster":
        import xgboost

        try:
            booster = xgboost.Booster({"nthread": thread_count()}, model_file=bytearray(self.model))
        except xgboost.core.XGBoostError as error:
            raise StorageError("XGBoost cannot read a member of this ensemble. Train it again.") from error
        if booster.num_features() != len(self.columns):
            raise StorageError("A member of this ensemble does not match its features. Train it again.")
        return booster

    def check_state(self) -> None:
        if not np.isin(self.columns, np.arange(len(FEATURE_NAMES))).all():
            raise ValueError("columns outside the feature matrix")


def design_member(features: np.ndarray, tc: np.ndarray, physical: bool, trials: int, seed: int) -> Design:
    columns, threshold = choose_columns(features, tc, physical, seed)
    return Design(columns, threshold, tune(XGBOOST, features[:, columns], tc, columns, trials, seed))


def train_member(features: np.ndarray, tc: np.ndarray, design: Design, seed: int) -> Member:
    booster = train_booster(features[:, design.columns], tc, design.columns, design.settings, seed)
    return Member(bytes(booster.save_raw("ubj")), design)


def member_predictions(members: Sequence[Member], features: np.ndarray) -> np.ndarray:
    """XGBoost's own predictions, a row per member."""
    predictions = [
        member.booster.inplace_predict(features.take(member.columns, axis=1)) for member in members
    ]
    return np.array(predictions, dtype=float).reshape(len(members), len(features))


def agreement_score(mean: np.ndarray, std: np.ndarray, n_members: int) -> np.ndarray:
    """The paper's ranking score: the lower end of the 95% confidence interval of the members' mean.

    It measures how well the members agree, and is far narrower than the real error.
    """
    from scipy.special import stdtrit

    return mean - stdtrit(n_members - 1, 0.975) / np.sqrt(n_members) * std
