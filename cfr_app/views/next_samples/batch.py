"""The next batch, the picture of its space, and the way into a round."""

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure, show_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.views.next_samples.campaign import Campaign
from cfr_app.views.next_samples.weighing import show_masses
from cfr_app.views.next_samples.where import choose_space, space_key
from cfr_app.words import next_samples as advice
from cfr_core.errors import InputError
from cfr_core.figures.planning import space_figure
from cfr_core.planning.batch import Plan
from cfr_core.planning.landscape import Shape, landscape
from cfr_core.planning.logbook import sample_names
from cfr_core.planning.spaces import FORMULA, Space

_READING = {
    Shape.CURVE: "",
    Shape.MAP: "",
    Shape.TRIANGLE: "Each corner is a pure element, and grid lines are 20 at.% apart. ",
    Shape.PROJECTION: "Each dot is a candidate, placed so that similar ones lie close. ",
}


def show_batch(campaign: Campaign, section_key: str) -> None:
    book, summary = campaign.book, st.container()
    with st.expander("Where to look", icon=":material/tune:"):
        try:
            space = choose_space(campaign)
        except InputError as error:
            # Outside the fold, where it is seen even if that is closed.
            summary.warning(literal(error), icon=":material/warning:")
            return
    inputs = (campaign.state, space_key(space))
    plan = remembered(
        lambda: book.plan(space, campaign.size, campaign.goal, campaign.explore),
        "plan",
        *inputs,
        doing="Choosing",
    )
    if plan.model is None:
        st.info(literal(advice.evidence(book, plan)), icon=":material/scatter_plot:")
    _show_picks(campaign, space, plan)
    _offer_round(campaign, plan, section_key)
    with showing_errors():
        _show_space(campaign, space, plan, inputs)
    if book.has_formulas:
        show_masses(plan.batch[FORMULA].tolist(), campaign.footer)


def _show_picks(campaign: Campaign, space: Space, plan: Plan) -> None:
    book = campaign.book
    table = advice.batch_table(book, plan)
    if "#" not in table:
        table.insert(0, "#", range(1, len(table) + 1))
    searched = f"{plan.searched:,} candidates"
    if space.size > 2 * plan.searched and not space.without:
        searched += (
            f", sampled and refined from {space.size:,.0f}" if space.size < 1e12 else ", sampled and refined"
        )
    short = " No other new candidate is left." if len(table) < campaign.size else ""
    evidence = advice.evidence(book, plan) if plan.model else ""
    predicted = [name for name in table if name.startswith(("Predicted", "90%"))]
    width = 205 if table.shape[1] <= 9 else 170
    config = {
        name: st.column_config.TextColumn(width=width) for name in (advice.WHY, advice.OWN, advice.PUBLISHED)
    }
    show_table(
        table,
        "Next batch",
        f"Chosen from {advice.space_words(space)} ({searched}).{short} {evidence}",
        advice.METHODS,
        finding=advice.batch_finding(book, plan, campaign.goal),
        footer=[campaign.footer, "Whether a sample forms is not predicted"],
        slide_columns=[*book.samples.columns[:2], *predicted, advice.CHANCE, advice.WHY],
        formulas=[FORMULA] if book.has_formulas else [],
        column_config=config | {"#": st.column_config.NumberColumn(width=35)},
        row_height=66,
        height="content",
    )


def _offer_round(campaign: Campaign, plan: Plan, section_key: str) -> None:
    book = campaign.book
    names = sample_names(plan.batch[book.samples.columns])
    with st.container(horizontal=True, vertical_alignment="center"):
        start = st.container(width="content")
        # A new batch has new labels, and so a new widget with all of them chosen.
        chosen = st.pills(
            "Samples to start",
            range(len(names)),
            selection_mode="multi",
            wrap=True,
            default=range(len(names)),
            format_func=lambda row: literal(f"{row + 1} · {names[row][:40]}"),
            label_visibility="collapsed",
        )
    help = "Marks the chosen samples as in progress, so that later batches keep away from them."
    if start.button(f"Start round {book.last_round + 1}", type="primary", disabled=not chosen, help=help):
        campaign.keep(book.started(plan.batch.iloc[sorted(chosen)]))
        controls.choose({section_key: "Rounds"})
        st.rerun()


def _show_space(campaign: Campaign, space: Space, plan: Plan, inputs: tuple) -> None:
    view = remembered(lambda: landscape(campaign.book, space, plan), "landscape", *inputs, doing="Drawing")
    answers, footer = view.candidates.values, [campaign.footer, advice.space_words(space)]
    marks = f"{_READING[view.shape]}White marks are measured, and numbered ones are the batch."
    width = answers["high"] - answers["low"]
    has_second = view.shape != Shape.CURVE and width.notna().any()

    def where(row: int) -> str:
        return sample_names(view.candidates.samples.iloc[[row]])[0][:50]

    finding = "The batch covers what is not yet measured"
    if plan.model:
        low, high = (
            advice.amount(float(f"{end:.3g}"), campaign.book) for end in answers["value"].agg(["min", "max"])
        )
        finding = f"Predicted {view.quantity} runs from {low} to {high}"
    boxes = st.columns(2 if has_second else 1, gap="large")
    with boxes[0]:
        show_figure(space_figure(view), "The space", marks, advice.METHODS, finding=finding, footer=footer)
    if has_second:
        with boxes[1]:
            show_figure(
                space_figure(view, uncertainty=True),
                "Its uncertainty",
                f"{_READING[view.shape]}The darker, the wider the 90% interval.",
                advice.METHODS,
                finding=f"Least is known near {where(int(width.argmax()))}",
                footer=footer,
            )
