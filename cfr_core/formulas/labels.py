"""Labels of a phase or polymorph beside a formula: 2H-NbSe2, Fm-3m LaH10, ZrV2(C15)."""

import re

from cfr_core.formulas.symbols import ATOMIC_NUMBERS

NICKNAME = (
    r"(?P<acronym>(?:RE|[A-Z][a-z]?)BCO|BP?SCCO|BSCO|[HT]BCCO|LSCO|[NPL]CCO|B[KP]BO)(?:[- ]?[0-9.]+)?"
    # The digits count cations. B105, C120 and Si136 are real: those elements form cages.
    r"|(?!(?:[BCPS]|Si|Ge|Sn)[0-9]{3}$)[A-Z][a-z]?[- ]?(?:[12][1-4]|[0-3][0-9]{2})[1-9]"
    r"|(?:[A-Z][a-z]?){2}[- ]?[12][0-9]{2}[1-9]"
)
_SPACE_GROUP = (
    r"[PFI][admn]-?3[cdmn]?|[PABCIF][abcdemn]{2}(?:[abcdemn]|2_?1?)|[PC]c"
    r"|[PCIFR]-?[1-6](?:_?[1-5]){0,5}(?:/[abcemn])?[abcdmn12]{0,2}"
)
_STRUKTURBERICHT = (
    r"A[1-9][0-9]?|B[1-4]|B20|B8_?[12]|C1b?|C11b|C1[456]b?|C3[26]|C40|[DEL][0-9]_?[0-9a-z]{1,2}"
)
_WORD = (
    r"(?i:[bf]c[ct]|d?hcp|cubic|(?:tetra|hexa|tri)gonal|ortho(?:rhombic)?|(?:mono|tri)clinic|rhombohedral"
    r"|amorphous|(?:thin )?film|bulk|(?:single |poly)crystal(?:line)?|monolayer)"
)
_GREEK = r"[α-ω]'{0,2}[0-9]?|(?i:alpha|beta|gamma|delta|epsilon|kappa|lambda|sigma|omega|theta|chi)'{0,2}"
_POLYTYPE = r"[1-9][0-9]?[HTRM][a-d]?'{0,3}|T[d'*]"
_ROMAN = "II|III|IV|VI{1,3}"
_STRUCTURE = f"{_WORD}|{_SPACE_GROUP}|{_STRUKTURBERICHT}"

_PREFIX = re.compile(
    rf"(?P<label>{_STRUCTURE}|{_GREEK}|{_POLYTYPE}|(?:[achmotw]|[HL][TP])(?=-))(?P<gap> ?- ?| +|(?<=[α-ω]))"
    r"(?P<formula>[A-Z(\[].*)"
)
_BRACKETED = re.compile(
    rf"(?P<formula>.+?) *[(\[] *(?P<label>{_STRUCTURE}|(?!δ|delta)(?:{_GREEK})|{_POLYTYPE}|{_ROMAN}|[HL][TP]"
    rf"|{NICKNAME}|[0-3][0-9]{{2,3}})(?: (?:phase|type))? *[)\]]"
)
_SUFFIX = re.compile(rf"(?P<formula>.+?)(?: ?- ?| +)(?P<label>{_WORD}|{_SPACE_GROUP}|{_ROMAN})")
_ATOMS = re.compile(r"([A-Z][a-z]?)[0-9.]*")


def split_label(text: str) -> tuple[str, str]:
    """A normalised text as its formula and its label, which may be empty."""
    before = after = ""
    if (found := _PREFIX.fullmatch(text)) and _is_prefix(found["label"], found["gap"], found["formula"]):
        text, before = found["formula"], found["label"]
    if found := _BRACKETED.fullmatch(text):
        # Mg(B2) and Y2Br2(C2) may be all atoms.
        if not (_is_group(found["label"]) or (_is_atoms(found["label"]) and _is_atoms(found["formula"]))):
            text, after = found["formula"], found["label"]
    elif (found := _SUFFIX.fullmatch(text)) and not _is_atoms(found["label"]):
        text, after = found["formula"], found["label"]
    return text, f"{before} {after}".strip()


def _is_atoms(text: str) -> bool:
    found = _ATOMS.fullmatch(text)
    return bool(found and found[1] in ATOMIC_NUMBERS)


def _is_group(label: str) -> bool:
    """Groups such as (C2) and (P4), which only happen to spell a space group."""
    return _is_atoms(label) and not re.fullmatch(f"{_STRUKTURBERICHT}|{NICKNAME}", label)


def _is_prefix(label: str, gap: str, formula: str) -> bool:
    """``C15-ZrV2`` and ``C15 ZrV2`` have a label, but ``B2 Mg`` and ``C16 H10`` are spaced formulas."""
    if not _is_atoms(label):
        return True
    is_compound = " " not in formula and not _ATOMS.fullmatch(formula)
    return is_compound and ("-" in gap or (len(label) > 2 and not _is_group(label)))
