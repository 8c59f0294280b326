"""From a classifier's log odds to ones that match how often the answer is yes."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

# The calibration is linear in the log odds between these scores.
_KNOTS = np.array([-30.0, -4, -2, 0, 2, 30])
_LEAST_SLOPE = 0.01


def fit_log_odds(scores: np.ndarray, is_yes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The rising log odds at fixed knots that suit the outcomes best. Few rows leave them near the scores.

    ``counts`` say how many rows each score and outcome stands for.
    """

    def basis(values: np.ndarray) -> np.ndarray:
        pieces = np.clip(values[:, None], _KNOTS[:-1], _KNOTS[1:]) - np.clip(0, _KNOTS[:-1], _KNOTS[1:])
        return np.column_stack([np.ones(len(values)), pieces])

    design, prior = basis(scores), np.r_[0, np.full(len(_KNOTS) - 1, 0.6)]
    # Platt's softened outcomes: a few rows that separate perfectly prove no certainty.
    yes, no = counts[is_yes].sum(), counts[~is_yes].sum()
    outcomes = np.where(is_yes, (yes + 1) / (yes + 2), 1 / (no + 2))

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, stray = design @ weights, weights - prior
        misfit = -counts @ (outcomes * log_expit(odds) + (1 - outcomes) * log_expit(-odds))
        return misfit + stray @ stray, (counts * (expit(odds) - outcomes)) @ design + 2 * stray

    bounds = [(None, None), *[(_LEAST_SLOPE, None)] * (len(prior) - 1)]
    return basis(_KNOTS) @ minimize(cost, prior, jac=True, method="L-BFGS-B", bounds=bounds).x


def calibrated_log_odds(scores: np.ndarray, at_knots: np.ndarray) -> np.ndarray:
    """Beyond the knots they still rise, so that no two scores come to tie."""
    beyond = scores - np.clip(scores, _KNOTS[0], _KNOTS[-1])
    return np.interp(scores, _KNOTS, at_knots) + _LEAST_SLOPE * np.arcsinh(beyond)
