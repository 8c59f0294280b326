"""A strict formula grammar: anything that would need a guess is refused with its cause."""

import math
import re
from typing import TYPE_CHECKING, TypeAlias

from cfr_core.errors import FormulaError
from cfr_core.formulas.brackets import NUMBER, Amounts, read_bracketed
from cfr_core.formulas.labels import split_label
from cfr_core.formulas.notation import normalise
from cfr_core.formulas.refusals import explain_failure, refuse_lookalikes, refuse_remarks
from cfr_core.formulas.symbols import ATOMIC_NUMBERS

if TYPE_CHECKING:
    from pymatgen.core import Composition

Formula: TypeAlias = "str | Composition"

MAX_FORMULA_LENGTH = 500

_FLAT = re.compile(rf"(?:[A-Z][a-z]?{NUMBER}?)+")
_ELEMENT_AMOUNT = re.compile(rf"([A-Z][a-z]?)({NUMBER})?")
_TRAILING_OFFSET = re.compile(
    r"(?<=[0-9])\s*(?:[-+±]|\+/?-)\s*(?:[xyzdXYZDδΔ]|[dD]elta)(?=$| *\([^()]*\)$| [a-z ]+$)"
)
_UNKNOWN_END = re.compile(r"[A-Z][A-Za-z0-9.]*[0-9][-+][xyzdXYZD]")
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻^]|<sup>|textsuperscript")


def parse_formula(text: Formula) -> dict[str, float]:
    """Read a chemical formula.

    Parameters
    ----------
    text : str or pymatgen.core.Composition
        Plain, Unicode, LaTeX or HTML. A label of the phase, as in ``2H-NbSe2``, is passed over.

    Returns
    -------
    dict
        Amounts by element symbol, in the order written.

    Raises
    ------
    FormulaError
        With the cause, for anything that would need a guess.

    Examples
    --------
    >>> parse_formula("(TaNb)0.5Ti0.5")
    {'Ta': 0.25, 'Nb': 0.25, 'Ti': 0.5}
    """
    if not isinstance(text, str):
        text = formula_text(text)
    if len(text) > MAX_FORMULA_LENGTH:
        raise FormulaError(f"The formula has {len(text):,} characters; the limit is {MAX_FORMULA_LENGTH}.")
    is_flat = _FLAT.fullmatch(text)
    if not is_flat:
        text = _formula_alone(text)
        is_flat = _FLAT.fullmatch(text)
    refuse_lookalikes(text)
    amounts = _read_flat(text) if is_flat else read_bracketed(text)
    if amounts is None or not amounts.keys() <= ATOMIC_NUMBERS.keys():
        raise FormulaError(explain_failure(text))
    if not 0 < sum(amounts.values()) < math.inf:
        raise FormulaError("The amounts add up to no atoms, or to too many. Check the numbers.")
    return amounts if all(amounts.values()) else {symbol: n for symbol, n in amounts.items() if n}


def is_composition(value: object) -> bool:
    """Whether this is a pymatgen Composition, which is known without importing pymatgen."""
    return hasattr(value, "element_composition")


def formula_text(formula: Formula) -> str:
    """A Composition as a text that reads back exactly; anything else that is no text is empty."""
    if isinstance(formula, str) or not is_composition(formula):
        return formula if isinstance(formula, str) else ""
    parts = []
    for species, amount in formula.items():
        element = getattr(species, "element", species)
        # pymatgen gives deuterium the symbol H, and keeps D as its name.
        parts.append(f"{getattr(element, 'name', element.symbol)}{float(amount)!r}".removesuffix(".0"))
    return " ".join(parts)


def phase_label(text: str) -> str:
    """``2H`` for ``2H-NbSe2``; empty for most formulas."""
    is_plain = text.isascii() and text.replace(".", "").isalnum()
    return "" if is_plain else split_label(normalise(text))[1]


def nominal_formula(text: str) -> str:
    """``YBa2Cu3O7-δ`` as ``YBa2Cu3O7``; other texts come back unchanged."""
    if not isinstance(text, str) or len(text) > MAX_FORMULA_LENGTH or _FLAT.fullmatch(text):
        return text
    shortened, found = _TRAILING_OFFSET.subn("", normalise(text))
    return shortened if found and not _SUPERSCRIPT.search(text) else text


def has_nominal_amount(text: str) -> bool:
    """Whether a trailing unknown such as ``-δ`` is all that keeps the text from being a formula."""
    nominal = nominal_formula(text)
    try:
        return nominal != text and bool(parse_formula(nominal))
    except FormulaError:
        return False


def _formula_alone(text: str) -> str:
    if _UNKNOWN_END.fullmatch(text):
        return text  # the commonest refusal holds no markup, label or remark
    if _SUPERSCRIPT.search(text):
        raise FormulaError(
            "Superscripts (charges, isotopes) are not amounts. Remove them, or use subscripts."
        )
    formula = split_label(normalise(text))[0]
    if not formula:
        raise FormulaError("The formula is empty.")
    refuse_remarks(formula)
    return formula


def _read_flat(formula: str) -> Amounts:
    """The fast path for formulas without brackets, which is nearly all of them."""
    amounts: Amounts = {}
    for symbol, amount in _ELEMENT_AMOUNT.findall(formula):
        amounts[symbol] = amounts.get(symbol, 0.0) + (float(amount) if amount else 1.0)
    return amounts
