"""Formulas with brackets, fractions and adducts. In alloy notation, a bracket shares its amount."""

import math
import re
from typing import NamedTuple

from cfr_core.errors import FormulaError
from cfr_core.formulas.symbols import METALS

Amounts = dict[str, float]

NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_AMOUNT = rf"[0-9]{{1,2}}/[0-9]{{1,2}}(?![0-9.])|{NUMBER}(?:[eE][-+][0-9]{{1,3}})?"
_TOKEN = re.compile(rf"\s*(?:([(\[{{])|([A-Z][a-z]?|[)\]}}])\s*({_AMOUNT})?)")
_LEADING_AMOUNT = re.compile(rf"\s*({_AMOUNT})?")
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_UNCERTAINTY = re.compile(r"(\.[0-9]+)(?:\([0-9]{1,2}\)| ?± ?0\.[0-9]+)")
_LISTED_SHARES = re.compile(rf"[(\[](?:[A-Z][a-z]?(?:{_AMOUNT}) ?, ?)+[A-Z][a-z]?(?:{_AMOUNT})[)\]]")
_SIGNED_LETTER = re.compile(r"[-+][^\W\d]")
_CAGE = re.compile(r"@(?=\(?C[0-9]{2})")
_GLASS_FORMERS = frozenset({"B", "C", "Si", "P", "Ge"})
# Elements that replace each other on one site, so that a bracket of them is no molecule.
_ALIKE = (
    METALS,
    {"S", "Se", "Te"},
    {"P", "As", "Sb", "Bi"},
    {"Cl", "Br", "I"},
    {"Al", "Ga", "Si", "Ge", "Sn"},
)


class _Part(NamedTuple):
    """An element or a bracket. ``is_bare`` marks a bracket of elements that have no amounts."""

    amounts: Amounts
    multiple: float | None
    is_bracket: bool = False
    is_bare: bool = False


def read_bracketed(formula: str) -> Amounts | None:
    """The amounts, or None if the text does not fit the grammar. Raises FormulaError if it is ambiguous."""
    if _SIGNED_LETTER.search(formula):
        return None  # spares the work on the commonest refusal, O7-x
    formula = _CAGE.sub("", _UNCERTAINTY.sub(r"\1", formula))
    formula = _LISTED_SHARES.sub(lambda listed: listed[0].replace(",", ""), formula)
    total: Amounts = {}
    for adduct in formula.split("*"):
        multiple = _LEADING_AMOUNT.match(adduct) if "*" in formula else None
        amounts = _read_adduct(adduct[multiple.end() if multiple else 0 :].strip())
        if not amounts:
            return None
        _add(total, amounts, _value(multiple[1]) if multiple else None)
    return total


def _read_adduct(text: str) -> Amounts | None:
    levels: list[tuple[str, list[_Part]]] = [("", [])]
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        if token is None:
            return None
        opener, item, amount = token.groups()
        if opener:
            levels.append((opener, []))
        elif item in _OPENER_OF:
            opened_with, inner = levels.pop()
            if opened_with != _OPENER_OF[item] or not inner:
                return None
            is_bare = all(part.multiple is None and not part.is_bracket for part in inner)
            levels[-1][1].append(_Part(_sum(inner), _value(amount), True, is_bare))
        else:
            levels[-1][1].append(_Part({item: 1.0}, _value(amount)))
        position = token.end()
    return _sum(levels[0][1]) if len(levels) == 1 else None


def _value(amount: str | None) -> float | None:
    if not amount or "/" not in amount:
        return float(amount) if amount else None
    above, below = map(int, amount.split("/"))
    if math.gcd(above, below) > 1 or not 1 < below <= 24:
        raise FormulaError(f"{amount} looks like a ratio. Give each element its amount, as in Pb0.6Sn0.4.")
    return above / below


def _sum(parts: list[_Part]) -> Amounts:
    outer = sum(1 if part.multiple is None else part.multiple for part in parts)
    is_percent = abs(outer - 100) <= 1.5
    is_whole = len(parts) > 1 and (is_percent or abs(outer - 1) <= 0.015)
    is_alloy = is_whole and any(map(_is_alloy, parts))
    is_glass = is_percent and sum(part.is_bracket for part in parts) == 1
    total: Amounts = {}
    for part in parts:
        size, is_glass_formers = sum(part.amounts.values()), part.amounts.keys() <= _GLASS_FORMERS
        multiple = part.multiple
        if is_alloy and (_is_alloy(part) or (part.is_bare and is_glass_formers)):
            multiple = (1 if multiple is None else multiple) / size
        elif part.is_bare and len(parts) > 1 and (_is_site(part, parts) or (is_glass and is_glass_formers)):
            raise FormulaError(_ambiguity(part))
        _add(total, part.amounts, multiple)
    return total


def _is_alloy(part: _Part) -> bool:
    """(TaNb), (FeCoNiSi), or (Zr55Cu45) with its own percentages."""
    metals = len(part.amounts.keys() & METALS)
    if not part.is_bare:
        return part.is_bracket and metals > 0 and abs(sum(part.amounts.values()) - 100) <= 1.5
    return metals > 1 and part.amounts.keys() - METALS <= _GLASS_FORMERS


def _is_site(part: _Part, parts: list[_Part]) -> bool:
    """Whether a bare bracket may list the elements that share a site, as in Ba(FeCo)2As2."""
    if len(part.amounts) == 1:
        return True
    # Databases factor out the last two elements of any compound: Ba(TlHg)2 is BaTl2Hg2. Mg32(AlZn)49 is not.
    is_factored = part is parts[-1] and len(part.amounts) == 2 and (part.multiple or 0) in range(2, 13)
    if is_factored and not any(other.is_bracket for other in parts[:-1]):
        return False
    return any(part.amounts.keys() <= alike for alike in _ALIKE)


def _ambiguity(part: _Part) -> str:
    inside, *others = part.amounts
    if not others:
        return f"({inside}) may be a dopant or a remark. Give its amount without the bracket, or remove it."
    example = "".join(f"{symbol}{1 / len(part.amounts):.3g}" for symbol in part.amounts)
    return (
        f"Ambiguous: the elements in ({''.join(part.amounts)}) may share the amount, or each have all of it. "
        f"Give their amounts, as in ({example})."
    )


def _add(total: Amounts, amounts: Amounts, multiple: float | None) -> None:
    for symbol, amount in amounts.items():
        total[symbol] = total.get(symbol, 0.0) + amount * (1 if multiple is None else multiple)
