"""Why a text is not a formula, in words that lead to the fix."""

import re

from cfr_core.errors import FormulaError
from cfr_core.formulas.labels import NICKNAME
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
_NICKNAME = re.compile(NICKNAME)
_DOTTED_WATER = re.compile(r"(?<![A-Za-z]0)\.[0-9]*\s*\(?(?:[HD]2O|NH3)\)?$")
# In Al2O3.2SiO2, the anion before the full stop comes again after it.
_DOTTED_ADDUCT = re.compile(r"[^.]*(O|S|F|Cl|Br|I)(?:[1-9][0-9]?)?\.[1-9][0-9]?[A-Z(][^.]*\1(?![a-z])")
_ZERO_FOR_OXYGEN = re.compile(
    r"(?<=[A-Za-z)])0(?=[0-9])|(?<=[A-Za-z)][1-9])(?<![BCH].)0(?=[1-9][0-9]?(?:\.[0-9]+)?$)"
)
# Most formulas have none of these, and are spared the slower checks.
_SUSPECT = re.compile(r"[^.0-9][1-9]?0[0-9]|[OSFlrI][1-9]?[0-9]?(?<![A-Za-z]0)\.[0-9]*[A-Z(]")
# An oxidation state, a second cell, or a final bracket that holds a word, an acronym or a structure type.
_REMARK = re.compile(
    r"\t|[(\s](?:II|III|IV|VI{1,3})(?:\)|$)|^[A-Za-z()]+\)[12][0-9]{3}$|\s[(\[][^()]*[)\]]$"
    r"|.[(\[](?:[BC][1-5]?[0-9]|(?![OSN][HD]\)|[CN][NO]\)|S?[CN][CN][SO]?\)|COOH)[A-Z]{2,})[)\]]$"
    r"|^[^()]+\((?:NaCl|CsCl|NiAs|CaF2|AlB2|Mg(?:Cu|Zn|Ni)2|AuCu3|Cu3Au|Cr3Si|CaCu5|ThCr2Si2|[A-Z][a-z]{2,})\)$"
    r"|(?:^|[(\s])(?![xyzd](?![a-z]))[a-z]{3}"
)
_COMPOUND = r"(?:[A-Z][a-z]?[0-9.]*){2,}"
_SEVERAL = re.compile(rf"{_COMPOUND}(?: +{_COMPOUND})+")
_NUMBERS = re.compile(r"[0-9]+\.?[0-9]*")
_UNKNOWN_OFFSET = re.compile(r"[0-9]\s*[-+±]+\s*[0-9.]*([xyzdnXYZDδΔ])")
_PIECE = re.compile(r"[A-Z][a-z]?|[^\W\d_]")
ONE_OR_SEVERAL = "Is this one compound or several? Put commas between compounds, and no spaces within one."
_DOTTED = (
    "Ambiguous: the full stop may be a decimal point or may join two compounds. To join them write · or *, "
    "as in CuSO4·5H2O; otherwise give each element once, with its amount."
)
_UNKNOWNS = "xyzXYZδΔ"


def refuse_lookalikes(formula: str) -> None:
    """Refuse texts that fit the grammar but most likely mean something else."""
    if nickname := _NICKNAME.fullmatch(formula):
        example = _NICKNAMES.get(nickname["acronym"] or re.sub("[- ]", "", formula), "YBa2Cu3O7")
        raise FormulaError(f"This is a nickname, not a formula. Write the composition, such as {example}.")
    if formula.endswith("OY"):
        raise FormulaError(
            "The oxygen content Y is unknown. Replace it with a number, or write Y1 for yttrium."
        )
    if _SUSPECT.search(formula):
        _refuse_typed_zero(formula)
        if _DOTTED_ADDUCT.match(formula):
            raise FormulaError(_DOTTED)
    if (
        formula.endswith(("2O", "2O)", "NH3", "NH3)"))
        and "*" not in formula
        and _DOTTED_WATER.search(formula)
    ):
        raise FormulaError(_DOTTED)


def refuse_remarks(formula: str) -> None:
    """Refuse words and second formulas, whose letters would count as atoms."""
    if not formula.islower() and _REMARK.search(formula):
        raise FormulaError(
            "This seems to hold a remark, such as a dopant or an oxidation state. Give the formula alone."
        )
    if _SEVERAL.fullmatch(formula):
        raise FormulaError(ONE_OR_SEVERAL)


def _refuse_typed_zero(formula: str) -> None:
    """No amount starts with 0, and no small formula ends in 307. Ni512Zr204 and Nb95Zr05 are alloys."""
    zero = _ZERO_FOR_OXYGEN.search(formula)
    amounts = list(map(float, _NUMBERS.findall(formula)))
    if zero is None or (
        len(amounts) == sum(map(str.isupper, formula)) > 1 and round(sum(amounts), 6) in (1, 100)
    ):
        return
    is_inside = formula[zero.start() - 1].isdigit()
    if re.search("O(?!s)", formula):
        if not is_inside:
            raise FormulaError(
                "An amount starts with a zero. Is a decimal point missing, or is it the letter O?"
            )
    elif not is_inside or max(amounts[:-1], default=0) < 10:
        meant = f"{formula[: zero.start()]}O{formula[zero.end() :]}"
        raise FormulaError(f"A zero seems to be typed for the letter O. Did you mean {meant}?")


def explain_failure(formula: str) -> str:
    if formula.islower() and (nickname := _NICKNAME.fullmatch(formula.upper())) and nickname["acronym"]:
        refuse_lookalikes(formula.upper())
    if offset := _UNKNOWN_OFFSET.search(formula):
        return f"The amount {offset[1]} is unknown. Replace it with a number."
    if "," in re.sub(r"[(\[][^()]*[)\]]", "", formula):
        return "A comma separates compounds. Give one formula in each row."
    if "," in formula:
        return "The shares of the elements separated by a comma are missing. Give them, as in La0.5Y0.5H10."
    strangers = [piece for piece in _PIECE.findall(formula) if piece not in ATOMIC_NUMBERS]
    if strangers:
        stranger = strangers[0]
        if stranger[-1] in _UNKNOWNS and (len(stranger) == 1 or stranger[0] in ATOMIC_NUMBERS):
            cause = f"The amount {stranger[-1]} is unknown. Replace it with a number."
        else:
            cause = f"{stranger} is not one of the elements from H to Lr."
        if (formula.islower() or cause.endswith("Lr.")) and (suggestion := _recase(formula)):
            return f"Letter case matters in element symbols. Did you mean {suggestion}?"
        return cause
    if sum(map(formula.count, "([{")) != sum(map(formula.count, ")]}")):
        return "The brackets do not match."
    if stray := re.search(r"[^A-Za-z0-9.()\[\]{}*\s]", formula):
        return f"The character {stray[0]} does not belong in a formula. Give elements and amounts only."
    return "A number or bracket is out of place. Write each element followed by its amount, as in MgB2."


def _recase(formula: str) -> str | None:
    """The formula in the right letter case, unless that would turn a remark into atoms."""
    words = re.split("([A-Za-z]+)", formula)
    spelled = [_spell(word) if position % 2 else word for position, word in enumerate(words)]
    if None in spelled or not re.fullmatch(r"[A-Za-z0-9.]+(?:\([A-Za-z0-9.]+\)[0-9][A-Za-z0-9.]*)?", formula):
        return None
    meant = "".join(filter(None, spelled))
    changed = [i for i, (old, new) in enumerate(zip(formula, meant, strict=True)) if old != new]
    is_one_slip = len(changed) == 1 and not re.search("[0-9][a-z]+$", formula)
    return meant if formula.islower() or formula.isupper() or is_one_slip else None


def _spell(letters: str) -> str | None:
    """Split letters into element symbols, two-letter ones first."""
    endings: dict[int, str] = {len(letters): ""}
    for start in reversed(range(len(letters))):
        for end in (start + 2, start + 1):
            symbol = letters[start:end].capitalize()
            if end in endings and symbol in ATOMIC_NUMBERS:
                endings.setdefault(start, symbol + endings[end])
    return endings.get(0)
