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

    @property
    def label(self) -> str:
        return _WORDS[self][0]

    @property
    def meaning(self) -> str:
        return _WORDS[self][1]

    @property
    def has_cut(self) -> bool:
        return self in (SplitKind.DOMAIN, SplitKind.FORWARD)


_WORDS = {
    SplitKind.DOMAIN: (
        "Out of domain",
        "trains on half the rows short of the cut and tests on half of those beyond",
    ),
    SplitKind.RANDOM: (
        "Random rows",
        "holds out a random third of the rows (the paper's out-of-sample test)",
    ),
    SplitKind.COMPOUND: ("Unseen compounds", "holds out a third of the rows, with copies kept on one side"),
    SplitKind.SYSTEM: ("Unseen systems", "holds out whole chemical systems, a third of the rows"),
    SplitKind.CLUSTER: ("Unseen cluster", f"holds out one of {CLUSTERS} k-means clusters of the features"),
    SplitKind.FORWARD: ("Forward validation", "repeats the out-of-domain test for cuts from 50% to 95%"),
}


@dataclass(frozen=True)
class Split:
    """With a ``threshold``, ``test`` is the mixed pool: held-out rows from both sides of it."""

    train: np.ndarray
    test: np.ndarray
    threshold: float | None = None


def make_split(dataset: Dataset, protocol: SplitKind, seed: int, cut: float = 0.9, sign: int = 1) -> Split:
    """``cut`` is the share of rows short of the threshold; ``sign`` is -1 to extrapolate to low targets."""
    rng = np.random.default_rng(seed)
    if protocol.has_cut:
        split = _split_at_cut(sign * dataset.target, cut, rng)
    elif protocol == SplitKind.CLUSTER:
        held_out = _clusters(dataset, seed // CLUSTERS) == seed % CLUSTERS
        split = Split(np.flatnonzero(~held_out), np.flatnonzero(held_out))
    else:
        groups = {SplitKind.RANDOM: np.arange(len(dataset)), SplitKind.COMPOUND: dataset.groups}.get(
            protocol, dataset.systems
        )
        if groups is None:
            raise InputError("Unseen systems need a formula column. Choose another way to hold rows out.")
        split = Split(*hold_out_groups(groups, TEST_SHARE, rng))
    if len(split.train) < _MIN_TRAINING_ROWS or not len(split.test):
        raise InputError(
            f"{protocol.label} leaves {len(split.train)} rows to train on and {len(split.test)} to test on. "
            "Add rows, move the cut or choose another way to hold rows out."
        )
    return split


def _split_at_cut(target: np.ndarray, cut: float, rng: np.random.Generator) -> Split:
    threshold = float(np.quantile(target, cut, method="higher"))
    short, beyond = (
        rng.permutation(np.flatnonzero(side)) for side in (target < threshold, target >= threshold)
    )
    half = (len(short) + 1) // 2
    return Split(
        np.sort(short[:half]), np.sort(np.r_[short[half:], beyond[: (len(beyond) + 1) // 2]]), threshold
    )


def _clusters(dataset: Dataset, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import scale

    return KMeans(CLUSTERS, random_state=seed).fit_predict(scale(dataset.matrix))
