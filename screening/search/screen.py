"""The paper's screen: every point of every pair's triangle, keeping the best ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.errors import InputError
from cfr_core.parallel import Runner
from screening.model.ensemble import HydrideEnsemble
from screening.model.features import checked_pressures
from screening.model.forest import Forest
from screening.model.members import agreement_score
from screening.search.grid import PAPER_PRESSURES, element_pairs
from screening.search.ranking import BestPoints, describe_points
from screening.search.rules import STORED_LIMITS, Rules

MAX_PRESSURES = 1001
_PAIRS_PER_PIECE = 64
_PRESSURES_PER_WALK = 16  # bounds the kernel's memory, however many pressures are asked for
_WINNER_FIELDS = {
    "pair": np.int16,
    "pressure": np.int32,
    "point": np.int16,
    "mean": np.float32,
    "std": np.float32,
}


@dataclass(frozen=True)
class Screen:
    """``winners`` holds, best first, each triangle's best point under each of ``limits``.

    Its ``pair`` and ``pressure`` columns index ``pairs`` and ``pressures``.
    """

    ensemble: HydrideEnsemble
    pressures: np.ndarray
    pairs: np.ndarray
    limits: tuple[Rules, ...]
    winners: pd.DataFrame

    def best(self, rules: Rules | None = None) -> pd.DataFrame:
        """A row per admitted pair and pressure with its best admitted point, ranked within each pressure."""
        rules = rules or Rules()
        if rules.limits not in self.limits:
            raise InputError(
                "This screen did not keep the best points for these limits. Pass them to screen()."
            )
        pair, point = self.winners["pair"].to_numpy(), self.winners["point"].to_numpy()
        admitted = rules.points()[point] & rules.pairs(self.pairs, self.ensemble.support_)[pair]
        best = self.winners[admitted].drop_duplicates(["pair", "pressure"])
        table = describe_points(
            self.ensemble,
            self.pressures[best["pressure"]],
            self.pairs[best["pair"]],
            best["point"].to_numpy(),
            best["mean"].to_numpy(float),
            best["std"].to_numpy(float),
        ).sort_values(["pressure_gpa", "lower_ci"], ascending=[True, False], ignore_index=True)
        return table.assign(rank=table.groupby("pressure_gpa").cumcount() + 1)


def ascending_pressures(pressures: ArrayLike) -> np.ndarray:
    ascending = np.unique(checked_pressures(pressures))
    if not 1 <= len(ascending) <= MAX_PRESSURES:
        raise InputError(
            f"Give at least one pressure to screen, such as 200 GPa, and at most {MAX_PRESSURES:,}."
        )
    return ascending


def screen(
    ensemble: HydrideEnsemble,
    pressures: ArrayLike = PAPER_PRESSURES,
    elements: Iterable[str] | None = None,
    rules: Rules | None = None,
    runner: Runner | None = None,
) -> pd.DataFrame:
    """The paper's screen: each pair's best of 4,851 compositions in 1% steps, at each pressure.

    Parameters
    ----------
    ensemble : HydrideEnsemble
    pressures : array-like
        In GPa.
    elements : iterable of str, optional
        Pair only these; He to Th by default.
    rules : Rules, optional
    runner : Runner, optional

    Returns
    -------
    DataFrame
        A row per pair and pressure, with its ``rank`` there by ``lower_ci``, the paper's score.

    Examples
    --------
    >>> from screening import HydrideEnsemble, screen
    >>> best = screen(HydrideEnsemble.bundled(), [150], elements=["Ca", "Ti", "Y"])
    """
    rules = rules or Rules()
    pairs = rules.admitted_pairs(element_pairs(elements), ensemble.support_)
    return screen_pairs(ensemble, pressures, pairs, (rules.limits,), runner).best(rules)


def screen_pairs(
    ensemble: HydrideEnsemble,
    pressures: ArrayLike,
    pairs: np.ndarray,
    limits: tuple[Rules, ...] = STORED_LIMITS,
    runner: Runner | None = None,
) -> Screen:
    """Screen rows of two ascending atomic numbers."""
    ascending = ascending_pressures(pressures)
    pieces = [
        (
            ensemble.forest,
            pairs[pair : pair + _PAIRS_PER_PIECE],
            pair,
            ascending[first : first + _PRESSURES_PER_WALK],
            first,
            limits,
        )
        for pair in range(0, len(pairs), _PAIRS_PER_PIECE)
        for first in range(0, len(ascending), _PRESSURES_PER_WALK)
    ]
    winners = (runner or Runner()).map("Screening", screen_piece, pieces, threads=True)
    return Screen(ensemble, ascending, pairs, limits, pd.concat(winners, ignore_index=True))


def screen_piece(
    forest: Forest,
    pairs: np.ndarray,
    first_pair: int,
    pressures: np.ndarray,
    first_pressure: int,
    limits: tuple[Rules, ...],
) -> pd.DataFrame:
    from screening.search.kernel import TriangleKernel

    kernel, best_points, winners = TriangleKernel(forest, pressures), BestPoints(limits), []
    for pair, (a, b) in enumerate(pairs, first_pair):
        for pressure, (mean, std) in enumerate(zip(*kernel.predict(a, b), strict=True), first_pressure):
            points = best_points(agreement_score(mean, std, len(forest.bases)))
            winners.append(np.broadcast_arrays(pair, pressure, points, mean[points], std[points]))
    return pd.DataFrame(np.hstack(winners).T, columns=list(_WINNER_FIELDS)).astype(_WINNER_FIELDS)
