"""The dialog that exports a figure for a journal."""

from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from cfr_app.report.images import NEEDS_BROWSER, has_browser, images
from cfr_app.ui.text import literal
from cfr_core.figures.export.journal import (
    HEIGHTS_MM,
    PIXELS_PER_MM,
    WIDTHS_MM,
    figure_labels,
    fitting_columns,
    journal_figure,
)

_SCRIPTS = literal("T_{c} gives a subscript and cm^{-1} a superscript.")
_OPEN_LABELS = 3


def image_buttons(stem: str, labels: dict[str, str], for_print: bool = False) -> None:
    """The browser draws these files (assets/image_download.js), so they need nothing on the server."""
    mode = "print" if for_print else "screen"
    buttons = (
        f'<button data-image="{kind}" data-name="{stem}" data-mode="{mode}">{label}</button>'
        for kind, label in labels.items()
    )
    st.html("".join(buttons), width="content")


def journal_button(figure: Figure, stem: str, key: str) -> None:
    if st.button("For a journal", key=f"journal-{key}", type="tertiary", icon=":material/article:"):
        _dialog(figure, stem, key)


@st.dialog("Figure for a journal", width="large")
def _dialog(figure: Figure, stem: str, key: str) -> None:
    def kept(name: str) -> dict[str, Any]:
        return {"key": f"journal-{key}-{name}", "persist_state": "session"}

    fitting = fitting_columns(figure)
    with st.container(horizontal=True, gap="large", key="figure-for-journal"):
        with st.container(width=300):
            columns = st.segmented_control(
                "Width",
                list(WIDTHS_MM),
                default=fitting,
                required=True,
                format_func=lambda count: f"{WIDTHS_MM[count]} mm",
                help="One column or two.",
                **kept("columns"),
            )
            height = st.number_input(
                "Height (mm)", *HEIGHTS_MM, None, 5, placeholder="To fit", **kept("height")
            )
            title = st.text_input("Title", placeholder="None", max_chars=200, help=_SCRIPTS, **kept("title"))
            texts, labels = figure_labels(figure), {}
            first = st.container()
            more = st.expander("More labels") if len(texts) > _OPEN_LABELS else first
            for position, text in enumerate(texts):
                box = first if position < _OPEN_LABELS else more
                labels[text] = box.text_input(
                    f"Label {position + 1}", text, help=_SCRIPTS, **kept(f"label-{text}")
                )
        printed = journal_figure(figure, columns, height_mm=height, title=title, labels=labels)
        with st.container(width=round(WIDTHS_MM[2] * PIXELS_PER_MM)):
            _downloads(printed, stem)
            note = (
                " It is crowded at this width, so some labels may be left out." if columns < fitting else ""
            )
            st.caption(
                f"{WIDTHS_MM[columns]} × {printed.layout.height / PIXELS_PER_MM:.0f} mm, in 8 pt type. "
                f"PDF and SVG keep the text as text.{note}"
            )
            size = {"width": printed.layout.width, "height": printed.layout.height}
            printed.layout.meta = {"printed": list(size.values())}
            st.plotly_chart(printed, theme=None, config={"staticPlot": True}, **size)


def _downloads(printed: Figure, stem: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        can_print = has_browser()
        st.download_button(
            "PDF",
            lambda: images([printed], "pdf")[0],
            f"{stem}.pdf",
            on_click="ignore",
            type="primary",
            disabled=not can_print,
            help=None if can_print else literal(NEEDS_BROWSER),
        )
        image_buttons(stem, {"svg": "Vector SVG", "png": "PNG, 600 dpi"}, for_print=True)
