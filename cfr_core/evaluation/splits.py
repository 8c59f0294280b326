"""Holding rows out without letting copies of one compound fall on both sides."""

import numpy as np
import pandas as pd

from cfr_core.errors import InputError

FOLDS = 5


def row_groups(X: np.ndarray) -> np.ndarray:
    """Group numbers from 0 that are equal for identical rows."""
    rows = np.asarray(X, np.float32)
    return pd.factorize(np.fromiter((hash(row.tobytes()) for row in rows), np.int64, len(rows)))[0]


def hold_out_groups(
    groups: np.ndarray, share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Training and test rows: whole groups go to the test side until it has about ``share`` of the rows."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError("All rows belong to one compound or system, so none can be held out. Add others.")
    order = rng.permutation(len(sizes))
    count = np.argmin(np.abs(np.cumsum(sizes[order])[:-1] - share * len(groups))) + 1
    is_test = np.isin(members, order[:count])
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def grouped_folds(
    groups: np.ndarray, seed: int | np.random.Generator, count: int = FOLDS, *, even: bool = False
) -> list[np.ndarray]:
    """Masks of the held-out rows of up to ``count`` folds, each group whole in one of them.

    Groups are dealt out in random order: in turn or, if ``even``, to the fold with the fewest rows so far.
    """
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(sizes))
    fold_of, loads = order % count, np.zeros(count, int)
    for group in order if even else ():
        fold_of[group] = loads.argmin()
        loads[fold_of[group]] += sizes[group]
    return [fold_of[members] == fold for fold in np.unique(fold_of)]


def calibration_folds(groups: np.ndarray, rng: np.random.Generator, enough: int = 1500) -> list[np.ndarray]:
    """Masks of held-out rows: as many of the five folds as it takes to collect ``enough`` errors."""
    folds = grouped_folds(groups if len(np.unique(groups)) > 1 else np.arange(len(groups)), rng)
    return folds[: np.searchsorted(np.cumsum([fold.sum() for fold in folds]), enough) + 1]
