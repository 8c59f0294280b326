"""Many parsed formulas as padded arrays, ready for vectorised descriptors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cfr_core.errors import FormulaError
from cfr_core.formulas.parser import Formula, formula_text, is_composition, nominal_formula, parse_formula
from cfr_core.formulas.symbols import ATOMIC_NUMBERS, SYMBOLS

_BATCH_ROWS = 2048
_SYMBOLS = np.array(SYMBOLS, object)
_DASHED = np.array([symbol and f"-{symbol}" for symbol in SYMBOLS], object)


@dataclass(frozen=True)
class Compositions:
    """A row per compound: ascending atomic numbers and their atomic fractions, padded with zeros.

    Deuterium counts as hydrogen there; ``deuterium`` holds its fraction, which keeps isotopes apart.
    """

    numbers: np.ndarray
    fractions: np.ndarray
    deuterium: np.ndarray

    @classmethod
    def from_amounts(cls, parsed: Sequence[dict[str, float]]) -> "Compositions":
        sizes = np.fromiter(map(len, parsed), int, len(parsed))
        rows = np.repeat(np.arange(len(parsed)), sizes)
        numbers = np.array([ATOMIC_NUMBERS[symbol] for amounts in parsed for symbol in amounts], int)
        amounts = np.array([amount for amounts in parsed for amount in amounts.values()], float)
        # Sorting first makes the sums, and so every bit of the features, independent of written order.
        cells, cell_of = np.unique(rows * len(SYMBOLS) + numbers, return_inverse=True)
        rows, numbers = np.divmod(cells, len(SYMBOLS))
        amounts = np.bincount(cell_of, amounts)
        totals = np.bincount(rows, amounts, len(parsed))
        slots = np.arange(len(rows)) - np.searchsorted(rows, rows)
        shape = (len(parsed), slots.max(initial=0) + 1)
        padded_numbers, fractions = np.zeros(shape, np.int64), np.zeros(shape)
        padded_numbers[rows, slots] = numbers
        fractions[rows, slots] = amounts / totals[rows]
        return cls(padded_numbers, fractions, np.array([a.get("D", 0.0) for a in parsed]) / totals)

    @classmethod
    def joined(cls, parts: Sequence["Compositions"]) -> "Compositions":
        width = max(part.numbers.shape[1] for part in parts)

        def stacked(arrays: Iterable[np.ndarray]) -> np.ndarray:
            return np.vstack([np.pad(array, ((0, 0), (0, width - array.shape[1]))) for array in arrays])

        deuterium = np.concatenate([part.deuterium for part in parts])
        return cls(stacked(p.numbers for p in parts), stacked(p.fractions for p in parts), deuterium)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: np.ndarray | slice) -> "Compositions":
        return Compositions(self.numbers[rows], self.fractions[rows], self.deuterium[rows])

    @cached_property
    def keys(self) -> np.ndarray:
        """Texts that are equal exactly for copies of one compound (``MgB2``, ``B4Mg2``)."""
        shares, place = np.unique(self.fractions, return_inverse=True)
        written = np.array([f"{share:.9g}" if share else "" for share in shares.tolist()], object)
        keys = _joined(_SYMBOLS[self.numbers] + written[place.reshape(self.numbers.shape)])
        for row in np.flatnonzero(self.deuterium):
            keys[row] += f"D{self.deuterium[row]:.9g}"
        return keys

    @cached_property
    def systems(self) -> np.ndarray:
        """The chemical system of each row, such as ``B-Mg``."""
        return _joined(np.hstack([_SYMBOLS[self.numbers[:, :1]], _DASHED[self.numbers[:, 1:]]]))

    def contains(self, symbols: Iterable[str]) -> np.ndarray:
        """Whether each row holds any of the elements."""
        return np.isin(self.numbers, [ATOMIC_NUMBERS[symbol] for symbol in symbols]).sum(axis=1) > 0

    def element_fractions(self) -> np.ndarray:
        """Atomic fractions with a column per element, from H in column 0."""
        table = np.zeros((len(self), len(SYMBOLS)), np.float32)
        np.put_along_axis(table, self.numbers, self.fractions, axis=1)
        return table[:, 1:]

    def batches(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Cache-sized ``(rows, numbers, fractions)`` without padding, shaped (element, row)."""
        sizes = (self.numbers > 0).sum(axis=1)
        for size in np.unique(sizes):
            same_size = np.flatnonzero(sizes == size)
            for start in range(0, len(same_size), _BATCH_ROWS):
                rows = same_size[start : start + _BATCH_ROWS]
                yield rows, self.numbers[rows, :size].T.copy(), self.fractions[rows, :size].T.copy()


def _joined(parts: np.ndarray) -> np.ndarray:
    return np.array(list(map("".join, parts.tolist())), object)


def parse_each(texts: Iterable[Formula], *, nominal: bool = False) -> tuple[Compositions, dict[int, str]]:
    """Compositions of the readable texts, in order, and the reason for each other position.

    ``nominal`` reads ``O7-δ`` as ``O7``.
    """
    parsed, refused = [], {}
    seen: dict[str, dict[str, float] | str] = {}  # tables repeat their formulas
    for position, text in enumerate(texts):
        text = text if isinstance(text, str) else formula_text(text)
        if (outcome := seen.get(text)) is None:
            try:
                outcome = seen[text] = parse_formula(nominal_formula(text) if nominal else text)
            except FormulaError as error:
                outcome = seen[text] = str(error)
        if isinstance(outcome, str):
            refused[position] = outcome
        else:
            parsed.append(outcome)
    return Compositions.from_amounts(parsed), refused


def parse_formulas(texts: Iterable[Formula] | Compositions) -> Compositions:
    """Parse every text, or raise FormulaError for the first that fails."""
    if isinstance(texts, Compositions):
        return texts
    listed: list[Any] = [texts] if isinstance(texts, str) or is_composition(texts) else list(texts)
    compositions, refused = parse_each(listed)
    for position, reason in refused.items():
        raise FormulaError(f"Formula {position + 1} ({str(listed[position])[:60]}): {reason}")
    return compositions
