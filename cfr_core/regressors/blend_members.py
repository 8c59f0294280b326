"""The blend's forest, booster and Gaussian process, and the weights that they earn on held-out rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from cfr_core.regressors.domain import Domain
from cfr_core.regressors.forest import TreeGrower, Trees
from cfr_core.regressors.gaussian_process import GaussianProcess, Kernel
from cfr_core.regressors.samples import Samples

# Each member's weight before any evidence, which counts as much as this many held-out rows.
MEMBERS = {"forest mean": 0.25, "forest median": 0.05, "boosting": 0.3, "Gaussian process": 0.4}
_PRIOR_ROWS = 100
MEDIAN = list(MEMBERS).index("forest median")
# How much likelier than one of Hamidieh's descriptors a tree is to see a feature of these blocks.
_ODDS = {
    "columns": 100.0,
    "chemistry": 12.0,
    "physical": 4.0,
    "fractions": 3.0,
    "magpie": 2.0,
    "hydride": 0.4,
}


class Opinions(NamedTuple):
    """``answers`` has a column for each of ``MEMBERS``. ``doubt`` is proportional to the error to expect."""

    answers: np.ndarray
    doubt: np.ndarray


def feature_odds(features: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Each feature's odds of being seen by a tree: none if it is constant."""
    low, high = features.min(axis=0), features.max(axis=0)
    varies = high - low > 1e-5 * np.abs(low)
    varies[0] |= not varies.any()
    return varies * np.array([_ODDS.get(block, 1.0) for block in blocks])


def grow_trees(grower: TreeGrower, y: np.ndarray, count: int) -> tuple[Trees, Trees]:
    return grower.forest(y, count), grower.boosted(y, 2 * count)


def opinions(forest: Trees, boosted: Trees, process: GaussianProcess, features: np.ndarray) -> Opinions:
    votes = forest(features)
    mean, sd = process(process.kernel.encode(features))
    answers = np.column_stack([votes.mean, votes.median, boosted.mean(features), mean])
    variance = votes.between + votes.within + 0.3 * sd**2 + answers.var(axis=1)
    return Opinions(answers, np.sqrt(variance) + 0.02)


def learn_weights(answers: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Shares of the members, from their answers for held-out rows."""
    errors, prior = answers - y[:, None], np.array(list(MEMBERS.values()))
    errors /= np.sqrt(np.mean(errors**2)) + 1e-12
    # With shares that add up to 1, the blend's error is the same mix of the members' errors.
    pull = np.sqrt(_PRIOR_ROWS) * (np.eye(len(prior)) - prior[:, None]) / 2
    weights = nnls(np.vstack([errors, pull, np.ones(len(prior))]), np.r_[np.zeros(len(y) + len(prior)), 1])[0]
    return weights / weights.sum()


@dataclass(frozen=True)
class Members:
    """Fitted to all ``samples``, whose ``target`` is scaled to mean 0 and SD 1."""

    samples: Samples
    target: np.ndarray
    forest: Trees
    boosted: Trees
    kernel: Kernel

    def __call__(self, features: np.ndarray) -> Opinions:
        return opinions(self.forest, self.boosted, self.process, features)

    @cached_property
    def process(self) -> GaussianProcess:
        """Rebuilt from the samples, which are a hundredth the size of its points."""
        points = self.samples.map_features(self.samples, self.kernel.encode)
        return GaussianProcess(self.kernel, points, self.target)

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.samples)
