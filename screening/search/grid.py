"""The paper's grid: 4,851 compositions in 1% steps for each pair of elements from He to Th."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from cfr_core.errors import InputError
from cfr_core.formulas import ATOMIC_NUMBERS, SYMBOLS

PAPER_ELEMENTS = tuple(SYMBOLS[2:91])
PAPER_PRESSURES = (100.0, 200.0, 300.0)
_BAND_ROWS = 8


def _ordered_points() -> np.ndarray:
    """Bands of eight hydrogen fractions, each swept by A:B, so that any 64 points in a row lie close.

    A split then cuts through few of the kernel's 64-point tiles.
    """
    a, b = np.array([(a, b) for a in range(1, 99) for b in range(1, 100 - a)]).T
    band = (a + b - 4) // _BAND_ROWS
    sweep = np.where(band % 2, a, b) / (a + b)
    return np.column_stack([a, b, 100 - a - b])[np.lexsort([a + b, sweep, band])]


# Atomic percent of A, B and H at each point. A is the element of lower atomic number.
PERCENTS = _ordered_points()
# The same as smallest whole numbers: Ca5Ti5H90 is CaTiH18.
REDUCED = PERCENTS // np.gcd.reduce(PERCENTS, axis=1, keepdims=True)
# Atomic fractions by rising atomic number (H, A, B), as compositions hold them.
FRACTIONS = PERCENTS[:, [2, 0, 1]] / 100


def atomic_numbers(symbols: Iterable[str]) -> list[int]:
    """Atomic numbers of elements that can be A or B."""
    symbols = [symbols] if isinstance(symbols, str) else list(symbols)
    for symbol in symbols:
        if ATOMIC_NUMBERS.get(symbol, 0) < 2:
            raise InputError(f"{symbol} cannot be A or B in A–B–H. Give the symbol of an element such as Ca.")
    return [ATOMIC_NUMBERS[symbol] for symbol in symbols]


def element_pairs(elements: Iterable[str] | None = None) -> np.ndarray:
    """Every pair of the elements as ascending atomic numbers; the paper's 3,916 by default."""
    numbers = sorted(set(atomic_numbers(PAPER_ELEMENTS if elements is None else elements)))
    if len(numbers) < 2:
        raise InputError("A ternary hydride needs two different elements besides H. Give at least two.")
    return np.array(list(combinations(numbers, 2)))


def written(pairs: np.ndarray, amounts: np.ndarray) -> list[str]:
    """Formulas for rows of atomic numbers (A, B) and rows of PERCENTS or REDUCED."""
    digits = ["", "", *map(str, range(2, 100))]
    return [
        f"{SYMBOLS[a]}{digits[i]}{SYMBOLS[b]}{digits[j]}H{digits[k]}"
        for a, b, i, j, k in np.hstack([pairs, amounts]).tolist()
    ]
