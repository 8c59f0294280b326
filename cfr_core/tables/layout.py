"""Gathering the cells below the header into named columns."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

import pandas as pd

from cfr_core.errors import TableError
from cfr_core.tables.delimited import Row
from cfr_core.tables.header import extent, find_header
from cfr_core.tables.limits import check_shape

# By line: why it is no row of the table, and its cells.
Misfits = dict[int, tuple[str, list[str]]]

_SAMPLE_ROWS = 200
_SUMMARIES = {"total", "totals", "grand total", "subtotal", "sum", "mean", "average"}
_CELLS_PER_CHUNK = 200_000


def arrange(rows: Iterable[Row]) -> tuple[pd.DataFrame, Misfits]:
    """Text cells indexed by line, and the lines that do not fit the header."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    sample = list(islice(filled, _SAMPLE_ROWS))
    if not sample:
        raise TableError("The file is empty.")
    check_shape(1, max(extent(cells) for _, cells in sample))
    names, first_data = find_header(sample)
    misfits: Misfits = {}
    body = _fitting(chain(sample[first_data:], filled), names, misfits)
    chunks, count = [], 0
    while chunk := list(islice(body, _CELLS_PER_CHUNK // len(names))):
        count += len(chunk)
        check_shape(count + len(misfits), len(names))
        lines, records = zip(*chunk, strict=True)
        columns = list(zip_longest(*records, [""] * len(names), fillvalue=""))[: len(names)]
        chunks.append(
            pd.DataFrame(
                {i: pd.array(column[:-1], dtype="str") for i, column in enumerate(columns)}, list(lines)
            )
        )
    if not chunks:
        cause = "; ".join(f"line {line}: {reason}" for line, (reason, _) in islice(misfits.items(), 1))
        raise TableError(f"The table has a header but no rows that fit it. {cause}".strip())
    frame = pd.concat(chunks).apply(lambda column: column.str.strip())
    kept = [i for i, name in enumerate(names) if name or (frame[i] != "").any()]
    for line, (reason, cells) in misfits.items():
        # Cells beyond the last name are shown with the last one.
        padded = [
            *cells[: kept[-1]],
            *[""] * (kept[-1] - len(cells)),
            ", ".join(cells[kept[-1] : extent(cells)]),
        ]
        misfits[line] = reason, [padded[i].strip() for i in kept]
    return frame[kept].set_axis(unique_names([names[i] for i in kept]), axis="columns"), misfits


def unique_names(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        stem = candidate = " ".join(name.split()) or f"column {position}"
        copies = 1
        while candidate in taken:
            copies += 1
            candidate = f"{stem} #{copies}"
        taken[candidate] = None
    return list(taken)


def _fitting(rows: Iterable[Row], names: list[str], misfits: Misfits) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) > len(names) and extent(cells) > len(names):
            misfits[line] = (
                f"The row has {extent(cells)} cells under {len(names)} names. "
                "Put quotes around a cell that holds the separator.",
                cells,
            )
            check_shape(len(misfits), 1)
        elif cells[0].strip() == names[0] and [cell.strip() for cell in cells] == names:
            misfits[line] = "The row repeats the header.", cells
        elif len(cells) > 1 and cells[0].strip(" :").lower() in _SUMMARIES:
            misfits[line] = "The row sums up other rows.", cells
        else:
            yield line, cells
