"""A report as a PowerPoint deck: a title, a slide for each item, and one of methods."""

import io
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import pandas as pd

from cfr_app.report.content import Entry, Report, stored_figure
from cfr_app.report.images import images
from cfr_app.report.pictures import open_picture
from cfr_core.figures.style import BLUE
from cfr_core.parallel import Runner
from cfr_core.storage import digest

# Lengths are in inches on a 16:9 slide, and type sizes in points.
_WIDTH, _HEIGHT, _MARGIN, _GAP = 13.333, 7.5, 0.6, 0.1
_BODY_WIDTH, _TOP, _BOTTOM = _WIDTH - 2 * _MARGIN, 0.4, _HEIGHT - 0.25
_LETTER, _BOLD_LETTER, _LINE = 0.56, 0.63, 1.2  # in type sizes; wide enough for any stand-in for Arial
_INK, _MUTED, _STRIPE = "1C2733", "46525F", "F2F5F8"
_TITLE_ONLY_LAYOUT, _OUTLINE_ITEMS = 5, 10


def pictures_job(figures: list[str], runner: Runner) -> dict[str, bytes]:
    return runner.map("Drawing the figures", figure_pictures, [(figures,)])[0]


def figure_pictures(figures: list[str]) -> dict[str, bytes]:
    """The slow part of a deck, which no edit of its text outdates: PNGs by the digest of a figure's JSON."""
    from cfr_core.figures.export.sheet import slide_figure

    printed = [slide_figure(stored_figure(figure)) for figure in figures]
    return dict(zip(map(digest, figures), images(printed, "png", 2), strict=True))


def to_deck(report: Report, drawn: Mapping[str, bytes] | None = None) -> bytes:
    """``drawn`` is from ``figure_pictures``; figures that it lacks are drawn now."""
    pictures = dict(drawn or {})
    pictures |= figure_pictures([figure for figure in report.figures() if digest(figure) not in pictures])
    deck = _new_deck()
    slide, top = _add_slide(deck, report.title, top=1.2, sizes=range(40, 19, -2))
    outline = [f"{number}. {entry.title}" for number, entry in enumerate(report.entries, 1)]
    if len(outline) <= _OUTLINE_ITEMS:
        _add_text(slide, "\n".join(outline), top + 0.4, _BOTTOM - top - 1, range(20, 11, -1), _INK)
    _add_text(slide, "Made with Tc Explorer", _BOTTOM - 0.2, 0.25, range(12, 11, -1))
    for number, entry in enumerate(report.entries, 1):
        picture = pictures[digest(entry.figure_json)] if entry.figure_json else entry.picture
        _add_item(deck, number, entry, picture)
    if paragraphs := [*report.brief_methods(), *report.citations()]:
        slide, top = _add_slide(deck, "Methods and references")
        text = re.sub(r"(?<=SHA-256 \w{8})\w+", "", "\n".join(paragraphs))
        _add_text(slide, text, top, _BOTTOM - top, range(16, 8, -1), _INK)
        slide.notes_slide.notes_text_frame.text = "\n".join([*report.methods(), *report.citations()])
    buffer = io.BytesIO()
    deck.save(buffer)
    return buffer.getvalue()


def _new_deck() -> Any:
    from pptx import Presentation
    from pptx.opc.constants import RELATIONSHIP_TYPE
    from pptx.oxml import parse_xml
    from pptx.oxml.ns import nsdecls

    deck: Any = Presentation()
    # The template is 4:3, and slides that the user adds later take their boxes from it.
    stretch = _emu(_WIDTH)[0] / deck.slide_width
    for page in (deck.slide_master, *deck.slide_layouts):
        for box in page.element.xpath(".//p:sp/p:spPr/a:xfrm"):
            box.x, box.cx = round(box.x * stretch), round(box.cx * stretch)
    deck.slide_width, deck.slide_height = _emu(_WIDTH, _HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    properties = deck.core_properties
    properties.author = properties.last_modified_by = properties.comments = ""
    # python-pptx makes a notes master without listing it, and Keynote refuses such a deck.
    relation = deck.part.relate_to(deck.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    listed = (
        f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{relation}"/></p:notesMasterIdLst>'
    )
    deck.element.sldMasterIdLst.addnext(parse_xml(listed))
    return deck


def _add_item(deck: Any, number: int, entry: Entry, picture: bytes | None) -> None:
    """Texts take the room that they need, up to a limit, and the body gets the rest."""
    slide, top = _add_slide(deck, entry.title)
    footer, size, height = _fitted(entry.footer, 0.65, range(12, 9, -1), width=_BODY_WIDTH - 0.5)
    bottom = _BOTTOM - max(height, 0.2)
    if footer:
        _write(_box(slide, _MARGIN, bottom, _BODY_WIDTH - 0.5, height), footer, size, _MUTED)
    _write(_box(slide, _WIDTH - _MARGIN - 0.4, _BOTTOM - 0.2, 0.4, 0.2), str(number), 12, _MUTED, right=True)
    bottom -= _GAP
    if entry.is_text:
        _add_text(slide, entry.caption, top + 0.3, bottom - top - 0.3, range(24, 11, -2), _INK)
    else:
        top = _add_text(slide, entry.caption, top, 1.1, range(16, 11, -1))
    if picture:
        wide, tall = open_picture(picture).size
        scale = min(_BODY_WIDTH / wide, (bottom - top) / tall)
        place = (_WIDTH - scale * wide) / 2, (top + bottom - scale * tall) / 2, scale * wide, scale * tall
        slide.shapes.add_picture(io.BytesIO(picture), *_emu(*place))
    elif not entry.is_text:
        _add_table(slide, entry, top + _GAP, bottom)
    notes = (entry.title, entry.caption, entry.footer, entry.methods)
    slide.notes_slide.notes_text_frame.text = "\n".join(filter(None, notes))


def _emu(*inches: float) -> list[int]:
    return [round(length * 914_400) for length in inches]


def _lines(text: str, width: float, size: int, letter: float) -> list[str]:
    return textwrap.wrap(text, max(1, int(width * 72 / (size * letter) + 0.01))) or [""]


def _fitted(
    text: str, room: float, sizes: range, letter: float = _LETTER, width: float = _BODY_WIDTH
) -> tuple[str, int, float]:
    """The text, the largest size at which it fits, and its height. What cannot fit is left to the notes."""
    paragraphs = [line for line in text.splitlines() if line.strip()]

    def height(size: int) -> float:
        lines = sum(len(_lines(paragraph, width, size, letter)) for paragraph in paragraphs)
        return (lines * _LINE + max(len(paragraphs) - 1, 0) / 2) * size / 72

    size = next((size for size in sizes if height(size) <= room), sizes[-1])
    while height(size) > room:
        longest = max(paragraphs, key=len)
        if len(_lines(longest, width, size, letter)) > 1:
            paragraphs[paragraphs.index(longest)] = f"{longest[: len(longest) * 9 // 10].rsplit(' ', 1)[0]} …"
        else:
            paragraphs[-2:] = ["… (in full in the notes)"]
    return "\n".join(paragraphs), size, height(size)


def _write(frame: Any, text: str, size: int, colour: str, bold: bool = False, right: bool = False) -> None:
    from pptx.dml.color import RGBColor
    from pptx.enum.text import PP_ALIGN
    from pptx.util import Pt

    frame.word_wrap, frame.text = True, text
    for position, paragraph in enumerate(frame.paragraphs):
        paragraph.alignment = PP_ALIGN.RIGHT if right else PP_ALIGN.LEFT
        paragraph.space_before = Pt(size / 2 if position else 0)
        for run in paragraph.runs:
            run.font.size, run.font.bold, run.font.name = Pt(size), bold, "Arial"
            run.font.color.rgb = RGBColor.from_string(colour)


def _unpadded(frame: Any) -> Any:
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    return frame


def _box(slide: Any, *place: float) -> Any:
    return _unpadded(slide.shapes.add_textbox(*_emu(*place)).text_frame)


def _add_slide(
    deck: Any, title: str, top: float = _TOP, sizes: range = range(24, 17, -2)
) -> tuple[Any, float]:
    """The slide, and where its title ends."""
    from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE

    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY_LAYOUT])
    text, size, height = _fitted(title, 2.1 * _LINE * sizes[0] / 72, sizes, _BOLD_LETTER)
    box = slide.shapes.title
    box.left, box.top, box.width, box.height = _emu(_MARGIN, top, _BODY_WIDTH, height)
    box.text_frame.vertical_anchor, box.text_frame.auto_size = MSO_ANCHOR.TOP, MSO_AUTO_SIZE.NONE
    _write(_unpadded(box.text_frame), text, size, BLUE[1:], bold=True)
    return slide, top + height + _GAP


def _add_text(slide: Any, text: str, top: float, room: float, sizes: range, colour: str = _MUTED) -> float:
    """Returns where the text ends."""
    text, size, height = _fitted(text, room, sizes)
    if text:
        _write(_box(slide, _MARGIN, top, _BODY_WIDTH, height), text, size, colour)
    return top + height + _GAP


def _add_table(slide: Any, entry: Entry, top: float, bottom: float) -> None:
    from pptx.dml.color import RGBColor
    from pptx.enum.text import MSO_ANCHOR

    table = entry.slide_table()
    for longest in (36, 24, 18, 13):  # long cells wrap before the type gets small
        letters = _column_letters(table, longest)
        size = int(min(20 if len(table) < 7 else 16, max(10, _BODY_WIDTH * 72 / (sum(letters) * _LETTER))))
        if size >= (15 if len(table) < 7 else 12):
            break
    stretch = min(_BODY_WIDTH / sum(letters), 2.2 * size * _LETTER / 72)
    widths = [count * stretch for count in letters]

    def height(row: list[str], letter: float) -> float:
        lines = max(
            len(_lines(text, width - 0.2, size, letter)) for text, width in zip(row, widths, strict=True)
        )
        return (lines * _LINE + 0.6) * size / 72

    rows = [list(table.columns), *table.to_numpy().tolist()]
    heights = [height(rows[0], _BOLD_LETTER), *(height(row, 0.95 * _LETTER) for row in rows[1:])]
    while len(rows) > 2 and top + sum(heights) > bottom - 0.3:
        del rows[-1], heights[-1]
    grid = slide.shapes.add_table(
        len(rows), len(widths), *_emu(_MARGIN, top, sum(widths), sum(heights))
    ).table
    for column, width in zip(grid.columns, _emu(*widths), strict=True):
        column.width = width
    is_number = [kind.kind in "iuf" for kind in entry.slide_numbers().dtypes]
    for i, (row, tall) in enumerate(zip(rows, _emu(*heights), strict=True)):
        grid.rows[i].height = tall
        for j, text in enumerate(row):
            cell = grid.cell(i, j)
            cell.vertical_anchor, cell.margin_top, cell.margin_bottom = MSO_ANCHOR.MIDDLE, 0, 0
            cell.fill.solid()
            cell.fill.fore_color.rgb = RGBColor.from_string(("FFFFFF", _STRIPE)[i % 2] if i else BLUE[1:])
            _write(cell.text_frame, text or " ", size, _INK if i else "FFFFFF", not i, is_number[j])
    _add_text(slide, entry.rows_note(len(rows) - 1), top + sum(heights) + _GAP, 0.25, range(12, 11, -1))


def _column_letters(table: pd.DataFrame, longest: int) -> list[float]:
    """A heading and a long cell may wrap, so a column needs less than its longest text."""

    def letters(name: str, cells: list[str]) -> float:
        words = [1.15 * len(word) for word in name.split()]
        words += [min(len(word), 30) for cell in cells for word in cell.split()]
        return max(4, len(name) / 2.2, *words, *(min(len(cell), longest) for cell in cells))

    return [2.5 + letters(name, cells.tolist()) for name, cells in table.items()]
