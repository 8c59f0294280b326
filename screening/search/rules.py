"""What a shortlist admits: which pairs of elements, and which of their compositions."""

from dataclasses import dataclass, fields, replace
from itertools import product

import numpy as np

from cfr_core.errors import InputError
from cfr_core.formulas.symbols import ELEMENT_GROUPS
from screening.model.support import Support
from screening.search.grid import PAPER_GRID, Grid, atomic_numbers

SMALL_FORMULA_ATOMS = 5
# A search keeps the best point under every combination of these, so steering needs no new search.
MIN_PERCENTS = (1, 2, 3, 5, 10)
MAX_RATIOS = (4.0, 6.0, 8.0, 10.0, 12.0, None)
HOST_ATOM_LIMITS = (2, 3, 4, None)
_NON_METALS = "He B C N O F Ne Si P S Cl Ar Ge As Se Br Kr Sb Te I Xe At Rn"


@dataclass(frozen=True)
class Rules:
    """Filters of a search. The defaults admit everything.

    Parameters
    ----------
    min_percent : int
        Least atomic percent of each of A and B.
    max_ratio : float, optional
        Most H atoms per atom of A and B together.
    small_integers : bool
        At most five atoms besides H in the reduced formula.
    include, exclude : tuple of str
        A pair must hold one of the first elements and none of the second.
    seen_elements : bool
        Both elements must be in the training data.
    untrained_only : bool
        The system must be absent from the training data.
    max_host_atoms : int, optional
        Most atoms besides H in the reduced formula.
    known_types : bool
        Only A2BH6, ABH3, ABH8 and ABH12, which get a starting structure.
    with_metal : bool
        A system outside the training data must hold a metal. Others, such as N–Cl–H, tend to be
        molecular insulators, which the data never show.

    Examples
    --------
    >>> Rules(max_ratio=6, include=("Ca",)).in_words()
    'at most 6 H per host atom; with Ca'
    """

    min_percent: int = 1
    max_ratio: float | None = None
    small_integers: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    seen_elements: bool = False
    untrained_only: bool = False
    max_host_atoms: int | None = None
    known_types: bool = False
    with_metal: bool = False

    @property
    def limits(self) -> "Rules":
        """Only the rules on composition."""
        return replace(
            self, include=(), exclude=(), seen_elements=False, untrained_only=False, with_metal=False
        )

    def points(self, grid: Grid = PAPER_GRID) -> np.ndarray:
        """Whether each point of the grid is admitted."""
        admitted = 100 * grid.amounts[:, :2].min(axis=1) >= self.min_percent * grid.amounts.sum(axis=1)
        if self.max_ratio is not None:
            admitted &= grid.hydrogen_ratios <= self.max_ratio
        if self.small_integers:
            admitted &= grid.host_atoms <= SMALL_FORMULA_ATOMS
        if self.max_host_atoms is not None:
            admitted &= grid.host_atoms <= self.max_host_atoms
        if self.known_types:
            admitted &= grid.structure_types != ""
        if not admitted.any():
            raise InputError(f"No composition meets these limits: {self.limits.in_words()}. Loosen them.")
        return admitted

    def pairs(self, pairs: np.ndarray, support: Support) -> np.ndarray:
        """Whether each row of two atomic numbers is admitted."""
        admitted = ~np.isin(pairs, atomic_numbers(self.exclude)).any(axis=1)
        if self.include:
            admitted &= np.isin(pairs, atomic_numbers(self.include)).any(axis=1)
        if self.seen_elements:
            admitted &= (support.element_rows[pairs] > 0).all(axis=1)
        trained = support.trained(np.insert(pairs, 0, 1, axis=1))
        if self.untrained_only:
            admitted &= ~trained
        if self.with_metal:
            admitted &= trained | ~np.isin(pairs, atomic_numbers(_NON_METALS.split())).all(axis=1)
        return np.asarray(admitted)

    def admitted_pairs(self, pairs: np.ndarray, support: Support) -> np.ndarray:
        """The pairs that pass. If none does, the error names the filters in the way."""
        admitted = pairs[self.pairs(pairs, support)]
        if len(admitted):
            return admitted
        blocking = [
            words
            for name, words in self.active().items()
            if replace(self, **{name: getattr(Rules(), name)}).pairs(pairs, support).any()
        ]
        filters = " or ".join(f"“{words}”" for words in blocking) or f"some of: {self.in_words()}"
        raise InputError(f"No pair of elements is left. Lift {'the filter ' if blocking else ''}{filters}.")

    def active(self) -> dict[str, str]:
        """By name, each rule that restricts anything, in words."""
        words = {
            "min_percent": f"at least {self.min_percent}% each of A and B",
            "max_ratio": f"at most {self.max_ratio or 0:g} H per host atom",
            "small_integers": f"at most {SMALL_FORMULA_ATOMS} host atoms",
            "include": f"with {' or '.join(self.include)}",
            "exclude": f"without {', '.join(_by_group(self.exclude))}",
            "seen_elements": "only elements in the training data",
            "untrained_only": "only systems outside the training data",
            "max_host_atoms": f"at most {self.max_host_atoms} host atoms",
            "known_types": "only well-known structure types",
            "with_metal": "no untrained systems without a metal",
        }
        return {
            rule.name: words[rule.name] for rule in fields(self) if getattr(self, rule.name) != rule.default
        }

    def in_words(self) -> str:
        """The active rules, for captions and downloads."""
        return "; ".join(self.active().values()) or "none"


def _by_group(symbols: tuple[str, ...]) -> list[str]:
    whole = {name: group for name, group in ELEMENT_GROUPS.items() if set(group) <= set(symbols)}
    singles = [
        symbol for symbol in dict.fromkeys(symbols) if not any(symbol in group for group in whole.values())
    ]
    return singles + [name if name.endswith("s") else f"{name} elements" for name in whole]


def named_elements(text: str) -> tuple[str, ...]:
    """Symbols, and the first words of ELEMENT_GROUPS, separated by commas or spaces."""
    groups = {name.split()[0]: symbols for name, symbols in ELEMENT_GROUPS.items()}
    symbols = tuple(symbol for word in text.replace(",", " ").split() for symbol in groups.get(word, (word,)))
    atomic_numbers(symbols)
    return symbols


# Elements that the data hold, no richer in H than the best-studied superhydrides.
SHORTLIST = Rules(max_ratio=12.0, seen_elements=True, with_metal=True)
# On the paper's grid, no doped binaries.
CREDIBLE = replace(SHORTLIST, min_percent=3, with_metal=False)
STORED_LIMITS = tuple(Rules(*limits) for limits in product(MIN_PERCENTS, MAX_RATIOS, (False, True)))
FORMULA_LIMITS = tuple(
    Rules(max_ratio=ratio, max_host_atoms=atoms, known_types=known)
    for ratio, atoms, known in product(MAX_RATIOS, HOST_ATOM_LIMITS, (False, True))
)
