"""Rows as formulas, numbers or both, and the features that the blend builds from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from cfr_core.descriptors import DESCRIPTOR_SETS, describe_compositions, describe_feature, featurize
from cfr_core.errors import InputError
from cfr_core.formulas import SYMBOLS, Compositions, parse_formulas
from cfr_core.parallel import thread_map

_CHUNK_ROWS, _BATCH_ROWS = 2048, 32_768
# How many training ranges away a number still counts as different; 32-bit floats must hold its square.
_REACH = 1e6


@cache
def _formula_features() -> pd.DataFrame:
    """For each feature of a formula, its ``block`` and the ``subject`` that it tells of."""
    rows = [("fractions", f"{symbol} content") for symbol in SYMBOLS[1:]]
    rows.append(("fractions", "Deuterium content"))
    for name in DESCRIPTOR_SETS:
        rows += [(name, describe_feature(column).subject) for column in featurize([], name)]
    return pd.DataFrame(rows, columns=["block", "subject"])


@dataclass(frozen=True)
class Samples:
    """Parsed formulas, if any, beside numeric ``columns``, which may be none.

    Examples
    --------
    >>> len(Samples.read(pd.DataFrame({"formula": ["MgB2", "Nb3Sn"], "P (GPa)": [0, 5]})))
    2
    """

    compositions: Compositions | None
    columns: np.ndarray
    column_names: tuple[str, ...] = ()

    @classmethod
    def read(cls, X: Any) -> "Samples":
        """From formulas, ``Compositions``, a matrix, or a table with numbers and one column of formulas."""
        if isinstance(X, Samples):
            return X
        if isinstance(X, Compositions | str) or _lists_formulas(X):
            parsed = parse_formulas(X)
            return cls(parsed, np.empty((len(parsed), 0)))
        table = pd.DataFrame(X).infer_objects()
        names = [f"column {name + 1}" if isinstance(name, int) else str(name) for name in table.columns]
        is_text = np.array([not pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes], bool)
        if is_text.sum() > 1:
            texts = " and ".join(np.array(names)[is_text][:2])
            raise InputError(f"Both {texts} hold text. Keep one column of formulas, and numbers.")
        columns = table.loc[:, ~is_text].to_numpy(float, na_value=np.nan)
        numeric_names = tuple(np.array(names, object)[~is_text])
        for row, column in np.argwhere(~np.isfinite(columns))[:1]:
            raise InputError(f"Row {row + 1}: {numeric_names[column]} is NaN or infinite. Give a number.")
        compositions = parse_formulas(table.iloc[:, is_text.argmax()].tolist()) if is_text.any() else None
        return cls(compositions, columns, numeric_names)

    def __len__(self) -> int:
        return len(self.columns)

    def take(self, rows: np.ndarray | slice) -> "Samples":
        compositions = None if self.compositions is None else self.compositions.take(rows)
        return Samples(compositions, self.columns[rows], self.column_names)

    @classmethod
    def joined(cls, parts: list["Samples"]) -> "Samples":
        sets = [part.compositions for part in parts if part.compositions is not None]
        columns = np.vstack([part.columns for part in parts])
        return cls(Compositions.joined(sets) if sets else None, columns, parts[0].column_names)

    def batches(self) -> list["Samples"]:
        """Parts whose features fit in memory; one, if there are no rows."""
        return [self.take(slice(at, at + _BATCH_ROWS)) for at in range(0, len(self) or 1, _BATCH_ROWS)]

    def ends(self) -> "Samples":
        """A stand-in that gives the same ``features``: the columns' two ends, and no compound."""
        none = None if self.compositions is None else parse_formulas([])
        ends = np.array([self.columns.min(axis=0), self.columns.max(axis=0)])
        return Samples(none, ends, self.column_names)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.column_names or tuple(f"column {at + 1}" for at in range(self.columns.shape[1]))

    @cached_property
    def layout(self) -> pd.DataFrame:
        """A row per feature: its ``block`` ("columns", "fractions" or a descriptor set) and ``subject``."""
        own = pd.DataFrame({"block": "columns", "subject": list(self.names)})
        return own if self.compositions is None else pd.concat([own, _formula_features()], ignore_index=True)

    @cached_property
    def _range(self) -> tuple[np.ndarray, np.ndarray]:
        low, span = self.columns.min(axis=0), np.ptp(self.columns, axis=0)
        # An infinite span maps a constant column, and its rounding noise, to zero.
        return low, np.where(span > 1e-12 * np.abs(low), span, np.inf)

    def scaled(self, columns: np.ndarray) -> np.ndarray:
        """Numeric columns on the scale where these samples run from 0 to 1."""
        low, span = self._range
        return np.clip((columns - low) / span, -_REACH, _REACH)

    def arranged_like(self, trained: "Samples") -> "Samples":
        """With the inputs of ``trained``, in its order. Columns match by name, if both have names."""
        if trained.compositions is not None and self.compositions is None:
            raise InputError("The model was fitted to formulas, and these rows have none.")
        compositions = None if trained.compositions is None else self.compositions
        if set(trained.names) <= set(self.names):
            order = pd.Index(self.names).get_indexer(trained.names) if self.names != trained.names else ...
            return Samples(compositions, self.columns[:, order], trained.column_names)
        if (self.column_names and trained.column_names) or len(self.names) != len(trained.names):
            missing = next(name for name in trained.names if name not in self.names)
            raise InputError(f"The model needs a column {missing}.")
        return Samples(compositions, self.columns, trained.column_names)

    def features(self, rows: "Samples") -> np.ndarray:
        """The features of any ``rows``, as ``layout`` lists them, for a model trained on these samples."""
        return self.map_features(rows, lambda features: features)

    def map_features(self, rows: "Samples", function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """``function`` of the features, worked out a chunk of rows at a time."""
        width = function(np.zeros((1, len(self.layout)), np.float32)).shape[1]
        result = np.empty((len(rows), width), np.float32)

        def fill(start: int) -> None:
            chunk = rows.take(slice(start, start + _CHUNK_ROWS))
            parts = [self.scaled(chunk.columns)]
            if (compositions := chunk.compositions) is not None:
                # The square root opens up small amounts of a dopant.
                parts += [np.sqrt(compositions.element_fractions()), np.sqrt(compositions.deuterium)[:, None]]
                for name in DESCRIPTOR_SETS:
                    values = describe_compositions(compositions, name).to_numpy()
                    parts.append(np.sign(values) * np.sqrt(np.abs(values)) if name == "chemistry" else values)
            result[start : start + _CHUNK_ROWS] = function(np.hstack(parts, dtype=np.float32))

        thread_map(fill, range(0, len(rows), _CHUNK_ROWS))
        return result


def _is_formula(cell: object) -> bool:
    """Text, or a pymatgen ``Composition``, which maps elements to amounts."""
    return isinstance(cell, str) or (isinstance(cell, Mapping) and hasattr(cell, "formula"))


def _lists_formulas(X: Any) -> bool:
    return isinstance(X, list | tuple | pd.Series | pd.Index) and _is_formula(next(iter(X), None))


def holds_formulas(X: Any) -> bool:
    """Whether ``X`` has a formula in its first row, or is formulas that are parsed already."""
    if isinstance(X, Compositions | str) or _lists_formulas(X):
        return True
    is_table = isinstance(X, list | tuple | np.ndarray | pd.DataFrame)
    return is_table and any(map(_is_formula, np.asarray(X[:1], object).ravel()))
