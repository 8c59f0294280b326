"""Looking inside an xlsx sheet before it is read.

The reader allocates a sheet's whole rectangle, so one far-off cell could take all the memory.
"""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree

import numpy as np

from cfr_core.errors import TableError
from cfr_core.tables.limits import check_bytes, check_shape

_FILLED_CELL = re.compile(
    rb"""<((?:\w+:)?c)\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>(?!</\1>).*?</\1>""", re.DOTALL
)
_COLUMN = re.compile(rb"""\sr=["']([A-Z]+)\d""")
_LATE_ROW = re.compile(rb"""\sr=["'][A-Z]+(\d{4,})""")
# A rectangle is mostly air if it is this large, and has this many places for each filled cell.
_LARGE, _AIRY = 500_000, 20
_ROW_GAP, _COLUMN_GAP = 1000, 50
_MOST_STRAYS = 20


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """By sheet name, its XML file in the archive. Other kinds of workbook have none."""
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
    parts = {name.lower(): name for name in archive.namelist()}
    return {
        sheet.attrib["name"]: parts[posixpath.normpath(targets[link])[1:].lower()]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link
    }


def check_unpacked(archive: zipfile.ZipFile, part: str | None = None) -> None:
    """The size of one sheet, by default the smallest, together with what all sheets share."""
    sizes = {member.filename: member.file_size for member in archive.filelist}
    sheets = [size for name, size in sizes.items() if re.search(r"worksheets/[^/]*\.xml$", name)]
    own = sizes[part] if part else min(sheets, default=0)
    check_bytes(sum(sizes.values()) - sum(sheets) + own, " once unpacked")


def filled_cells(xml: bytes) -> int:
    return (xml.count(b"v>") + xml.count(b"is>")) // 2


def without_strays(data: bytes, part: str) -> tuple[bytes, list[str]]:
    """The workbook without the few cells far from this sheet's table, and their addresses."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked(archive, part)
        xml = archive.read(part)
        width = max(map(_column_number, set(_COLUMN.findall(xml))), default=1)
        height = max(map(int, set(_LATE_ROW.findall(xml))), default=999)
        if height * width <= max(_LARGE, _AIRY * filled_cells(xml)):
            check_shape(height - 1, 1)
            return data, []
        strays = _strays(xml)
        if not strays:
            return data, []
        for cell in reversed(strays):
            xml = xml[: cell.start()] + xml[cell.end() :]
        with zipfile.ZipFile(cleaned := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                if name == part or "worksheets/" not in name:
                    copy.writestr(name, xml if name == part else archive.read(name))
    return cleaned.getvalue(), [(cell[2] + cell[3]).decode() for cell in strays]


def _strays(xml: bytes) -> list[re.Match[bytes]]:
    cells = list(_FILLED_CELL.finditer(xml))
    if not cells:
        return []
    rows = np.array([int(cell[3]) for cell in cells])
    columns = np.array([_column_number(cell[2]) for cell in cells])
    far = _beyond_gap(rows, _ROW_GAP) | _beyond_gap(columns, _COLUMN_GAP)
    far &= far.sum() <= min(_MOST_STRAYS, len(cells) / 2)
    height, width = int(rows[~far].max()), int(columns[~far].max())
    if height * width > max(10 * _LARGE, _AIRY * len(cells)):
        corner = cells[int(np.argmax(np.where(far, 0, rows * columns)))]
        raise TableError(
            f"The sheet is nearly empty, yet reaches to cell {(corner[2] + corner[3]).decode()}. "
            "Delete the stray cells, or copy the table to a new sheet."
        )
    check_shape(height - 1, width)
    return [cells[position] for position in np.flatnonzero(far)]


def _beyond_gap(places: np.ndarray, gap: int) -> np.ndarray:
    distinct = np.unique(places)
    ends = distinct[:-1][np.diff(distinct) > gap]
    return places > (ends[0] if len(ends) else distinct[-1])


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
