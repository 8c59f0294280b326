"""A study's findings in words, for its page and its command."""

import pandas as pd

from cfr_core.figures.style import column_name
from cfr_core.studies.discoveries import MOST_GROUPS, Judgement
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.result import StudyResult
from cfr_core.studies.standings import FEWEST_RUNS, Lead, Standing, standing

JUDGEMENTS = {
    Judgement.RANKED_RIGHT: "Ranked right",
    Judgement.UNDERRATED: "Missed: underrated",
    Judgement.OVERRATED: "Overrated",
}


def standings(result: StudyResult, protocol: SplitKind) -> list[Standing]:
    """Beyond a cut, ranking comes first: the error there rewards aiming high."""
    scores = ["average_precision", "rmse"] if protocol.has_cut else ["rmse"]
    return [found for score in scores if (found := standing(result, protocol, score))]


def headline(result: StudyResult, protocol: SplitKind) -> str:
    claims = [claim(result, protocol, found) for found in standings(result, protocol)]
    if protocol.is_discovery and len((groups := result.discoveries[protocol]).summary):
        model = groups.summary["model"].iloc[0]
        claims.insert(0, f"{result.label(model)}: {groups_finding(groups.of_model(model))}.")
    return f"{protocol.label}. {' '.join(dict.fromkeys(claims)) or 'Only optimistic baselines were run.'}"


def finding(result: StudyResult, found: Standing | None) -> str:
    """The verdict alone, short enough for a slide's title."""
    if found is None:
        return "Only optimistic baselines were run"
    by_error, names = found.score == "rmse", [result.label(model) for model in found.leaders]
    best = f"{names[0]} ({_amount(result, found, found.medians.iloc[0])})"
    extreme = f"the {'lowest' if result.settings.low else 'highest'} {result.quantity}"
    rivals = names[1] if len(names) == 2 else f"{len(names) - 1} others"
    return {
        Lead.CLEAR: f"{best} has the lowest error" if by_error else f"{best} finds {extreme} best",
        Lead.WITHIN_NOISE: f"No clear winner {'on error' if by_error else 'at ranking'}: {best} is within "
        f"the noise of {rivals}",
        Lead.NO_SKILL: f"No model clearly beats {'guessing the mean' if by_error else 'ranking by chance'}",
        Lead.UNOPPOSED: f"{best} had no rival",
        Lead.TOO_FEW_ROWS: f"Too few test rows ({found.test_rows}) to name a winner",
        Lead.TOO_FEW_RUNS: f"Naming a winner takes at least {FEWEST_RUNS} runs or groups",
        Lead.UNFINISHED: "The study is unfinished, so it names no winner",
    }[found.lead]


def claim(result: StudyResult, protocol: SplitKind, found: Standing) -> str:
    """The verdict, beside the best rival and the simplest baseline."""
    verdict = finding(result, found)
    if found.lead in (Lead.TOO_FEW_ROWS, Lead.TOO_FEW_RUNS, Lead.UNFINISHED):
        return f"{verdict}."
    scores = {result.label(model): value for model, value in found.medians.head(2).items()}
    if found.baseline is not None:
        scores["the training mean" if found.score == "rmse" else "chance"] = found.baseline
    measure = "RMSE" if found.score == "rmse" else "Average precision"
    measure = f"Median {measure} per group" if protocol == SplitKind.FAMILY else measure
    listed = ", ".join(f"{name} {_amount(result, found, value)}" for name, value in scores.items())
    return (
        f"{verdict.replace(f' ({_amount(result, found, found.medians.iloc[0])})', '')}. {measure}: {listed}."
    )


def extent(result: StudyResult, protocol: SplitKind) -> str:
    """What the figures rest on."""
    if not result.is_complete:
        return f"partial: {result.finished_fits:,} of {result.planned_fits:,} planned fits"
    if protocol == SplitKind.YEAR:
        return f"trained on reports up to {result.settings.year}"
    runs = result.by_run(protocol).index.get_level_values("run").nunique()
    if protocol == SplitKind.FAMILY:
        return (
            f"the {runs} largest families or groups" if runs == MOST_GROUPS else f"{runs} families or groups"
        )
    mixed = protocol.has_cut and result.settings.as_in_paper
    return f"medians of {runs} runs" + (", with copies of a compound on both sides" if mixed else "")


def study_title(result: StudyResult) -> str:
    """Enough to tell a visitor's studies apart."""
    settings = result.settings
    has_cut = any(protocol.has_cut for protocol in settings.protocols)
    parts = {
        ", ".join(protocol.label.lower() for protocol in settings.protocols): True,
        f"{len(settings.models)} models": True,
        "seeking low": settings.low,
        f"cut at {settings.cut:.0%}": has_cut and settings.cut != 0.9,
        "the paper's splits": has_cut and settings.as_in_paper,
    }
    details = "; ".join(part for part, applies in parts.items() if applies)
    return f"{result.data_name}, {result.quantity}: {details}"


def groups_finding(summary: pd.DataFrame) -> str:
    """One model's successes and failures, with the best groups that it missed."""
    right = int((summary["judgement"] == Judgement.RANKED_RIGHT).sum())
    missed = summary.loc[summary["judgement"] == Judgement.UNDERRATED, "group"]
    missed = missed.str.removesuffix(" compound").tolist()
    more = f" and {len(missed) - 4} more" if len(missed) > 4 else ""
    misses = f"; missed: {', '.join(missed[:4])}{more}" if missed else ""
    return f"{right} of {len(summary)} {'families' if len(summary) > 1 else 'family'} ranked right{misses}"


def groups_table(result: StudyResult, protocol: SplitKind, model: str) -> pd.DataFrame:
    summary = result.discoveries[protocol].of_model(model)
    known = {"Known by then": summary["trained_on"]} if protocol == SplitKind.YEAR else {}
    columns = {
        "Family": summary["group"],
        "Verdict": summary["judgement"].map(JUDGEMENTS),
        "Rows": summary["rows"],
        **known,
        column_name("Measured", result.unit): summary["measured"],
        column_name("Predicted", result.unit): summary["predicted"],
        "True rank": summary["measured_rank"].round(),
        "Predicted rank": summary["predicted_rank"].round(),
        "Covered (%)": (100 * summary["covered"]).round(),
        "Flagged (%)": (100 * summary["flagged"]).round(),
        column_name("RMSE", result.unit): summary["rmse"],
        column_name("RMSE of mean", result.unit): summary["mean_rmse"],
        "Order (ρ)": summary["order"],
    }
    return pd.DataFrame(columns).dropna(axis="columns", how="all")


def _amount(result: StudyResult, found: Standing, value: float) -> str:
    return f"{value:.3g} {result.unit}".strip() if found.score == "rmse" else f"{value:.2f}"
