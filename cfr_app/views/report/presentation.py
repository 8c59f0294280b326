"""Stepping through the report in large type. It draws stored figures and computes nothing."""

import streamlit as st

from cfr_app.locations import ASSETS
from cfr_app.report.content import Entry, Report
from cfr_app.ui.display import draw, draw_table
from cfr_app.ui.text import literal

_SLIDE, _SHOWN = "presentation.slide", "presentation.report"


def start_presenting(report: Report) -> None:
    st.session_state[_SHOWN], st.session_state[_SLIDE] = report, 0


def is_presenting() -> bool:
    return _SHOWN in st.session_state


def show_entry(entry: Entry, key: str, height: int, type_size: int | None = None) -> None:
    if entry.figure_json or entry.table is None:
        draw(entry.figure().update_layout(height=height), key, type_size)
    else:
        draw_table(entry.table, key=key, height="content" if len(entry.table) <= 12 else height)


def present() -> None:
    entries, slide = st.session_state[_SHOWN].entries, st.session_state[_SLIDE]
    st.html(ASSETS / "presentation.css")
    st.header(literal(entries[slide].title), anchor=False)
    st.markdown(literal(entries[slide].caption))
    with st.container(key="slide"):
        show_entry(entries[slide], f"slide-{slide}", 540, type_size=21)
    with st.container(
        horizontal=True, horizontal_alignment="right", vertical_alignment="center", key="slide-buttons"
    ):
        st.caption(f"{slide + 1} / {len(entries)}", width="content")
        for label, shortcut, target in (("Previous", "Left", slide - 1), ("Next", "Right", slide + 1)):
            st.button(
                label,
                shortcut=shortcut,
                type="tertiary",
                disabled=not 0 <= target < len(entries),
                on_click=st.session_state.update,
                args=({_SLIDE: target},),
            )
        st.button("Exit", shortcut="Esc", type="tertiary", on_click=st.session_state.pop, args=(_SHOWN,))
