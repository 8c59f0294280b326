"""The fast search for mixed features: gradient descent on the log-loss of the map itself."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize

from cfr_core.parallel import thread_count, thread_map
from cfr_core.qeg.gaussian_classes import GaussianClasses, class_members, log_posteriors

_MAX_ROWS = 20_000
_STARTS = 6
_ITERATIONS = 250
# Ridge penalty per row, on the standardised weights of axes that have unit variance.
_RIDGE = 0.6
# Penalty on kurtosis. Without it a few far rows stretch an axis and the rest share a few bins.
_TAIL_PENALTY = 3e-4
_TEACHER_TREES = 150

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


def search_by_gradient(
    terms: np.ndarray, classes: np.ndarray, labels: np.ndarray, n_components: int, rng: np.random.Generator
) -> np.ndarray:
    """Weights (terms x components) whose projection the class Gaussians separate best.

    ``labels`` is classes x rows: how much each row belongs to each class.
    """
    rows = (
        sample_rows(classes, _MAX_ROWS // (classes.max() + 1), rng)
        if len(classes) > _MAX_ROWS
        else slice(None)
    )
    terms, classes, labels = terms[rows], classes[rows], labels[:, rows]
    spread = terms.std(axis=0)
    varying = spread > 1e-12
    weights = np.zeros((terms.shape[1], n_components))
    if not varying.any():
        return weights + 1.0
    standard = ((terms - terms.mean(axis=0))[:, varying] / spread[varying]).astype(np.float32)
    members = class_members(classes)
    loss = projection_loss(standard, members, _with_votes(labels, standard, classes, rng))

    def descend(start: np.ndarray) -> tuple[float, np.ndarray]:
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS})
        return found.fun, found.x.reshape(n_components, -1)

    starts = rng.normal(size=(_STARTS, n_components * standard.shape[1])) / np.sqrt(standard.shape[1])
    _, best = min(thread_map(descend, starts), key=lambda found: found[0])
    weights[varying] = _upright(best, standard, members).T / spread[varying, None]
    return weights


def sample_rows(classes: np.ndarray, per_class: int, rng: np.random.Generator) -> np.ndarray:
    """Up to ``per_class`` random rows of each class."""
    return np.concatenate(
        [rng.permutation(np.flatnonzero(classes == k))[:per_class] for k in np.unique(classes)]
    )


def projection_loss(standard: np.ndarray, members: np.ndarray, labels: np.ndarray) -> Loss:
    """The penalised cross-entropy, and its gradient, as a function of flattened weights.

    A rare class counts more, by the square root of its rarity, so that it shapes the axes.
    """
    n_rows, n_terms = standard.shape
    sizes = members.sum(axis=1, keepdims=True)
    emphasis = np.sqrt(sizes.max() / sizes)
    wanted = labels * emphasis / (labels * emphasis).sum()
    row_weights, log_priors = wanted.sum(axis=0), np.log(sizes * emphasis)
    columns = np.ascontiguousarray(standard.T)
    ridge = _RIDGE / n_rows

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, n_terms)
        points = (weights.astype(columns.dtype) @ columns).astype(float)
        gaussians = GaussianClasses(points, members)
        log_p = log_posteriors(gaussians.log_densities + log_priors)
        by_points = gaussians.gradient(np.exp(log_p) * row_weights - wanted)
        # The loss ignores the scale of the axes, so the penalties have to as well.
        whitening = np.linalg.inv(points @ points.T / n_rows + 1e-12 * np.eye(len(points)))
        whitened = whitening @ weights
        pulls = whitening @ points
        radii = (pulls * points).sum(axis=0)
        tails = 4 * _TAIL_PENALTY / n_rows * pulls * radii
        by_points += tails - (tails @ pulls.T + 2 * ridge * whitened @ whitened.T) @ points / n_rows
        gradient = by_points.astype(columns.dtype) @ standard + 2 * ridge * whitened
        penalty = ridge * (whitened * weights).sum() + _TAIL_PENALTY * (radii**2).mean()
        return penalty - (wanted * log_p).sum(), gradient.ravel()

    return loss


def _with_votes(
    labels: np.ndarray, standard: np.ndarray, classes: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Labels blended with the out-of-bag votes of extra trees.

    The votes tell near misses from clear cases, which keeps two axes from memorising the rows.
    They count only as far as the trees have skill: vague votes would ask for vague axes.
    """
    from sklearn.ensemble import ExtraTreesClassifier

    teacher = ExtraTreesClassifier(
        _TEACHER_TREES,
        criterion="entropy",
        bootstrap=True,
        oob_score=True,
        n_jobs=thread_count(),
        random_state=rng.integers(2**31),
    )
    votes = teacher.fit(standard, classes).oob_decision_function_.T
    members = class_members(classes)
    skill = max(0.0, 1 - np.mean((votes - members) ** 2) / members.var(axis=1).mean())
    return skill**3 * votes + (1 - skill**3) * labels


def _upright(weights: np.ndarray, standard: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The same plane, turned so that the last class lies along the axes and towards their high ends.

    A slanted, thin class would waste most of the bins.
    """
    points = weights @ standard.T
    padding = 1e-9 * np.eye(len(points))
    last = points[:, members[-1] == 1]
    _, turn = eigh(np.atleast_2d(np.cov(last, bias=True)), points @ points.T / points.shape[1] + padding)
    return (turn * np.where(last.mean(axis=1) @ turn < 0, -1, 1)).T @ weights
