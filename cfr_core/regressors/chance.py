"""Boosted trees for a yes or no, with chances that are calibrated on held-out groups."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from cfr_core.evaluation.splits import calibration_folds
from cfr_core.parallel import thread_map
from cfr_core.regressors.forest import TreeGrower, Trees

_TREES = 256
_CALIBRATION_ROWS = 15_000
# The calibration is linear in the log odds between these scores.
_KNOTS = np.array([-30.0, -4, -2, 0, 2, 30])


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
        return cls(trees, _calibrated(np.concatenate(scores), is_yes[rows], counts[rows]))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return expit(np.interp(self.trees.mean(features), _KNOTS, self.log_odds))


def _calibrated(scores: np.ndarray, is_yes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The rising log odds at ``_KNOTS`` that suit the outcomes best. Few rows leave them near the scores."""

    def basis(values: np.ndarray) -> np.ndarray:
        pieces = np.clip(values[:, None], _KNOTS[:-1], _KNOTS[1:]) - np.clip(0, _KNOTS[:-1], _KNOTS[1:])
        return np.column_stack([np.ones(len(values)), pieces])

    design, prior = basis(scores), np.r_[0, np.full(len(_KNOTS) - 1, 0.6)]
    # Platt's softened outcomes: a few rows that separate perfectly prove no certainty.
    yes, no = is_yes.sum(), np.sum(~is_yes)
    outcomes = np.where(is_yes, (yes + 1) / (yes + 2), 1 / (no + 2))

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, stray = design @ weights, weights - prior
        misfit = -counts @ (outcomes * log_expit(odds) + (1 - outcomes) * log_expit(-odds))
        return misfit + stray @ stray, (counts * (expit(odds) - outcomes)) @ design + 2 * stray

    bounds = [(None, None), *[(0.01, None)] * (len(prior) - 1)]
    return basis(_KNOTS) @ minimize(cost, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
