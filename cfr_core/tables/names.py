"""What a column's header says about it."""

import re
import unicodedata
from functools import lru_cache

from cfr_core.tables.units import UNITS, split_unit, standard_spelling

_TC = re.compile(
    r"(?:^| )t ?c(?: |$)|^tc(?:on|ze|mi|ex|ca|ma|pr|me|ad|el|0$)|crit.*temp|temp.*crit"
    r"|(?:^| )t ?(?:onset|zero|mid\w*|sc)\b"
    r"|(?<!glass )transition t|onset t(?:emp\w*)?$|sprungtemp|критич|临界温度"
)
_FORMULA = re.compile("formula|compos|compound|material|^mat$|formel|формула|化学式|^alloy$|^film$")
_DERIVED = re.compile(
    r"(?:^| )(?:log\d*|ln|sqrt|ratio|slope|dp|change|shift|diff|δ|delta"
    r"|scaled|normali[sz]ed|norm|rounded)(?: |$)"
)
_PRESSURE = re.compile(
    r"^(?:(?:applied|external|ext|hydrostatic|measured) )?p(?: ?(?:app\w*|ext\w*|max|opt|[gmk]pa|[km]?bar))*$"
    r"|pressure|^press?$|druck|давление|压力|圧力"
)
# A pressure that is a result, or that was used to make the sample, is not the one applied to it.
_OTHER_PRESSURE = re.compile(
    r"sound|vapou?r|critical|transition|derivative|coefficient|drop|partial|\bo2\b|oxygen"
)
_PROCESS = re.compile(
    r"anneal|sinter|calcin|quench|aging|ageing|growth|grown|deposit|synthes|substrate|sputter|milling|process"
    r"|heat treat|dwell|hold(?:ing)? time|cooling rate|heating rate|irradiat|fluence|\bdose|thickness|doping"
    r"|\bstrain\b|partial pres|\bp ?o2\b|(?:o2|oxygen) pres|^(?:time|duration)$"
)
_MEASURING = r"(?:(?:test(?:ing)?|meas\w*|applied|external|ext|operating|sample|bath|ambient|at) )*"
_TEMPERATURE = re.compile(
    rf"{_MEASURING}(?:t|temp|temperatur[ea]?|température|температура|温度)(?: (?:meas\w*|test|[kc]))?"
)
_FIELD = re.compile(
    rf"{_MEASURING}(?:(?:magnetic |mag |b |h )?field|freq(?:uency)?|wavelength|strain rate|humidity)"
)
_FIELD_SYMBOL = re.compile(rf"{_MEASURING}(?:[bh]|(?:μ|mu) ?0 ?h)(?: (?:app\w*|ext\w*))?")
_SIGNAL = re.compile(
    r"resist|\b(?:[mμk]?ohms?|[mμk]?ω|r|rho|ρ|rxx|moment|emu|voltage|chi|χ)\b|suscept|magneti[sz]"
)
_RECORD = re.compile(r"sample|batch|id$|\b(?:name|notes?|comments?|remarks?|ref\w*|doi|source|citation)\b")
_OTHER_QUANTITY = re.compile(r"eV\b|W ?/|/ ?[GM]Pa|/ ?T ?c|[<>≤≥]")
_SCALES = {"mk": "mK", "°F": "°F", "F": "°F"} | dict.fromkeys(("C", "oC", "Celsius", "celsius"), "°C")


@lru_cache(4096)
def words(header: str) -> str:
    """The header without its unit, in lower case and without punctuation."""
    return all_words(split_unit(header)[0])


def all_words(header: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", header).lower()))


def mentions_tc(header: str) -> bool:
    return bool(_TC.search(words(header)))


def names_derived(header: str) -> bool:
    """Something computed from another column, such as its logarithm."""
    return bool(_DERIVED.search(words(header)))


def names_tc(header: str) -> bool:
    """Tc itself, not something computed from it."""
    return mentions_tc(header) and not names_derived(header) and not _OTHER_QUANTITY.search(header)


def names_target(header: str) -> bool:
    return words(header) in ("target", "y", "label", "response", "output")


def names_formula(header: str) -> bool:
    return bool(_FORMULA.search(words(header)))


def names_pressure(header: str) -> bool:
    """The pressure on the sample. ``P (wt%)`` and ``P(≥ 77 K)`` are none."""
    said = words(header)
    if not _PRESSURE.search(said) or _OTHER_PRESSURE.search(said) or _PROCESS.search(said):
        return False
    return said != "p" or not split_unit(header)[1] or bool(_unit_within(header, "GPa"))


def names_temperature(header: str) -> bool:
    """The temperature of a measurement: not a melting point, nor ``t (nm)``."""
    unit = split_unit(header)[1]
    is_heat = unit in _SCALES or (unit in UNITS and UNITS[unit].base == "K")
    return bool(_TEMPERATURE.fullmatch(words(header))) and (is_heat or (not unit and header != "t"))


def names_condition(header: str) -> bool:
    """A condition of the measurement other than pressure, such as its temperature or magnetic field."""
    said, unit = words(header), split_unit(header)[1]
    is_field = _FIELD_SYMBOL.fullmatch(said) and unit in ("T", "mT", "Oe", "kOe", "G", "kG", "A/m")
    return names_temperature(header) or bool(is_field or _FIELD.fullmatch(said))


def names_process(header: str) -> bool:
    """How the sample was made, such as an annealing temperature."""
    return bool(_PROCESS.search(words(header)))


def names_signal(text: str) -> bool:
    """What an instrument records as it sweeps the temperature."""
    return bool(_SIGNAL.search(all_words(text)))


def names_record(header: str) -> bool:
    """What identifies or annotates a row: a sample id, a note or a reference."""
    return bool(_RECORD.search(words(header)))


def header_unit(header: str) -> str:
    """A Tc or a pressure may name its unit anywhere, as in ``Tc (mK) onset``.

    A Tc that names none is in K.
    """
    unit = split_unit(header)[1]
    if unit in UNITS:
        return unit
    if names_tc(header):
        return _unit_within(header, "K") or "K"
    if names_temperature(header):
        return _SCALES.get(unit, unit)
    return (_unit_within(header, "GPa") if names_pressure(header) else "") or unit


def _unit_within(header: str, base: str) -> str:
    for token in re.findall(
        r"[°℃A-Za-z]+", re.sub(r"T[\W_]*C(?![a-z])", "", header, count=1, flags=re.IGNORECASE)
    ):
        found = _SCALES.get(token) or standard_spelling(token)
        if (found in UNITS and UNITS[found].base == base) or (found == "°F" and base == "K"):
            return found
    return ""


def stem(header: str) -> str:
    """The header without its unit, wherever that stands."""
    unit = header_unit(header)
    bare = re.sub(rf"[(\[]?(?<![A-Za-z]){re.escape(unit)}(?![A-Za-z])[)\]]?", "", header) if unit else header
    return " ".join(split_unit(header)[0].split() if bare == header else bare.strip(" _/,").split()) or header
