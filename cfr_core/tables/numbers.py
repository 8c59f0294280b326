"""Cells as numbers. A cell is read only when it has one meaning; otherwise it is listed with the reason."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from cfr_core.tables.units import UNITS, convert, standard_spelling

_UNKNOWN = {"?", "??", "nd", "n.d.", "unknown", "tbd", "#n/a"}
BLANKS = _UNKNOWN | {"", "-", "--", "---", "/", "\\", "n/a", "n.a.", "na", "nan", "null", "none", "<na>"}
EMPTY = "is empty"
_FULL_WIDTH = {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}
_SYMBOLS = str.maketrans(
    _FULL_WIDTH | dict.fromkeys("−–—", "-") | dict.fromkeys("\u00a0\u202f\u2009", " ") | {"’": "'"}
)
_CELL = re.compile(
    r"(?P<digits>[-+]?(?:[0-9][0-9.,']*(?: "
    r"[0-9]{3}(?![0-9])[0-9.,]*)*|[.,][0-9]+))(?:[eEdD](?P<power>[-+]?[0-9]+))?"
    r"(?P<error>\([0-9]+\)| ?(?:±|\+/-) ?[0-9.,]+)?(?P<gap> *)(?P<unit>[A-Za-zµμ°º℃%Å][^\s0-9]*)?"
)
_BOUND = re.compile(
    r"(?:[<>≤≥⩽⩾≦≧≲≳~≈∼]=?|ca\.?|about|above|below|under|over|(?:less|more) than) ?-?\.?[0-9]", re.I
)
_NOT_SUPERCONDUCTING = (
    r"(?:no(?:t|n)?[- ]?(?:sc|s\.c\.|supercond\w*\.?|tc|transition)(?: (?:observed|found|seen|detected))?"
    r"|no|nsc|n\.s\.c?\.?|not (?:observed|found|seen|detected)|normal)"
)
_DENIAL = re.compile(_NOT_SUPERCONDUCTING, re.IGNORECASE)
# "<1.8", and "not SC down to 0.4 K", where the number is the lowest temperature tested.
_UPPER_LIMIT = re.compile(
    r"(?:(?:Tc ?)?(?:<=?|[≤⩽≦≲]|below|under|less than)"
    rf"|{_NOT_SUPERCONDUCTING},? ?\(?(?:(?:down )?to|above|at|[<>≥≤]=?)) ?(?P<limit>[^()]+)\)?",
    re.IGNORECASE,
)
_RANGE = re.compile(r"-?[0-9.,]+ ?(?:-|to|~|\.\.|/) ?[0-9.,]+ ?[A-Za-z]{0,4}")
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_STYLES = {
    mark: re.compile(rf"[-+]?(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other}' ][0-9]{{3}})+)(?:[{mark}][0-9]*)?")
    for mark, other in (".,", ",.")
}
_AMBIENT = (
    r"(?:amb(?:ient|\.)?|atm(?:ospheric|\.)?|normal|zero)(?: p\w*\.?)?"
    r"|a\.?p\.?|常压|常圧|1(?:[.,]0*)? ?(?:atm|bar)"
)
_GAS_UNITS = ("atm", "bar", "Pa", "kPa")
_GAS_CELL = rf"[0-9] ?(?:{'|'.join(_GAS_UNITS)})$"
_SAMPLE = 500


@dataclass(frozen=True)
class NumberColumn:
    """``values`` is NaN exactly at the positions in ``problems``, which gives each one's reason.

    Among those, ``limits`` has the number of a cell such as ``<1.8`` (NaN elsewhere), ``denials``
    marks cells such as ``not SC``, and ``blanks`` those such as ``/`` or an empty one.
    """

    values: np.ndarray
    unit: str
    problems: dict[int, str]
    limits: np.ndarray
    denials: np.ndarray
    blanks: np.ndarray

    @property
    def base_unit(self) -> str:
        """K for temperatures and GPa for pressures; anything else as it is."""
        return UNITS[self.unit].base if self.unit in UNITS else self.unit

    def in_base_unit(self) -> "NumberColumn":
        values, limits = (convert(part, self.unit, self.base_unit) for part in (self.values, self.limits))
        return replace(self, values=values, limits=limits, unit=self.base_unit)


def _tidy(cell: str) -> str:
    return cell.strip().translate(_SYMBOLS).removeprefix("'")


def looks_numeric(cell: str) -> bool:
    """A number, or an attempt at one such as ``<1.8`` or ``90-92``."""
    text = _tidy(cell)
    if len(text) > 60:
        return False
    if found := _CELL.fullmatch(text):
        return bool(not found["unit"] or found["gap"] or found["unit"] == "%" or found["unit"] in UNITS)
    return bool(_BOUND.match(text) or _RANGE.fullmatch(text))


def spread_sample(column: pd.Series, size: int = _SAMPLE) -> list[str]:
    """Filled cells from all along a text column."""
    filled = column[column != ""]
    return filled.iloc[:: max(1, len(filled) // size)].tolist()


def is_numeric(column: pd.Series) -> bool:
    if column.dtype == float:
        return True
    if column.iloc[:: max(1, len(column) // _SAMPLE)].str.fullmatch(r"-?[0-9]+(?:[.,][0-9]+)?").mean() > 0.5:
        return True
    cells = [cell for cell in spread_sample(column) if _tidy(cell).lower() not in BLANKS]
    return 2 * sum(map(looks_numeric, cells)) >= len(cells) > 0


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell unmistakably uses for decimals."""
    marks = set()
    for cell in cells:
        if "." in marks and "," not in cell and cell.count(".") < 2:
            continue  # it can only say the same
        if (found := _CELL.fullmatch(_tidy(cell[:60]))) and not _EITHER_WAY.fullmatch(found["digits"]):
            fitting = [mark for mark, style in _STYLES.items() if style.fullmatch(found["digits"])]
            if len(fitting) == 1:
                marks.add(fitting[0])
    return marks


def with_ambient_as_number(pressures: pd.Series, unit: str) -> pd.Series:
    """``ambient`` and ``1 atm`` are 0 among high pressures, and 1 atm among those of a gas."""
    ambient = pressures.str.fullmatch(_AMBIENT, case=False)
    is_gas = unit in _GAS_UNITS or (not unit and pressures[~ambient].str.contains(_GAS_CELL).any())
    return (
        pressures.mask(ambient & ~pressures.str.match("[0-9]"), "1 atm")
        if is_gas
        else pressures.mask(ambient, "0")
    )


def read_numbers(
    column: pd.Series, unit: str, table_marks: set[str], chosen_mark: str | None
) -> NumberColumn:
    """``unit`` is the header's; ``table_marks`` are the decimal marks seen anywhere in the table."""
    if column.dtype == float:
        return _finite(column.to_numpy(copy=True), unit)
    if "," not in ({chosen_mark} if chosen_mark else table_marks):
        try:
            return _finite(pa.array(column).cast(pa.float64()).to_numpy(zero_copy_only=False).copy(), unit)
        except pa.ArrowInvalid:
            pass  # some cell is more than a plain number
    codes, distinct = pd.factorize(column)
    cells = [_tidy(cell) for cell in distinct.tolist()]
    reader = _CellReader(cells, unit, table_marks, chosen_mark)
    readings = [reader.read(cell) for cell in cells]
    values = np.array([math.nan if isinstance(reading, str) else reading for reading in readings])[codes]
    unread = [(i, cells[i]) for i, reading in enumerate(readings) if isinstance(reading, str)]
    limits, denials, blanks = (
        np.full(len(cells), np.nan),
        np.zeros(len(cells), bool),
        np.zeros(len(cells), bool),
    )
    for i, cell in unread:
        limits[i], denials[i] = reader.upper_limit(cell), _DENIAL.fullmatch(cell) is not None
        blanks[i] = cell.lower() in BLANKS and cell.lower() not in _UNKNOWN
    problems = {int(i): str(readings[codes[i]]) for i in np.flatnonzero(np.isnan(values))}
    return NumberColumn(values, reader.unit, problems, limits[codes], denials[codes], blanks[codes])


def _finite(values: np.ndarray, unit: str) -> NumberColumn:
    blanks, bad = np.isnan(values), np.flatnonzero(~np.isfinite(values))
    problems = {int(i): EMPTY if blanks[i] else "is infinite" for i in bad}
    values[bad] = np.nan
    limits, denials = (np.broadcast_to(nothing, len(values)) for nothing in (np.nan, False))
    return NumberColumn(values, unit, problems, limits, denials, blanks)


class _CellReader:
    """Reads one column's cells in the light of the others: their decimal mark and their units."""

    def __init__(self, cells: list[str], unit: str, table_marks: set[str], chosen_mark: str | None) -> None:
        found = [match for cell in cells if len(cell) <= 60 and (match := _CELL.fullmatch(cell))]
        self.chosen_mark = chosen_mark
        self.own_marks = decimal_marks(cells)
        self.marks = self.own_marks or table_marks
        self.has_groups = any(len(re.findall("[.,]", match["digits"])) > 1 for match in found)
        self.has_small_integers = any(re.fullmatch("[0-9]{1,3}", match["digits"]) for match in found)
        self.unit = unit or self._shared_unit({standard_spelling(match["unit"] or "") for match in found})

    @staticmethod
    def _shared_unit(written: set[str]) -> str:
        if len(written) == 1:
            return written.pop()
        bases = {UNITS[unit].base for unit in written if unit in UNITS}
        # Beside bare numbers, a lone "150 kbar" leaves open what the bare ones are.
        if len(bases) == 1 and ("" not in written or bases == {"K"} or bases <= written):
            return bases.pop()
        return ""

    def read(self, cell: str) -> float | str:
        """The number, or why there is none."""
        if cell.lower() in BLANKS:
            return EMPTY
        found = _CELL.fullmatch(cell) if len(cell) <= 60 else None
        if found is None:
            if _BOUND.match(cell):
                return "is a limit or an estimate, not a value"
            if _RANGE.fullmatch(cell):
                return "is a range, not one value"
            return (
                "is infinite" if cell.lower().lstrip("+-") in ("inf", "infinity", "∞") else "is not a number"
            )
        digits = found["digits"]
        marks = [mark for mark, style in _STYLES.items() if style.fullmatch(digits)]
        if not marks:
            return "is not a number"
        mark = self._decide(either[1]) if (either := _EITHER_WAY.fullmatch(digits)) else marks[0]
        if mark is None:
            return "may have a decimal mark or a thousands separator; choose the decimal mark"
        value = float(re.sub(rf"[^-+0-9{mark}]", "", digits).replace(",", ".") + f"e{found['power'] or 0}")
        unit = standard_spelling(found["unit"] or self.unit)
        if unit != self.unit:
            if unit not in UNITS or self.unit not in UNITS or UNITS[unit].base != UNITS[self.unit].base:
                return "has a unit that is not the column's; name the column's unit in its header"
            value = convert(value, unit, self.unit)
        return value if math.isfinite(value) else "is infinite"

    def upper_limit(self, cell: str) -> float:
        """The number in ``<1.8``; NaN for any other cell."""
        found = _UPPER_LIMIT.fullmatch(cell) if len(cell) <= 60 else None
        limit = self.read(found["limit"].strip()) if found else math.nan
        return math.nan if isinstance(limit, str) else limit

    def _decide(self, written: str) -> str | None:
        """The decimal mark behind ``1,234`` or ``1.234``, if the rest of the table settles it."""
        if self.chosen_mark:
            return self.chosen_mark
        if self.marks == {written} or (not self.marks and written == "."):
            return written
        counts = self.has_groups or (self.has_small_integers and not self.own_marks)
        return next(iter(self.marks)) if len(self.marks) == 1 and counts else None
