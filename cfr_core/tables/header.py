"""Telling the header from titles above it, and from units and data below it."""

from collections import Counter
from itertools import pairwise, zip_longest

from cfr_core.errors import FormulaError, TableError
from cfr_core.formulas import nominal_formula, parse_formula
from cfr_core.tables.delimited import Row
from cfr_core.tables.names import names_formula, names_pressure, names_record, names_target, names_tc
from cfr_core.tables.numbers import BLANKS, looks_numeric
from cfr_core.tables.units import UNITS, is_unit, split_unit, standard_spelling

_TITLE_ROWS = 30


def extent(cells: list[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def find_header(sample: list[Row]) -> tuple[list[str], int]:
    """The column names, empty if there is no header, and the position of the first data row."""
    rows = [[cell.strip() for cell in cells] for _, cells in sample]
    counts = [sum(map(bool, cells)) for cells in rows]
    usual = max(Counter(counts[len(counts) // 2 :]).items(), key=lambda item: item[::-1])[0]
    if max(counts) == 1:
        return _header_of_list(rows)
    wide = [i for i, count in enumerate(counts) if count >= min(usual, max(2, usual - 1))]
    data_start = next((i for i in wide[:_TITLE_ROWS] if _is_data(rows[i], rows[i + 1 :])), None)
    end = wide[0] + 1 if data_start is None else data_start
    # A title has one cell, unless a comma in it happened to split it.
    above = [i for i in range(end) if counts[i] >= min(usual, 2)]
    if not above and data_start and extent(rows[data_start - 1]) == usual == 2:
        above = [data_start - 1]  # a name over the values, and none over the row labels
    if not above:
        first = next(i for i, cells in enumerate(rows) if i == data_start or any(map(_is_compound, cells)))
        return [""] * max(map(extent, rows[first:])), first

    def likeness(i: int) -> tuple[int, ...]:
        is_names = not _holds_values(rows[i]) and not (i > above[0] and _is_units(rows[i]))
        return (
            min(counts[i], usual) >= usual - 1,
            _names_a_role(rows[i]),
            is_names,
            min(counts[i], usual),
            i if is_names else -i,
        )

    header = max(above, key=likeness)
    names = rows[header]
    for upper in (header - 1, header):
        is_pair = upper >= 0 and upper + 1 < end and sample[upper + 1][0] == sample[upper][0] + 1
        if is_pair and _is_two_row_header(rows[upper], rows[upper + 1]):
            names, header = _joined(rows[upper], rows[upper + 1]), upper + 1
            break
    names[0] = names[0].removeprefix("#").strip() or names[0]
    if len(names) < usual:
        raise TableError(
            f"The header on line {sample[header][0]} has {len(names)} names, "
            f"but the rows have {usual} cells. "
            "If the numbers have decimal commas, separate the columns with ; "
            "instead. Otherwise name every column."
        )
    if header + 1 < end and _is_units(rows[header + 1]):
        units = [cell.strip(" ()[]-") for cell in rows[header + 1]] + [""] * len(names)
        return [
            f"{name} ({unit})" if unit and unit != name else name
            for name, unit in zip(names, units, strict=False)
        ], header + 2
    return names, header + 1


def _is_two_row_header(upper: list[str], lower: list[str]) -> bool:
    """Headings over subheadings: one spans several, or a column is named in only one of the rows."""
    if _is_compound(lower[0]) or any(map(looks_numeric, upper + lower)):
        return False
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    # For each heading that reaches into the next column, what stands under it there.
    spanned = [bottom for (top, _), (after, bottom) in pairwise(pairs[1:]) if top and after in ("", top)]
    if _is_units(lower) and all(map(is_unit, spanned)):
        return False
    if not any(top and bottom not in ("", top) for top, bottom in pairs[1:]):
        return False
    if any(top and bottom in ("", top) for top, bottom in pairs):
        return bool(spanned) or upper[0] == lower[0] or _names_a_role(upper) != _names_a_role(lower)
    return bool(spanned) and not upper[0]


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """``Tc (K)`` over ``onset`` and ``zero`` as ``Tc onset (K)`` and ``Tc zero (K)``."""
    names, heading = [], ""
    for top, bottom in zip_longest(upper, lower, fillvalue=""):
        stands_alone = not bottom or split_unit(bottom)[1] or names_record(bottom) or names_pressure(bottom)
        heading = top or ("" if stands_alone else heading)
        (name, unit), (detail, own_unit) = split_unit(heading), split_unit(bottom)
        if bottom and is_unit(bottom):
            detail, own_unit = "", bottom.strip("()[]-")
        unit = own_unit or unit
        joined = f"{name} {detail}".strip() + (f" ({unit})" if unit else "")
        names.append(joined if heading and bottom not in ("", heading) else heading or bottom)
        heading = heading if bottom not in ("", heading) else ""
    return names


def _header_of_list(rows: list[list[str]]) -> tuple[list[str], int]:
    """In a single column, only a plain word is a name: ``YBCO`` or ``Nb`` is an entry."""
    width = max(map(extent, rows))
    header = next((i for i, cells in enumerate(rows[:5]) if _names_a_role(cells)), None)
    first = "".join(rows[0])
    if header is None and not (_element_count(first) or first.isupper() or any(map(str.isdigit, first))):
        header = 0
    return (
        ([""] * width, 0)
        if header is None
        else (rows[header] + [""] * (width - len(rows[header])), header + 1)
    )


def _element_count(text: str) -> int:
    if split_unit(text)[1] in UNITS:  # "Tc (K)" would parse as technetium and potassium
        return 0
    try:
        return len(parse_formula(nominal_formula(text)))
    except FormulaError:
        return 0


def _is_compound(text: str) -> bool:
    return _element_count(text) > 1 and not (text.isalpha() and text.isupper())


def _names_a_role(cells: list[str]) -> bool:
    """A short cell must do it, since a title may mention Tc too. A first cell ``Tc`` may be the element."""
    short = [cell for i, cell in enumerate(cells) if len(cell.split()) <= 3 and (i or cell != "Tc")]
    return any(names_formula(cell) or names_tc(cell) or names_target(cell) for cell in short)


def _holds_values(cells: list[str]) -> bool:
    return bool(_element_count(cells[0])) or any(
        cell and (cell.lower() in BLANKS or looks_numeric(cell)) for cell in cells
    )


def _is_units(cells: list[str]) -> bool:
    has_known_unit = any(standard_spelling(cell.strip("()[]")) in UNITS for cell in cells[1:])
    return all(map(is_unit, cells)) or (has_known_unit and not any(map(looks_numeric, cells)))


def _is_data(cells: list[str], later: list[list[str]]) -> bool:
    """Whether a row reads like the rows under it rather than like their names."""
    later = later[:20]
    numeric = [
        i
        for i in range(len(cells))
        if 2 * sum(looks_numeric(row[i]) for row in later if i < len(row)) > len(later)
    ]
    if not numeric:
        return any(looks_numeric(cell) or _is_compound(cell) for cell in cells)
    numbers = sum(looks_numeric(cells[i]) for i in numeric)
    names = sum(cells[i].lower() not in BLANKS for i in numeric) - numbers
    return numbers > 0 if not names else _is_compound(cells[0]) and numbers >= names
