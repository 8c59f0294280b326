"""The rounds so far: typing in results, the best so far, and the sheet."""

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import download, show_figure
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.views.next_samples.campaign import Campaign
from cfr_app.views.next_samples.weighing import show_masses
from cfr_app.words import next_samples as advice
from cfr_core.figures.planning import progress_figure
from cfr_core.planning.logbook import ROUND, Outcome, sample_names
from cfr_core.planning.spaces import FORMULA
from cfr_core.tables import open_table, to_csv

_MOST_BOXES = 100


def show_rounds(campaign: Campaign, section_key: str) -> None:
    book = campaign.book
    added = book.results[book.own :]
    if added.empty:
        st.info("No round has started. Choose samples under Next batch, or read a sheet back below.")
        _offer_earlier(campaign)
    else:
        form, picture = st.columns(2, gap="large")
        with form, showing_errors():
            _ask_results(campaign, section_key)
        with picture, showing_errors():
            _show_progress(campaign)
    waiting = added.index[added["outcome"] == Outcome.IN_PROGRESS][:_MOST_BOXES]
    if book.has_formulas and len(waiting):
        show_masses(book.samples.loc[waiting, FORMULA].tolist(), campaign.footer)
    _exchange_sheet(campaign)


def _ask_results(campaign: Campaign, section_key: str) -> None:
    book = campaign.book
    added = book.results[book.own :]
    waiting = (added["outcome"] == Outcome.IN_PROGRESS).groupby(added[ROUND]).sum()
    labels = {
        int(number): f"Round {number}: {f'{count} in progress' if count else 'complete'}"
        for number, count in waiting[::-1].items()
    }
    st.subheader("Results", anchor=False)
    number = controls.select(
        f"next.{campaign.key}.round.{book.last_round}",
        "Round",
        labels,
        help="Earlier results can be corrected.",
    )
    rows = added.index[added[ROUND] == number][:_MOST_BOXES].tolist()
    stored = book.sheet().iloc[rows, -1].replace(Outcome.IN_PROGRESS.value, "")
    typed, dropped = {}, []
    with st.form("next.results", border=False, enter_to_submit=False):
        st.caption(literal(f"Type {book.title} as 9.2, a limit as <1.8, or failed. Empty means in progress."))
        for row, name in zip(rows, sample_names(book.samples.loc[rows]), strict=True):
            label, box, drop = st.columns([5, 3, 2], vertical_alignment="center")
            predicted = book.results.at[row, "prediction"]
            note = f" :gray[predicted {literal(f'{predicted:.3g}')}]" if predicted == predicted else ""
            label.markdown(literal(name) + note)
            # The key holds what is stored, so a box never outlives the sample or result that it showed.
            key = f"{campaign.key}.{row}.{name}.{stored[row]}.{len(added)}"
            typed[row] = box.text_input(
                literal(name), stored[row], key=f"result.{key}", label_visibility="collapsed"
            )
            if drop.checkbox(
                "Drop", key=f"drop.{key}", help="Forget this sample, so that it can be picked again."
            ):
                dropped.append(row)
        with st.container(horizontal=True):
            go_on = st.form_submit_button("Save and get the next batch", type="primary")
            save = st.form_submit_button("Save")
    if go_on or save:
        campaign.keep(
            book.with_results({row: text for row, text in typed.items() if row not in dropped}).without(
                dropped
            )
        )
        if go_on:
            controls.choose({section_key: "Next batch"})
        st.rerun()


def _show_progress(campaign: Campaign) -> None:
    book = campaign.book
    progress = book.progress(campaign.goal)
    if progress.empty:
        return
    _, best, row = progress.iloc[-1]
    number, name = book.results.at[int(row), ROUND], sample_names(book.samples.loc[[int(row)]])[0][:50]
    limit = book.results.at[int(row), "outcome"]
    origin = f"round {number}" if number else "the starting table"
    show_figure(
        progress_figure(book, campaign.goal),
        "Best so far",
        "Round 0 is the starting table. Triangles are upper limits.",
        advice.METHODS,
        finding=f"The best is {name} at {limit}{advice.amount(best, book)}, from {origin}",
        footer=[campaign.footer],
    )


def _exchange_sheet(campaign: Campaign) -> None:
    book = campaign.book
    st.subheader("The sheet", anchor=False)
    st.caption(
        "Every sample with its round and result. Fill in results or add rows in a spreadsheet, and read it "
        "back. Reading removes nothing, and never changes the rows of your starting table."
    )
    download("Download the sheet", lambda: to_csv(book.sheet()), "rounds.csv")
    if upload := controls.new_upload(
        "next.sheet", "Read a sheet back", help="CSV or xlsx.", max_upload_size=200
    ):
        name, content = upload
        campaign.keep(book.updated_from(open_table(content, name)))
        st.rerun()


def _offer_earlier(campaign: Campaign) -> None:
    for key in campaign.earlier_keys():
        if st.button(
            literal(f"Continue the rounds of {key.rpartition(' ')[0]}"), help="They are copied here."
        ):
            campaign.keep(campaign.book.extended(*visitor_store().get(f"rounds.{key}")))
            st.rerun()
