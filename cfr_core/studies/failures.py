"""Testing the superconductor model on a table that records failures: zeros, or bounds such as "<1.8"."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from cfr_core.datasets import Dataset
from cfr_core.errors import InputError
from cfr_core.evaluation.splits import FOLDS
from cfr_core.parallel import Runner
from cfr_core.prediction.superconductor import LEAST_OF_EACH, SuperconductorModel
from cfr_core.studies.holdout import REPEATS, samples_of

# So that each fold still trains on enough of both.
FEWEST_OF_EACH = LEAST_OF_EACH + 2


@dataclass(frozen=True)
class FailureFit:
    """``model`` is fitted to all rows.

    ``held_out`` is indexed by row of ``dataset.with_bounds()``. It has whether the row ``superconducts``, its
    ``measured`` Tc and, from a fit without it, its ``chance``, its ``tc`` if it does, and the ``mean`` Tc.
    """

    model: SuperconductorModel
    held_out: pd.DataFrame
    methods: str

    def predictions(self, dataset: Dataset) -> pd.DataFrame:
        """For each held-out row: its own columns, what was measured and what was predicted."""
        headings = {"measured": "Tc (K)", "chance": "chance when held out", "tc": "Tc if it does (K)"}
        results = self.held_out.drop(columns="mean").rename(columns=headings)
        return dataset.with_bounds()[0].beside(results, self.held_out.index.to_numpy())


def records_failures(dataset: Dataset) -> bool:
    """Whether it has formulas, a Tc, and enough compounds that do and that do not superconduct."""
    if dataset.formulas is None or dataset.unit != "K" or dataset.target.min() < 0:
        return False
    own, does = dataset.is_own, dataset.target > 0
    failed = np.r_[dataset.groups[own & ~does], dataset.bounds.groups]
    return min(len(np.unique(groups)) for groups in (dataset.groups[own & does], failed)) >= FEWEST_OF_EACH


def fit_with_failures(dataset: Dataset, seed: int = 0, runner: Runner | None = None) -> FailureFit:
    """Score ``SuperconductorModel`` on held-out compounds, and refit it on all rows.

    Parameters
    ----------
    dataset : Dataset
        One that ``records_failures``.
    seed : int
    runner : Runner, optional

    Examples
    --------
    >>> fit = fit_with_failures(load_dataset("my_alloys.csv"))  # doctest: +SKIP
    """
    if not records_failures(dataset):
        raise InputError(
            f"This model needs formulas, Tc in K, {FEWEST_OF_EACH} superconductors and {FEWEST_OF_EACH} "
            "compounds with Tc 0 or a bound such as <1.8. Add rows, or use the blend."
        )
    (whole, below), runner = dataset.with_bounds(), runner or Runner()
    own = np.flatnonzero(whole.is_own)
    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    tests = [
        own[test] for _, test in folds.split(own, (whole.target > 0)[own] & ~below[own], whole.groups[own])
    ]
    is_small = len(own) <= max(REPEATS)
    pieces = [(whole, below, test) for test in (tests if is_small else tests[:1])]
    held_out = pd.concat(runner.map("Testing the model", _predict_without, pieces, threads=True)).sort_index()
    [model] = runner.map("Refitting on all rows", _refit, [(dataset,)])
    test = f"{FOLDS}-fold cross-validation" if is_small else "a held-out fifth"
    return FailureFit(model, held_out, f"The test is {test}, by compound (seed {seed}).")


def _refit(dataset: Dataset) -> SuperconductorModel:
    return SuperconductorModel.of(dataset)


def _predict_without(whole: Dataset, below: np.ndarray, test: np.ndarray) -> pd.DataFrame:
    samples, does = samples_of(whole), (whole.target > 0) & ~below
    train = ~np.isin(whole.groups, whole.groups[test])
    model = SuperconductorModel().fit(samples.take(train), whole.target[train], below[train])
    columns = {
        "superconducts": does[test],
        "measured": np.where(does, whole.target, np.nan)[test],
        "chance": model.predict_proba(samples.take(test))[:, 1],
        "tc": model.predict(samples.take(test)),
        "mean": whole.target[train & does & whole.is_own].mean(),
    }
    return pd.DataFrame(columns, test)
