"""What a column's header says about it."""

import re
import unicodedata

from cfr_core.tables.units import UNITS, split_unit

_TC = re.compile(
    r"(?:^| )t ?c(?: |$)|^tc(?:on|ze|mi|ex|ca|ma)|crit.*temp|temp.*crit"
    r"|transition t|sprungtemp|критич|临界温度"
)
_DERIVED = re.compile(r"(?:^| )(?:log\d*|ln|ratio|slope|dp|change|shift|diff|δ|delta)(?: |$)")
_PRESSURE = re.compile("^p$|pressure|^press|druck|давление")
_OTHER_SCALES = {"C": "°C", "deg C": "°C", "k": "K", "F": "°F", "°F": "°F"}


def words(header: str) -> str:
    """The header without its unit, in lower case and without punctuation."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", split_unit(header)[0]).lower()))


def mentions_tc(header: str) -> bool:
    return bool(_TC.search(words(header)))


def names_tc(header: str) -> bool:
    """Tc itself, not something computed from it such as its logarithm."""
    return mentions_tc(header) and not _DERIVED.search(words(header))


def names_target(header: str) -> bool:
    return words(header) in ("target", "y", "label", "response", "output")


def names_pressure(header: str) -> bool:
    return bool(_PRESSURE.search(words(header)))


def header_unit(header: str) -> str:
    """A Tc is in K unless its header names another scale: in ``Tc (onset)`` the bracket is no unit."""
    unit = split_unit(header)[1]
    return unit if unit in UNITS or not names_tc(header) else _OTHER_SCALES.get(unit, "K")
