"""The wrapper that every figure and table goes through: theme, downloads and "add to report"."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import Any

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from cfr_app.report.content import Entry, file_stem, new_id, software_versions
from cfr_app.report.footer import Footer, footer_text
from cfr_app.report.glossary import explained
from cfr_app.ui import controls
from cfr_app.ui.journal import image_buttons, journal_button
from cfr_app.ui.page import showing_errors
from cfr_app.ui.report import change_report
from cfr_app.ui.text import literal
from cfr_core.figures.numbers import figure_numbers
from cfr_core.figures.style import SCREEN_HEIGHT, SCREEN_TYPE, apply_type_size, number_format
from cfr_core.formulas import subscripted
from cfr_core.tables import to_csv

_SHOWN_ROWS = 5_000
_CONFIG = {
    "displaylogo": False,
    "modeBarButtonsToRemove": ["toImage", "sendChartToCloud"],
    "showSendToCloud": False,
}


def download(label: str, make: Callable[[], bytes], file_name: str, **keywords: Any) -> None:
    """A download whose content is built on the click, in a thread that must not call Streamlit."""
    keywords.setdefault("icon", ":material/download:")
    st.download_button(label, make, file_name, on_click="ignore", **keywords)


def draw(figure: Figure, key: str, type_size: int | None = None, **chart: Any) -> Any:
    """Only the themed picture, without heading or buttons."""
    apply_type_size(figure, type_size or (18 if controls.choice("large_type") else SCREEN_TYPE))
    chart.setdefault("height", figure.layout.height or SCREEN_HEIGHT)
    return st.plotly_chart(figure, key=f"chart-{key}", config=_CONFIG, **chart)


def show_figure(
    figure: Figure,
    title: str,
    caption: str,
    methods: str,
    *,
    finding: str,
    footer: Footer,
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
    entry = Entry("", finding or title, caption, methods, footer=footer_text(footer))
    with st.container(key=f"figure-{key}", gap="xsmall"):
        _heading(title, finding, caption, hint)
        selection = draw(figure, key, **chart)
        _actions(key, stem, entry, partial(figure_numbers, figure), figure)
    return selection


def show_table(
    table: pd.DataFrame,
    title: str,
    caption: str,
    methods: str,
    *,
    finding: str,
    footer: Footer,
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
    entry = Entry(
        "", finding or title, caption, methods, footer=footer_text(footer), slide_columns=tuple(slide_columns)
    )
    with st.container(key=f"table-{key}", gap="xsmall"):
        more = f"The first {_SHOWN_ROWS:,} of {len(table):,} rows are shown; the CSV has all."
        _heading(title, finding, caption, hint, more if len(table) > _SHOWN_ROWS else "")
        selection = draw_table(table, key=f"frame-{key}", **frame)
        _actions(key, stem, entry, lambda: table.reset_index(drop=True))
    return selection


def draw_table(table: pd.DataFrame, formulas: Sequence[str] = (), **frame: Any) -> Any:
    """Only the grid, with three or so digits in each column of decimals, and subscripts in ``formulas``."""
    shown = table.head(_SHOWN_ROWS)
    shown = shown.assign(**{name: shown[name].map(subscripted) for name in formulas})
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


@st.fragment
def _actions(
    key: str, stem: str, entry: Entry, numbers: Callable[[], pd.DataFrame], figure: Figure | None = None
) -> None:
    """A fragment, so that a click redraws nothing and takes exactly what is on the screen."""
    with st.container(horizontal=True, key=f"actions-{key}", vertical_alignment="center"), showing_errors():
        if st.button("Add to report", key=f"report-{key}", type="tertiary", icon=":material/add_chart:"):
            figure_json = None if figure is None else figure.to_json()
            whole = replace(
                entry, id=new_id(), software=software_versions(), figure_json=figure_json, table=numbers()
            )
            report = change_report(lambda report: report.with_entry(explained(whole, report)))
            st.toast(f"Added to the report as item {len(report.entries)}.", icon=":material/check:")
        if figure is not None:
            journal_button(figure, stem, key)
        download("CSV", lambda: to_csv(numbers()), f"{stem}.csv", key=f"csv-{key}", type="tertiary")
        if figure is not None:
            image_buttons(stem, {"svg": "SVG", "png": "PNG"})
