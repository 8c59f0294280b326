"""Why a text is not a formula, in words that lead to the fix."""

import re

from cfr_core.errors import FormulaError
from cfr_core.formulas.symbols import ATOMIC_NUMBERS

_NICKNAMES = {
    "YBCO": "YBa2Cu3O7",
    "Y123": "YBa2Cu3O7",
    "Y124": "YBa2Cu4O8",
    "BSCCO": "Bi2Sr2CaCu2O8",
    "Bi2201": "Bi2Sr2CuO6",
    "Bi2212": "Bi2Sr2CaCu2O8",
    "Bi2223": "Bi2Sr2Ca2Cu3O10",
    "LSCO": "La1.85Sr0.15CuO4",
    "LBCO": "La1.85Ba0.15CuO4",
    "NCCO": "Nd1.85Ce0.15CuO4",
    "PCCO": "Pr1.85Ce0.15CuO4",
    "BKBO": "Ba0.6K0.4BiO3",
    "HBCCO": "HgBa2Ca2Cu3O8",
    "Hg1201": "HgBa2CuO4",
    "Hg1223": "HgBa2Ca2Cu3O8",
    "TBCCO": "Tl2Ba2Ca2Cu3O10",
    "Tl2201": "Tl2Ba2CuO6",
    "Tl2223": "Tl2Ba2Ca2Cu3O10",
    "Ba122": "BaFe2As2",
}
_NICKNAME = re.compile(
    r"(?:(?P<acronym>(?:RE|[A-Z][a-z]?)BCO|BP?SCCO|BSCO|[HT]BCCO|LSCO|[NPL]CCO|B[KP]BO)(?:[- ]?[0-9.]+)?"
    r"|[A-Z][a-z]?[- ]?(?:[12][1-4]|[0-3][0-9]{2})[1-9]|(?:[A-Z][a-z]?){2}[- ]?[12][0-9]{2}[1-9])"
)
_DOTTED_WATER = re.compile(r"(?<![A-Za-z]0)\.[0-9]*\s*\(?(?:[HD]2O|NH3)\)?$")
# A phase label, an oxidation state or a second cell: "ZrV2 (C15)", "Fe(III)", "Bi III", "NbN<tab>16".
_REMARK = re.compile(
    r"\t|\s[(\[][A-Za-z0-9]*[)\]]$|[(\s](?:II|III|IV|VI{1,3})(?:\)|$)|^[A-Za-z()]+\)[12][0-9]{3}$"
)
_ZERO_FOR_OXYGEN = re.compile(r"Cu[1-4]0[4-9](?:\.[0-9]+)?$")
_UNKNOWN_OFFSET = re.compile(r"[0-9]\s*[-+±]+\s*[0-9.]*([xyzdnXYZDδΔ])")
_PIECE = re.compile(r"[A-Z][a-z]?|[^\W\d_]")
_UNKNOWNS = "xyzXYZδΔ"


def refuse_lookalikes(formula: str) -> None:
    """Refuse texts that fit the grammar but most likely mean something else."""
    if nickname := _NICKNAME.fullmatch(formula):
        example = _NICKNAMES.get(nickname["acronym"] or re.sub("[- ]", "", formula), "YBa2Cu3O7")
        raise FormulaError(f"This is a nickname, not a formula. Write the composition, such as {example}.")
    if formula.endswith("OY"):
        raise FormulaError("The final Y may be an unknown amount of O. Give a number, or Y1 for yttrium.")
    if _REMARK.search(formula):
        raise FormulaError(
            "This seems to hold a remark, such as a phase or an oxidation state. Give the formula alone."
        )
    if "O" not in formula and _ZERO_FOR_OXYGEN.search(formula):
        raise FormulaError("A zero seems to be typed for the letter O, as in Cu307 for Cu3O7. Correct it.")
    if (
        formula.endswith(("2O", "2O)", "NH3", "NH3)"))
        and "*" not in formula
        and _DOTTED_WATER.search(formula)
    ):
        raise FormulaError(
            "Ambiguous: the full stop may be a decimal point or may add water. For a hydrate write · or *, "
            "as in CuSO4·5H2O; otherwise give the last O its amount."
        )


def explain_failure(formula: str) -> str:
    if offset := _UNKNOWN_OFFSET.search(formula):
        return f"The amount {offset[1]} is unknown. Replace it with a number."
    if "," in formula:
        return "The shares of the elements separated by a comma are missing. Give them, as in La0.5Y0.5H10."
    strangers = [piece for piece in _PIECE.findall(formula) if piece not in ATOMIC_NUMBERS]
    if strangers:
        stranger = strangers[0]
        if stranger[-1] in _UNKNOWNS and (len(stranger) == 1 or stranger[0] in ATOMIC_NUMBERS):
            cause = f"The amount {stranger[-1]} is unknown. Replace it with a number."
        else:
            cause = f"{stranger} is not one of the elements from H to Lr."
        suggestion = _recase(formula)
        if suggestion and (formula.islower() or cause.endswith("Lr.")):
            return f"Letter case matters in element symbols. Did you mean {suggestion}?"
        return cause
    if sum(map(formula.count, "([{")) != sum(map(formula.count, ")]}")):
        return "The brackets do not match."
    if stray := re.search(r"[^A-Za-z0-9.()\[\]{}*\s]", formula):
        return f"The character {stray[0]} does not belong in a formula. Give elements and amounts only."
    return "A number or bracket is out of place. Write each element followed by its amount, as in MgB2."


def _recase(formula: str) -> str | None:
    words = re.split("([A-Za-z]+)", formula)
    spelled = [_spell(word) if position % 2 else word for position, word in enumerate(words)]
    return None if None in spelled or not formula.isascii() else "".join(filter(None, spelled))


def _spell(letters: str) -> str | None:
    """Split letters into element symbols, two-letter ones first."""
    endings: dict[int, str] = {len(letters): ""}
    for start in reversed(range(len(letters))):
        for end in (start + 2, start + 1):
            symbol = letters[start:end].capitalize()
            if end in endings and symbol in ATOMIC_NUMBERS:
                endings.setdefault(start, symbol + endings[end])
    return endings.get(0)
