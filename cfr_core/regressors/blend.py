"""Trees, boosting and a Gaussian process with learned weights: the model for a lab's own table."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from cfr_core.checks import require_number
from cfr_core.errors import InputError
from cfr_core.evaluation.floor import natural_floor
from cfr_core.evaluation.intervals import Calibration
from cfr_core.evaluation.shapley import sampled_shapley
from cfr_core.evaluation.splits import calibration_folds, row_groups
from cfr_core.parallel import thread_map
from cfr_core.regressors.blend_members import (
    MEDIAN,
    Members,
    Opinions,
    feature_odds,
    grow_trees,
    learn_weights,
    opinions,
)
from cfr_core.regressors.bounds import fill_bounds
from cfr_core.regressors.domain import LIKE_TRAINING
from cfr_core.regressors.forest import TreeGrower
from cfr_core.regressors.gaussian_process import GaussianProcess, learn_kernel
from cfr_core.regressors.samples import Samples, holds_formulas

_TREES, _FOLD_TREES = 96, 32
# Up to here, weights of numeric columns learned on all rows would flatter the held-out ones.
_OWN_KERNEL_ROWS = 200
_BACKGROUND_ROWS = 24
# No member can pass the best known row, and no held-out row shows it. So between these shares of the
# target's range, the upper side of an interval grows by these factors, within the headroom.
_WIDENING = (0.65, 0.9), (1.0, 3.0)
# About how many times its doubt a 90% interval reaches.
_USUAL_REACH = 1.5


class Forecast(NamedTuple):
    """``down`` and ``up`` are proportional to the error to expect on each side of ``value``."""

    value: np.ndarray
    down: np.ndarray
    up: np.ndarray

    def error(self, measured: ArrayLike) -> np.ndarray:
        miss = measured - self.value
        return miss / np.where(miss > 0, self.up, self.down)


class BlendRegressor(RegressorMixin, BaseEstimator):
    """Extra trees, boosting and a Gaussian process, weighted by how they do on held-out rows.

    ``X`` is formulas, a numeric matrix, a DataFrame with numbers and one column of formulas, or
    ``Samples``. From formulas it builds every descriptor set and the element fractions.

    Parameters
    ----------
    floor : float, None or "auto"
        No prediction or interval goes below it. "auto" is 0 if no training target is negative.
    random_state : int or None
    headroom : float
        Near the top of the known range, intervals reach higher: to about this share of the range beyond it.

    Attributes
    ----------
    weights_ : ndarray
        Shares of the forest's mean, the forest's median, boosting and the Gaussian process.
    held_out_ : ndarray
        Each training row's prediction by a fit without it. Past 1,500 rows, some rows have NaN.

    Examples
    --------
    >>> alloys = [f"Nb{100 - x}Ti{x}" for x in range(0, 100, 5)]
    >>> blend = BlendRegressor().fit(alloys, [9.2 + x / 20 - x**2 / 900 for x in range(0, 100, 5)])
    >>> low, high = blend.predict_interval(["Nb53Ti47"])
    >>> blend.support(["Nb3Sn"])[0]
    'no Sn in the training data'
    """

    def __init__(
        self, floor: float | str | None = "auto", random_state: int | None = 0, headroom: float = 0.25
    ) -> None:
        self.floor = floor
        self.random_state = random_state
        self.headroom = headroom

    def fit(
        self, X: Any, y: ArrayLike, below: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn from the rows.

        Parameters
        ----------
        X : formulas, matrix, DataFrame or Samples
        y : array of float
        below : array of bool, optional
            Marks rows whose ``y`` is only an upper bound, such as "<1.8".
        groups : array, optional
            Rows that share a value are held out together. By default, identical rows are.
        """
        require_number("headroom", self.headroom, 0, 100)
        target = validate_data(self, y=y, y_numeric=True).astype(float)
        samples = self._read(X, reset=True)
        is_bound = np.zeros(len(target), bool) if below is None else np.asarray(below, bool)
        check_consistent_length(samples.columns, target, is_bound, groups)
        if (measured := np.sum(~is_bound)) < 2:
            raise InputError(f"The blend needs 2 measured values or more, and got {measured} sample(s).")
        self.floor_ = self._floor_for(target)
        features, blocks = samples.features(samples), samples.layout["block"].to_numpy()
        self.centre_, self.spread_ = float(target[~is_bound].mean()), float(target[~is_bound].std()) or 1.0
        floor = (self.floor_ - self.centre_) / self.spread_
        scaled = fill_bounds(features, (target - self.centre_) / self.spread_, is_bound, blocks, floor)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        folds = calibration_folds(row_groups(features) if groups is None else np.asarray(groups), rng)
        odds, kernel = feature_odds(features, blocks), learn_kernel(features, scaled, blocks)
        shares_kernel = len(target) > _OWN_KERNEL_ROWS or not samples.names

        def ask_without(task: tuple[np.ndarray, np.random.Generator]) -> Opinions:
            held_out, own_rng = task
            rows = np.flatnonzero(~held_out)
            trees = grow_trees(TreeGrower.scouted(features, scaled, own_rng, rows, odds), scaled, _FOLD_TREES)
            own = kernel if shares_kernel else learn_kernel(features[rows], scaled[rows], blocks)
            process = GaussianProcess(own, own.encode(features)[rows], scaled[rows])
            return opinions(*trees, process, features[held_out])

        asked = thread_map(ask_without, zip(folds, rng.spawn(len(folds)), strict=True))
        trees = grow_trees(
            TreeGrower.scouted(features, scaled, rng, np.arange(len(scaled)), odds), scaled, _TREES
        )
        self.members_ = Members(samples, scaled, *trees, kernel)
        rows = np.concatenate([np.flatnonzero(fold) for fold in folds])
        held_out = Opinions(*map(np.concatenate, zip(*asked, strict=True)))
        self.weights_ = learn_weights(held_out.answers, scaled[rows])
        forecast = self._combined(held_out)
        self.calibration_ = Calibration(np.sort(forecast.error(self.centre_ + self.spread_ * scaled[rows])))
        self.held_out_ = np.full(len(target), np.nan)
        self.held_out_[rows] = forecast.value
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The best estimate for each row."""
        return self.forecast(X).value

    def predict_interval(self, X: Any, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """The low and high ends. Raises InputError if the table has too few rows to back the ``level``."""
        return self.interval(self.forecast(X), level)

    def probability_above(self, X: Any, limit: float) -> np.ndarray:
        """The chance that each row's measured value reaches ``limit``."""
        return self.chance_above(self.forecast(X), limit)

    def support(self, X: Any) -> np.ndarray:
        """For each row, how it is unlike the training rows, or "like the training data"."""
        samples = self._read(X)
        return self.members_.domain.support(samples)

    def supported(self, X: Any) -> np.ndarray:
        """Whether each row is like the training rows, in composition, descriptors and numbers."""
        return self.support(X) == LIKE_TRAINING

    def explain(self, X: Any) -> tuple[float, pd.Series]:
        """A typical prediction, and what each column, element and property adds to it for the first row."""
        row, known = self._read(X).take(slice(1)), self.members_.samples
        background = known.take(np.random.default_rng(0).permutation(len(known))[:_BACKGROUND_ROWS])
        base, shares = sampled_shapley(
            lambda features: self.forecast_from(features).value,
            known.features(row)[0],
            known.features(background),
            known.layout["subject"].tolist(),
        )
        return base, shares

    def forecast(self, X: Any) -> Forecast:
        """One pass over the members, from which ``interval`` and ``chance_above`` follow."""
        batches, known = self._read(X).batches(), self.members_.samples
        return Forecast(*np.hstack([self.forecast_from(known.features(batch)) for batch in batches]))

    def forecast_from(self, features: np.ndarray) -> Forecast:
        """For features that ``members_.samples`` has built."""
        return self._combined(self.members_(features))

    def interval(self, forecast: Forecast, level: float) -> tuple[np.ndarray, np.ndarray]:
        reach = self.calibration_.half_width(level)
        low = np.maximum(forecast.value - reach * forecast.down, self.floor_)
        return low, forecast.value + reach * forecast.up

    def chance_above(self, forecast: Forecast, limit: float) -> np.ndarray:
        chance = self.calibration_.chance_of_at_least(forecast.error(limit))
        return chance if limit > self.floor_ else np.ones(len(chance))

    def _combined(self, asked: Opinions) -> Forecast:
        scaled, target = (asked.answers * self.weights_).sum(axis=1), self.members_.target
        value, median = (self.centre_ + self.spread_ * each for each in (scaled, asked.answers[:, MEDIAN]))
        # Where most trees answer the floor itself, as for a metal's band gap, a mean would only blur it.
        value = np.where(
            median < self.floor_ + 1e-5 * self.spread_, self.floor_, np.maximum(value, self.floor_)
        )
        span = np.ptp(target) or 1
        widened = asked.doubt * np.interp((scaled - target.min()) / span, *_WIDENING)
        room = (target.max() + self.headroom * span - scaled) / _USUAL_REACH
        up = np.maximum(asked.doubt, np.minimum(widened, room))
        return Forecast(value, self.spread_ * asked.doubt, self.spread_ * up)

    def _floor_for(self, target: np.ndarray) -> float:
        if self.floor is None or self.floor == "auto":
            floor = natural_floor(target) if self.floor else None
            return -np.inf if floor is None else floor
        require_number("floor", self.floor, -np.inf, np.inf)
        return float(self.floor)

    def _read(self, X: Any, reset: bool = False) -> Samples:
        if not reset:
            check_is_fitted(self)
        needs_formulas = not reset and self.members_.samples.compositions is not None
        if needs_formulas or isinstance(X, Samples) or holds_formulas(X):
            samples = Samples.read(X)
        else:
            columns = validate_data(self, X, dtype=np.float64, reset=reset)
            samples = Samples(None, columns, tuple(getattr(self, "feature_names_in_", ())))
        if not reset:
            return samples.arranged_like(self.members_.samples)
        self.n_features_in_ = samples.columns.shape[1] + (samples.compositions is not None)
        return samples
