"""Ordering, captioning and exporting the report."""

from dataclasses import replace

import streamlit as st

from cfr_app.report.content import Entry, Report, file_stem, software_versions
from cfr_app.report.deck import deck_job
from cfr_app.report.numbers import to_zip
from cfr_app.report.web_page import to_html
from cfr_app.ui.background import background
from cfr_app.ui.display import current_report, download, save_report
from cfr_app.ui.text import literal
from cfr_app.views.presentation import show_entry, start_presenting


def _example_report() -> Report:
    from cfr_app.views.study_setup import saved_studies
    from cfr_core.figures.study import score_boxes
    from cfr_core.studies.protocols import Protocol

    study = saved_studies()[0]
    figure = score_boxes(study, Protocol.DOMAIN, "average_precision").to_json()
    entry = Entry(
        "example",
        "Finding the highest-Tc compounds",
        study.headline(Protocol.DOMAIN),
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
    title = st.text_input(
        "Report title", report.title, disabled=is_example, help="On the first slide and atop the HTML file."
    )
    if title != report.title:
        save_report(report := replace(report, title=title))
    exports = st.container()
    for position, entry in enumerate(report.entries):
        report = _edit_entry(report, position, entry, is_example)
    with exports:
        _exports(report)
    with st.expander("Methods and references, as exported"):
        for paragraph in (*report.methods(), *report.citations()):
            st.markdown(literal(paragraph))


def _exports(report: Report) -> None:
    stem = file_stem(report.title)
    with st.container(horizontal=True):
        st.button(
            "Present",
            type="primary",
            icon=":material/slideshow:",
            on_click=start_presenting,
            args=(report,),
            help="Step through with the arrow keys.",
        )
        download(
            "HTML",
            lambda: to_html(report),
            f"{stem}.html",
            help="One file with live plots. It works offline.",
        )
        download(
            "Numbers (zip)", lambda: to_zip(report), f"{stem}.zip", help="A CSV per item, and the methods."
        )
        wants_deck = st.toggle(
            "PowerPoint deck", help="One figure a slide. It needs Chrome or Chromium on the server."
        )
    if wants_deck:
        deck = background("deck", deck_job, {"report": report.to_stored()}, button="Try again", auto=True)
        if deck.value and not deck.stale:
            download("Download the deck", lambda: deck.value, f"{stem}.pptx")


def _edit_entry(report: Report, position: int, entry: Entry, locked: bool) -> Report:
    with st.container(border=True):
        left, right = st.columns([2, 3], gap="large")
    with right:
        show_entry(entry, entry.id, 420)
    with left:
        title = st.text_input(
            f"Title of item {position + 1}",
            entry.title,
            key=f"title-{entry.id}",
            disabled=locked,
            help="The slide's heading.",
        )
        caption = st.text_area(
            "Caption",
            entry.caption,
            key=f"caption-{entry.id}",
            height=140,
            disabled=locked,
            help="Plain text.",
        )
        if (title, caption) != (entry.title, entry.caption):
            save_report(report := report.with_entry(replace(entry, title=title, caption=caption)))
        changes = {
            "Up": ("arrow_upward", position > 0, report.moved(position, -1)),
            "Down": ("arrow_downward", position < len(report.entries) - 1, report.moved(position, 1)),
            "Remove": ("delete", not locked, report.without(entry)),
        }
        with st.container(horizontal=True):
            for label, (icon, possible, changed) in changes.items():
                if st.button(
                    label, key=f"{label}-{entry.id}", icon=f":material/{icon}:", disabled=not possible
                ):
                    save_report(changed)
                    st.rerun()
    return report
