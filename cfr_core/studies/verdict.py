"""Which model is best for a table, whether that passes the noise, and whether more rows would help."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from cfr_core.parallel import Runner
from cfr_core.regressors.blend import BlendRegressor
from cfr_core.regressors.spline_cfr import SplineCFR
from cfr_core.regressors.spline_cfr_cv import SplineCFRCV
from cfr_core.studies.holdout import LINEAR, HeldOut, Holdout

SPLINE, BLEND, LINE, MEAN = "Spln-CFR", "Blend", "Linear", "Mean"
SHARES = (0.125, 0.25, 0.5, 1.0)
_FEWEST_TRAINING_ROWS = 4
# Either model could win, but only a gain over the mean, or from more rows, is of interest.
_EITHER_WAY, _ONE_WAY = 0.975, 0.95
_NEGLIGIBLE = 1e-9
_WORTHWHILE_GAIN = 0.05


class Finding(StrEnum):
    NO_SKILL = "no-skill"
    TIE = "tie"
    ONLY_SKILLED = "only-skilled"
    WINNER = "winner"


@dataclass(frozen=True)
class Verdict:
    """``scores`` is by model, best first: ``rmse``, its standard error ``spread``, ``mae`` and ``r2``.

    ``leaders`` are the best model and those within the noise of it. ``skilled`` clearly beat the mean.
    """

    scores: pd.DataFrame
    leaders: tuple[str, ...]
    skilled: tuple[str, ...]

    @property
    def finding(self) -> Finding:
        if not self.skilled:
            return Finding.NO_SKILL
        if len(self.best) > 1:
            return Finding.TIE
        return Finding.WINNER if self.leaders == self.best else Finding.ONLY_SKILLED

    @property
    def best(self) -> tuple[str, ...]:
        """The models to recommend: the leaders that clearly beat the mean."""
        return tuple(name for name in self.skilled if name in self.leaders) or self.skilled[:1]


@dataclass(frozen=True)
class LearningCurve:
    """``points`` has the training ``rows``, ``rmse`` and ``spread``. The last step doubles the rows."""

    model: str
    points: pd.DataFrame
    still_falling: bool

    @property
    def last_gain(self) -> float:
        before, after = self.points["rmse"].iloc[-2:]
        return float(1 - after / before) if before else 0.0


@dataclass(frozen=True)
class Contest:
    """``chosen`` is Spln-CFR with its cross-validated settings, which never saw the rows that score it."""

    chosen: SplineCFR
    held_out: dict[str, HeldOut]
    curve: LearningCurve | None = None


def baselines(holdout: Holdout) -> dict[str, HeldOut]:
    return {LINE: holdout.test(LINEAR), MEAN: holdout.test_the_mean()}


def run_contest(holdout: Holdout, runner: Runner | None = None) -> Contest:
    """Test Spln-CFR, the blend, a linear model and the mean on the same rows.

    Parameters
    ----------
    holdout : Holdout
    runner : Runner, optional
        Reports progress, and partial results without the blend or the learning curve.

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> holdout = Holdout(load_dataset("bundled", with_elements=("Te",)))
    >>> verdict = judge(holdout, run_contest(holdout).held_out)  # doctest: +SKIP
    """
    runner = runner or Runner()
    contest = choose_and_test(holdout, runner)
    runner.publish(lambda: contest)
    blend = holdout.test(BlendRegressor(), runner=runner)
    contest = replace(contest, held_out={**contest.held_out, BLEND: blend})
    runner.publish(lambda: contest)
    best = next(name for name in judge(holdout, contest.held_out).scores.index if name != MEAN)
    estimator = {SPLINE: _spline_to_test(holdout, contest.chosen), BLEND: BlendRegressor(), LINE: LINEAR}[
        best
    ]
    rows = np.mean([len(holdout.own_training_rows(split)) for split in holdout.splits])
    shares = [share for share in SHARES[:-1] if share * rows >= _FEWEST_TRAINING_ROWS or share == 0.5]
    steps = {round(share * rows): holdout.test(estimator, share, runner) for share in shares}
    return replace(
        contest, curve=_learning_curve(holdout, best, steps | {round(rows): contest.held_out[best]})
    )


def choose_and_test(holdout: Holdout, runner: Runner | None = None) -> Contest:
    """The contest without its slow parts, the blend and the learning curve."""
    runner = runner or Runner()
    [chosen] = runner.map("Choosing Spln-CFR's settings", Holdout.choose_settings, [(holdout,)])
    tested = holdout.test(_spline_to_test(holdout, chosen), runner=runner)
    return Contest(chosen, {SPLINE: tested, **baselines(holdout)})


def _spline_to_test(holdout: Holdout, chosen: SplineCFR) -> SplineCFR | SplineCFRCV:
    """Where every row is tested, each fold must choose its own settings."""
    return SplineCFRCV() if holdout.is_repeated else chosen


def judge(holdout: Holdout, held_out: Mapping[str, HeldOut]) -> Verdict:
    """Rank the models, among which is the mean, by paired tests on each compound's squared errors."""
    scores = pd.DataFrame({name: _scores(holdout, own) for name, own in held_out.items()}).T
    scores = scores.sort_values("rmse", kind="stable")
    best, mean = held_out[scores.index[0]], held_out[MEAN]
    return Verdict(
        scores,
        tuple(name for name in scores.index if not is_better(holdout, best, held_out[name])),
        tuple(name for name in scores.index if is_better(holdout, held_out[name], mean, _ONE_WAY)),
    )


def is_better(holdout: Holdout, one: HeldOut, other: HeldOut, confidence: float = _EITHER_WAY) -> bool:
    gain, noise, count = _mean_by_group(holdout, one.rows, _losses(holdout, other) - _losses(holdout, one))
    return bool(gain > stdtrit(count - 1, confidence) * noise + _NEGLIGIBLE * holdout.dataset.target.var())


def _losses(holdout: Holdout, held_out: HeldOut) -> np.ndarray:
    return ((held_out.predicted - holdout.dataset.target)[:, held_out.rows] ** 2).mean(axis=0)


def _mean_by_group(holdout: Holdout, rows: np.ndarray, values: np.ndarray) -> tuple[float, float, int]:
    """The mean, its standard error with copies of a compound counted as one draw, and the draws."""
    sums = np.bincount(pd.factorize(holdout.groups[rows])[0], values - values.mean())
    variance = sums @ sums * len(sums) / max(len(sums) - 1, 1)
    return float(values.mean()), float(np.sqrt(variance)) / len(values), len(sums)


def _scores(holdout: Holdout, held_out: HeldOut) -> dict[str, float]:
    scores = held_out.scores(holdout.dataset.target)
    noise = _mean_by_group(holdout, held_out.rows, _losses(holdout, held_out))[1]
    return {"rmse": scores["rmse"], "spread": noise / (2 * scores["rmse"] or 1)} | scores


def _learning_curve(holdout: Holdout, model: str, steps: Mapping[int, HeldOut]) -> LearningCurve:
    points = pd.DataFrame([{"rows": rows, **_scores(holdout, own)} for rows, own in steps.items()])
    *_, half, whole = steps.values()
    before, after = points["rmse"].iloc[-2:]
    is_falling = after < (1 - _WORTHWHILE_GAIN) * before and is_better(holdout, whole, half, _ONE_WAY)
    return LearningCurve(model, points[["rows", "rmse", "spread"]], bool(is_falling))
