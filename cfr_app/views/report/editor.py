"""Ordering, captioning and exporting the report."""

from pathlib import PurePath

import streamlit as st

from cfr_app.report.content import Entry, Report, file_stem, new_id
from cfr_app.report.deck import pictures_job, to_deck
from cfr_app.report.numbers import to_zip
from cfr_app.report.pictures import PICTURE_HELP, slide_picture
from cfr_app.report.web_page import to_html
from cfr_app.ui import controls
from cfr_app.ui.background import background
from cfr_app.ui.display import download
from cfr_app.ui.journal import journal_button
from cfr_app.ui.page import showing_errors
from cfr_app.ui.report import change_report, current_report
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.views.report.example import example_report
from cfr_app.views.report.presentation import load_script, show_body, start_presenting
from cfr_app.views.report.text_boxes import text_box

_REMOVED = "report.removed"


def shown_report() -> Report:
    report = current_report()
    return report if report.entries else example_report()


def edit_report(report: Report) -> None:
    load_script(report)
    is_example = not current_report().entries
    if is_example:
        st.info("Use **Add to report** under any figure or table. Until then, here is an example.")
    else:
        text_box(None, "title", "Report title")
    with st.container():
        _exports(report)
    removed = st.session_state.get(_REMOVED, [])
    undo_at = min(removed[-1][0], 0 if is_example else len(report.entries)) if removed else None
    for position, entry in enumerate(report.entries):
        _offer_undo(position == undo_at)
        with st.container(border=True, key=f"item-{entry.id}"), showing_errors():
            if is_example:
                _show_example(entry)
            else:
                _edit_entry(entry, position, len(report.entries))
    _offer_undo(undo_at == len(report.entries))
    _add_own()
    with st.expander("Methods and references, as exported"):
        for paragraph in (*report.methods(), *report.citations()):
            st.markdown(literal(paragraph))


def _exports(report: Report) -> None:
    stem, store = file_stem(report.title), visitor_store()

    def latest() -> Report:
        """Every export is made on its click, from the texts as they are stored then."""
        stored = Report.from_stored(store.get("report"))
        return stored if stored.entries else report

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Present",
            key="present",
            type="primary",
            icon=":material/slideshow:",
            on_click=start_presenting,
            help="Turn slides with a clicker, Space or the arrow keys. Esc leaves.",
        )
        download(
            "HTML",
            lambda: to_html(latest()),
            f"{stem}.html",
            help="One file with live plots. It works offline.",
        )
        download(
            "Numbers (zip)", lambda: to_zip(latest()), f"{stem}.zip", help="A CSV per item, and the methods."
        )
        wants_deck = st.toggle(
            "PowerPoint deck",
            key="report.deck",
            help="One item a slide. It needs Chrome or Chromium on the server.",
        )
    if wants_deck:
        drawn = background("deck", pictures_job, {"figures": report.figures()}, button="Try again", auto=True)
        if drawn.value is not None and not drawn.stale:
            download("Download the deck", lambda: to_deck(latest(), drawn.value), f"{stem}.pptx")


def _show_example(entry: Entry) -> None:
    st.subheader(literal(entry.title), anchor=False)
    st.markdown(literal(entry.caption))
    show_body(entry, 0, entry.id)
    st.caption(literal(entry.footer))


def _edit_entry(entry: Entry, position: int, count: int) -> None:
    text_box(entry.id, "title", f"Title of item {position + 1}", help="What was found, with its number.")
    left, right = (st.container(), st.empty()) if entry.is_text else st.columns([2, 3], gap="large")
    with right:
        show_body(entry, position, entry.id)
    with left:
        text_box(entry.id, "caption", "Text" if entry.is_text else "Caption", height=150)
        text_box(entry.id, "footer", "Footer", height=120, help="Data set, conditions, filters and caveat.")
        with st.container(horizontal=True, vertical_alignment="center"):
            for label, icon, step in (("Up", "arrow_upward", -1), ("Down", "arrow_downward", 1)):
                st.button(
                    label,
                    key=f"{label}-{entry.id}",
                    icon=f":material/{icon}:",
                    disabled=not 0 <= position + step < count,
                    on_click=_move,
                    args=(entry.id, step),
                )
            if st.button("Remove", key=f"Remove-{entry.id}", icon=":material/delete:"):
                st.session_state.setdefault(_REMOVED, []).append((position, entry))
                change_report(lambda report: report.without(entry))
                st.rerun()
            if entry.figure_json:
                journal_button(entry.figure(), file_stem(entry.title), entry.id)


def _move(entry_id: str, step: int) -> None:
    change_report(lambda report: report.moved(entry_id, step))


def _offer_undo(is_here: bool) -> None:
    """In the place of the item that was removed last."""
    if not is_here:
        return
    position, entry = st.session_state[_REMOVED][-1]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(f"Removed “{entry.title}”."), width="content")
        if st.button("Undo", icon=":material/undo:"):
            change_report(
                lambda report: report.with_entry(entry).moved(entry.id, position - len(report.entries))
            )
            st.session_state[_REMOVED].pop()
            st.rerun()


def _add_own() -> None:
    entry = None
    left, right = st.columns([2, 3], gap="large", vertical_alignment="center")
    if left.button("Add a text slide", icon=":material/notes:"):
        entry = Entry(new_id(), "Summary")
    with right, showing_errors():
        if upload := controls.new_upload("report.picture", "Add a picture of your own", help=PICTURE_HELP):
            entry = Entry(new_id(), PurePath(upload[0]).stem, picture=slide_picture(upload[1]))
    if entry:
        change_report(lambda report: report.with_entry(entry))
        st.rerun()
