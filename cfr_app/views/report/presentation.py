"""Stepping through the report in large type. All slides are sent at once, and the browser turns them."""

from html import escape

import streamlit as st
from plotly.graph_objects import Figure

from cfr_app.locations import ASSETS
from cfr_app.report.content import Entry, Report, stored_figure
from cfr_app.report.web_page import slide_table_html
from cfr_app.ui.display import draw
from cfr_app.ui.text import literal
from cfr_core.figures.export.content import without_webgl

_PRESENTING = "report.presenting"
_WEBGL_FIGURES = 6  # a browser keeps 16 WebGL contexts, and a figure takes two


def start_presenting() -> None:
    st.session_state[_PRESENTING] = True


def is_presenting() -> bool:
    return _PRESENTING in st.session_state


def load_script(report: Report) -> None:
    st.html(ASSETS / "report.css")
    script = (ASSETS / "report.js").read_text("utf-8")
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
    st.html(f'<span data-slides="{len(report.entries)}"></span>')


def show_body(entry: Entry, position: int, key: str, type_size: int | None = None, **chart: str) -> None:
    """An item's figure, picture or table, as its slide has it."""
    if entry.figure_json:
        content = stored_figure(entry.figure_json)
        figure = Figure(content if position < _WEBGL_FIGURES else without_webgl(content), skip_invalid=True)
        draw(figure.update_layout(height=None), key, type_size, **chart)
    elif entry.picture:
        st.image(entry.picture)
    elif not entry.is_text:
        st.html(f'<div class="slide-body">{slide_table_html(entry)}</div>')


def present(report: Report) -> None:
    load_script(report)
    st.html(ASSETS / "presentation.css")
    with st.container(key="slides"):
        for position, entry in enumerate(report.entries):
            with st.container(key=f"slide-{position}"):
                _slide(entry, position, len(report.entries))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="turning"):
        st.html(
            '<button data-step="-1">Previous</button><button data-step="1">Next</button>', width="content"
        )
        st.button(
            "Exit", shortcut="Esc", type="tertiary", on_click=st.session_state.pop, args=(_PRESENTING, None)
        )


def _slide(entry: Entry, position: int, count: int) -> None:
    st.header(literal(entry.title), anchor=False)
    if entry.is_text:
        lines = "".join(f"<p>{escape(line)}</p>" for line in entry.caption.splitlines())
        st.html(f'<div class="slide-body slide-text">{lines}</div>')
    else:
        st.html(f'<div class="slide-caption">{escape(entry.caption)}</div>')
        show_body(entry, position, f"shown-{entry.id}", 19, height="stretch")
    number = f'<span class="slide-number">{position + 1} / {count}</span>'
    st.html(f'<div class="slide-footer">{escape(entry.footer)}{number}</div>')
