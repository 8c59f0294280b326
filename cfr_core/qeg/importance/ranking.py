"""The paper's feature ranking: filters, an extra-trees regressor of the target, and Tree SHAP."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from cfr_core.checks import require_whole
from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_feature
from cfr_core.errors import InputError
from cfr_core.evaluation.scores import error_scores
from cfr_core.evaluation.splits import grouped_folds
from cfr_core.parallel import Runner, thread_count
from cfr_core.qeg.classes import held_out

_MAX_TRAINING_ROWS = 15_000
_TREES_PER_PIECE = 20
_TUNING_FOLDS = 5
_TUNING_GRID = {"min_variance": (0.0, 0.01), "percentile": (50, 75, 100), "max_features": (0.33, 1.0)}


@dataclass(frozen=True)
class RankingSettings:
    """Filters run in this order, on features scaled to [0, 1].

    Parameters
    ----------
    max_correlation : float
        Of two features that correlate more, the one less tied to the target goes.
    min_variance : float
        Features that vary no more than this go.
    percentile : int
        The share of the rest that stays, by correlation with the target.
    max_features : float
        The share of features tried at each split.
    n_trees, explained_rows : int
    tune : bool
        Choose ``min_variance``, ``percentile`` and ``max_features`` by 5-fold cross-validation.

    Examples
    --------
    >>> settings = RankingSettings(percentile=50)
    """

    max_correlation: float = 0.95
    min_variance: float = 0.0
    percentile: int = 100
    max_features: float = 0.33
    n_trees: int = 100
    explained_rows: int = 512
    tune: bool = False


@dataclass(frozen=True)
class Explanation:
    """SHAP values and features of the explained training rows; their columns follow the ranking."""

    shap: np.ndarray
    features: np.ndarray
    names: np.ndarray


@dataclass(frozen=True)
class Ranking:
    """Features by importance; ``to_frame`` gives the table.

    Attributes
    ----------
    columns : tuple of str
        The most important first.
    importance : array
        Their mean absolute SHAP values.
    dropped : dict of str
        The reason for every other feature.
    settings : RankingSettings
        After any tuning.
    parity : DataFrame or None
        The held-out rows' name, measured and predicted target. A shared result has no rows.
    """

    columns: tuple[str, ...]
    importance: np.ndarray
    dropped: dict[str, str]
    settings: RankingSettings
    target_name: str
    unit: str
    r2: float
    rmse: float
    parity: pd.DataFrame | None
    explanation: Explanation | None

    @property
    def cumulative(self) -> np.ndarray:
        return self.importance.cumsum() / (self.importance.sum() or 1.0)

    def without_rows(self) -> "Ranking":
        return replace(self, parity=None, explanation=None)

    def to_frame(self) -> pd.DataFrame:
        table = pd.DataFrame(
            [describe_feature(column) for column in self.columns], columns=["Feature", "Meaning"]
        )
        table.insert(0, "Rank", np.arange(1, len(table) + 1))
        table.insert(2, "Mean |SHAP|", self.importance)
        table.insert(3, "Cumulative share", self.cumulative)
        return table.assign(Column=self.columns)

    def dropped_frame(self) -> pd.DataFrame:
        labels = [describe_feature(column).label for column in self.dropped]
        return pd.DataFrame({"Feature": labels, "Reason": list(self.dropped.values())})

    def methods(self) -> str:
        settings = self.settings
        return (
            f"Features were filtered (correlation at most {settings.max_correlation:g}, scaled variance "
            f"above {settings.min_variance:g}, top {settings.percentile}% by correlation with the target"
            f"{'; tuned by cross-validation' if settings.tune else ''}), leaving {len(self.columns)}, and "
            f"ranked by mean absolute Tree SHAP value in {settings.n_trees} extra trees fitted to the "
            "training rows."
        )


def rank_features(
    dataset: Dataset, settings: RankingSettings | None = None, seed: int = 0, runner: Runner | None = None
) -> Ranking:
    """Rank features by their SHAP values on the training rows; the held-out rows only judge the regressor.

    Parameters
    ----------
    dataset : Dataset
    settings : RankingSettings, optional
    seed : int
        Picks the held-out rows.
    runner : Runner, optional
        Spreads and stores the work.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> data = load_dataset("bundled")
    >>> best = rank_features(data).columns[:3]
    """
    settings, runner = settings or RankingSettings(), runner or Runner()
    _check(settings)
    is_test = held_out(dataset, seed)
    # Shuffled, so that the first rows are a fair sample to explain.
    train = np.random.default_rng(seed).permutation(np.flatnonzero(~is_test))[:_MAX_TRAINING_ROWS]
    features, target = dataset.matrix[train], dataset.target[train]
    if settings.tune:
        settings = _tune(features, target, dataset.groups[train], settings, seed, runner)
    reasons = filter_features(features, target, settings)
    kept = np.flatnonzero(reasons == "")
    features, test_features = features[:, kept], dataset.matrix[is_test][:, kept]

    sizes = np.diff(np.r_[0 : settings.n_trees : _TREES_PER_PIECE, settings.n_trees])
    seeds = np.random.default_rng(seed).integers(2**31, size=len(sizes))
    pieces = [
        (features, target, test_features, replace(settings, n_trees=int(size)), int(piece_seed))
        for size, piece_seed in zip(sizes, seeds, strict=True)
    ]
    grown = runner.map("Growing and explaining trees", _grow_and_explain, pieces, threads=True)
    predicted, shap = (np.average(part, axis=0, weights=sizes) for part in zip(*grown, strict=True))

    importance = np.abs(shap).mean(axis=0)
    order = np.argsort(-importance, kind="stable")
    measured, names, columns = dataset.target[is_test], dataset.row_labels, dataset.features.columns
    scores = error_scores(measured, predicted)
    return Ranking(
        columns=tuple(columns[kept[order]]),
        importance=importance[order],
        dropped={column: reason for column, reason in zip(columns, reasons, strict=True) if reason},
        settings=settings,
        target_name=dataset.target_name,
        unit=dataset.unit,
        r2=scores["r2"],
        rmse=scores["rmse"],
        parity=pd.DataFrame({"name": names[is_test], "measured": measured, "predicted": predicted}),
        explanation=Explanation(shap[:, order], features[: len(shap), order], names[train[: len(shap)]]),
    )


def filter_features(features: np.ndarray, target: np.ndarray, settings: RankingSettings) -> np.ndarray:
    """Why each feature is dropped; "" for those that stay."""
    table = np.column_stack([features, target])
    spread, span = table.std(axis=0), np.ptp(table, axis=0)
    standard = (table - table.mean(axis=0)) / np.where(span, spread, np.inf)
    correlations = np.abs(standard.T @ standard) / len(table)
    by_relevance = np.argsort(-correlations[-1, :-1].round(12), kind="stable")

    reasons = np.full(features.shape[1], "", object)
    distinct: list[int] = []
    for column in by_relevance:
        if (correlations[column, distinct] > settings.max_correlation + 1e-12).any():
            reasons[column] = "Correlates with a feature that was kept"
        else:
            distinct.append(column)
    is_flat = (spread / np.where(span, span, np.inf))[:-1] ** 2 <= settings.min_variance
    reasons[is_flat & (reasons == "")] = "Varies too little"
    remaining = by_relevance[reasons[by_relevance] == ""]
    if not len(remaining):
        raise InputError("No feature passes the variance filter. Lower the smallest variance.")
    reasons[remaining[-(-len(remaining) * settings.percentile // 100) :]] = (
        "Weakly correlated with the target"
    )
    return reasons


def _check(settings: RankingSettings) -> None:
    require_whole("percentile", settings.percentile, 1, 100)
    require_whole("n_trees", settings.n_trees, 1, 5000)
    require_whole("explained_rows", settings.explained_rows, 1, _MAX_TRAINING_ROWS)
    for name in ("max_correlation", "max_features"):
        if not 0 < getattr(settings, name) <= 1:
            raise InputError(f"{name} is {getattr(settings, name)}; use a value above 0 and up to 1.")


def _grow(features: np.ndarray, target: np.ndarray, settings: RankingSettings, seed: int) -> Any:
    from sklearn.ensemble import ExtraTreesRegressor

    forest = ExtraTreesRegressor(
        settings.n_trees, max_features=float(settings.max_features), n_jobs=thread_count(), random_state=seed
    )
    # Threads would add up the trees in a varying order, and so vary the last digits.
    return forest.fit(features, target).set_params(n_jobs=1)


def _grow_and_explain(
    features: np.ndarray, target: np.ndarray, test_features: np.ndarray, settings: RankingSettings, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    from cfr_core.qeg.importance.tree_shap import tree_shap_values

    forest = _grow(features, target, settings, seed)
    return forest.predict(test_features), tree_shap_values(forest, features[: settings.explained_rows])


def _tune(
    features: np.ndarray,
    target: np.ndarray,
    groups: np.ndarray,
    settings: RankingSettings,
    seed: int,
    runner: Runner,
) -> RankingSettings:
    choices: list[dict[str, Any]] = [
        dict(zip(_TUNING_GRID, values, strict=True)) for values in product(*_TUNING_GRID.values())
    ]
    candidates = [replace(settings, **choice) for choice in choices]
    folds = grouped_folds(groups, seed, _TUNING_FOLDS)
    pieces = [
        (features, target, is_checked, replace(candidate, n_trees=_TREES_PER_PIECE), seed)
        for candidate in candidates
        for is_checked in folds
    ]
    errors = runner.map("Tuning the filters and trees", _fold_error, pieces, threads=True)
    return candidates[np.reshape(errors, (len(candidates), -1)).sum(axis=1).argmin()]


def _fold_error(
    features: np.ndarray, target: np.ndarray, is_checked: np.ndarray, settings: RankingSettings, seed: int
) -> float:
    try:
        kept = features[:, filter_features(features[~is_checked], target[~is_checked], settings) == ""]
    except InputError:  # this candidate filters out every feature
        return float("inf")
    predicted = _grow(kept[~is_checked], target[~is_checked], settings, seed).predict(kept[is_checked])
    return float(((predicted - target[is_checked]) ** 2).sum())
