"""The rule that picks a batch: expected improvement under a Gaussian process, kept spread out.

The constants were chosen by replays on the tuning families and on other properties than those reported.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import erfcx, ndtr, ndtri
from scipy.stats import rankdata

from cfr_core.evaluation.splits import row_groups
from cfr_core.parallel import thread_map
from cfr_core.parallel.blas import one_blas_thread
from cfr_core.planning.goal import Goal, merit
from cfr_core.planning.ruler import Ruler

FEWEST_ROWS = 5
MOST_ROWS = 1200
_LENGTH, _NOISE, _BOLDNESS = 3.0, 0.07, 1.0
# In widths of the space: the same sample, and a near-copy. A line or a plane has less room for the latter.
_SAME, _NEAR_COPY = 0.01, 0.3
# How far a pick lowers its neighbours' scores, in distances of a near-copy.
_SHADOW = 1.7
# Over the root of the row count: the share of the mean's error that noise may seem to explain.
_LUCK = 0.3
# How far a result tells, in widths, and the weight of that reach in a score and in a spread.
_REACH, _COMPANY_IN_SCORE, _COMPANY_IN_SPREAD = 0.1, 1.5, 0.4
_LANDMARKS, _CHUNK_ROWS = 200, 1024


class Basis(StrEnum):
    """What a batch rests on. Without a model it is only spread out."""

    MODEL = "model"
    TOO_FEW_ROWS = "too few rows"
    NO_SKILL = "no better than the mean"


class Rating(NamedTuple):
    """For each candidate. ``gap`` is the distance to the nearest measured row, and ``company`` the log
    of the share of candidates around it, about which its result would also tell.
    """

    mean: np.ndarray
    sd: np.ndarray
    gap: np.ndarray
    company: np.ndarray


class Results(NamedTuple):
    """Measured ``points`` and ``values``, of which those marked ``below`` are upper limits."""

    points: np.ndarray
    values: np.ndarray
    below: np.ndarray


class Guide:
    """Rates and picks candidates, which like the results are points of ``ruler``.

    ``width`` is the usual distance between candidates. ``rows`` are the results in use: all of them
    or, of a large table, those closest to the candidates. ``error_ratio`` is the error of predicting each
    from the others, as a share of the mean's error.
    """

    def __init__(self, ruler: Ruler, results: Results, candidates: np.ndarray, goal: Goal) -> None:
        self.ruler, self.goal, self.width = ruler, goal, ruler.width(candidates)
        # Sorted by size, so that the order of the candidates plays no part.
        by_size = np.argsort(np.einsum("ij,ij->i", candidates, candidates))
        self._landmarks = candidates[by_size[:: 1 + len(candidates) // _LANDMARKS]]
        self.rows = np.arange(len(results.values))
        if len(self.rows) > MOST_ROWS:
            self.rows = np.sort(
                np.argsort(ruler.between(results.points, self._landmarks).min(axis=1))[:MOST_ROWS]
            )
        self._unused = np.delete(results.points, self.rows, axis=0)
        points, values, below = (part[self.rows] for part in results)
        # Repeats are averaged, or each would predict its twin and pass for skill.
        groups = row_groups(np.c_[points, np.zeros(len(points))])
        _, first, copies = np.unique(groups, return_index=True, return_counts=True)
        self._points = points[first]
        self.error_ratio, self.basis = np.nan, Basis.TOO_FEW_ROWS
        if len(first) >= FEWEST_ROWS:
            means = np.bincount(groups, _under_limits(values, below)) / copies
            if np.ptp(means) and np.sum(~below) >= 2:
                with one_blas_thread():
                    self._fit(means)
            has_skill = self.error_ratio < 1 - _LUCK / np.sqrt(len(first))
            self.basis = Basis.MODEL if has_skill else Basis.NO_SKILL

    def _fit(self, values: np.ndarray) -> None:
        if isinstance(self.goal, str):
            # Ranks keep one outlier, or a crowd of zeros, from setting the scale.
            scores = ndtri((rankdata(merit(values, self.goal)) - 0.5) / len(values))
            self._bar = scores.max()
        else:
            scores = (values - self.goal) / values.std()
            self._bar = max(np.abs(scores).min(), 1e-3)
        points = self._points.astype(float)
        covariance = np.exp(self.ruler.between(points, points) / -_LENGTH) + _NOISE * np.eye(len(points))
        whitener = lapack.dtrtri(np.linalg.cholesky(covariance), lower=True)[0]
        by_level = whitener.T @ whitener.sum(axis=1)
        self._level = by_level @ scores / by_level.sum()
        whitened = whitener @ (scores - self._level)
        self._amplitude = np.sqrt(np.mean(whitened**2))
        self._whitener, self._whitened = whitener.T.astype(np.float32), whitened.astype(np.float32)
        # Each row's error when it is left out, also of the level (Dubrule 1983).
        errors = whitener.T @ whitened / ((whitener**2).sum(axis=0) - by_level**2 / by_level.sum())
        self.error_ratio = float(np.sqrt(np.mean(errors**2)) / scores.std() * (1 - 1 / len(scores)))

    def rate(self, candidates: np.ndarray) -> Rating:
        count = len(candidates)
        rating = Rating(np.zeros(count), np.ones(count), np.full(count, np.inf), np.zeros(count))

        def fill(start: int) -> None:
            rows = slice(start, start + _CHUNK_ROWS)
            around = np.exp(
                self.ruler.between(candidates[rows], self._landmarks) / -(_REACH * self.width + 1e-6)
            )
            # A landmark must not count itself, so every candidate leaves out its closest.
            rating.company[rows] = np.log(
                (around.sum(axis=1) - around.max(axis=1) + 1) / len(self._landmarks)
            )
            if not len(self.rows):
                return
            distances = self.ruler.between(candidates[rows], self._points)
            nearest = distances.argmin(axis=1)
            rating.gap[rows] = self.ruler.along(candidates[rows], self._points[nearest])
            if self.basis == Basis.MODEL:
                whitened = np.exp(distances / -_LENGTH) @ self._whitener
                rating.mean[rows] = self._level + whitened @ self._whitened
                unexplained = np.maximum(1 - np.einsum("ij,ij->i", whitened, whitened), 1e-6)
                rating.sd[rows] = self._amplitude * np.sqrt(unexplained)

        with one_blas_thread():
            thread_map(fill, range(0, count, _CHUNK_ROWS))
        if len(self._unused):
            groups = row_groups(np.vstack([candidates, self._unused]))
            rating.gap[np.isin(groups[:count], groups[count:])] = 0
        return rating

    def promise(self, rating: Rating) -> np.ndarray:
        """The expected result, on a scale where more is better."""
        return rating.mean if isinstance(self.goal, str) else -np.abs(rating.mean)

    def pick(
        self, candidates: np.ndarray, rating: Rating, count: int, explore: float, avoid: np.ndarray
    ) -> list[int]:
        """Up to ``count`` rows, best first, away from each other and from the points to ``avoid``."""
        same = _SAME * self.width + 1e-6
        free, apart = rating.gap > same, np.full(len(candidates), np.inf)
        if not free.any():
            return []
        scores = None
        if self.basis == Basis.MODEL:
            scores = self._log_gain(rating, explore, free) + _COMPANY_IN_SCORE * rating.company
        near_copy = _NEAR_COPY * self.width * min(_dimensions(self._landmarks) / 3, 1)
        shadow = _SHADOW * near_copy * min(0.2 + 1.6 * explore, 1) + 1e-6
        picks: list[int] = []
        waiting = list(avoid)
        while len(picks) < count:
            for point in waiting:
                distances = self.ruler.along(candidates, point)
                apart = np.minimum(apart, distances)
                if scores is not None:
                    scores += np.log(1e-12 - np.expm1(-distances / shadow))
            free &= apart > same
            if not free.any():
                break
            room = np.minimum(apart, rating.gap)
            if scores is not None:
                # The spacing gives way only as the space fills up.
                spacing = min(near_copy, apart[free].max() / 2)
                worth = np.where(apart >= spacing, scores, -np.inf)
            elif np.isinf(room).all():
                worth = -self.ruler.along(candidates, candidates.mean(axis=0))
            else:
                worth = room * np.exp(_COMPANY_IN_SPREAD * rating.company)
            picks.append(int(np.where(free, worth, -np.inf).argmax()))
            waiting = [candidates[picks[-1]]]
        return picks

    def _log_gain(self, rating: Rating, explore: float, free: np.ndarray) -> np.ndarray:
        """The log of the expected improvement. Exploring widens the uncertainty; playing safe narrows it."""
        sd = rating.sd * _BOLDNESS * 4 ** (2 * explore - 1)
        # Only a long shot can clear a high bar, so caution lowers it to what the best candidate promises.
        caution, most = max(1 - 2 * explore, 0), self.promise(rating)[free].max()
        if isinstance(self.goal, str):
            bar = self._bar - caution * max(self._bar - most, 0)
            return np.log(sd) + _log_ramp((rating.mean - bar) / sd)
        miss, bar = np.abs(rating.mean), self._bar + caution * max(-most - self._bar, 0)
        # The gain is a tent around the goal, which is a sum of three ramps.
        near, middle, far = (_log_ramp((edge - miss) / sd) for edge in (bar, 0, -bar))
        return (
            np.log(sd) + near + np.log(np.maximum(1 - 2 * np.exp(middle - near) + np.exp(far - near), 1e-14))
        )


def _dimensions(points: np.ndarray) -> float:
    """In how many directions the points spread, in effect."""
    centred = points - points.mean(axis=0)
    products = centred @ centred.T
    return float(np.trace(products) ** 2 / (np.sum(products**2) + 1e-30))


def _log_ramp(u: np.ndarray) -> np.ndarray:
    """log E[max(Z + u, 0)] for a standard normal Z, also far into the tail."""
    low, high = np.clip(u, -1e6, 0), np.maximum(u, 0)
    tail = -(low**2) / 2 + np.log(1 / np.sqrt(2 * np.pi) + low / 2 * erfcx(-low / np.sqrt(2)))
    return np.where(u < 0, tail, np.log(high * ndtr(high) + np.exp(-(high**2) / 2) / np.sqrt(2 * np.pi)))


def _under_limits(values: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Each upper limit becomes the median of the exact values under it, or a little less than itself."""
    filled, exact = values.copy(), values[~below]
    for limit in np.unique(values[below]):
        under = exact[exact < limit]
        filled[below & (values == limit)] = np.median(under) if len(under) else limit - 0.1 * values.std()
    return filled
