"""Temperature and pressure units, in headers and in cells."""

import re
from typing import NamedTuple, TypeVar

import numpy as np

Values = TypeVar("Values", float, np.ndarray)


class Unit(NamedTuple):
    """``value * scale + offset`` is in the base unit."""

    base: str
    scale: float
    offset: float = 0.0


UNITS = {
    "K": Unit("K", 1),
    "mK": Unit("K", 1e-3),
    "°C": Unit("K", 1, 273.15),
    "GPa": Unit("GPa", 1),
    "TPa": Unit("GPa", 1e3),
    "MPa": Unit("GPa", 1e-3),
    "kPa": Unit("GPa", 1e-6),
    "Pa": Unit("GPa", 1e-9),
    "Mbar": Unit("GPa", 100),
    "kbar": Unit("GPa", 0.1),
    "bar": Unit("GPa", 1e-4),
    "atm": Unit("GPa", 1.01325e-4),
}
# Letter case is forgiven only where it cannot change the meaning: mbar is not Mbar.
_SPELLINGS = {"gpa": "GPa", "kbar": "kbar", "kb": "kbar", "kelvin": "K", "degc": "°C", "℃": "°C", "ºc": "°C"}
_BRACKETED = re.compile(r"[(\[（]\s*(?:in )?([^()\[\]（）]{1,12}?)\s*[)\]）](?: #\d+)?$")
_SUFFIX = re.compile(r"[\s_/,]([^\s_/,]+)$")


def standard_spelling(text: str) -> str:
    return _SPELLINGS.get(text.lower(), text)


def is_unit(cell: str) -> bool:
    """Whether a cell could sit in a row of units under the header."""
    cell = cell.strip()
    return cell in ("", "-") or standard_spelling(cell) in UNITS or bool(_BRACKETED.fullmatch(cell))


def split_unit(header: str) -> tuple[str, str]:
    """``Tc [K]`` as ``("Tc", "K")`` and ``pressure_kbar`` as ``("pressure", "kbar")``."""
    if found := _BRACKETED.search(header):
        return header[: found.start()].strip() or header, standard_spelling(found[1])
    if found := _SUFFIX.search(header):
        unit = standard_spelling({"k": "K", "mk": "mK"}.get(found[1], found[1]))
        if unit in UNITS:
            return header[: found.start()].removesuffix(" in").strip(" /,") or header, unit
    return header, ""


def convert(value: Values, source: str, target: str) -> Values:
    if source == target:
        return value
    one, other = UNITS[source], UNITS[target]
    return (value * one.scale + one.offset - other.offset) / other.scale
