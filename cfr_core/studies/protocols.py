"""Ways to split a data set, from the easiest question to the hardest."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from cfr_core.datasets import Dataset
from cfr_core.errors import InputError
from cfr_core.evaluation.splits import hold_out_groups

TEST_SHARE = 1 / 3
CLUSTERS = 5
FORWARD_CUTS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_MIN_TRAINING_ROWS = 4


class SplitKind(StrEnum):
    DOMAIN = "out-of-domain"
    RANDOM = "random"
    COMPOUND = "unseen-compound"
    SYSTEM = "unseen-system"
    CLUSTER = "cluster"
    FORWARD = "forward"
    FAMILY = "family"
    YEAR = "year"

    @property
    def label(self) -> str:
        return _WORDS[self][0]

    @property
    def meaning(self) -> str:
        return _WORDS[self][1]

    @property
    def has_cut(self) -> bool:
        return self in (SplitKind.DOMAIN, SplitKind.FORWARD)

    @property
    def is_discovery(self) -> bool:
        """The data fix its splits, so it has no repeated runs."""
        return self in (SplitKind.FAMILY, SplitKind.YEAR)


_WORDS = {
    SplitKind.DOMAIN: (
        "Out of domain",
        "trains on half the rows short of the cut and tests on half of those beyond",
    ),
    SplitKind.RANDOM: (
        "Random rows",
        "holds out a random third of the rows (the paper's test), so copies fall on both sides",
    ),
    SplitKind.COMPOUND: ("Unseen compounds", "holds out a third of the rows, with copies kept on one side"),
    SplitKind.SYSTEM: ("Unseen systems", "holds out whole chemical systems, a third of the rows"),
    SplitKind.CLUSTER: ("Unseen cluster", f"holds out one of {CLUSTERS} k-means clusters of the features"),
    SplitKind.FORWARD: ("Forward validation", "repeats the out-of-domain test for cuts from 50% to 95%"),
    SplitKind.FAMILY: ("Unseen families", "holds out each family or group in turn"),
    SplitKind.YEAR: ("Later reports", "trains up to a year and tests on the new compounds that came later"),
}


@dataclass(frozen=True)
class Split:
    """With a ``threshold``, ``test`` is the mixed pool: held-out rows from both sides of it."""

    train: np.ndarray
    test: np.ndarray
    threshold: float | None = None


def make_split(
    dataset: Dataset,
    protocol: SplitKind,
    seed: int,
    cut: float = 0.9,
    sign: int = 1,
    copies_apart: bool = True,
) -> Split:
    """``cut`` is the share of rows short of the threshold; ``sign`` is -1 to extrapolate to low targets.

    Without ``copies_apart``, a compound's copies may fall on both sides of a split at a cut, as in the paper.
    Only the user's own rows are tested.
    """
    rng, own, each_row = np.random.default_rng(seed), dataset.is_own, np.arange(len(dataset))
    if protocol.is_discovery:
        raise InputError(f"{protocol.label} is a test for a study. Choose another way to hold rows out.")
    if protocol.has_cut:
        split = _split_at_cut(
            sign * dataset.target, dataset.groups if copies_apart else each_row, own, cut, rng
        )
    elif protocol == SplitKind.CLUSTER:
        held_out = _clusters(dataset, seed // CLUSTERS) == seed % CLUSTERS
        split = Split(np.flatnonzero(~held_out), np.flatnonzero(held_out & own))
    else:
        groups = {SplitKind.RANDOM: each_row, SplitKind.COMPOUND: dataset.groups}.get(
            protocol, dataset.systems
        )
        if groups is None:
            raise InputError("Unseen systems need a formula column. Choose another way to hold rows out.")
        test = each_row[own][hold_out_groups(groups[own], TEST_SHARE, rng)[1]]
        split = Split(np.flatnonzero(~np.isin(groups, groups[test])), test)
    check_split(dataset, protocol, split)
    return split


def check_split(dataset: Dataset, protocol: SplitKind, split: Split) -> None:
    remedy = "Add rows, move the cut or choose another way to hold rows out."
    if len(split.train) < _MIN_TRAINING_ROWS or not len(split.test):
        raise InputError(
            f"{protocol.label} leaves {len(split.train)} rows to train on and {len(split.test)} to test on. "
            f"{remedy}"
        )
    if np.ptp(dataset.target[split.train]) == 0:
        raise InputError(
            f"{protocol.label} leaves the same {dataset.target_name} in every training row, so there is "
            f"nothing to learn. {remedy}"
        )


def _split_at_cut(
    target: np.ndarray, groups: np.ndarray, own: np.ndarray, cut: float, rng: np.random.Generator
) -> Split:
    """Half of the groups that stay short of the cut are held out, and half of those that reach it."""
    threshold = float(np.quantile(target[own], cut, method="higher"))
    is_short = target < threshold
    reaching = np.unique(groups[own & ~is_short])
    short, beyond = rng.permutation(np.setdiff1d(groups[own], reaching)), rng.permutation(reaching)
    held_out = np.isin(groups, np.r_[short[(len(short) + 1) // 2 :], beyond[: (len(beyond) + 1) // 2]])
    return Split(np.flatnonzero(is_short & ~held_out), np.flatnonzero(held_out & own), threshold)


def _clusters(dataset: Dataset, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import scale

    return KMeans(CLUSTERS, random_state=seed).fit_predict(scale(dataset.matrix))
