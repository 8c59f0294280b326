"""What a shortlist admits: which pairs of elements, and which points of their triangles."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from cfr_core.errors import InputError
from screening.model.support import Support
from screening.search.grid import PERCENTS, REDUCED, atomic_numbers

SMALL_FORMULA_ATOMS = 5
# A screen keeps the best point under every combination of these, so steering needs no new screen.
MIN_PERCENTS = (1, 2, 3, 5, 10)
MAX_RATIOS = (4.0, 6.0, 8.0, 10.0, 12.0, None)


@dataclass(frozen=True)
class Rules:
    """The defaults admit the paper's whole grid.

    min_percent: atomic percent of each of A and B. max_ratio: H atoms per atom of A and B together.
    small_integers: at most five atoms besides H in the reduced formula.
    include: a pair must hold one of these. seen_elements: both must be in the training data.
    """

    min_percent: int = 1
    max_ratio: float | None = None
    small_integers: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    seen_elements: bool = False
    untrained_only: bool = False

    def points(self) -> np.ndarray:
        """Whether each grid point is admitted."""
        a, b, hydrogen = PERCENTS.T
        admitted = np.minimum(a, b) >= self.min_percent
        if self.max_ratio is not None:
            admitted &= hydrogen / (a + b) <= self.max_ratio
        if self.small_integers:
            admitted &= REDUCED[:, :2].sum(axis=1) <= SMALL_FORMULA_ATOMS
        if not admitted.any():
            raise InputError(
                "No composition meets these limits. Lower the minimum fraction or raise the H ratio."
            )
        return admitted

    def pairs(self, pairs: np.ndarray, support: Support) -> np.ndarray:
        """Whether each row of two atomic numbers is admitted."""
        admitted = np.ones(len(pairs), bool)
        admitted &= ~np.isin(pairs, atomic_numbers(self.exclude)).any(axis=1)
        if self.include:
            admitted &= np.isin(pairs, atomic_numbers(self.include)).any(axis=1)
        if self.seen_elements:
            admitted &= (support.element_rows[pairs] > 0).all(axis=1)
        if self.untrained_only:
            admitted &= ~support.trained(np.insert(pairs, 0, 1, axis=1))
        return admitted


# Real ternaries of elements that the data hold, no richer in H than the best-studied superhydrides.
CREDIBLE = Rules(min_percent=3, max_ratio=12.0, seen_elements=True)
STORED_LIMITS = tuple(Rules(*limits) for limits in product(MIN_PERCENTS, MAX_RATIOS, (False, True)))
