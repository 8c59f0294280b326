"""Formulas as chemists write them."""

import re

_AMOUNT = re.compile(r"(?<=[A-Za-z)\]}])\d+(?:\.\d+)?")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def subscripted(formula: str) -> str:
    """``MgB2`` as ``MgB₂``. Plain Unicode, so it needs no markup and parses again."""
    return _AMOUNT.sub(lambda amount: amount[0].translate(_SUBSCRIPTS), formula)
