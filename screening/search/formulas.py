"""The search over whole-number formulas AaBbHn, each only at the pressures where it is plausible."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.parallel import Runner
from screening.model.calibration import TcCalibration
from screening.model.ensemble import HydrideEnsemble
from screening.model.forest import Forest
from screening.model.pressure import PressureModel, hydrogen_ratios
from screening.model.support import Support
from screening.search.grid import WHOLE_NUMBERS
from screening.search.ranking import BestPoints
from screening.search.rules import FORMULA_LIMITS, Rules
from screening.search.screen import ascending_pressures

SEARCH_PRESSURES = (0.0, 10.0, 25.0, 50.0, 75.0, 100.0, 150.0, 200.0, 250.0, 300.0)
# Each host atom beyond two must earn this share of Tc. Smaller gains are noise, and larger cells cost
# a structure search dearly.
HOST_ATOM_COST = 0.05
_PAIRS_PER_PIECE = 128
_STEP_K = 1 / 128  # finer digits would double a saved search
_WINNER_FIELDS = {
    "pair": np.int16,
    "pressure": np.int16,
    "point": np.int16,
    "mean": np.float32,
    "std": np.float32,
    "lowest": np.int16,
}


@dataclass(frozen=True)
class FormulaSearch:
    """``winners`` holds, best first, each pair's best formula at each pressure under each of ``limits``.

    Its ``pair``, ``pressure`` and ``point`` index ``pairs``, ``pressures`` and WHOLE_NUMBERS. ``mean`` and
    ``std`` are the members', and ``lowest`` is the pressure estimate.
    """

    pressures: np.ndarray
    pairs: np.ndarray
    limits: tuple[Rules, ...]
    winners: pd.DataFrame

    def covers(self, pressures: np.ndarray, rules: Rules) -> bool:
        return rules.limits in self.limits and bool(np.isin(pressures, self.pressures).all())

    def best(self, pressures: np.ndarray, pairs: np.ndarray, rules: Rules) -> pd.DataFrame:
        """The winner of each of these pairs at each of these pressures."""
        winners, code = self.winners, [1000, 1]
        admitted = (
            rules.points(WHOLE_NUMBERS)[winners["point"]]
            & np.isin(self.pressures, pressures)[winners["pressure"]]
            & np.isin(self.pairs @ code, pairs @ code)[winners["pair"]]
        )
        return winners[admitted].drop_duplicates(["pair", "pressure"])


def formula_score(tc: np.ndarray, host_atoms: np.ndarray) -> np.ndarray:
    """The order of preference, among formulas and among systems."""
    return tc * (1 - HOST_ATOM_COST * (host_atoms - 2))


def search_formulas(
    ensemble: HydrideEnsemble,
    pressures: ArrayLike,
    pairs: np.ndarray,
    limits: tuple[Rules, ...] = FORMULA_LIMITS,
    runner: Runner | None = None,
) -> FormulaSearch:
    """Search rows of two ascending atomic numbers."""
    ascending = ascending_pressures(pressures)
    model = ensemble.forest, ensemble.calibration_, ensemble.support_, ensemble.pressure_model
    pieces = [
        (*model, pairs[first : first + _PAIRS_PER_PIECE], first, ascending, limits)
        for first in range(0, len(pairs), _PAIRS_PER_PIECE)
    ]
    winners = (runner or Runner()).map("Searching formulas", search_piece, pieces, threads=True)
    return FormulaSearch(ascending, pairs, limits, pd.concat(winners, ignore_index=True))


def search_piece(
    forest: Forest,
    calibration: TcCalibration,
    support: Support,
    pressure_model: PressureModel,
    pairs: np.ndarray,
    first_pair: int,
    pressures: np.ndarray,
    limits: tuple[Rules, ...],
) -> pd.DataFrame:
    from screening.search.kernel import TriangleKernel

    grid = WHOLE_NUMBERS
    numbers = np.insert(pairs, 0, 1, axis=1).repeat(len(grid), axis=0)
    compounds = numbers, np.tile(grid.fractions, (len(pairs), 1))
    lowest = pressure_model.lowest(*compounds).reshape(len(pairs), -1)
    is_fitted = support.holds(*compounds).reshape(len(pairs), -1)
    ratios, at = hydrogen_ratios(grid.fractions), pressures[:, None]
    floor = pressure_model.floor(ratios)

    kernel, best_points, winners = TriangleKernel(forest, pressures, grid), BestPoints(limits, grid), []
    for pair, (a, b) in enumerate(pairs):
        mean, std = np.round(np.array(kernel.predict(a, b)) / _STEP_K) * _STEP_K
        scores = formula_score(calibration.corrected(mean, is_fitted[pair]), grid.host_atoms)
        scores[np.any([*support.doubts(ratios, at, floor, lowest[pair]).values()], axis=0)] = -np.inf
        for pressure, score in enumerate(scores):
            points = best_points(score)
            points = points[np.isfinite(score[points])]
            values = mean[pressure], std[pressure], lowest[pair]
            place = np.broadcast_arrays(first_pair + pair, pressure, points)
            winners.append([*place, *(column[points] for column in values)])
    return pd.DataFrame(np.hstack(winners).T, columns=list(_WINNER_FIELDS)).astype(_WINNER_FIELDS)
