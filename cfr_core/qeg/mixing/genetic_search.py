"""The paper's search for mixed features: a genetic algorithm on distances between classes."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cfr_core.qeg.mixing.distances import DISTANCES
from cfr_core.qeg.mixing.gradient_search import sample_rows

OBJECTIVES = ("single", "pareto")
_ROWS_PER_CLASS = {"bhattacharyya": 3000, "earth_movers": 3000, "neighbours": 600}


@dataclass(frozen=True)
class ParetoFront:
    """Candidates that no other beats on every objective; a single-objective search leaves one.

    ``values`` is candidates x objectives; ``maximised`` says of each objective whether more is better.
    """

    weights: np.ndarray
    values: np.ndarray
    names: tuple[str, ...]
    maximised: np.ndarray

    @property
    def utopia(self) -> int:
        """The candidate nearest to the best value of every objective, each scaled to [0, 1]."""
        costs = np.where(self.maximised, -self.values, self.values)
        spans = np.ptp(costs, axis=0)
        return int(np.linalg.norm((costs - costs.min(axis=0)) / np.where(spans, spans, 1), axis=1).argmin())


def search_genetically(
    terms: np.ndarray,
    classes: np.ndarray,
    mix: Callable[[np.ndarray, np.ndarray], np.ndarray],
    rng: np.random.Generator,
    *,
    n_components: int,
    distance: str,
    objective: str,
    population: int,
    generations: int,
) -> ParetoFront:
    """Evolve weights; ``mix(terms, weights)`` gives the mixed features before scaling.

    "single" maximises the smallest distance between two classes. "pareto" trades the distance
    against the spread of each of two classes, or the distances of more classes against each other.
    """
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.optimize import minimize
    from pymoo.problems.functional import FunctionalProblem

    rows = sample_rows(classes, _ROWS_PER_CLASS[distance], rng)
    terms, class_starts = terms[rows], np.flatnonzero(np.diff(classes[rows])) + 1
    pairs = list(combinations(range(len(class_starts) + 1), 2))
    is_pareto = objective == "pareto"
    apart = (
        [f"Distance, classes {a} and {b}" for a, b in pairs] if is_pareto and len(pairs) > 1 else ["Distance"]
    )
    spreads = ["Spread of class 0", "Spread of class 1"] if is_pareto and len(pairs) == 1 else []
    maximised = np.arange(len(apart + spreads)) < len(apart)
    signs = np.where(maximised, -1.0, 1.0)

    def costs(genes: np.ndarray) -> np.ndarray:
        mixed = mix(terms, unit_columns(genes.reshape(-1, n_components))).T.copy()
        low, span = mixed.min(axis=1, keepdims=True), np.ptp(mixed, axis=1, keepdims=True)
        clouds = np.split(((mixed - low) / np.where(span, span, 1)).T, class_starts)
        distances = [DISTANCES[distance](clouds[a], clouds[b]) for a, b in pairs]
        values = distances if is_pareto else [min(distances)]
        return signs * (values + [_spread(cloud) for cloud in clouds if spreads])

    problem = FunctionalProblem(terms.shape[1] * n_components, costs, xl=-1.0, xu=1.0)
    problem.n_obj = len(signs)
    algorithm = NSGA2 if is_pareto else GA
    found = minimize(problem, algorithm(population), ("n_gen", generations), seed=int(rng.integers(2**31)))
    values = signs * np.atleast_2d(found.F)
    order = np.argsort(-values[:, 0], kind="stable")
    weights = np.atleast_2d(found.X).reshape(len(values), -1, n_components)
    return ParetoFront(unit_columns(weights[order]), values[order], tuple(apart + spreads), maximised)


def unit_columns(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(np.linalg.norm(weights, axis=-2, keepdims=True), 1e-300)


def _spread(cloud: np.ndarray) -> float:
    """The standard deviation on a line; in the plane, the determinant of the covariance."""
    return float(cloud.std() if cloud.shape[1] == 1 else np.linalg.det(np.cov(cloud.T, bias=True)))
