"""A Gaussian process that learns its own distance, and stays linear in the rows by working in cells."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.optimize import minimize

from cfr_core.evaluation.splits import row_groups
from cfr_core.parallel import thread_map
from cfr_core.parallel.blas import one_blas_thread

# By block of features: its first share of the squared distance, and the prior SD of one feature's log weight.
BLOCKS = {
    "columns": (2.0, 2.0),
    "fractions": (1.0, 0.7),
    "chemistry": (1.0, 1.0),
    "physical": (0.5, 1.0),
    "magpie": (0.4, 0.7),
    "hamidieh": (0.3, 0.7),
}
_BLOCK_SD, _LENGTH = 0.7, 1.2
# With fewer rows than this, the hundreds of descriptors get less freedom to weigh differently.
_AMPLE_ROWS = 1000
# In SDs. A descriptor that hardly varies in the table must not make every other compound remote.
_DESCRIPTOR_REACH = 2.5
# Prior mean and SD of the logit of the smoothness, and of the log of the noise's share.
# A property jumps with composition more often than with a number such as pressure.
_ROUGH, _SMOOTH, _NOISE = (-2.5, 1.5), (1.0, 3.0), (-3.5, 1.5)
_LEAST_NOISE = 1e-6
_STEPS = 20
_PATCH_ROWS, _PATCHES = 200, 12
_EXACT_ROWS, _ROWS_PER_CELL, _MOST_CELLS, _OVERLAP = 700, 100, 2048, 3
_CHUNK_ROWS = 4096


def _squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    squares = a @ (-2 * b.T)
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.maximum(squares, 0, out=squares)


def _correlation(distances: np.ndarray, smoothness: float) -> np.ndarray:
    """From Matérn ½ at smoothness 0 to Matérn 5/2 at 1."""
    return np.exp(-distances) * (1 + smoothness * distances * (1 + distances / 3))


@dataclass(frozen=True)
class Kernel:
    """A learned distance between rows of features, and the target's covariance at that distance.

    ``encode`` gives the points that the other methods take. ``noise`` is a share of ``variance``.
    """

    used: np.ndarray
    centre: np.ndarray
    reach: np.ndarray
    scales: np.ndarray
    smoothness: float
    variance: float
    noise: float

    def encode(self, features: np.ndarray) -> np.ndarray:
        points = features.take(self.used, axis=1) - self.centre
        return np.clip(points, -self.reach, self.reach, out=points) * self.scales

    def distance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Between each point of ``a`` and each of ``b``, in correlation lengths."""
        # The offset keeps rounding errors from growing under the root.
        return np.sqrt(_squared_distances(a.astype(float), b.astype(float)) + 1e-8) - 1e-4

    def correlation(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Times ``variance``, the prior covariance."""
        return _correlation(self.distance(a, b), self.smoothness)


def learn_kernel(features: np.ndarray, y: np.ndarray, blocks: np.ndarray) -> Kernel:
    """The most probable kernel. ``blocks`` names each feature's block, as ``Samples.layout`` does.

    A large table is judged on patches of close rows, since those are what a prediction rests on.
    """
    blocks, rng = np.asarray(blocks), np.random.default_rng(0)
    sample = np.sort(rng.permutation(len(y))[: 100 * _PATCH_ROWS])
    used = np.flatnonzero(np.isin(blocks, list(BLOCKS)))
    values, y = features[np.ix_(sample, used)], y[sample]
    centre, sd = values.mean(axis=0), values.std(axis=0)
    # An element that the table lacks still sets a new compound apart.
    is_fraction, varies = blocks[used] == "fractions", sd > 1e-5 * np.abs(centre)
    kept = is_fraction | varies
    kept[0] |= not kept.any()
    used, centre, sd, varies = used[kept], centre[kept], sd[kept], varies[kept]
    scales = 1 / np.where(is_fraction[kept] | ~varies, 1, sd)
    names, block_of = np.unique(blocks[used], return_inverse=True)
    shares, feature_sd = np.array([BLOCKS[name] for name in names]).T
    feature_sd = np.where(names == "columns", 1, min(len(y) / _AMPLE_ROWS, 1) ** 0.6) * feature_sd
    reach = np.where(np.isin(blocks[used], ["columns", "fractions"]), np.inf, _DESCRIPTOR_REACH * sd)
    spread = np.bincount(block_of, varies * (sd * scales) ** 2)
    scales *= np.sqrt(shares / shares.sum() / np.where(spread > 0, 2 * spread, 1))[block_of] / _LENGTH
    points = (np.clip(values[:, kept] - centre, -reach, reach) * scales)[:, varies]
    patches = [(points[rows].astype(float), y[rows] - y[rows].mean()) for rows in _patches(points, rng)]
    smooth = _ROUGH if "fractions" in names else _SMOOTH

    def unpack(free: np.ndarray) -> tuple[np.ndarray, float, float]:
        """Each free parameter has a standard normal prior."""
        weights = (_BLOCK_SD * free[2 : 2 + len(names)])[block_of]
        weights[varies] += feature_sd[block_of[varies]] * free[2 + len(names) :]
        smoothness = 1 / (1 + np.exp(-smooth[0] - smooth[1] * free[0]))
        return np.exp(weights / 2), smoothness, np.exp(_NOISE[0] + _NOISE[1] * free[1]) + _LEAST_NOISE

    def cost(free: np.ndarray) -> tuple[float, np.ndarray]:
        stretch, smoothness, noise = unpack(free)
        parts = [_misfit(own * stretch[varies], target, smoothness, noise) for own, target in patches]
        misfit, slopes = sum(part.value for part in parts), np.sum([part.slopes for part in parts], axis=0)
        gradient = np.r_[
            slopes[0] * smoothness * (1 - smoothness) * smooth[1],
            slopes[1] * (noise - _LEAST_NOISE) * _NOISE[1],
            np.bincount(block_of[varies], slopes[2:], len(names)) * _BLOCK_SD,
            slopes[2:] * feature_sd[block_of[varies]],
        ]
        return misfit + free @ free / 2, gradient + free

    start = np.zeros(2 + len(names) + varies.sum())
    with one_blas_thread():
        limits = {"maxiter": _STEPS, "maxfun": _STEPS + 5, "ftol": 1e-4}
        best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=[(-6, 6)], options=limits).x
        stretch, smoothness, noise = unpack(best)
        variances = [_misfit(own * stretch[varies], y, smoothness, noise).variance for own, y in patches]
    scales = (scales * stretch).astype(np.float32)
    return Kernel(used, centre, reach, scales, float(smoothness), float(np.mean(variances)), float(noise))


def _patches(points: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Sets of close rows that share none."""
    left, patches = rng.permutation(len(points)), []
    count = int(np.clip(round(len(points) / _PATCH_ROWS), 1, _PATCHES))
    size = min(_PATCH_ROWS * 3 // 2 if count == 1 else _PATCH_ROWS, len(points) // count)
    for _ in range(count):
        closest = np.argsort(_squared_distances(points[left[:1]], points[left])[0], kind="stable")[:size]
        patches.append(left[closest])
        left = np.delete(left, closest)
    return patches


class _Misfit(NamedTuple):
    """``slopes`` are by smoothness, noise, and the log of each feature's weight in the squared distance."""

    value: float
    slopes: np.ndarray
    variance: float


def _misfit(points: np.ndarray, y: np.ndarray, smoothness: float, noise: float) -> _Misfit:
    """Minus the log marginal likelihood, at the best variance."""
    points = points - points.mean(axis=0)
    distances = np.sqrt(_squared_distances(points, points))
    np.fill_diagonal(distances, 0)
    decay = np.exp(-distances)
    smooth_part = decay * distances * (1 + distances / 3)
    factor = np.linalg.cholesky(decay + smoothness * smooth_part + noise * np.eye(len(y)))
    whitener = lapack.dtrtri(factor, lower=True)[0]
    inverse = whitener.T @ whitener
    weights = inverse @ y
    variance = y @ weights / len(y) + 1e-12
    pull = (inverse - np.outer(weights, weights / variance)) / 2
    steepness = (1 - smoothness) / (2 * distances + 1e-6) + smoothness * (1 + distances) / 6
    by_pair = -pull * decay * steepness
    np.fill_diagonal(by_pair, 0)
    by_feature = 2 * (by_pair.sum(axis=1) @ points**2 - np.einsum("ij,ij->j", points, by_pair @ points))
    value = len(y) / 2 * np.log(variance) + np.log(factor.diagonal()).sum()
    return _Misfit(value, np.r_[np.vdot(pull, smooth_part), np.trace(pull), by_feature], variance)


class _Cell(NamedTuple):
    rows: np.ndarray
    factor: np.ndarray
    level: float
    weights: np.ndarray


@dataclass(frozen=True)
class GaussianProcess:
    """The process given ``target`` at ``points``, which are ``kernel.encode(features)``.

    It is exact up to 700 distinct points. Beyond that, a row is answered from the cell of points around it.

    Examples
    --------
    >>> x = np.linspace(0, 1, 20, dtype=np.float32)[:, None]
    >>> process = GaussianProcess.fitted(x, np.sin(3 * x[:, 0]), ["columns"])
    >>> mean, sd = process(process.kernel.encode(x))
    """

    kernel: Kernel
    points: np.ndarray
    target: np.ndarray
    _solved: dict[int, _Cell] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def fitted(cls, features: np.ndarray, y: np.ndarray, blocks: np.ndarray) -> "GaussianProcess":
        kernel = learn_kernel(features, y, blocks)
        return cls(kernel, kernel.encode(features), y)

    def __call__(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean at each point, and the SD of the true value there, without the noise of measuring."""
        mean, unexplained = np.empty(len(points)), np.empty(len(points))
        cells = self._closest_centres(points, self._centres, 1)[:, 0]
        order = np.argsort(cells, kind="stable")
        starts = np.union1d(np.unique(cells[order], return_index=True)[1], range(0, len(order), _CHUNK_ROWS))

        def answer(rows: np.ndarray) -> None:
            cell = self._cell(cells[rows[0]])
            correlations = self.kernel.correlation(points[rows], self.points[cell.rows])
            mean[rows] = cell.level + correlations @ cell.weights
            whitened = solve_triangular(cell.factor, correlations.T, lower=True, check_finite=False)
            unexplained[rows] = 1 - np.einsum("ij,ij->j", whitened, whitened)

        with one_blas_thread():
            thread_map(answer, np.split(order, starts.astype(int))[1:])
        return mean, np.sqrt(self.kernel.variance * np.maximum(unexplained, 0))

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A row of each distinct point, its number of copies and their mean target."""
        groups = row_groups(self.points)
        _, rows, copies = np.unique(groups, return_index=True, return_counts=True)
        return rows, copies, np.bincount(groups, self.target) / copies

    @cached_property
    def _centres(self) -> np.ndarray:
        """Random points, each moved twice to the middle of those closest to it."""
        rows = np.random.default_rng(0).permutation(self._distinct[0])
        if len(rows) <= _EXACT_ROWS:
            return self.points[:1]
        centres = self.points[rows[: min(len(rows) // _ROWS_PER_CELL, _MOST_CELLS)]]
        sample = self.points[rows[: 30 * len(centres)]]
        for _ in range(2):
            cells = self._closest_centres(sample, centres, 1)[:, 0]
            centres = np.array([sample[cells == cell].mean(axis=0) for cell in np.unique(cells)])
        return centres

    @cached_property
    def _members(self) -> list[np.ndarray]:
        """Each distinct point joins its few closest cells. A crowded cell keeps those closest to it."""
        cells = self._closest_centres(self.points[self._distinct[0]], self._centres, _OVERLAP)
        order = np.argsort(cells.T.ravel(), kind="stable")
        ends = np.cumsum(np.bincount(cells.ravel(), minlength=len(self._centres)))[:-1]
        return [members[:_EXACT_ROWS] for members in np.split(order % len(cells), ends)]

    @staticmethod
    def _closest_centres(points: np.ndarray, centres: np.ndarray, count: int) -> np.ndarray:
        closest = np.zeros((len(points), min(count, len(centres))), int)
        for start in range(0, len(points) if len(centres) > 1 else 0, _CHUNK_ROWS):
            squares = _squared_distances(points[start : start + _CHUNK_ROWS], centres)
            for ranked in closest[start : start + _CHUNK_ROWS].T:
                ranked[:] = squares.argmin(axis=1)
                squares[np.arange(len(squares)), ranked] = np.inf
        return closest

    def _cell(self, number: int) -> _Cell:
        if cell := self._solved.get(number):
            return cell
        rows, copies, means = (values[self._members[number]] for values in self._distinct)
        points = self.points[rows]
        covariance = self.kernel.correlation(points, points) + np.diag(self.kernel.noise / copies + 1e-8)
        factor = np.linalg.cholesky(covariance)
        by_target, by_level = lapack.dpotrs(factor, np.c_[means, np.ones(len(rows))], lower=True)[0].T
        level = by_target.sum() / by_level.sum()
        cell = _Cell(rows, factor, level, by_target - level * by_level)
        # Keeping every cell of a large table would take gigabytes.
        if len(self._centres) * _ROWS_PER_CELL <= 20_000:
            self._solved[number] = cell
        return cell
