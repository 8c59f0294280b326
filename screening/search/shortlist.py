"""The candidates that deserve a DFT run: each system's best whole-number formula within a pressure limit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.checks import require_number, require_whole
from cfr_core.errors import InputError
from cfr_core.parallel import Runner
from cfr_core.prediction.model import LIQUID_NITROGEN_K
from screening.bundled import bundled_campaign
from screening.curation.lookup import known_reports, with_status
from screening.curation.rows import MAX_PRESSURE_GPA, MAX_TC_K
from screening.model.ensemble import HydrideEnsemble
from screening.search.formulas import SEARCH_PRESSURES, FormulaSearch, formula_score, search_formulas
from screening.search.grid import WHOLE_NUMBERS, element_pairs, written
from screening.search.ranking import describe_points
from screening.search.rules import SHORTLIST, Rules
from screening.search.screen import ascending_pressures

# Near-copies of one idea would otherwise fill the list.
ELEMENT_SHARE = 0.25
_MGB2_TC_K = 39.0


def figure_of_merit(tc: ArrayLike, pressure: ArrayLike) -> np.ndarray:
    """Tc / √(39² + P²), in K and GPa: 1 for MgB2 at ambient pressure."""
    return np.divide(tc, np.hypot(_MGB2_TC_K, pressure))


def on_pareto_front(pressure: ArrayLike, tc: ArrayLike) -> np.ndarray:
    """Whether no other row reaches as high a Tc at as low a pressure. Of equal rows, the first counts."""
    tc = np.asarray(tc, float)
    order = np.lexsort([-tc, np.asarray(pressure)])
    on_front = np.empty(len(tc), bool)
    on_front[order] = tc[order] > np.maximum.accumulate(np.r_[-np.inf, tc[order]])[:-1]
    return on_front


@dataclass(frozen=True)
class Shortlist:
    """The result of a search under some rules. Its tables have the columns of `candidates`.

    Attributes
    ----------
    pool : DataFrame
        Each system's best formula at each pressure, without the columns on reports and chance.
    reports : DataFrame or None
        The training rows and the public ones, as far as they are on this machine.

    Examples
    --------
    >>> from screening import HydrideEnsemble, shortlist
    >>> found = shortlist(HydrideEnsemble.bundled(), max_pressure=50)
    >>> top, front = found.top(10), found.front()
    """

    ensemble: HydrideEnsemble
    pressures: np.ndarray
    rules: Rules
    pool: pd.DataFrame
    reports: pd.DataFrame | None

    @cached_property
    def systems(self) -> pd.DataFrame:
        """The row of the pool that stands for each system, in the order of preference."""
        return self.pool.drop_duplicates(["a", "b"])

    def top(
        self, n: int | None = 20, threshold: float = LIQUID_NITROGEN_K, spread: bool = True
    ) -> pd.DataFrame:
        """The best ``n`` systems, or all. See `candidates`."""
        if n is not None:
            require_whole("n", n, 1, 10**6)
        rows = self.systems
        if spread and n is not None:
            rows = rows.iloc[_spread(rows[["a", "b"]].to_numpy().tolist(), n, self.rules.include)]
        return self._completed(rows[:n].sort_values("mean", ascending=False, kind="stable"), threshold)

    def front(self, threshold: float = LIQUID_NITROGEN_K) -> pd.DataFrame:
        """The candidates that no other beats in both Tc and ``needed_pressure_gpa``."""
        rows = self.pool[on_pareto_front(self.pool["needed_pressure_gpa"], self.pool["mean"])]
        return self._completed(rows.sort_values("mean", ascending=False), threshold)

    def formulas_of(self, a: str, b: str, threshold: float = LIQUID_NITROGEN_K) -> pd.DataFrame:
        """Every plausible formula of one system at its best pressure, in the order of preference."""
        pair = element_pairs([a, b])
        points = np.flatnonzero(self.rules.points(WHOLE_NUMBERS))
        points = points[np.lexsort([WHOLE_NUMBERS.reduced[points, 2], WHOLE_NUMBERS.host_atoms[points]])]
        points, pressures = np.tile(points, len(self.pressures)), self.pressures.repeat(len(points))
        pairs = pair.repeat(len(points), axis=0)
        found = self.ensemble.estimate(written(pairs, WHOLE_NUMBERS.reduced[points]), pressures)
        rows = _described(self.ensemble, pressures, pairs, points, found["raw_mean"], found["std"])
        return self._completed(rows[rows["plausible"]].drop_duplicates("formula"), threshold)

    def _completed(self, rows: pd.DataFrame, threshold: float) -> pd.DataFrame:
        require_number("threshold", threshold, 0, MAX_TC_K)
        rows = rows.reset_index(drop=True)
        chance = self.ensemble.calibration_.probability_above(rows["mean"].to_numpy(), threshold)
        rows.insert(0, "rank", rows.index + 1)
        rows.insert(rows.columns.get_loc("high") + 1, "probability", chance)
        return with_status(rows, self.reports)


def _spread(pairs: list[list[str]], n: int, wanted: tuple[str, ...]) -> list[int]:
    """The first ``n`` rows in which no element but a wanted one passes its share, as far as rows allow."""
    taken: set[int] = set()
    counts: Counter[str] = Counter()
    for most in range(ceil(n * ELEMENT_SHARE), n + 1):
        for row, pair in enumerate(pairs):
            if len(taken) == min(n, len(pairs)):
                return sorted(taken)
            if row not in taken and all(counts[symbol] < most for symbol in pair):
                taken.add(row)
                counts.update(symbol for symbol in pair if symbol not in wanted)
    return sorted(taken)


def _described(
    ensemble: HydrideEnsemble,
    pressures: np.ndarray,
    pairs: np.ndarray,
    points: np.ndarray,
    mean: ArrayLike,
    std: ArrayLike,
    lowest: np.ndarray | None = None,
) -> pd.DataFrame:
    """In the order of preference; of equal rows, the earlier first."""
    members = np.asarray(mean, float), np.asarray(std, float)
    rows = describe_points(ensemble, pressures, pairs, points, *members, WHOLE_NUMBERS, lowest)
    # A Tc holds at the pressure for which it was predicted, even if the compound might exist lower down.
    needed = np.maximum(rows["pressure_gpa"], rows["lowest_pressure_gpa"])
    score = formula_score(rows["mean"].to_numpy(), WHOLE_NUMBERS.host_atoms[points])
    return rows.assign(
        needed_pressure_gpa=needed,
        merit=figure_of_merit(rows["mean"], needed),
        structure_type=WHOLE_NUMBERS.structure_types[points],
    ).iloc[np.argsort(-score, kind="stable")]


def search_pressures(max_pressure: float) -> np.ndarray:
    """The usual pressures below a limit, and the limit."""
    require_number("max_pressure", max_pressure, 0, MAX_PRESSURE_GPA)
    return np.union1d([pressure for pressure in SEARCH_PRESSURES if pressure < max_pressure], max_pressure)


def shortlist(
    ensemble: HydrideEnsemble,
    max_pressure: float = 100,
    *,
    pressures: ArrayLike | None = None,
    elements: Iterable[str] | None = None,
    rules: Rules = SHORTLIST,
    saved: FormulaSearch | None = None,
    runner: Runner | None = None,
) -> Shortlist:
    """Search as `candidates` does, and keep the whole result.

    Parameters
    ----------
    ensemble, max_pressure, pressures, elements, rules, runner
        As for `candidates`.
    saved : FormulaSearch, optional
        A campaign's ``formulas``, used if it covers the question. The bundled one is found by itself.

    Returns
    -------
    Shortlist

    Examples
    --------
    >>> from screening import HydrideEnsemble, shortlist
    >>> calcium_yttrium = shortlist(HydrideEnsemble.bundled(), 200).formulas_of("Ca", "Y")
    """
    searched = search_pressures(max_pressure) if pressures is None else ascending_pressures(pressures)
    pairs = rules.admitted_pairs(element_pairs(elements), ensemble.support_)
    rules.points(WHOLE_NUMBERS)
    if saved is None and ensemble is HydrideEnsemble.bundled():
        saved = bundled_campaign().formulas
    if saved is None or not saved.covers(searched, rules) or pairs.max() > saved.pairs.max():
        saved = search_formulas(ensemble, searched, pairs, (rules.limits,), runner)
    best = saved.best(searched, pairs, rules)
    if best.empty:
        raise InputError(_why_nothing_is_plausible(ensemble, searched, rules))
    place = saved.pressures[best["pressure"]], saved.pairs[best["pair"]], best["point"].to_numpy()
    pool = _described(ensemble, *place, best["mean"], best["std"], best["lowest"].to_numpy(float))
    return Shortlist(ensemble, searched, rules, pool, known_reports(ensemble.training_rows))


def _why_nothing_is_plausible(ensemble: HydrideEnsemble, pressures: np.ndarray, rules: Rules) -> str:
    low, high = ensemble.support_.pressure_range
    if not np.any((low <= pressures) & (pressures <= high)):
        return f"The training data lie between {low:g} and {high:g} GPa. Choose a pressure in that range."
    return (
        f"No formula that passes the filters ({rules.in_words()}) would be reported at "
        f"{pressures.max():g} GPa or less. Raise the pressure limit, or lift a filter."
    )


def candidates(
    ensemble: HydrideEnsemble,
    max_pressure: float = 100,
    n: int | None = 20,
    *,
    threshold: float = LIQUID_NITROGEN_K,
    pressures: ArrayLike | None = None,
    elements: Iterable[str] | None = None,
    rules: Rules = SHORTLIST,
    spread: bool = True,
    runner: Runner | None = None,
) -> pd.DataFrame:
    """The best whole-number formula AaBbHn (a + b ≤ 6, n ≤ 36) of the most promising systems.

    No formula is offered far below the lowest pressure at which such a compound would be reported.
    That is no stability calculation.

    Parameters
    ----------
    ensemble : HydrideEnsemble
    max_pressure : float
        In GPa. The search tries it and those of 0, 10, 25, 50, 75, 100, 150, 200, 250 and 300 below it.
    n : int or None
        How many systems; None for all.
    threshold : float
        The Tc in K for ``probability``.
    pressures : array-like, optional
        Try exactly these in place of those up to ``max_pressure``.
    elements : iterable of str, optional
        Pair only these; He to Th by default.
    rules : Rules
        By default: elements of the training data, at most 12 H per host atom, and a metal in new systems.
    spread : bool
        Keep each element, except those of ``rules.include``, to a quarter of the rows.
    runner : Runner, optional

    Returns
    -------
    DataFrame
        By falling Tc: ``formula``, ``pressure_gpa``, ``mean``, ``low``, ``high``, ``probability``,
        ``lowest_pressure_gpa``, ``support``, ``structure_type``, and a `Status` with its report:
        ``reported_formula``, ``reported_tc_k``, ``reported_pressure_gpa``, ``method``, ``reference``
        and ``link``.

    Examples
    --------
    >>> from screening import HydrideEnsemble, candidates
    >>> top = candidates(HydrideEnsemble.bundled(), max_pressure=50, n=10, threshold=100)
    """
    found = shortlist(
        ensemble, max_pressure, pressures=pressures, elements=elements, rules=rules, runner=runner
    )
    return found.top(n, threshold, spread)
