"""The verdict on a table's models, in the words of the Fit page and command."""

import pandas as pd

from cfr_core.evaluation.scores import rmse
from cfr_core.figures.style import column_name
from cfr_core.studies.failures import FailureFit
from cfr_core.studies.verdict import BLEND, LINE, MEAN, Finding, LearningCurve, Verdict

_IN_A_SENTENCE = {BLEND: "the blend", LINE: "the linear model", MEAN: "the mean", "Hybrid": "the hybrid"}


def named(model: str) -> str:
    return _IN_A_SENTENCE.get(model, model)


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def amount(value: float, unit: str, digits: int = 3) -> str:
    return f"{float(f'{value:.{digits}g}'):,g} {unit}".strip()


def headline(verdict: Verdict, unit: str) -> str:
    """One sentence, short enough for a slide's title."""
    errors = verdict.scores["rmse"]
    guess = amount(errors[MEAN], unit)
    if verdict.finding == Finding.NO_SKILL:
        return f"Within the noise, the models are no better than guessing the mean (RMSE {guess})"
    first, *others = map(named, verdict.best)
    scores = f"RMSE {amount(errors[verdict.best[0]], unit)}, against {guess} for the mean"
    if verdict.finding == Finding.WINNER:
        return f"{capitalised(first)} is best: {scores}"
    if verdict.finding == Finding.ONLY_SKILLED:
        return f"{capitalised(first)} is the safest choice in a close field: {scores}"
    return f"{capitalised(', '.join([first, *others[:-1]]))} and {others[-1]} tie for best: {scores}"


def contest_methods(verdict: Verdict) -> str:
    blend = " The blend weights extra trees, boosted trees and a Gaussian process by their held-out errors."
    return (
        f"Tested on the same rows: {', '.join(map(named, verdict.scores.index))}. "
        f"A winner must pass a paired t-test at 5%.{blend if BLEND in verdict.scores.index else ''}"
    )


def remark_on(verdict: Verdict, model: str, unit: str) -> str:
    """Where the model that the user chose stands, unless the headline has said so."""
    errors = verdict.scores["rmse"]
    if verdict.finding == Finding.NO_SKILL:
        best = errors.drop(MEAN).idxmin()
        return f"The closest is {named(str(best))}, at {amount(errors[best], unit)}."
    own = amount(errors[model], unit)
    if model not in verdict.skilled:
        return f"{capitalised(named(model))} ({own}) is not clearly better than the mean."
    return "" if model in verdict.leaders else f"{capitalised(named(model))} has {own}."


def curve_finding(curve: LearningCurve) -> str:
    if curve.still_falling:
        return f"More rows should help: the last doubling cut the error by {curve.last_gain:.0%}"
    change = f"{'cut' if curve.last_gain > 0 else 'raised'} the error by {abs(curve.last_gain):.0%}"
    return f"No clear gain from more such rows: the last doubling {change}"


def failure_findings(fit: FailureFit) -> tuple[str, str]:
    """How well superconductors are told from failures, and how well their Tc is predicted."""
    from scipy.stats import mannwhitneyu

    rows = fit.held_out
    found, failed = rows[rows["superconducts"]], rows[~rows["superconducts"]]
    test = mannwhitneyu(found["chance"], failed["chance"], alternative="greater")
    auc = test.statistic / (len(found) * len(failed))
    whether = f"Superconductors are told from failures with AUC {auc:.2f}, where guessing scores 0.50"
    if test.pvalue > 0.05:
        whether = f"Superconductors are not clearly told from failures: AUC {auc:.2f} could be luck"
    own, guess = (amount(rmse(found["measured"], found[name]), "K") for name in ("tc", "mean"))
    return whether, f"The superconductors' Tc has RMSE {own}, against {guess} for the mean"


def score_table(verdict: Verdict, unit: str) -> pd.DataFrame:
    headings = {
        "rmse": column_name("RMSE", unit),
        "spread": column_name("Standard error", unit),
        "mae": column_name("MAE", unit),
        "r2": "R²",
    }
    return verdict.scores.rename(columns=headings).reset_index(names="Model")
