"""A batch and a replay in words and tables, as the Next samples page and the command show them."""

import numpy as np
import pandas as pd

from cfr_app.words.answers import percent
from cfr_core.figures.style import column_name
from cfr_core.formulas import subscripted
from cfr_core.planning.batch import Plan, Reason
from cfr_core.planning.goal import Goal
from cfr_core.planning.guide import FEWEST_ROWS, Basis
from cfr_core.planning.logbook import Logbook, sample_names
from cfr_core.planning.mixtures import Mixtures
from cfr_core.planning.published import nearest_published
from cfr_core.planning.replays import START_ROWS, Replay, Strategy
from cfr_core.planning.spaces import FORMULA, Listed, Space, Template
from cfr_core.regressors.domain import LIKE_TRAINING
from cfr_core.tables.layout import unique_names

CHANCE, WHY, OWN, PUBLISHED = "Beats best (%)", "Why", "Nearest of yours", "Nearest published"
COMPOUND_HEADINGS = {
    "mp_id": "Materials Project",
    "e_above_hull_ev": "Above hull (eV/atom)",
    "band_gap_ev": "Gap (eV)",
}
METHODS = (
    "Samples were picked by expected improvement under a Gaussian process on element fractions, Magpie "
    "descriptors and conditions, each pick lowering the scores of its neighbours. Predictions, 90% intervals "
    "and chances come from a blend of trees, boosting and a Gaussian process, calibrated on held-out rows."
)
REPLAY_METHODS = (
    f"Each replay starts from {START_ROWS} random samples of the table's worse half, and picks a batch per "
    "round from the rest, whose results are hidden, until one of the best 2% turns up. Experiments are "
    "counted in the batch's order, up to 150. The odds of random picking are exact."
)
LEADS_CAVEAT = "These are leads: the table is incomplete and ends about 2021, so some have been tested."
_SAME_COMPOSITION = 1e-4


def amount(value: float, book: Logbook) -> str:
    return f"{value:.4g} {book.unit}".strip()


def space_words(space: Space) -> str:
    match space.chemistry:
        case Mixtures(ranges=ranges, step=step):
            parts = [f"{'–'.join(ranges)} in steps of {step:g} at.%"]
        case Template(series=series):
            parts = [series.subscripted]
        case Listed(rows=rows):
            parts = [f"{len(rows):,} {'known compounds' if 'mp_id' in rows else 'listed samples'}"]
        case None:
            parts = []
    variables = space.chemistry.variables if isinstance(space.chemistry, Template) else {}
    for name, own in {**variables, **space.conditions}.items():
        parts.append(f"{name} {own.low:g}" + (f" to {own.high:g}" if own.size > 1 else ""))
    return ", ".join(parts)


def batch_table(book: Logbook, plan: Plan) -> pd.DataFrame:
    """The batch under headings for people, without columns that nothing fills."""
    batch = plan.batch.reset_index(drop=True)
    given = batch.iloc[:, : batch.columns.get_loc("value")].rename(columns=COMPOUND_HEADINGS)
    answers = {
        column_name(f"Predicted {book.quantity}", book.unit): batch["value"],
        "90% low": batch["low"],
        "90% high": batch["high"],
        CHANCE: (100 * batch["probability"]).round(1),
        WHY: [_why(pick) for _, pick in batch.iterrows()],
    }
    samples, values, below = book.measured()
    if len(values):
        rows = batch["nearest"].to_numpy()
        answers[OWN] = [
            f"{name}: {'<' if below[row] else ''}{amount(values[row], book)}"
            for name, row in zip(sample_names(samples.iloc[rows]), rows, strict=True)
        ]
    if book.has_formulas:
        answers[PUBLISHED] = published_words(batch[FORMULA])
    table = pd.concat([given, pd.DataFrame(answers).dropna(axis="columns", how="all")], axis="columns")
    return table.set_axis(unique_names(list(table.columns)), axis="columns")


def leads_table(leads: pd.DataFrame) -> pd.DataFrame:
    headings = {"chance": "Chance (%)", "value": "Tc if so (K)", "low": "90% low", "high": "90% high"}
    table = leads.assign(chance=(100 * leads["chance"]).round())[[FORMULA, *headings, *COMPOUND_HEADINGS]]
    return table.rename(columns=headings | COMPOUND_HEADINGS).assign(
        **{PUBLISHED: published_words(leads[FORMULA])}
    )


def published_words(formulas: pd.Series) -> list[str]:
    words = []
    for formula, tc, year, distance in nearest_published(formulas).to_numpy():
        name = "This composition" if distance < _SAME_COMPOSITION else subscripted(formula)
        words.append(f"{name}: Tc {tc:.3g} K" + (f" ({year:.0f})" if np.isfinite(year) else ""))
    return words


def _doubt(pick: pd.Series) -> str:
    return (
        "" if pick["support"] == LIKE_TRAINING else pick["support"].replace("the training data", "your table")
    )


def _why(pick: pd.Series) -> str:
    if pick["reason"] == Reason.SPREAD:
        return "Fills a gap in the space"
    rank = f"Rated in the top {max(np.ceil(100 * (1 - pick['promise'])), 1):.0f}%"
    doubt = _doubt(pick)
    words = {
        Reason.PROMISING: rank,
        Reason.PROMISING_AND_UNEXPLORED: rank if doubt else f"{rank}, and little explored",
        Reason.UNEXPLORED: "A long shot" if doubt else "A long shot, far from your samples",
        Reason.VARIETY: "The best bet away from the other picks",
    }[pick["reason"]]
    return f"{words}; {doubt}" if doubt else words


def batch_finding(book: Logbook, plan: Plan, goal: Goal) -> str:
    names = sample_names(plan.batch[book.samples.columns])
    if plan.basis != Basis.MODEL or plan.best is None:
        return f"{len(names)} samples spread over the space, with no prediction"
    best = amount(book.measured()[1][plan.best], book)
    row = int(plan.batch["probability"].argmax())
    name = names[row] if len(names[row]) <= 40 else f"Sample {row + 1}"
    beating = "beating" if isinstance(goal, str) else f"coming closer to {goal:g} than"
    doubt = _doubt(plan.batch.iloc[row])
    finding = (
        f"{name} has the best chance of {beating} {best}: {percent(plan.batch['probability'].iloc[row])}"
    )
    return f"{finding}, a guess ({doubt})" if doubt else finding


def evidence(book: Logbook, plan: Plan) -> str:
    """What the batch rests on, beside the simplest baseline."""
    count = len(book.measured()[1])
    if plan.basis == Basis.TOO_FEW_ROWS:
        return (
            f"A model needs results for {FEWEST_ROWS} different samples, and there are fewer. Until then the "
            "batch is spread evenly over the space."
        )
    if plan.model is None:
        return (
            f"Your {count:,} results predict each other no better than their mean does, beyond luck. So "
            "the batch is spread over the space, which teaches the most, and carries no prediction."
        )
    rows = (
        f"your {count:,} results"
        if plan.rows_used == count
        else f"{plan.rows_used:,} results, published ones included"
        if book.literature is not None
        else f"the {plan.rows_used:,} results closest to this space"
    )
    error, baseline = (
        f"{value:.2g} {book.unit}".strip() if value < 10 else amount(round(value), book)
        for value in plan.errors
    )
    words = f"Learned from {rows}. On held-out ones it errs by {error} (RMSE), and their mean by {baseline}."
    if plan.errors[0] >= plan.errors[1]:
        words += " So the predicted values are no better than the mean. The picks rest on their order alone."
    return words if plan.batch["low"].notna().all() else f"{words} They are too few for a 90% interval."


def replay_finding(replay: Replay) -> str:
    ours, random = replay.means[Strategy.SUGGESTED], replay.means[Strategy.RANDOM]
    counts = f"{ours:.1f} against {random:.1f} at random"
    if not replay.is_clear:
        return f"No clear saving on this table: {counts}"
    if replay.saved < 0:
        return f"It would not have saved experiments here: {counts}"
    return f"It would have saved {replay.saved:.0f} experiments: {counts}"
