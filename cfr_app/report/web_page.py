"""A report as one HTML file that works offline, with live plots."""

from html import escape

from plotly.offline import get_plotlyjs

from cfr_app.report.content import Entry, Report
from cfr_core.figures.style import as_text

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
"""


def _paragraphs(texts: list[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _section(number: int, entry: Entry) -> str:
    if entry.figure_json or entry.table is None:
        figure = entry.printable_figure(14)
        body = figure.to_html(
            full_html=False,
            include_plotlyjs=False,
            default_height=f"{figure.layout.height or 480}px",
            div_id=f"figure-{number}",
            config={"displaylogo": False, "modeBarButtonsToRemove": ["sendChartToCloud"]},
        )
    else:
        body = as_text(entry.table.head(_TABLE_ROWS)).to_html(index=False, border=0, escape=True)
        if len(entry.table) > _TABLE_ROWS:
            body += _paragraphs([f"The first {_TABLE_ROWS} of {len(entry.table):,} rows."])
    return f"<section><h2>{number}. {escape(entry.title)}</h2>{_paragraphs([entry.caption])}{body}</section>"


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
