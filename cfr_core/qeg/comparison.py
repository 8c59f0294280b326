"""QEG maps against extra trees and naive Bayes, on one held-out set."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.errors import InputError
from cfr_core.evaluation.rivals import RIVALS
from cfr_core.evaluation.splits import grouped_folds
from cfr_core.parallel import Runner, thread_count
from cfr_core.qeg.axes import Axes
from cfr_core.qeg.classes import class_names, classes_at, held_out
from cfr_core.qeg.classifier import RULES
from cfr_core.qeg.importance.ranking import Ranking
from cfr_core.qeg.maps import MapSettings, grid_classifier
from cfr_core.qeg.performance import Performance
from cfr_core.qeg.readable import axis_features

QEG_MIXED, TREES_ALL, NO_SKILL = "QEG, mixed features", "Extra trees, all features", "No skill"
YOUR_MAP = "Your map"
_FOLDS = 3
_MIN_PER_CLASS = 6
_TREES_FOR_FEW_FEATURES = 100
_TREES_FOR_ALL_FEATURES = 300


class _Entry(NamedTuple):
    method: str
    axes: Axes


@dataclass(frozen=True)
class Comparison:
    """Classifiers on one held-out set; ``to_frame`` gives the table.

    Attributes
    ----------
    performance : dict of Performance
        By classifier.
    cutoffs : dict of float
        Those that maximise cross-validated training F1.
    inputs : dict of str
        What each classifier saw.
    """

    performance: dict[str, Performance]
    cutoffs: dict[str, float]
    inputs: dict[str, str]
    class_names: tuple[str, str]
    seed: int

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Classifier": name,
                **performance.merits(),
                "Cut-off": self.cutoffs[name],
                "F1 at cut-off": performance.confusion(self.cutoffs[name]).f1,
                "Inputs": self.inputs[name],
            }
            for name, performance in self.performance.items()
        )

    def methods(self) -> str:
        return (
            f"Classifiers of {self.class_names[1]} were compared on one held-out 15% of the rows (seed "
            f"{self.seed}). Ranking, mixing, SMOTE and the recommended cut-offs (highest F1 in {_FOLDS}-fold "
            "cross-validation) used training rows only; J max and F1 max are the best values on the "
            "held-out rows."
        )


def compare_classifiers(
    dataset: Dataset,
    ranking: Ranking,
    mixed: Axes,
    settings: MapSettings,
    runner: Runner | None = None,
    own: Axes | None = None,
) -> Comparison:
    """Score the grids beside extra trees and naive Bayes, on one held-out set.

    Parameters
    ----------
    dataset : Dataset
    ranking : Ranking
    mixed : Axes
        It and ``ranking`` must come from ``settings.seed``, so that neither saw a test row.
    settings : MapSettings
    runner : Runner, optional
        Spreads and stores the work.
    own : Axes, optional
        Joins as "Your map"; ``settings.bins`` are then for these axes alone.

    Returns
    -------
    Comparison
    """
    is_test = held_out(dataset, settings.seed)
    classes = classes_at(dataset, settings.threshold, is_test)
    train = np.flatnonzero(~is_test)
    if np.bincount(classes[train]).min() < _MIN_PER_CLASS or len(np.unique(classes[is_test])) < 2:
        raise InputError(
            f"A comparison needs {_MIN_PER_CLASS} training rows and one held-out row on each side of the "
            f"threshold {settings.threshold:g}. Move it towards the middle of the data, or add rows."
        )
    folds = grouped_folds(dataset.groups[train], settings.seed, _FOLDS)
    splits = [(train, np.flatnonzero(is_test))] + [(train[~checked], train[checked]) for checked in folds]
    entries, features = (
        _entries(dataset, ranking, mixed, own),
        axis_features(dataset, own.columns if own else ()),
    )
    pieces, grids = [], {}
    for name, (method, axes) in entries.items():
        points, its_settings = axes.place(features), settings
        if method in RULES:
            is_for_it = own is None or axes is own or (axes.columns == own.columns and not axes.mixing)
            its_settings = settings if is_for_it else replace(settings, bins=None)
            grid = grid_classifier(points[train], classes[train], axes, its_settings)
            # The folds, with their fewer rows, must not choose other bins or moments.
            its_settings = replace(settings, bins=grid.get_params()["bins"], degree=grid.degree)
            if method == "difference":
                grids[name] = grid.fit(points[train], classes[train])
        pieces += [(method, axes, points, classes, fitted, scored, its_settings) for fitted, scored in splits]
    scores = iter((runner or Runner()).map("Fitting classifiers", _fit_and_score, pieces, threads=True))

    performance, cutoffs = {}, {}
    checked_classes = np.concatenate([classes[scored] for _, scored in splits[1:]])
    for name in entries:
        tested, checked = next(scores), np.concatenate([next(scores) for _ in folds])
        if name in grids:
            tested, checked = (grids[name].as_paper_score(part * len(train)) for part in (tested, checked))
        performance[name] = Performance.of(classes[is_test], tested)
        cutoffs[name] = max(Performance.of(checked_classes, checked).best_cutoff, 0.0)
    inputs = {name: _describe_inputs(axes) for name, (_, axes) in entries.items()}
    share = float(classes[train].mean())
    performance[NO_SKILL] = Performance.of(classes[is_test], np.full(is_test.sum(), share))
    cutoffs[NO_SKILL], inputs[NO_SKILL] = share, "None"
    return Comparison(performance, cutoffs, inputs, class_names(dataset, settings.threshold), settings.seed)


def _entries(dataset: Dataset, ranking: Ranking, mixed: Axes, own: Axes | None) -> dict[str, _Entry]:
    ranked = ranking.columns
    counts = sorted({min(count, len(ranked)) for count in (2, 3)})
    everything = Axes(tuple(dataset.features.columns))
    entries = {}
    if own:
        entries = {
            YOUR_MAP: _Entry("posterior", own),
            f"{YOUR_MAP}, paper's score": _Entry("difference", own),
        }
    if mixed is not own:
        entries[QEG_MIXED] = _Entry("posterior", mixed)
    for count in counts:
        entries[f"QEG {count}D"] = _Entry("posterior", Axes(ranked[:count]))
        entries[f"QEG {count}D, paper's score"] = _Entry("difference", Axes(ranked[:count]))
    entries[TREES_ALL] = _Entry("trees", everything)
    entries[f"{TREES_ALL}, SMOTE"] = _Entry("smote", everything)
    entries["Extra trees, mixed features"] = _Entry("trees", mixed)
    for count in counts:
        last = len(ranked) - count
        for place, start in (("top", 0), ("middle", last // 2), ("lowest", last)):
            entries[f"Extra trees, {place} {count}"] = _Entry("trees", Axes(ranked[start : start + count]))
    entries[f"Naive Bayes {counts[0]}D"] = _Entry("bayes", Axes(ranked[: counts[0]]))
    entries["Naive Bayes, mixed features"] = _Entry("bayes", mixed)
    return entries


def _describe_inputs(axes: Axes) -> str:
    if axes.mixing:
        return f"{len(axes.labels)} mixed from {len(axes.columns)} features"
    return "; ".join(axes.labels) if len(axes.columns) <= 3 else f"{len(axes.columns)} features"


def _fit_and_score(
    method: str,
    axes: Axes,
    points: np.ndarray,
    classes: np.ndarray,
    fitted: np.ndarray,
    scored: np.ndarray,
    settings: MapSettings,
) -> np.ndarray:
    features, labels = points[fitted], classes[fitted]
    smallest_class = int(np.bincount(labels, minlength=2).min())
    if not smallest_class or not np.ptp(features, axis=0).any():
        return np.full(len(scored), 0.0 if method == "difference" else labels.mean())
    if method == "smote" and smallest_class > 1:
        from imblearn.over_sampling import SMOTE

        # Neighbours are found on a common scale, or the feature with the largest unit would decide.
        points = points / np.where(spread := features.std(axis=0), spread, 1)
        smote = SMOTE(k_neighbors=min(5, smallest_class - 1), random_state=settings.seed)
        features, labels = smote.fit_resample(points[fitted], labels)
    model = _model(method, axes, features, labels, settings).fit(features, labels)
    if method == "difference":
        # Per training row, so that folds of different sizes share one scale.
        return model.decision_function(points[scored]) / len(labels)
    return model.predict_proba(points[scored])[:, 1]


def _model(method: str, axes: Axes, features: np.ndarray, labels: np.ndarray, settings: MapSettings) -> Any:
    if method == "bayes":
        return RIVALS["naive-bayes"].build(settings.seed)
    if method in ("trees", "smote"):
        n_trees = _TREES_FOR_ALL_FEATURES if features.shape[1] > 3 else _TREES_FOR_FEW_FEATURES
        return (
            RIVALS["extra-trees-classifier"]
            .using(n_estimators=n_trees, n_jobs=thread_count())
            .build(settings.seed)
        )
    return grid_classifier(features, labels, axes, settings).set_params(rule=method)
