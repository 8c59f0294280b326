"""Formulas as chemists write them."""

import re

import numpy as np

from cfr_core.formulas.labels import split_label
from cfr_core.formulas.notation import without_markup

_AMOUNT = re.compile(
    r"(?<=[A-Za-z)\]}])(?P<number>\d+/\d+|\.\d+|\d+(?:[.,]\d+)?(?P<power>[eE]-\d+)?)"
    r"(?P<rest>\(\d\d?\)|[-+−][xδ](?![a-z])|(?=[-+−±₊₋]))?"
)
_SUBSCRIPTS = str.maketrans("0123456789+-−x(),", "₀₁₂₃₄₅₆₇₈₉₊₋₋ₓ₍₎.")
_SPACED = re.compile(r"(?:[A-Z][a-z]?[\d.]* )+[A-Z][a-z]?[\d.]*")


def subscripted(formula: str) -> str:
    """``Mg1B2`` as ``MgB₂``: plain Unicode, which needs no markup and parses again.

    A label of the phase stays as it is, and so do any lines after the first.
    """
    text, newline, later = formula.partition("\n")
    text = text.replace(" ", "") if _SPACED.fullmatch(text) and not split_label(text)[1] else text
    core = text if text.isalnum() else split_label(text := without_markup(text))[0]
    before, _, after = text.partition(core) if core else (text, "", "")
    # A final OY would read as an unknown amount of oxygen.
    shown = _AMOUNT.sub(_subscript, core) + ("₁" if core.endswith(("OY1", "O1Y1", "O1Y")) else "")
    return before + shown + after + newline + later


def _subscript(amount: re.Match[str]) -> str:
    number = (
        np.format_float_positional(float(amount["number"].replace(",", ".")))
        if amount["power"]
        else amount["number"]
    )
    if amount["rest"] is None:
        number = re.sub(r"\.0+$", "", number)
        number = "" if number == "1" else number
    return (number + (amount["rest"] or "")).translate(_SUBSCRIPTS)
