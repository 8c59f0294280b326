"""A report as one HTML file that works offline, with live plots."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape

import pandas as pd
from plotly.offline import get_plotlyjs

from cfr_app.report.content import Entry, Report
from cfr_app.report.pictures import open_picture
from cfr_core.figures.style import PALETTE, apply_type_size, as_text

_TABLE_ROWS = 200
# Nothing in the file may reach the network, whatever its figures hold.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src "
    "'unsafe-inline'; img-src data: blob:"
)
_STYLE = """
body { font: 17px/1.5 Arial, sans-serif; color: #1c2733;
       max-width: 62rem; margin: 2.5rem auto; padding: 0 1.5rem; }
h1 { border-bottom: 4px solid #0072B2; padding-bottom: .4rem; }
h2 { margin: 2.5rem 0 .2rem; font-size: 1.25rem; }
section { break-inside: avoid; overflow-x: auto; }
p { margin: .3rem 0 .8rem; color: #46525f; white-space: pre-line; overflow-wrap: anywhere; }
table { border-collapse: collapse; font-size: .9rem; }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #dde3e9; text-align: left; }
.number { text-align: right; }
.slide-note { font-size: .85rem; }
img { max-width: 100%; max-height: 40rem; }
.js-plotly-plot { margin-top: 26px; }
.modebar { top: -26px !important; }
"""


def _paragraphs(texts: list[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _table(texts: pd.DataFrame, numbers: pd.DataFrame, note: str) -> str:
    kinds = [' class="number"' if kind.kind in "iuf" else "" for kind in numbers.dtypes]

    def row(tag: str, cells: Iterable[object]) -> str:
        marked = (
            f"<{tag}{kind}>{escape(str(cell))}</{tag}>" for kind, cell in zip(kinds, cells, strict=True)
        )
        return f"<tr>{''.join(marked)}</tr>"

    rows = [row("th", texts.columns), *(row("td", cells) for cells in texts.to_numpy())]
    return f'<table>{"".join(rows)}</table><p class="slide-note">{note}</p>'


def slide_table_html(entry: Entry) -> str:
    texts = entry.slide_table()
    return _table(texts, entry.slide_numbers(), entry.rows_note(len(texts)))


def _body(number: int, entry: Entry) -> str:
    if entry.figure_json:
        figure = entry.figure().update_layout(
            template="plotly_white", colorway=PALETTE, font_family="Arial, sans-serif"
        )
        apply_type_size(figure, 14)
        return figure.to_html(
            full_html=False,
            include_plotlyjs=False,
            default_height=f"{figure.layout.height or 480}px",
            div_id=f"figure-{number}",
            config={"displaylogo": False, "modeBarButtonsToRemove": ["sendChartToCloud"]},
        )
    if entry.picture:
        kind = open_picture(entry.picture).get_format_mimetype()
        return (
            f'<img alt="{escape(entry.title)}" src="data:{kind};base64,{b64encode(entry.picture).decode()}">'
        )
    if entry.table is None:
        return ""
    columns = dict.fromkeys([*(name for name in entry.slide_columns if name in entry.table), *entry.table])
    shown = entry.table[list(columns)].head(_TABLE_ROWS)
    return _table(as_text(shown), shown, entry.rows_note(len(shown)))


def _section(number: int, entry: Entry) -> str:
    return (
        f"<section><h2>{number}. {escape(entry.title)}</h2>{_paragraphs([entry.caption])}"
        f'{_body(number, entry)}<p class="slide-note">{escape(entry.footer)}</p></section>'
    )


def to_html(report: Report) -> bytes:
    sections = "".join(_section(number, entry) for number, entry in enumerate(report.entries, 1))
    references = f"<h2>References</h2>{_paragraphs(report.citations())}" if report.citations() else ""
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{escape(report.title)}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{_STYLE}</style><script>{get_plotlyjs()}</script></head><body><h1>{escape(report.title)}</h1>"
        f"{sections}<h2>Methods</h2>{_paragraphs(report.methods())}{references}</body></html>"
    ).encode()
