"""A report as a PowerPoint deck, with one figure or table a slide."""

import asyncio
import io
import textwrap
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from cfr_app.report.content import Entry, Report
from cfr_core.errors import InputError
from cfr_core.figures.style import BLUE, as_text
from cfr_core.parallel import Runner

# Sizes are in inches on a 16:9 slide.
_WIDTH, _HEIGHT, _MARGIN, _BODY_TOP = 13.333, 7.5, 0.6, 1.75
_BODY_WIDTH, _BODY_HEIGHT = _WIDTH - 2 * _MARGIN, _HEIGHT - _BODY_TOP - 0.3
_PIXELS_PER_INCH = 105
_TABLE_ROWS, _TABLE_COLUMNS, _CELL_CHARACTERS = 12, 9, 48
_LINES_PER_SLIDE, _CHARACTERS_PER_LINE = 21, 125
_INK, _MUTED = "1C2733", "46525F"
_TITLE_ONLY_LAYOUT = 5


def deck_job(report: dict[str, Any], runner: Runner) -> bytes:
    return runner.map("Drawing the slides", _stored_to_deck, [(report,)])[0]


def _stored_to_deck(report: dict[str, Any]) -> bytes:
    return to_deck(Report.from_stored(report))


def to_deck(report: Report) -> bytes:
    from pptx import Presentation

    figures = [entry for entry in report.entries if entry.figure_json]
    pictures = dict(zip([entry.id for entry in figures], _pictures(figures), strict=True))
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = _emu(_WIDTH, _HEIGHT)
    deck.core_properties.author = deck.core_properties.last_modified_by = deck.core_properties.comments = ""
    _add_text(_add_slide(deck, report.title, top=2.5, size=40), ["Made with Tc Explorer"], 3.7, 0.6, 20)
    for number, entry in enumerate(report.entries, 1):
        slide = _add_slide(deck, f"{number}. {entry.title}")
        caption = entry.caption
        if entry.figure_json or entry.table is None:
            slide.shapes.add_picture(
                io.BytesIO(pictures[entry.id]), *_emu(_MARGIN, _BODY_TOP, _BODY_WIDTH, _BODY_HEIGHT)
            )
        else:
            shown = entry.table.iloc[:_TABLE_ROWS, :_TABLE_COLUMNS]
            _add_table(slide, shown)
            if shown.shape != entry.table.shape:
                caption += (
                    f" (Showing {len(shown)} of {len(entry.table):,} rows, {shown.shape[1]} "
                    f"of {entry.table.shape[1]} columns.)"
                )
        _add_text(slide, [caption], 1.05, 0.7, 16 if len(caption) < 230 else 12)
        slide.notes_slide.notes_text_frame.text = entry.methods
    for title, paragraphs in (("Methods", report.methods()), ("References", report.citations())):
        for page in _pages(paragraphs):
            _add_text(_add_slide(deck, title), page, 1.2, _HEIGHT - 1.5, 14)
    buffer = io.BytesIO()
    deck.save(buffer)
    return buffer.getvalue()


def _pictures(entries: list[Entry]) -> list[bytes]:
    import kaleido
    from choreographer.errors import BrowserDepsError, BrowserFailedError, ChromeNotFoundError

    size = {"width": round(_BODY_WIDTH * _PIXELS_PER_INCH), "height": round(_BODY_HEIGHT * _PIXELS_PER_INCH)}

    async def draw() -> list[bytes]:
        # Without MathJax, Kaleido fetches nothing.
        async with kaleido.Kaleido(mathjax=False) as browser:
            figures = [entry.printable_figure(18).update_layout(**size) for entry in entries]
            return [
                await browser.calc_fig(figure, opts={"format": "png", "scale": 2, **size})
                for figure in figures
            ]

    try:
        # In its own thread, since the caller may be running an event loop, as a notebook does.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: asyncio.run(draw())).result() if entries else []
    except (ChromeNotFoundError, BrowserDepsError, BrowserFailedError) as error:
        raise InputError(
            "A deck needs Chrome or Chromium on the computer that runs Tc "
            "Explorer, and none could be started. "
            "Install one, or set BROWSER_PATH to it. The HTML and zip exports work without."
        ) from error


def _emu(*inches: float) -> list[int]:
    return [round(length * 914_400) for length in inches]


def _write(frame: Any, paragraphs: list[str], size: int, colour: str, bold: bool = False) -> None:
    from pptx.dml.color import RGBColor
    from pptx.enum.text import PP_ALIGN
    from pptx.util import Pt

    frame.word_wrap, frame.text = True, "\n".join(paragraphs)
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.LEFT
        paragraph.space_after = Pt(size / 2 if len(paragraphs) > 1 else 0)
        for run in paragraph.runs:
            run.font.size, run.font.bold, run.font.name = Pt(size), bold, "Arial"
            run.font.color.rgb = RGBColor.from_string(colour)


def _add_slide(deck: Any, title: str, top: float = 0.3, size: int = 28) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY_LAYOUT])
    box = slide.shapes.title
    box.left, box.top, box.width, box.height = _emu(_MARGIN, top, _BODY_WIDTH, size / 35)
    _write(box.text_frame, [title], size if len(title) * size < 1550 else size * 2 // 3, BLUE[1:], bold=True)
    return slide


def _add_text(slide: Any, paragraphs: list[str], top: float, height: float, size: int) -> None:
    _write(
        slide.shapes.add_textbox(*_emu(_MARGIN, top, _BODY_WIDTH, height)).text_frame,
        paragraphs,
        size,
        _MUTED,
    )


def _add_table(slide: Any, table: pd.DataFrame) -> None:
    rows = [list(map(str, table.columns)), *as_text(table).to_numpy().tolist()]
    rows = [
        [cell if len(cell) <= _CELL_CHARACTERS else cell[: _CELL_CHARACTERS - 1] + "…" for cell in row]
        for row in rows
    ]
    # A heading may wrap, so only its longest word needs room.
    widths = [
        3 + max(*map(len, head.split() or [""]), *map(len, cells), 4)
        for head, *cells in zip(*rows, strict=True)
    ]
    frame = slide.shapes.add_table(
        len(rows), len(widths), *_emu(_MARGIN, _BODY_TOP, _BODY_WIDTH, 0.38 * len(rows))
    )
    for column, width in zip(frame.table.columns, widths, strict=True):
        (column.width,) = _emu(_BODY_WIDTH * width / sum(widths))
    size = max(9, min(14, 1550 // sum(widths)))
    for i, row in enumerate(rows):
        for j, text in enumerate(row):
            _write(frame.table.cell(i, j).text_frame, [text], size, _INK if i else "FFFFFF", bold=not i)


def _pages(paragraphs: list[str]) -> list[list[str]]:
    """Paragraphs shared out over slides; one too long for a slide is split."""
    pages: list[list[str]] = []
    room = 0.0
    for paragraph in paragraphs:
        for part in textwrap.wrap(paragraph, (_LINES_PER_SLIDE - 2) * _CHARACTERS_PER_LINE):
            lines = len(part) // _CHARACTERS_PER_LINE + 1.5
            if lines > room:
                pages.append([])
                room = _LINES_PER_SLIDE
            pages[-1].append(part)
            room -= lines
    return pages
