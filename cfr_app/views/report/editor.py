"""Ordering, captioning and exporting the report."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from cfr_app.report.content import Entry, Report, file_stem, software_versions
from cfr_app.report.deck import deck_job
from cfr_app.report.numbers import to_zip
from cfr_app.report.web_page import to_html
from cfr_app.ui.background import background
from cfr_app.ui.display import current_report, download, save_report
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.views.report.presentation import show_entry, start_presenting

_DECK = "report.deck"
_SAVING_SECONDS = 0.3


def _example_report() -> Report:
    from cfr_app.views.extrapolation.setup import saved_studies
    from cfr_core.figures.study import score_boxes
    from cfr_core.studies.protocols import SplitKind

    study = saved_studies()[0]
    figure = score_boxes(study, SplitKind.DOMAIN, "average_precision").to_json()
    entry = Entry(
        "example",
        "Finding the highest-Tc compounds",
        study.headline(SplitKind.DOMAIN),
        study.methods,
        software_versions(),
        figure,
    )
    return Report("Example report", (entry,))


def edit_report() -> None:
    report = current_report()
    is_example = not report.entries
    if is_example:
        st.info(
            "Use **Add to report** under any figure or table. Until then, here is "
            "an example from the saved UCI study."
        )
        report = _example_report()
    _edit_text(None, "title", "Report title", report.title, is_example)
    _exports(report)
    for position, entry in enumerate(report.entries):
        _edit_entry(report, position, entry, is_example)
    with st.expander("Methods and references, as exported"):
        for paragraph in (*report.methods(), *report.citations()):
            st.markdown(literal(paragraph))


def _exports(report: Report) -> None:
    stem, store = file_stem(report.title), visitor_store()

    def latest() -> Report:
        """The click that asks for an export may also be the one that ends an edit."""
        time.sleep(_SAVING_SECONDS)
        stored = Report.from_stored(store.get("report"))
        return stored if stored.entries else report

    with st.container(horizontal=True):
        st.button(
            "Present",
            type="primary",
            icon=":material/slideshow:",
            on_click=lambda: start_presenting(latest()),
            help="Step through with the arrow keys.",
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
            key=_DECK,
            help="One figure a slide. It needs Chrome or Chromium on the server.",
        )
    if wants_deck:
        deck = background("deck", deck_job, {"report": report.to_stored()}, button="Try again", auto=True)
        if deck.value and not deck.stale:
            download("Download the deck", lambda: deck.value, f"{stem}.pptx")


@st.fragment
def _edit_text(entry_id: str | None, field: str, label: str, text: str, locked: bool) -> None:
    """A fragment, because redrawing the page would void a download button just as it is clicked."""
    box = st.text_area if field == "caption" else st.text_input
    typed = box(
        label,
        text,
        key=f"{field}-{entry_id}-{locked}",
        disabled=locked,
        help="Plain text, shown in every export.",
    )
    report = current_report()
    owner = report if entry_id is None else next((e for e in report.entries if e.id == entry_id), None)
    if locked or owner is None or typed == getattr(owner, field):
        return
    with showing_errors():
        changed: Any = replace(owner, **{field: typed})  # type: ignore[arg-type]
        save_report(changed if entry_id is None else report.with_entry(changed))
        if st.session_state.get(_DECK):
            st.rerun()


def _edit_entry(report: Report, position: int, entry: Entry, locked: bool) -> None:
    with st.container(border=True):
        left, right = st.columns([2, 3], gap="large")
    with right:
        show_entry(entry, entry.id, 420)
    with left:
        _edit_text(entry.id, "title", f"Title of item {position + 1}", entry.title, locked)
        _edit_text(entry.id, "caption", "Caption", entry.caption, locked)
        changes: dict[str, tuple[str, bool, Callable[[Report], Report]]] = {
            "Up": ("arrow_upward", position > 0, lambda now: now.moved(position, -1)),
            "Down": (
                "arrow_downward",
                position < len(report.entries) - 1,
                lambda now: now.moved(position, 1),
            ),
            "Remove": ("delete", not locked, lambda now: now.without(entry)),
        }
        with st.container(horizontal=True):
            for label, (icon, possible, change) in changes.items():
                if st.button(
                    label, key=f"{label}-{entry.id}", icon=f":material/{icon}:", disabled=not possible
                ):
                    save_report(change(current_report()))
                    st.rerun()
