"""What chemistry alone says: whether a map has seen a compound's kind, and how well a simple rule does."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cfr_core.formulas import SYMBOLS, Compositions
from cfr_core.formulas.families import Family, families_of
from cfr_core.qeg.performance import Performance
from cfr_core.regressors.domain import Domain
from cfr_core.regressors.samples import Samples

# Elements count as seen together only if each has this share of the atoms: a dopant vouches for no salt.
_MAIN_SHARE = 0.1
# A second element must add this much to a rule's true minus false positive rate.
_WORTH_A_SECOND = 0.01
# With fewer held-out rows on either side, an AUC within one family is noise.
_FEWEST_PER_CLASS = 10


@dataclass(frozen=True)
class Chemistry:
    """The families of a map's training rows, and which elements occur together in them.

    ``pairs`` has two atomic numbers a row. It holds no compound, so it can be shared.
    """

    pairs: np.ndarray
    families: tuple[str, ...]

    @classmethod
    def of(cls, compositions: Compositions, families: np.ndarray) -> "Chemistry":
        fractions = compositions.element_fractions()
        main = (fractions >= _MAIN_SHARE).astype(np.float32)
        together = np.triu(main.T @ main) + np.diag(fractions.any(axis=0))
        return cls(1 + np.argwhere(together), tuple(sorted(set(families))))

    @cached_property
    def _domain(self) -> Domain:
        stand_ins = Compositions(self.pairs, np.full(self.pairs.shape, 0.5), np.zeros(len(self.pairs)))
        return Domain(Samples.read(stand_ins), families=frozenset(map(Family, self.families)))

    def doubts(self, new: Compositions) -> dict[str, np.ndarray]:
        """By reason, such as "no Cu in the training data", the rows that it applies to."""
        return self._domain.unseen_chemistry(new)


@dataclass(frozen=True)
class Yardsticks:
    """What a map's held-out score should be read against.

    ``rule`` is that of the best test on one or two ``elements``: it calls the compounds that hold them all
    or, unless ``holds``, the others. ``within`` is the map's own in the ``family`` that most often reaches
    the threshold, where knowing the family is no help; None if that has too few rows.
    """

    elements: tuple[str, ...]
    holds: bool
    rule: Performance
    family: str
    within: Performance | None

    @classmethod
    def of(
        cls,
        compositions: Compositions,
        families: np.ndarray,
        classes: np.ndarray,
        is_test: np.ndarray,
        probability: np.ndarray,
    ) -> "Yardsticks":
        present = compositions.element_fractions() > 0
        columns, holds = _best_rule(present[~is_test], classes[~is_test])
        called = present[is_test][:, columns].all(axis=1) == holds
        names, counts = np.unique(families[classes & ~is_test], return_counts=True)
        family = names[counts.argmax()]
        members = is_test & (families == family)
        is_telling = np.bincount(classes[members], minlength=2).min() >= _FEWEST_PER_CLASS
        return cls(
            tuple(sorted(SYMBOLS[column + 1] for column in columns)),
            holds,
            Performance.of(classes[is_test], called.astype(float)),
            str(family),
            Performance.of(classes[members], probability[members])
            if is_telling and members.sum() < is_test.sum()
            else None,
        )


def _best_rule(present: np.ndarray, classes: np.ndarray) -> tuple[list[int], bool]:
    """The elements whose joint presence best tells the classes apart, and whether it marks the upper one."""
    sides = present[classes].astype(np.float32), present[~classes].astype(np.float32)
    above, below = (side.T @ side / len(side) for side in sides)
    contrast = above - below
    merit = np.abs(contrast) - _WORTH_A_SECOND * (1 - np.eye(len(contrast)))
    first, second = np.unravel_index(merit.argmax(), merit.shape)
    return sorted({int(first), int(second)}), bool(contrast[first, second] >= 0)


def families_or_none(compositions: Compositions | None) -> np.ndarray | None:
    return None if compositions is None else families_of(compositions).astype(str).astype(object)
