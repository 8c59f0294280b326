"""From a data set to two classes and one held-out set, shared by every step of an analysis."""

import numpy as np

from cfr_core.datasets import Dataset
from cfr_core.errors import InputError
from cfr_core.evaluation.splits import hold_out_groups
from cfr_core.prediction.model import LIQUID_NITROGEN_K

TEST_SHARE = 0.15
PAPER_THRESHOLD = 15.0
_GROUPS_PER_STRATUM = 20
_MAX_STRATA = 50
# In standard deviations of the target.
_NEAR_THRESHOLD = 0.25


def held_out(dataset: Dataset, seed: int) -> np.ndarray:
    """A mask of the test rows. Copies of a compound stay together, and rows added from the literature train.

    Rows are drawn evenly along the target, so one split, and one ranking, suit every threshold.
    """
    dataset.check_fit_for_modelling()
    rng = np.random.default_rng(seed)
    own = np.flatnonzero(dataset.is_own)
    groups = np.unique(dataset.groups[own], return_inverse=True)[1]
    means = np.bincount(groups, dataset.target[own]) / np.bincount(groups)
    ranks = np.lexsort((rng.random(len(means)), means)).argsort()
    n_strata = int(np.clip(len(means) // _GROUPS_PER_STRATUM, 1, _MAX_STRATA))
    strata = (ranks * n_strata // len(means))[groups]
    is_test = np.zeros(len(dataset), bool)
    for stratum in range(n_strata):
        rows = np.flatnonzero(strata == stratum)
        is_test[own[rows[hold_out_groups(groups[rows], TEST_SHARE, rng)[1]]]] = True
    return is_test


def classes_at(dataset: Dataset, threshold: float, is_test: np.ndarray) -> np.ndarray:
    """True where the target reaches the threshold. Both classes must have training rows."""
    reaches = dataset.target >= threshold
    if len(np.unique(reaches[~is_test])) < 2:
        training = dataset.target[~is_test]
        raise InputError(
            f"A threshold of {threshold:g} leaves one class only: {dataset.target_name} runs from "
            f"{training.min():g} to {training.max():g} in the training rows. Choose a value in between."
        )
    return reaches


def graded_memberships(target: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Rows x classes, for classes that rise with the target. Rows near a border belong to both sides."""
    borders = [(target[classes < k].max() + target[classes == k].min()) / 2 for k in np.unique(classes)[1:]]
    gaps = target[:, None] - borders
    # A few huge targets inflate the standard deviation, and would make every row a near miss.
    widths = np.minimum(_NEAR_THRESHOLD * target.std(), np.quantile(np.abs(gaps), 0.25, axis=0) / 2)
    return -np.diff(0.5 + 0.5 * np.tanh(gaps / (2 * widths + 1e-300)), prepend=1, append=0)


def suggest_threshold(dataset: Dataset) -> float:
    """Liquid nitrogen's 77 K or the paper's 15 K if it singles out a minority, else the top fifth."""
    dataset.check_fit_for_modelling()
    target = dataset.target
    if dataset.unit == "K":
        for threshold in (LIQUID_NITROGEN_K, PAPER_THRESHOLD):
            if 0.03 <= (target >= threshold).mean() <= 0.5:
                return threshold
    above_lowest = np.min(target, where=target > target.min(), initial=target.max())
    top_fifth = float(max(np.quantile(target, 0.8, method="higher"), above_lowest))
    rounded = float(f"{top_fifth:.2g}")
    return rounded if 0.1 <= (target >= rounded).mean() <= 0.3 else top_fifth


def class_names(dataset: Dataset, threshold: float) -> tuple[str, str]:
    value = f"{threshold:g} {dataset.unit}".strip()
    return f"{dataset.target_name} < {value}", f"{dataset.target_name} ≥ {value}"
