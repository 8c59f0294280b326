"""Scoring a model on rows that it has not seen, and refitting it on all of them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from cfr_core.datasets import Dataset
from cfr_core.datasets.dataset import MIN_ROWS
from cfr_core.errors import InputError
from cfr_core.evaluation.floor import floored, natural_floor
from cfr_core.evaluation.intervals import Calibration
from cfr_core.evaluation.scores import error_scores, rmse
from cfr_core.evaluation.splits import grouped_folds, hold_out_groups
from cfr_core.parallel import Runner, thread_map
from cfr_core.prediction.predictor import BlendPredictor, Predictor, model_methods, model_name
from cfr_core.regressors.blend import BlendRegressor
from cfr_core.regressors.samples import Samples
from cfr_core.regressors.spline_cfr import FractionRegressor, SplineCFR
from cfr_core.regressors.spline_cfr_cv import SplineCFRCV
from cfr_core.storage import digest
from cfr_core.studies.protocols import TEST_SHARE, Split, SplitKind, make_split

# Up to this many rows, this many repeats of cross-validation. Larger tables hold out a third.
REPEATS = {150: 3, 500: 2}
LINEAR = SplineCFR(depth=0, shrinkage=True)
# With fewer, the ends of an interval would rest on the one or two worst errors.
_FEWEST_ERRORS = 19
_CROSS_VALIDATED = (SplitKind.RANDOM, SplitKind.COMPOUND, SplitKind.SYSTEM)


@dataclass(frozen=True)
class HeldOut:
    """``predicted`` has a row per repeat and a column per row of the data, NaN where that was not tested.

    ``depth_errors`` and ``bounded``, the held-out rows whose denominator met its bound, are Spln-CFR's.
    """

    predicted: np.ndarray
    depth_errors: pd.DataFrame = field(default_factory=pd.DataFrame)
    bounded: int = 0

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self.predicted[0]))

    def scores(self, target: np.ndarray) -> dict[str, float]:
        rows = self.rows
        return error_scores(np.tile(target[rows], len(self.predicted)), self.predicted[:, rows].ravel())


@dataclass(frozen=True)
class Holdout:
    """How the models of one data set are tested: by repeated cross-validation, or on a third of many rows.

    Parameters
    ----------
    dataset : Dataset
    protocol : SplitKind
        What is held out together.
    seed : int
    allow_negative : bool
        Without it, a target that has no negative value is never predicted negative.

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> holdout = Holdout(load_dataset("bundled", with_elements=("Se",)))
    >>> scores = holdout.test(SplineCFR(depth=1)).scores(holdout.dataset.target)
    """

    dataset: Dataset
    protocol: SplitKind = SplitKind.COMPOUND
    seed: int = 0
    allow_negative: bool = False

    @cached_property
    def digest(self) -> str:
        return digest(self.dataset.digest, self.protocol, self.seed, self.allow_negative)

    @property
    def floor(self) -> float | None:
        return None if self.allow_negative else natural_floor(self.dataset.target, self.dataset.unit)

    @cached_property
    def groups(self) -> np.ndarray:
        """Rows that share a number are held out together."""
        return self._groups_of(self.dataset)

    @cached_property
    def repeats(self) -> list[list[Split]]:
        """The splits, by repeat."""
        self.dataset.check_fit_for_modelling()
        own = np.flatnonzero(self.dataset.is_own)
        if len(own) < MIN_ROWS:
            raise InputError(
                f"Only {len(own)} rows are your own; a test needs at least {MIN_ROWS}. Add rows."
            )
        third = make_split(self.dataset, self.protocol, self.seed)
        if len(np.unique(self.groups[own])) < 2:
            raise InputError(
                "Your rows are all of one compound or system, so none can be held out. Add others."
            )
        if self.protocol not in _CROSS_VALIDATED:
            return [[third]]
        rng, groups = np.random.default_rng(self.seed), self.groups
        if count := max([count for rows, count in REPEATS.items() if len(own) <= rows], default=0):
            tests = [[own[fold] for fold in grouped_folds(groups[own], rng, even=True)] for _ in range(count)]
        else:
            tests = [[own[hold_out_groups(groups[own], TEST_SHARE, rng)[1]]]]
        return [
            [Split(np.flatnonzero(~np.isin(groups, groups[test])), test) for test in repeat]
            for repeat in tests
        ]

    def own_training_rows(self, split: Split) -> np.ndarray:
        return split.train[self.dataset.is_own[split.train]]

    @property
    def splits(self) -> list[Split]:
        return [split for repeat in self.repeats for split in repeat]

    @property
    def is_repeated(self) -> bool:
        return len(self.repeats) > 1

    def methods(self, estimator: Any = None) -> str:
        """For a report: the data, the model if one is given, and the test."""
        model = "" if estimator is None else f" {model_methods(estimator)}"
        return f"{self.dataset.methods()}{model} {self.test_methods()}"

    def test_methods(self) -> str:
        if self.is_repeated:
            test = (
                f"The test is {len(self.repeats)} repeats of {len(self.repeats[0])}-fold "
                f"cross-validation on {self.protocol.label.lower()} (seed {self.seed})."
            )
        else:
            split = self.splits[0]
            test = (
                f"The test {self.protocol.meaning} (seed {self.seed}): {len(split.train):,} rows trained "
                f"and {len(split.test):,} tested."
            )
        return test if self.floor is None else f"{test} No prediction is below {self.floor:g}."

    def choose_settings(self) -> SplineCFR:
        """Spln-CFR as cross-validation sets it up: on the training rows, if only some rows are tested."""
        rows = np.arange(len(self.dataset)) if self.is_repeated else self.splits[0].train
        chooser = SplineCFRCV(floor=self.floor)
        return chooser.choose(self.dataset.matrix[rows], self.dataset.target[rows], self.groups[rows])

    def test(self, estimator: Any, share: float = 1.0, runner: Runner | None = None) -> HeldOut:
        """Predict each split's test rows from a ``share`` of its training rows."""
        pieces = [(self, estimator, split, share) for split in self.splits]
        if runner:
            stage = f"Testing {model_name(estimator)}" if share == 1 else "Measuring the learning curve"
            parts = runner.map(stage, Holdout._test_split, pieces, threads=True)
        else:
            parts = thread_map(lambda piece: Holdout._test_split(*piece), pieces)
        values, by_depth, bounded = zip(*parts, strict=True)
        depth_errors = pd.concat(by_depth).pow(2).groupby(level=0).mean().pow(0.5)
        return HeldOut(self._laid_out(values), depth_errors, round(sum(bounded) / len(self.repeats)))

    def test_the_mean(self) -> HeldOut:
        """The simplest baseline: every row is given the mean of the training rows."""
        means = [self.dataset.target[self.own_training_rows(split)].mean() for split in self.splits]
        return HeldOut(self._laid_out(means))

    def refit(self, estimator: Any, held_out: HeldOut, runner: Runner | None = None) -> Predictor:
        """The model to keep, fitted to all rows. Spln-CFR takes its intervals from ``held_out``."""
        if runner:
            return runner.map("Refitting on all rows", Holdout.refit, [(self, estimator, held_out)])[0]
        dataset, rows = self.dataset, np.arange(len(self.dataset))
        model = self._fitted(estimator, rows)
        errors = np.sort((dataset.target - held_out.predicted[0])[held_out.rows])
        own = Calibration(errors if len(errors) >= _FEWEST_ERRORS else errors[:0])
        note = f"{self.test_methods()} The model was then refitted on all rows."
        kind = Predictor
        if isinstance(model, BlendRegressor):
            kind, rows = BlendPredictor, np.arange(len(dataset := self._with_bounds[0]))
        return kind.of(model, getattr(model, "calibration_", own), dataset, rows, note, self.floor)

    def predictions(self, predictor: Predictor, held_out: HeldOut) -> pd.DataFrame:
        """For every row: its own columns, the kept model's prediction, and that of a fit without the row."""
        dataset, unseen = self.dataset, held_out.predicted[0]
        columns = {
            dataset.target_label: dataset.target,
            "predicted": self._predicted(predictor.model, slice(None)),
            "predicted when held out": unseen,
            "split": np.where(np.isfinite(unseen), "held out", "training"),
        }
        return dataset.beside(pd.DataFrame(columns))

    def _groups_of(self, dataset: Dataset) -> np.ndarray:
        if self.protocol == SplitKind.RANDOM:
            return np.arange(len(dataset))
        is_by_system = self.protocol == SplitKind.SYSTEM and dataset.systems is not None
        return np.asarray(dataset.systems if is_by_system else dataset.groups)

    def _laid_out(self, values: Any) -> np.ndarray:
        predicted, values = np.full((len(self.repeats), len(self.dataset)), np.nan), iter(values)
        for row, repeat in zip(predicted, self.repeats, strict=True):
            for split in repeat:
                row[split.test] = next(values)
        return predicted

    @cached_property
    def _with_bounds(self) -> tuple[Dataset, np.ndarray]:
        return self.dataset.with_bounds()

    def _fitted(self, estimator: Any, rows: np.ndarray, test: np.ndarray | None = None) -> Any:
        model, dataset = clone(estimator), self.dataset
        if self.floor is not None and model.get_params().get("floor", 0) is None:
            model.set_params(floor=self.floor)
        if isinstance(model, BlendRegressor):
            whole, below = self._with_bounds
            groups = self._groups_of(whole)
            rows = np.r_[rows, np.flatnonzero(below & ~np.isin(groups, [] if test is None else groups[test]))]
            inner = groups if self.protocol == SplitKind.SYSTEM else whole.groups
            model.set_params(floor=self.floor)
            return model.fit(samples_of(whole).take(rows), whole.target[rows], below[rows], inner[rows])
        inner = self.groups if self.protocol == SplitKind.SYSTEM else dataset.groups
        options = {"groups": inner[rows]} if has_fit_parameter(model, "groups") else {}
        return model.fit(dataset.matrix[rows], dataset.target[rows], **options)

    def _predicted(self, model: Any, rows: np.ndarray | slice) -> np.ndarray:
        is_blend = isinstance(model, BlendRegressor)
        inputs = samples_of(self.dataset).take(rows) if is_blend else self.dataset.matrix[rows]
        return floored(model.predict(inputs), self.floor)

    def _test_split(self, estimator: Any, split: Split, share: float) -> tuple[np.ndarray, pd.DataFrame, int]:
        train, test = split.train, split.test
        if share < 1:
            own = np.random.default_rng([self.seed, test[0]]).permutation(self.own_training_rows(split))
            train = np.setdiff1d(train, own[max(round(share * len(own)), 3) :])
        model = self._fitted(estimator, train, test)
        if not isinstance(model, FractionRegressor):
            return self._predicted(model, test), pd.DataFrame(), 0
        X, y = self.dataset.matrix, self.dataset.target
        stages, bounded = model.stages(X[np.r_[test, train]])
        unseen, seen = np.split(stages, [len(test)], axis=1)
        errors = {
            "Training rows": [rmse(y[train], stage) for stage in seen],
            "Held-out rows": [rmse(y[test], stage) for stage in unseen],
        }
        return unseen[-1], pd.DataFrame(errors), int(bounded[: len(test)].sum())


def samples_of(dataset: Dataset) -> Samples:
    """Its parsed formulas and numeric columns, for models that build their own features."""
    names = dataset.column_names
    return Samples(dataset.compositions, dataset.matrix[:, dataset.matrix.shape[1] - len(names) :], names)


@dataclass(frozen=True)
class HoldoutFit:
    """``predictor`` is fitted to all rows. ``scores`` is by model, on the ``test`` rows.

    ``predicted`` covers every row; for a test row, it comes from a fit without that row.
    ``depth_errors`` and ``bounded`` are as in ``HeldOut``.
    """

    predictor: Predictor
    test: np.ndarray
    predicted: np.ndarray
    scores: pd.DataFrame
    depth_errors: pd.DataFrame
    bounded: int


def fit_holdout(
    dataset: Dataset, estimator: Any, protocol: SplitKind = SplitKind.COMPOUND, seed: int = 0
) -> HoldoutFit:
    """Score a model on held-out rows, beside a linear model and the mean, and refit it on all rows.

    Parameters
    ----------
    dataset : Dataset
    estimator : SplineCFR, SplineCFRCV, CompactCFR, HybridCFR or BlendRegressor
    protocol, seed
        As in ``Holdout``.

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> fit = fit_holdout(load_dataset("bundled", with_elements=("Se",)), SplineCFR(depth=2))
    >>> answers = fit.predictor.answer(["FeSe0.5Te0.5"])
    """
    holdout = Holdout(dataset, SplitKind(protocol), seed)
    own = holdout.test(estimator)
    predictor = holdout.refit(estimator, own)
    tested = {predictor.name: own, "Linear": holdout.test(LINEAR), "Mean": holdout.test_the_mean()}
    scores = pd.DataFrame({name: held_out.scores(dataset.target) for name, held_out in tested.items()}).T
    predicted = own.predicted[0].copy()
    if (untested := np.isnan(predicted)).any():
        predicted[untested] = holdout._predicted(predictor.model, untested)
    return HoldoutFit(predictor, own.rows, predicted, scores, own.depth_errors, own.bounded)
