"""The compositions that are tried for each pair of elements: the paper's 1% steps, or whole numbers."""

from collections.abc import Iterable
from itertools import combinations, product

import numpy as np

from cfr_core.errors import InputError
from cfr_core.formulas import ATOMIC_NUMBERS, SYMBOLS
from screening.curation.rows import writing_order

PAPER_ELEMENTS = tuple(SYMBOLS[2:91])
PAPER_PRESSURES = (100.0, 200.0, 300.0)
MAX_HOST_ATOMS, MAX_HYDROGEN_ATOMS = 6, 36
# By the atoms of A, B and H: the well-known types, for which a starting structure can be built.
STRUCTURE_TYPES = {
    (2, 1, 6): "A2BH6",
    (1, 2, 6): "A2BH6",
    (1, 1, 3): "ABH3",
    (1, 1, 8): "ABH8",
    (1, 1, 12): "ABH12",
}
_BAND_ROWS = 8


class Grid:
    """``amounts`` has the atoms of A, B and H at each point. A is the element of lower atomic number."""

    def __init__(self, amounts: np.ndarray) -> None:
        self.amounts = amounts
        # As smallest whole numbers: Ca5Ti5H90 is CaTiH18.
        self.reduced = amounts // np.gcd.reduce(amounts, axis=1, keepdims=True)
        # By rising atomic number (H, A, B), as compositions hold them.
        self.fractions = amounts[:, [2, 0, 1]] / amounts.sum(axis=1, keepdims=True)
        self.host_atoms = self.reduced[:, :2].sum(axis=1)
        self.hydrogen_ratios = self.reduced[:, 2] / self.host_atoms
        self.structure_types = np.array(
            [STRUCTURE_TYPES.get(tuple(row), "") for row in self.reduced.tolist()]
        )

    def __len__(self) -> int:
        return len(self.amounts)


def _percents() -> np.ndarray:
    """Bands of eight hydrogen fractions, each swept by A:B, so that any 64 points in a row lie close.

    A split then cuts through few of the kernel's 64-point tiles.
    """
    a, b = np.array([(a, b) for a in range(1, 99) for b in range(1, 100 - a)]).T
    band = (a + b - 4) // _BAND_ROWS
    sweep = np.where(band % 2, a, b) / (a + b)
    return np.column_stack([a, b, 100 - a - b])[np.lexsort([a + b, sweep, band])]


def _whole_numbers() -> np.ndarray:
    """Every reduced formula within the limits, by hydrogen ratio, which most splits follow."""
    hosts = range(1, MAX_HOST_ATOMS)
    amounts = np.array(list(product(hosts, hosts, range(1, MAX_HYDROGEN_ATOMS + 1))))
    amounts = amounts[(amounts[:, :2].sum(axis=1) <= MAX_HOST_ATOMS) & (np.gcd.reduce(amounts, axis=1) == 1)]
    return amounts[np.argsort(amounts[:, 2] / amounts[:, :2].sum(axis=1), kind="stable")]


PERCENTS = _percents()
PAPER_GRID, WHOLE_NUMBERS = Grid(PERCENTS), Grid(_whole_numbers())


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
    """Formulas for rows of atomic numbers (A, B) and rows of amounts, as the literature writes them."""
    digits = ["", "", *map(str, range(2, 100))]
    rows, places = np.hstack([pairs, amounts]), writing_order()[pairs]
    rows = np.where(places[:, :1] > places[:, 1:], rows[:, [1, 0, 3, 2, 4]], rows)
    return [f"{SYMBOLS[a]}{digits[i]}{SYMBOLS[b]}{digits[j]}H{digits[k]}" for a, b, i, j, k in rows.tolist()]
