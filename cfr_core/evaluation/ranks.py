"""Rank statistics for models compared over the same runs (Demšar, 2006)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

ALPHA = 0.05
_NODES = np.linspace(-9, 9, 721)


@dataclass(frozen=True)
class RankTest:
    """Friedman's test with Nemenyi's post-hoc p-values. ``mean_ranks`` is sorted; rank 1 is best."""

    runs: int
    mean_ranks: pd.Series
    statistic: float
    p_value: float
    pairwise: pd.DataFrame
    critical_difference: float

    def indistinct_groups(self) -> list[tuple[int, int]]:
        """First and last positions of each longest run of models within one critical difference."""
        ranks = self.mean_ranks.to_numpy()
        lasts = np.searchsorted(ranks, ranks + self.critical_difference, side="right") - 1
        return [
            (i, int(last)) for i, last in enumerate(lasts) if last > i and (i == 0 or last > lasts[i - 1])
        ]


def _range_survival(q: np.ndarray, groups: int) -> np.ndarray:
    """The chance that the range of normal samples exceeds q; scipy's version is slow to load and to run."""
    density = np.exp(-(_NODES**2) / 2) / np.sqrt(2 * np.pi)
    inside = special.ndtr(_NODES + q[..., None]) - special.ndtr(_NODES)
    return np.clip(1 - groups * np.trapezoid(density * inside ** (groups - 1), _NODES), 0, 1)


def rank_test(errors: pd.DataFrame) -> RankTest | None:
    """``errors`` has a row per run and a column per model. None if there are not two of each."""
    errors = errors.dropna(axis="columns", how="all")
    runs, models = errors.shape
    if runs < 2 or models < 2:
        return None
    # A model that failed in a run ranks last there.
    ranks = errors.rank(axis="columns", na_option="bottom")
    means = ranks.mean().sort_values(kind="stable")
    centre = (models + 1) / 2
    variation = ((ranks - centre) ** 2).to_numpy().sum()  # smaller with ties, which corrects for them
    statistic = (models - 1) * runs**2 * ((means - centre) ** 2).sum() / variation if variation else 0.0
    standard_error = np.sqrt(models * (models + 1) / (12 * runs))
    gaps = np.abs(np.subtract.outer(means.to_numpy(), means.to_numpy()))
    quantiles = np.linspace(2, 7, 1001)
    critical = np.interp(-ALPHA, -_range_survival(quantiles, models), quantiles)
    return RankTest(
        runs,
        means,
        float(statistic),
        float(special.chdtrc(models - 1, statistic)),
        pd.DataFrame(_range_survival(gaps / standard_error, models), means.index, means.index),
        float(critical * standard_error),
    )


def pairwise_kappa(calls: pd.DataFrame) -> pd.DataFrame:
    """Cohen's kappa between each pair of yes/no columns; NaN where both never vary."""
    yes = calls.to_numpy(float)
    agree = (yes.T @ yes + (1 - yes).T @ (1 - yes)) / len(yes)
    rates = yes.mean(axis=0)
    by_chance = np.outer(rates, rates) + np.outer(1 - rates, 1 - rates)
    kappa = np.divide(agree - by_chance, 1 - by_chance, out=np.full_like(agree, np.nan), where=by_chance < 1)
    return pd.DataFrame(kappa, calls.columns, calls.columns)
