"""What a column's header says about it."""

import re
import unicodedata

from cfr_core.tables.units import UNITS, split_unit, standard_spelling

_TC = re.compile(
    r"(?:^| )t ?c(?: |$)|^tc(?:on|ze|mi|ex|ca|ma)|crit.*temp|temp.*crit"
    r"|transition t|sprungtemp|критич|临界温度"
)
_FORMULA = re.compile("formula|compos|compound|material|^mat$|formel|формула|化学式")
_DERIVED = re.compile(r"(?:^| )(?:log\d*|ln|ratio|slope|dp|change|shift|diff|δ|delta|tc0)(?: |$)")
_PRESSURE = re.compile("^p$|^p (?:[gmk]pa|[km]?bar)|pressure|^press$|druck|давление")
_RECORD = re.compile(r"sample|batch|id$|\b(?:name|notes?|comments?|remarks?|ref\w*|doi|source|citation)\b")
_OTHER_QUANTITY = re.compile(r"eV\b|W ?/|/ ?[GM]Pa")
_SCALES = {"mk": "mK", "°F": "°F", "F": "°F"} | dict.fromkeys(("C", "oC", "Celsius", "celsius"), "°C")


def words(header: str) -> str:
    """The header without its unit, in lower case and without punctuation."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", split_unit(header)[0]).lower()))


def mentions_tc(header: str) -> bool:
    return bool(_TC.search(words(header)))


def names_tc(header: str) -> bool:
    """Tc itself, not something computed from it such as its logarithm."""
    return mentions_tc(header) and not _DERIVED.search(words(header)) and not _OTHER_QUANTITY.search(header)


def names_target(header: str) -> bool:
    return words(header) in ("target", "y", "label", "response", "output")


def names_formula(header: str) -> bool:
    return bool(_FORMULA.search(words(header)))


def names_pressure(header: str) -> bool:
    return bool(_PRESSURE.search(words(header)))


def names_record(header: str) -> bool:
    """What identifies or annotates a row: a sample id, a note or a reference."""
    return bool(_RECORD.search(words(header)))


def header_unit(header: str) -> str:
    """A Tc or a pressure may name its unit anywhere, as in ``Tc (mK) onset``.

    A Tc that names none is in K.
    """
    unit = split_unit(header)[1]
    if unit in UNITS or not (names_tc(header) or names_pressure(header)):
        return unit
    base = "K" if names_tc(header) else "GPa"
    for token in re.findall(r"[°℃A-Za-z]+", re.sub(r"^T[\W_]*C", "", header, flags=re.IGNORECASE)):
        found = _SCALES.get(token) or standard_spelling(token)
        if (found in UNITS and UNITS[found].base == base) or (found == "°F" and base == "K"):
            return found
    return "K" if base == "K" else unit


def stem(header: str) -> str:
    """The header without its unit, wherever that stands."""
    unit = header_unit(header)
    bare = re.sub(rf"[(\[]?(?<![A-Za-z]){re.escape(unit)}(?![A-Za-z])[)\]]?", "", header) if unit else header
    return " ".join(split_unit(header)[0].split() if bare == header else bare.strip(" _/,").split()) or header
