"""A finished piece of work: an ensemble, its screen and the model comparison. One ships with the package."""

from dataclasses import dataclass, replace

import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.parallel import Runner
from screening.model.comparison import compare_models
from screening.model.ensemble import HydrideEnsemble
from screening.search.grid import PAPER_PRESSURES, element_pairs
from screening.search.rules import CREDIBLE
from screening.search.screen import Screen, screen_pairs
from screening.search.triangles import Triangle, pressure_curve, triangle


@dataclass(frozen=True)
class Campaign:
    """``triangles`` and ``curves`` hold the default shortlist's leaders, which then show without XGBoost."""

    data_name: str
    screen: Screen
    comparison: pd.DataFrame | None
    triangles: dict[tuple[str, str, float], Triangle]
    curves: dict[str, pd.DataFrame]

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
    """Fit ``ensemble`` to curated rows and screen it; ``comparison_trials`` adds the model comparison."""
    data = rows["formula"], rows["pressure_gpa"], rows["tc_k"]
    campaign = screen_campaign(ensemble.fit(*data, runner=runner), data_name, pressures, runner)
    if comparison_trials is None:
        return campaign
    comparison = compare_models(
        *data,
        trials=comparison_trials,
        physical_features=ensemble.physical_features,
        random_state=ensemble.random_state,
        runner=runner,
    )
    return replace(campaign, comparison=comparison)


def screen_campaign(
    ensemble: HydrideEnsemble,
    data_name: str,
    pressures: ArrayLike = PAPER_PRESSURES,
    runner: Runner | None = None,
) -> Campaign:
    """Screen the paper's 3,916 pairs with a trained ensemble."""
    screen = screen_pairs(ensemble, pressures, element_pairs(), runner=runner)
    leaders = screen.best(CREDIBLE).query("rank == 1")
    keys = zip(leaders["a"], leaders["b"], leaders["pressure_gpa"].tolist(), strict=True)
    triangles = {key: triangle(ensemble, *key) for key in keys}
    curves = {formula: pressure_curve(ensemble, formula) for formula in leaders["reduced_formula"]}
    return Campaign(data_name, screen, None, triangles, curves)
