"""Finished work: an ensemble, its searches and the model comparison. One ships with the package."""

from dataclasses import dataclass, replace

import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.parallel import Runner
from screening.model.comparison import compare_models
from screening.model.ensemble import HydrideEnsemble
from screening.search.formulas import SEARCH_PRESSURES, FormulaSearch, search_formulas
from screening.search.grid import PAPER_PRESSURES, element_pairs
from screening.search.rules import CREDIBLE
from screening.search.screen import Screen, screen_pairs
from screening.search.triangles import Triangle, pressure_curve, triangle


@dataclass(frozen=True)
class Campaign:
    """``triangles`` and ``curves`` hold the grid's supported leaders, which then show without XGBoost.

    ``formulas`` is None in a campaign from before the whole-number search.
    """

    data_name: str
    screen: Screen
    comparison: pd.DataFrame | None
    triangles: dict[tuple[str, str, float], Triangle]
    curves: dict[str, pd.DataFrame]
    formulas: FormulaSearch | None

    @property
    def ensemble(self) -> HydrideEnsemble:
        return self.screen.ensemble

    def triangle(self, a: str, b: str, pressure: float) -> Triangle:
        return self.triangles.get((a, b, pressure)) or triangle(self.ensemble, a, b, pressure)

    def curve(self, formula: str) -> pd.DataFrame:
        return self.curves[formula] if formula in self.curves else pressure_curve(self.ensemble, formula)


def run_campaign(
    rows: pd.DataFrame,
    data_name: str,
    ensemble: HydrideEnsemble,
    pressures: ArrayLike = PAPER_PRESSURES,
    comparison_trials: int | None = None,
    runner: Runner | None = None,
) -> Campaign:
    """Train an ensemble, search whole-number formulas and screen the paper's grid.

    Parameters
    ----------
    rows : DataFrame
        Curated rows, from `curate`.
    data_name : str
        What to call them in captions and in the saved ensemble.
    ensemble : HydrideEnsemble
        It is fitted in place.
    pressures : array-like
        For the paper's grid, in GPa.
    comparison_trials : int, optional
        Also compare six models, with this many Bayesian trials each.
    runner : Runner, optional

    Returns
    -------
    Campaign
        With ``ensemble``, ``formulas``, ``screen`` and ``comparison``.

    Examples
    --------
    >>> from screening import HydrideEnsemble, curate, example_reports, run_campaign
    >>> campaign = run_campaign(curate(example_reports()).rows, "JARVIS", HydrideEnsemble(2), [150])
    """
    comparison = train(rows, data_name, ensemble, comparison_trials, runner)
    return replace(screen_campaign(ensemble, data_name, pressures, runner), comparison=comparison)


def train(
    rows: pd.DataFrame,
    data_name: str,
    ensemble: HydrideEnsemble,
    comparison_trials: int | None = None,
    runner: Runner | None = None,
) -> pd.DataFrame | None:
    """Fit ``ensemble`` to curated rows, and return the comparison of six models if trials are given."""
    data = rows["formula"], rows["pressure_gpa"], rows["tc_k"]
    ensemble.fit(*data, runner, methods=rows["method"], references=rows["reference"], data_name=data_name)
    if comparison_trials is None:
        return None
    return compare_models(
        *data,
        trials=comparison_trials,
        physical_features=ensemble.physical_features,
        random_state=ensemble.random_state,
        runner=runner,
    )


def screen_campaign(
    ensemble: HydrideEnsemble,
    data_name: str,
    pressures: ArrayLike = PAPER_PRESSURES,
    runner: Runner | None = None,
) -> Campaign:
    """Search and screen the paper's 3,916 pairs with a trained ensemble."""
    formulas = search_formulas(ensemble, SEARCH_PRESSURES, element_pairs(), runner=runner)
    screen = screen_pairs(ensemble, pressures, element_pairs(), runner=runner)
    leaders = screen.best(CREDIBLE).sort_values("supported", ascending=False, kind="stable")
    leaders = leaders.drop_duplicates("pressure_gpa")
    keys = zip(leaders["a"], leaders["b"], leaders["pressure_gpa"].tolist(), strict=True)
    triangles = {key: triangle(ensemble, *key) for key in keys}
    curves = {formula: pressure_curve(ensemble, formula) for formula in leaders["reduced_formula"]}
    return Campaign(data_name, screen, None, triangles, curves, formulas)
