"""Which model leads a study, whether that passes the noise, and by how much."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from cfr_core.evaluation.ranks import ALPHA
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.result import StudyResult
from cfr_core.studies.roster import LABELS, MEAN, UPPER_ESTIMATES

FEWEST_TEST_ROWS = 10
FEWEST_RUNS = 3
# Test rows per training row, where runs share rows.
_OVERLAP = {SplitKind.DOMAIN: 1.0, SplitKind.FORWARD: 1.0, SplitKind.CLUSTER: 0.25}
_USUAL_OVERLAP = 0.5


class Lead(StrEnum):
    """What may be said of the model with the best median."""

    CLEAR = "clear"
    WITHIN_NOISE = "within-noise"
    NO_SKILL = "no-skill"
    UNOPPOSED = "unopposed"
    TOO_FEW_ROWS = "too-few-rows"
    TOO_FEW_RUNS = "too-few-runs"
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Standing:
    """``medians`` is by model, best first, and ``leaders`` are the best and those that it does not clearly
    beat. ``baseline`` is the score of guessing the mean, or of ranking by chance.
    """

    score: str
    lead: Lead
    medians: pd.Series
    leaders: tuple[str, ...]
    baseline: float | None
    test_rows: int | None


def standing(result: StudyResult, protocol: SplitKind, score: str = "rmse") -> Standing | None:
    """By ``rmse`` or ``average_precision``. Models that aim high on purpose cannot win on error."""
    by_error = score == "rmse"
    medians = result.medians(protocol, score).sort_values(ascending=by_error, kind="stable")
    medians = medians.drop(list(UPPER_ESTIMATES if by_error else ["constant"]), errors="ignore")
    if medians.empty:
        return None
    baseline = result.by_run(protocol, "mean_rmse" if by_error else "chance").max(axis="columns")
    runs = result.by_run(protocol, score).assign(**{MEAN: baseline}).groupby("run").mean()
    overlap, counts = _OVERLAP.get(protocol, _USUAL_OVERLAP), result.by_run(protocol, "rows")
    if protocol.has_cut:
        counts = result.by_run(protocol, "beyond")
    sizes = counts.max(axis="columns").dropna()
    if protocol.is_discovery:
        runs, overlap, sizes = result.discoveries[protocol].errors, 0, pd.Series([sizes.sum()])
    losses = np.log(runs + 1e-12 * runs.max().max() + 1e-300) if by_error else -runs
    best, test_rows = medians.index[0], int(sizes.median()) if len(sizes) else None

    def beats(other: str) -> bool:
        return passes_noise((losses[other] - losses[best]).dropna().to_numpy(), overlap)

    leaders = tuple(model for model in medians.index if not beats(model))
    doubts = {
        Lead.UNFINISHED: not result.is_complete,
        Lead.TOO_FEW_ROWS: test_rows is not None and test_rows < FEWEST_TEST_ROWS,
        Lead.TOO_FEW_RUNS: losses[best].count() < FEWEST_RUNS,
        Lead.NO_SKILL: baseline.notna().any()
        and not any(
            passes_noise((losses[MEAN] - losses[model]).dropna().to_numpy(), overlap) for model in leaders
        ),
        Lead.UNOPPOSED: len(medians) == 1,
        Lead.WITHIN_NOISE: len(leaders) > 1,
    }
    lead = next((lead for lead, applies in doubts.items() if applies), Lead.CLEAR)
    typical = float(baseline.median()) if baseline.notna().any() else None
    return Standing(score, lead, medians, leaders, typical, test_rows)


def passes_noise(gains: np.ndarray, overlap: float) -> bool:
    """Nadeau and Bengio's corrected t-test (2003), for runs with ``overlap`` test rows per training row."""
    if len(gains) < FEWEST_RUNS:
        return False
    noise = gains.std(ddof=1) * np.sqrt(1 / len(gains) + overlap)
    return bool(gains.mean() > stdtrit(len(gains) - 1, 1 - ALPHA / 2) * noise + 1e-9)


def losses_by_run(result: StudyResult, protocol: SplitKind, score: str) -> pd.DataFrame:
    """A row per run and a column per model, by its label. Lower is better."""
    runs = result.by_run(protocol, score).rename(columns=result.label)
    return -runs if score == "average_precision" else runs


def effect_sizes(losses: pd.DataFrame, order: pd.Index) -> pd.DataFrame:
    """Each later model of ``order`` against the first: the median ``gap``, and the share of runs ``lost``."""
    gaps = losses[order[1:]].sub(losses[order[0]], axis="index")
    return pd.DataFrame({"gap": gaps.median(), "lost": (gaps > 0).mean()})


def comparable(results: Mapping[str, StudyResult], protocol: SplitKind, low: bool) -> dict[str, StudyResult]:
    """The finished studies that ran this test and, if it has a cut, sought the same end of the range."""
    return {
        name: result
        for name, result in results.items()
        if protocol in result.protocols
        and result.is_complete
        and (result.settings.low == low or not protocol.has_cut)
    }


def errors_across(results: Mapping[str, StudyResult], protocol: SplitKind, low: bool = False) -> pd.DataFrame:
    """Median RMSE with a row per comparable study, for the models common to all and not optimistic."""
    errors = {name: result.medians(protocol) for name, result in comparable(results, protocol, low).items()}
    return pd.DataFrame(errors).drop(list(UPPER_ESTIMATES), errors="ignore").dropna().rename(index=LABELS).T
