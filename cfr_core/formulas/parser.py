"""A strict formula grammar: anything that would need a guess is refused with its cause."""

import math
import re
import unicodedata

from cfr_core.errors import FormulaError
from cfr_core.formulas.refusals import explain_failure, refuse_lookalikes
from cfr_core.formulas.symbols import ATOMIC_NUMBERS

MAX_FORMULA_LENGTH = 500

_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_FLAT = re.compile(rf"(?:[A-Z][a-z]?{_NUMBER}?)+")
_ELEMENT_AMOUNT = re.compile(rf"([A-Z][a-z]?)({_NUMBER})?")
_TOKEN = re.compile(rf"\s*(?:([(\[{{])|([A-Z][a-z]?|[)\]}}])\s*({_NUMBER})?)")
_LEADING_AMOUNT = re.compile(rf"\s*({_NUMBER})?")
_TRAILING_OFFSET = re.compile(r"(?<=[0-9])\s*(?:[-+±]|\+/?-)\s*(?:[xyzdXYZDδΔ]|[dD]elta)$")
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻]")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_PUNCTUATION = str.maketrans(
    dict.fromkeys("·•∙⋅・", "*") | dict.fromkeys("−–—‐", "-") | dict.fromkeys("\u200b\ufeff", "")
)


def parse_formula(text: str) -> dict[str, float]:
    """Amounts by element symbol, in the order written. Raises FormulaError."""
    if not isinstance(text, str) or not text.strip():
        raise FormulaError("The formula is empty.")
    if len(text) > MAX_FORMULA_LENGTH:
        raise FormulaError(f"The formula has {len(text):,} characters; the limit is {MAX_FORMULA_LENGTH}.")
    if not text.isascii() and _SUPERSCRIPT.search(text):
        raise FormulaError(
            "Superscripts (charges, isotopes) are not amounts. Remove them, or use subscripts."
        )
    formula = normalise(text)
    refuse_lookalikes(formula)
    amounts = _read_flat(formula) if _FLAT.fullmatch(formula) else _read_with_adducts(formula)
    if amounts is None or not amounts.keys() <= ATOMIC_NUMBERS.keys():
        raise FormulaError(explain_failure(formula))
    if not 0 < sum(amounts.values()) < math.inf:
        raise FormulaError("The amounts add up to no atoms, or to too many. Check the numbers.")
    return {symbol: amount for symbol, amount in amounts.items() if amount > 0}


def nominal_formula(text: str) -> str:
    """``YBa2Cu3O7-δ`` as ``YBa2Cu3O7``; other texts come back unchanged."""
    shortened, found = _TRAILING_OFFSET.subn("", normalise(text))
    return shortened if found else text


def has_nominal_amount(text: str) -> bool:
    """Whether a trailing unknown such as ``-δ`` is all that keeps the text from being a formula."""
    nominal = nominal_formula(text)
    try:
        return nominal != text and bool(parse_formula(nominal))
    except FormulaError:
        return False


def normalise(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    return (_DECIMAL_COMMA.sub(".", text) if "," in text else text).strip()


def _read_flat(formula: str) -> dict[str, float]:
    """The fast path for formulas without brackets, which is nearly all of them."""
    amounts: dict[str, float] = {}
    for symbol, amount in _ELEMENT_AMOUNT.findall(formula):
        amounts[symbol] = amounts.get(symbol, 0.0) + (float(amount) if amount else 1.0)
    return amounts


def _read_with_adducts(formula: str) -> dict[str, float] | None:
    total: dict[str, float] = {}
    for position, part in enumerate(formula.split("*")):
        multiple = _LEADING_AMOUNT.match(part) if position else None
        amounts = _read_bracketed(part[multiple.end() if multiple else 0 :].strip())
        if not amounts:
            return None
        _add(total, amounts, multiple[1] if multiple else None)
    return total


def _read_bracketed(part: str) -> dict[str, float] | None:
    levels: list[tuple[str, dict[str, float]]] = [("", {})]
    position = 0
    while position < len(part):
        token = _TOKEN.match(part, position)
        if token is None:
            return None
        opener, item, amount = token.groups()
        if opener:
            levels.append((opener, {}))
        elif item in _OPENER_OF:
            opened_with, inner = levels.pop()
            if opened_with != _OPENER_OF[item] or not inner:
                return None
            _add(levels[-1][1], inner, amount)
        else:
            _add(levels[-1][1], {item: 1.0}, amount)
        position = token.end()
    return levels[0][1] if len(levels) == 1 else None


def _add(total: dict[str, float], amounts: dict[str, float], multiple: str | None) -> None:
    for symbol, amount in amounts.items():
        total[symbol] = total.get(symbol, 0.0) + amount * float(multiple or 1)
