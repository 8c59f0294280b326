"""Text files as rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import chardet

from cfr_core.errors import TableError
from cfr_core.tables.limits import MAX_ROWS, check_shape
from cfr_core.tables.numbers import looks_numeric

Row = tuple[int, list[str]]

_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "cp1251",
    "cp932",
    "gb18030",
]
# A comma is last since it also serves as a decimal mark inside the others.
_DELIMITERS = "\t;|,"
_SAMPLE_LINES = 200
_MARKDOWN_RULE = re.compile(r"^(?:```\w*|\|[-:| ]*)(?=\r?$)", re.MULTILINE)
# The sections of a Quantum Design PPMS or MPMS file.
_INSTRUMENT = re.compile(r"^\W?\[Header\].*[\r\n]\W?\[Data\]", re.DOTALL)
ONE_MEASUREMENT = (
    "This looks like one measurement, not a table of compounds. Read Tc from it, and list each sample "
    "in a row, with its formula and Tc."
)
_FILLED_LINE = re.compile(r"[^\s,;][^\n]*")
# A bracketed unit stays with the name before it: "Tc (K)" is one cell.
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?: [(\[][^\s)\]]*[)\]](?=\s|$))?)')


def decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    text = data.decode(encoding, "replace") if encoding else "\0"
    if "\0" in text:
        raise TableError("The file is not text, xlsx or Parquet. Save it as CSV (UTF-8) or xlsx.")
    return text


def text_rows(text: str) -> Iterator[Row]:
    """Yield ``(line number, cells)``, skipping comment lines."""
    if _INSTRUMENT.search(text[:20_000]):
        raise TableError(ONE_MEASUREMENT)
    if "```" in text or "|-" in text or "| -" in text or "|:" in text:
        text = _MARKDOWN_RULE.sub("", text)
    if text.count("\n") > MAX_ROWS and '"' not in text:
        check_shape(sum(1 for _ in islice(_FILLED_LINE.finditer(text), 2 * MAX_ROWS)) - _SAMPLE_LINES, 1)
    stream = io.StringIO(text, newline=None)
    sample = [line for line in islice(filter(str.strip, stream), _SAMPLE_LINES) if not _is_comment(line)]
    stream.seek(0)
    delimiter = _delimiter(sample)
    if delimiter is None:
        split = _split_at_spaces if _is_space_separated(sample) else _single_cell
        yield from ((number, split(line)) for number, line in enumerate(stream, 1) if not _is_comment(line))
        return
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    start, width = 1, 0
    lines: list[str] = []
    try:
        for cells in reader:
            if reader.line_num > start:
                lines = lines or io.StringIO(text, newline=None).readlines()
                _refuse_runaway_quote(lines[start - 1 : reader.line_num], delimiter, start, width)
            width = max(width, len(cells))
            if len(cells) != 1 or not _is_comment(cells[0]):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"Line {start} cannot be read ({error}). Check its quotation marks.") from error


def _is_comment(line: str) -> bool:
    return line.startswith("# ") and not any(mark in line for mark in _DELIMITERS)


def _refuse_runaway_quote(lines: list[str], delimiter: str, start: int, width: int) -> None:
    """A quoted cell may hold line breaks, but it ends before a separator and holds no run of whole rows."""
    inner = [line.split(delimiter) for line in lines[1:-1]]
    rows = [cells for cells in inner if len(cells) == width and any(map(looks_numeric, cells[1:]))]
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        is_closed = len(rows) < max(2, len(inner) / 2)
    except csv.Error:
        is_closed = False
    if not is_closed:
        raise TableError(f"A quotation mark on line {start} is never closed, which hides the rows after it.")


def _delimiter(sample: list[str]) -> str | None:
    """The mark that splits most lines into equally many cells."""
    best, best_share = None, 0.0
    for mark in _DELIMITERS:
        with suppress(csv.Error):
            widths = [len(cells) for cells in csv.reader(sample, delimiter=mark, skipinitialspace=True)]
            split = Counter(width for width in widths if width > 1)
            if not split:
                continue
            # Lines that are split unevenly count for half: rows may omit their last cells.
            share = (split.most_common(1)[0][1] + split.total()) / 2 / len(widths)
            if share > best_share and (
                widths[0] > 1 or (split.total() > 1 and share >= 0.3 and widths[-1] > 1)
            ):
                best, best_share = mark, share
    if best == "," and _has_decimal_commas_only(sample):
        return None
    return best


def _has_decimal_commas_only(sample: list[str]) -> bool:
    """A heading without commas over lines such as ``MgB2 39,5``."""
    return "," not in sample[0] and all(
        re.fullmatch(r"(?:[^,]|(?<=\d),(?=\d))*", line) and not re.search(r"[^\s\d,+-]\S*,", line)
        for line in sample
    )


def _split_at_spaces(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)]


def _single_cell(line: str) -> list[str]:
    return [line.strip().removeprefix('"').removesuffix('"')]


def _is_space_separated(sample: list[str]) -> bool:
    """Spaces separate cells only where that exposes numbers: ``Mg B2`` is one formula."""
    with_numbers = [cells for cells in map(_split_at_spaces, sample) if any(map(looks_numeric, cells[1:]))]
    return 2 * len(with_numbers) >= len(sample) > 0
