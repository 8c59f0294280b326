"""Cross-validation folds that keep groups of rows together."""

import numpy as np

FOLDS = 5


def assign_folds(groups: np.ndarray, seed: int) -> np.ndarray:
    """The fold of each row. Groups go, in random order, to the fold with the fewest rows so far."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    fold_of, loads = np.zeros(len(sizes), int), np.zeros(FOLDS, int)
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        fold_of[group] = loads.argmin()
        loads[fold_of[group]] += sizes[group]
    return fold_of[group_of]


def held_out_masks(groups: np.ndarray, seed: int) -> list[np.ndarray]:
    folds = assign_folds(groups, seed)
    return [folds == fold for fold in range(FOLDS)]
