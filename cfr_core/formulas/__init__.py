"""Chemical formulas: strict parsing, batches of compositions and display."""

from cfr_core.formulas.compositions import Compositions, parse_each, parse_formulas
from cfr_core.formulas.display import subscripted
from cfr_core.formulas.parser import has_nominal_amount, nominal_formula, parse_formula
from cfr_core.formulas.symbols import ATOMIC_NUMBERS, SYMBOLS

__all__ = [
    "ATOMIC_NUMBERS",
    "SYMBOLS",
    "Compositions",
    "has_nominal_amount",
    "nominal_formula",
    "parse_each",
    "parse_formula",
    "parse_formulas",
    "subscripted",
]
