"""The wrapper that every figure and table goes through: theme, downloads and "add to report"."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from cfr_app.report.content import Entry, Report, file_stem, software_versions
from cfr_app.report.footer import Footer, footer_text
from cfr_app.ui import controls
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_core.figures.numbers import figure_numbers
from cfr_core.figures.style import apply_type_size, number_format
from cfr_core.tables import to_csv

_SHOWN_ROWS = 5_000
_CONFIG = {
    "displaylogo": False,
    "modeBarButtonsToRemove": ["toImage", "sendChartToCloud"],
    "showSendToCloud": False,
}


def current_report() -> Report:
    return Report.from_stored(visitor_store().get("report"))


def save_report(report: Report) -> None:
    visitor_store().put("report", report.to_stored())


def download(label: str, make: Callable[[], bytes], file_name: str, **keywords: Any) -> None:
    """A download whose content is built on the click, in a thread that must not call Streamlit."""
    keywords.setdefault("icon", ":material/download:")
    st.download_button(label, make, file_name, on_click="ignore", **keywords)


def draw(figure: Figure, key: str, type_size: int | None = None, **chart: Any) -> Any:
    """Only the themed picture, without heading or buttons."""
    apply_type_size(figure, type_size or (18 if controls.choice("large_type") else 13))
    return st.plotly_chart(
        figure, key=f"chart-{key}", config=_CONFIG, height=figure.layout.height or 430, **chart
    )


def show_figure(
    figure: Figure,
    title: str,
    caption: str,
    methods: str,
    *,
    finding: str = "",
    footer: Footer = (),
    hint: str = "",
    key: str | None = None,
    **chart: Any,
) -> Any:
    """All texts are plain. ``chart`` (``on_select``, ...) goes to ``st.plotly_chart``.

    Parameters
    ----------
    title
        The topic: the heading on the page, and the name of downloads.
    caption
        How to read the picture, for someone who never saw the app. On the page and the slide.
    methods
        For a report's closing slide and notes.
    finding
        What was found, with its number, in up to 90 characters or so. On the page, and the slide's title.
    footer
        The data set, conditions, filters and the one caveat that matters. On the slide only.
    hint
        Help with the interface ("Click a cell"). On the page only.
    """
    stem = file_stem(title)
    key = key or stem
    with st.container(key=f"figure-{key}", gap="xsmall"):
        _heading(title, finding, caption, hint)
        selection = draw(figure, key, **chart)
        with st.container(horizontal=True, key=f"actions-{key}", vertical_alignment="center"):
            _add_to_report(
                key,
                (finding or title, caption, methods),
                footer,
                lambda: {"figure_json": figure.to_json(), "table": figure_numbers(figure)},
            )
            download(
                "CSV",
                lambda: to_csv(figure_numbers(figure)),
                f"{stem}.csv",
                key=f"csv-{key}",
                type="tertiary",
            )
            # Drawn by the browser (assets/image_download.js), so they need nothing on the server.
            buttons = (
                f'<button data-image="{kind}" data-name="{stem}">{kind.upper()}</button>'
                for kind in ("svg", "png")
            )
            st.html("".join(buttons), width="content")
    return selection


def show_table(
    table: pd.DataFrame,
    title: str,
    caption: str,
    methods: str,
    *,
    finding: str = "",
    footer: Footer = (),
    hint: str = "",
    slide_columns: Sequence[str] = (),
    key: str | None = None,
    **frame: Any,
) -> Any:
    """Texts are as in ``show_figure``. ``frame`` (``column_config``, ...) goes to ``st.dataframe``.

    The index is not shown. A slide has room for about seven columns: ``slide_columns`` names them in
    order, answers first. Names that the table lacks are skipped.
    """
    stem = file_stem(title)
    key = key or stem
    with st.container(key=f"table-{key}", gap="xsmall"):
        more = f"The first {_SHOWN_ROWS:,} of {len(table):,} rows are shown; the CSV has all."
        _heading(title, finding, caption, hint, more if len(table) > _SHOWN_ROWS else "")
        selection = draw_table(table, key=f"frame-{key}", **frame)
        with st.container(horizontal=True, key=f"actions-{key}", vertical_alignment="center"):
            _add_to_report(
                key,
                (finding or title, caption, methods),
                footer,
                lambda: {"table": table.reset_index(drop=True), "slide_columns": tuple(slide_columns)},
            )
            download("CSV", lambda: to_csv(table), f"{stem}.csv", key=f"csv-{key}", type="tertiary")
    return selection


def draw_table(table: pd.DataFrame, **frame: Any) -> Any:
    """Only the grid, with three or so digits in each column of decimals."""
    shown = table.head(_SHOWN_ROWS)
    formats = {
        name: st.column_config.NumberColumn(format=number_format(column))
        for name, column in shown.items()
        if column.dtype.kind == "f"
    }
    frame["column_config"] = formats | frame.get("column_config", {})
    return st.dataframe(shown, **{"hide_index": True, "placeholder": "–", **frame})


def show_metrics(metrics: Mapping[str, tuple[str, str]], notes: Sequence[str] = ()) -> None:
    """A row of ``label: (value, tooltip)``, each with an optional note beneath; all plain text."""
    with st.container(horizontal=True):
        for (label, (value, tooltip)), note in zip(metrics.items(), chain(notes, repeat("")), strict=False):
            beneath = literal(note) or None
            st.metric(
                literal(label),
                literal(value),
                beneath,
                "off",
                help=literal(tooltip),
                border=True,
                delta_arrow="off",
            )


def _heading(title: str, finding: str, *notes: str) -> None:
    st.subheader(literal(title), anchor=False)
    lead = f"**{literal(finding.rstrip('.'))}.** " if finding else ""
    st.caption(lead + literal(" ".join(notes)))


def _add_to_report(
    key: str, texts: tuple[str, str, str], footer: Footer, content: Callable[[], dict[str, Any]]
) -> None:
    if st.button("Add to report", key=f"report-{key}", type="tertiary", icon=":material/add_chart:"):
        entry = Entry(uuid.uuid4().hex, *texts, software_versions(), footer=footer_text(footer), **content())
        report = current_report().with_entry(entry)
        save_report(report)
        st.toast(f"Added to the report as item {len(report.entries)}.", icon=":material/check:")
