"""A baseline that shows how much of the hybrid's gain is optimism alone."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import MinMaxScaler

from cfr_core.regressors.forest import TreeGrower
from cfr_core.regressors.hybrid import UPPER_Z


class UpperExtraTrees(RegressorMixin, BaseEstimator):
    """Extra trees' mean plus 1.28 SD, with no trend."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.scaler_, self.centre_, self.scale_ = MinMaxScaler().fit(X), y.mean(), y.std() or 1.0
        rng = np.random.default_rng(self.random_state)
        self.trees_ = TreeGrower(self.scaler_.transform(X), rng).forest((y - self.centre_) / self.scale_, 100)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        mean, _, between, _ = self.trees_(self.scaler_.transform(X))
        return self.centre_ + self.scale_ * (mean + UPPER_Z * np.sqrt(between))
