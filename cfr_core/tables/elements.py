"""A column for each element, as in a table of alloys, read as one composition."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from cfr_core.descriptors.elements import element_table
from cfr_core.formulas import ATOMIC_NUMBERS
from cfr_core.tables.names import names_tc
from cfr_core.tables.numbers import NumberColumn

BY_ATOMS, BY_WEIGHT = "element columns (at%)", "element columns (wt%)"

_WEIGHT = re.compile(r"wt|weight|mass", re.IGNORECASE)
_ATOMS = re.compile(r"at(?:om(?:ic)?)?|mol[e]?|x", re.IGNORECASE)
_SHARE = re.compile(r"%|pct|percent|frac(?:tion)?|content", re.IGNORECASE)
_BALANCE = r"bal(?:\.|ance)?|rest|rem(?:\.|ainder)?"
# These two-letter symbols are more often a number, a critical temperature, or Reynolds' and Prandtl's.
_DOUBTFUL = {"No", "Tc", "Re", "Pr", "Ra", "Tm"}


class ElementColumns:
    """``symbols`` gives each such column's element, and is empty for any other table."""

    def __init__(
        self, cells: pd.DataFrame, numeric: Iterable[str], numbers: Callable[[str], NumberColumn]
    ) -> None:
        self._cells, self._numbers = cells, numbers
        named = {name: symbol for name in cells if (symbol := _symbol(name))}
        found = {
            name: symbol for name, symbol in named.items() if name in numeric or self._is_balance(name).any()
        }
        if not any(names_tc(name) for name in cells if name not in found):
            found = {name: symbol for name, symbol in found.items() if symbol != "Tc"}
        self.symbols = {name: symbol for name, symbol in found.items() if symbol != "No" or len(found) > 80}
        # Beside columns that are complete without it, P is a pressure.
        others = [name for name in self.symbols if name != "P"]
        if "P" in self.symbols and self._whole(others) and not self._whole(self.symbols):
            del self.symbols["P"]
        self._total = self._whole(self.symbols)
        telling = sum(len(symbol) > 1 and symbol not in _DOUBTFUL for symbol in self.symbols.values())
        capitals = sum(name[0].isupper() for name in self.symbols)
        if len(self.symbols) < 2 or not (self._total or telling > 1 or (telling and capitals > 2)):
            self.symbols = {}

    @property
    def readings(self) -> list[str]:
        """BY_ATOMS, BY_WEIGHT or both, if the columns add up to a whole; the headers may settle which."""
        if not self.symbols or not self._total:
            return []
        tokens = [
            token
            for name in self.symbols
            for token in _tokens(name)
            if token.capitalize() != self.symbols[name]
        ]
        said = [
            name
            for name, mark in ((BY_ATOMS, _ATOMS), (BY_WEIGHT, _WEIGHT))
            if any(map(mark.fullmatch, tokens))
        ]
        return said[:1] if len(said) == 1 else [] if said else [BY_ATOMS, BY_WEIGHT]

    def formulas(self, reading: str) -> pd.Series:
        """A formula for each row. A cell that is no amount stays in it, so that the row is refused."""
        amounts = self._amounts(self.symbols)
        rest = self._total - np.nansum(amounts, axis=1)
        for column, name in zip(amounts.T, self.symbols, strict=True):
            column[self._is_balance(name)] = rest[self._is_balance(name)]
        if reading == BY_WEIGHT:
            weights = element_table("magpie").loc[
                [ATOMIC_NUMBERS[s] for s in self.symbols.values()], "AtomicWeight"
            ]
            amounts /= weights.to_numpy()
            amounts *= 100 / np.maximum(np.nansum(amounts, axis=1, keepdims=True), 1e-300)
        symbols = list(self.symbols.values())
        formulas = [
            "".join(
                f"{symbol}{n:.6g}" if n > 0 else f"{symbol}x"
                for symbol, n in zip(symbols, row, strict=True)
                if n
            )
            for row in amounts.tolist()
        ]
        return pd.Series(formulas, self._cells.index, "str")

    def _is_balance(self, name: str) -> np.ndarray:
        return (
            self._cells[name].astype("str").str.fullmatch(_BALANCE, case=False).fillna(False).to_numpy(bool)
        )

    def _amounts(self, names: Iterable[str]) -> np.ndarray:
        """An element that is blank, or below a limit of detection, is absent."""
        columns = [self._numbers(name) for name in names]
        return np.column_stack([np.where(c.blanks | (c.limits > 0), 0, c.values) for c in columns])

    def _whole(self, names: Iterable[str]) -> float:
        """1 or 100 if most rows add up to it, else 0."""
        if len(names := list(names)) < 2:
            return 0
        totals = np.nansum(self._amounts(names), axis=1)
        if any(self._is_balance(name).any() for name in names):
            return 100 if totals.max() > 1 or any("%" in name for name in names) else 0
        return next((whole for whole in (1, 100) if np.mean(np.abs(totals / whole - 1) < 0.02) > 0.8), 0)


def _tokens(header: str) -> list[str]:
    return re.findall(r"[^\W_]+|%", header)


def _symbol(header: str) -> str | None:
    """``Fe`` for ``Fe``, ``fe``, ``Fe (at.%)``, ``wt% Fe`` and ``x_Fe``."""
    tokens = _tokens(header) or [""]
    marks = (_WEIGHT, _ATOMS, _SHARE)
    rest = [token for token in tokens if not any(mark.fullmatch(token) for mark in marks)] or tokens
    # RH and SC are abbreviations.
    symbol = rest[0].capitalize() if rest[0].islower() else rest[0]
    return symbol if len(rest) == 1 and symbol in ATOMIC_NUMBERS and symbol != "D" else None
