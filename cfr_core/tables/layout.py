"""Finding the header among titles and empty rows, and gathering the cells below it into columns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

import pandas as pd

from cfr_core.errors import FormulaError, TableError
from cfr_core.formulas import nominal_formula, parse_formula
from cfr_core.tables.delimited import Row
from cfr_core.tables.limits import check_shape
from cfr_core.tables.numbers import looks_numeric
from cfr_core.tables.units import UNITS, is_unit, split_unit

_SAMPLE_ROWS = 200
_SUMMARIES = {"total", "totals", "grand total", "subtotal", "sum", "mean", "average"}
_CELLS_PER_CHUNK = 200_000


def arrange(rows: Iterable[Row]) -> tuple[pd.DataFrame, dict[int, str]]:
    """Text cells indexed by line, and the reason for each line that does not fit the header."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    sample = list(islice(filled, _SAMPLE_ROWS))
    if not sample:
        raise TableError("The file is empty.")
    check_shape(1, max(_extent(cells) for _, cells in sample))
    names, first_data = _find_header(sample)
    misfits: dict[int, str] = {}
    body = _fitting(chain(sample[first_data:], filled), names, misfits)
    chunks, count = [], 0
    while chunk := list(islice(body, _CELLS_PER_CHUNK // len(names))):
        count += len(chunk)
        check_shape(count + len(misfits), len(names))
        lines, cells = zip(*chunk, strict=True)
        columns = list(zip_longest(*cells, [""] * len(names), fillvalue=""))[: len(names)]
        chunks.append(
            pd.DataFrame(
                {i: pd.array(column[:-1], dtype="str") for i, column in enumerate(columns)}, list(lines)
            )
        )
    if not chunks:
        cause = "; ".join(f"line {line}: {reason}" for line, reason in islice(misfits.items(), 1))
        raise TableError(f"The table has a header but no rows that fit it. {cause}".strip())
    frame = pd.concat(chunks).apply(lambda column: column.str.strip())
    kept = [i for i, name in enumerate(names) if name or (frame[i] != "").any()]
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


def _extent(cells: list[str]) -> int:
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def _is_formula(text: str) -> bool:
    if split_unit(text)[1] in UNITS:  # "Tc (K)" would parse as technetium and potassium
        return False
    try:
        return len(parse_formula(nominal_formula(text))) > 1 and not (text.isalpha() and text.isupper())
    except FormulaError:
        return False


def _is_data(cells: list[str], later: list[Row]) -> bool:
    """Whether a row reads like the rows under it rather than like their names."""
    numeric = [
        i
        for i in range(len(cells))
        if 2 * sum(looks_numeric(row[i]) for _, row in later[:20] if i < len(row)) > len(later[:20])
    ]
    if not numeric:
        return any(looks_numeric(cell) or _is_formula(cell) for cell in cells)
    numbers = sum(looks_numeric(cells[i]) for i in numeric)
    names = sum(bool(cells[i].strip()) for i in numeric) - numbers
    return numbers > 0 if not names else _is_formula(cells[0]) and numbers >= names


def _find_header(sample: list[Row]) -> tuple[list[str], int]:
    """The column names and the position of the first data row."""
    counts = [sum(map(bool, map(str.strip, cells))) for _, cells in sample]
    usual = max(Counter(counts[len(counts) // 2 :]).items(), key=lambda item: item[::-1])[0]
    wide = [i for i, count in enumerate(counts) if count >= min(usual, max(2, usual - 1))]
    # A title has one cell, unless a comma in it happened to split it.
    data_start = next((i for i in wide[:30] if _is_data(sample[i][1], sample[i + 1 :])), None)
    above = [
        i for i in range(wide[0] + 1 if data_start is None else data_start) if counts[i] >= min(usual, 2)
    ]
    if not above and data_start and _extent(sample[data_start - 1][1]) == usual == 2:
        above = [data_start - 1]  # a name over the values, and none over the row labels
    if not above:
        first = next(
            i for i, (_, cells) in enumerate(sample) if i == data_start or any(map(_is_formula, cells))
        )
        return [""] * max(_extent(cells) for _, cells in sample[first:]), first
    units = [i for i in above[1:] if all(is_unit(cell) for cell in sample[i][1])]
    named = [i for i in above if i not in units and not _holds_values(sample[i][1])] or above
    header = max(named, key=lambda i: (min(counts[i], usual), i))
    line, cells = sample[header]
    names = [cell.strip() for cell in cells]
    names[0] = names[0].removeprefix("#").strip() or names[0]
    if len(names) < usual:
        raise TableError(
            f"The header on line {line} has {len(names)} names, but the rows have {usual} cells. If the "
            "numbers have decimal commas, separate the columns with ; instead. Otherwise name every column."
        )
    if header + 1 < (data_start or 0) and all(map(is_unit, sample[header + 1][1])):
        marks = [cell.strip(" ()[]-") for cell in sample[header + 1][1]] + [""] * len(names)
        return [
            f"{name} ({mark})" if mark else name for name, mark in zip(names, marks, strict=False)
        ], header + 2
    return names, header + 1


def _holds_values(cells: list[str]) -> bool:
    return _is_formula(cells[0].strip()) or cells[-1].strip().lower() in {"n/a", "na", "nan", "-", "?"}


def _fitting(rows: Iterable[Row], names: list[str], misfits: dict[int, str]) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) > len(names) and _extent(cells) > len(names):
            misfits[line] = (
                f"The row has {_extent(cells)} cells under {len(names)} names. "
                "Put quotes around a cell that holds the separator."
            )
            check_shape(len(misfits), 1)
        elif cells[0].strip() == names[0] and [cell.strip() for cell in cells] == names:
            misfits[line] = "The row repeats the header."
        elif len(cells) > 1 and cells[0].strip(" :").lower() in _SUMMARIES:
            misfits[line] = "The row sums up other rows."
        else:
            yield line, cells
