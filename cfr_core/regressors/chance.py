"""Boosted trees for a yes or no, with chances that are calibrated on held-out groups."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from cfr_core.evaluation.chances import calibrated_log_odds, fit_log_odds
from cfr_core.evaluation.splits import calibration_folds
from cfr_core.parallel import thread_map
from cfr_core.regressors.forest import TreeGrower, Trees

_TREES = 256
_CALIBRATION_ROWS = 15_000


@dataclass(frozen=True)
class ChanceTrees:
    """``log_odds`` are the calibrated values of the trees' score at fixed knots."""

    trees: Trees
    log_odds: np.ndarray

    @classmethod
    def grown(
        cls,
        features: np.ndarray,
        odds: np.ndarray,
        is_yes: np.ndarray,
        weights: np.ndarray,
        counts: np.ndarray,
        groups: np.ndarray,
        rng: np.random.Generator,
    ) -> "ChanceTrees":
        """``weights`` steer the trees' effort. ``counts`` say how much each row counts in the calibration."""

        def grow(task: tuple[np.ndarray, np.random.Generator]) -> Trees:
            grower = TreeGrower(features, task[1], np.flatnonzero(~task[0]), odds)
            return grower.log_odds(is_yes, weights, _TREES)

        folds = calibration_folds(groups, rng, _CALIBRATION_ROWS)
        trees, *others = thread_map(
            grow, zip([np.zeros(len(is_yes), bool), *folds], rng.spawn(len(folds) + 1), strict=True)
        )
        scores = [other.mean(features[fold]) for other, fold in zip(others, folds, strict=True)]
        rows = np.concatenate([np.flatnonzero(fold) for fold in folds])
        return cls(trees, fit_log_odds(np.concatenate(scores), is_yes[rows], counts[rows]))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return expit(calibrated_log_odds(self.trees.mean(features), self.log_odds))
