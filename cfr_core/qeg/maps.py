"""Probability maps of a data set, on its own features or on mixed ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from cfr_core.datasets import Dataset, Recipe
from cfr_core.descriptors import describe_compositions, describe_feature
from cfr_core.errors import InputError, listed
from cfr_core.parallel import Runner
from cfr_core.prediction.model import Model, Signature
from cfr_core.prediction.query import Query
from cfr_core.qeg.classes import class_names, classes_at, graded_memberships, held_out
from cfr_core.qeg.classifier import MAX_AXES, OUTSIDE, RULES, QEGClassifier
from cfr_core.qeg.gaussian_classes import pick_axes
from cfr_core.qeg.mixing.features import MixedFeatures
from cfr_core.qeg.performance import Performance

_FEWEST_BINS = 5
_MIXED_BINS = 40
_FEATURE_BINS = {1: 20, 2: 20, 3: 10}


@dataclass(frozen=True)
class Axes:
    """The axes of a map: the ``columns`` themselves, or what a fitted ``mixing`` makes of them."""

    columns: tuple[str, ...]
    mixing: MixedFeatures | None = None

    @property
    def labels(self) -> list[str]:
        if self.mixing:
            return [f"Mixed feature {number + 1}" for number in range(self.mixing.n_components)]
        return [describe_feature(column).label for column in self.columns]

    def place(self, features: pd.DataFrame) -> np.ndarray:
        values = column_values(features, self.columns)
        return self.mixing.transform(values) if self.mixing else values

    def methods(self) -> str:
        if (mixing := self.mixing) is None:
            return "; ".join(self.labels)
        text = f"{mixing.form} mixtures of {len(self.columns)} features, found by {mixing.search} search"
        if mixing.front_ is None:
            return text
        return (
            f"{text} ({mixing.distance} distance, point {mixing.point_ + 1} of {len(mixing.front_.values)})"
        )


@dataclass(frozen=True)
class MapSettings:
    """``bins`` is one number, one per axis, or None to suit the axes. ``seed`` picks the split."""

    threshold: float
    bins: int | tuple[int, ...] | None = None
    n_bags: int = 100
    degree: int = 2
    seed: int = 0


@dataclass(frozen=True)
class ProbabilityMap(Model):
    """A fitted map that scores new rows.

    Its features are ``numeric_inputs`` (name: unit) and descriptors of a formula, as ``recipe`` says.
    """

    axes: Axes
    classifier: QEGClassifier
    threshold: float
    class_names: tuple[str, str]
    recipe: Recipe
    numeric_inputs: dict[str, str]

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.axes.columns

    @property
    def signature(self) -> Signature:
        return Signature(
            needs_formula=len(self.numeric_inputs) < len(self.feature_names),
            units=self.numeric_inputs,
            typical=dict.fromkeys(self.numeric_inputs, 0.0),
            unit="",
            threshold=self.threshold,
            is_classifier=True,
        )

    def methods(self) -> str:
        return (
            f"Class probabilities for {self.class_names[1]} come from a QEG map. Axes: {self.axes.methods()}."
        )

    def _answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame:
        features = pd.DataFrame(query.columns, columns=list(self.numeric_inputs))
        if query.compositions is not None:
            features = describe_compositions(query.compositions, self.recipe.descriptors).join(features)
        return self.score(features)

    def score(self, features: pd.DataFrame) -> pd.DataFrame:
        """Per row: ``probability``, ``support``, ``paper_score``, and its place, from ``axis_1`` on."""
        points = self.axes.place(features)
        bins = self.classifier.binning_.locate(points)
        support = self.classifier.support(points)
        if self.axes.mixing:
            is_clipped = self.axes.mixing.is_outside(column_values(features, self.feature_names))
            support = np.where(is_clipped, OUTSIDE, support)
        scores = {
            "probability": self.classifier.posterior_grids()[1][bins],
            "support": support,
            "paper_score": self.classifier.paper_score_grid()[bins],
        }
        places = {f"axis_{number + 1}": values for number, values in enumerate(points.T)}
        return pd.DataFrame(scores | places, index=features.index)

    def places(self, scored: pd.DataFrame) -> np.ndarray:
        """The coordinates of rows that ``score`` returned."""
        return scored[[f"axis_{number + 1}" for number in range(len(self.axes.labels))]].to_numpy(float)


@dataclass(frozen=True)
class MapResult:
    """A map with its held-out ``performance`` under each rule.

    ``rows`` scores the data set, adding ``name``, ``target`` and ``held_out``; a shared result has none.
    """

    map: ProbabilityMap
    settings: MapSettings
    performance: dict[str, Performance]
    target_label: str
    rows: pd.DataFrame | None

    def without_rows(self) -> "MapResult":
        return replace(self, rows=None)

    def rows_within(self, x: Sequence[float], y: Sequence[float], slice_index: int = 0) -> pd.DataFrame:
        """The rows in a rectangle of the drawn map, highest target first; one axis has no use for ``y``."""
        if self.rows is None:
            raise InputError("This saved result holds no rows. Build the map from its data to list them.")
        points = self.map.places(self.rows)
        inside = np.ones(len(points), bool)
        for values, limits in zip(points.T[-2:], (x, y), strict=False):
            inside &= (values >= min(limits)) & (values <= max(limits))
        if points.shape[1] == MAX_AXES:
            inside &= self.map.classifier.binning_.locate(points)[0] == slice_index
        return self.rows[inside].sort_values("target", ascending=False)

    def methods(self) -> str:
        grid, settings, axes = self.map.classifier, self.settings, self.map.axes
        bags = f", averaged over {settings.n_bags} bootstrap samples" if settings.n_bags else ""
        return (
            f"Quasi-equilibrium grids (Trezza and Chiavazzo) for {self.map.class_names[1]} and the rest: "
            f"maximum-entropy distributions on {' × '.join(map(str, grid.binning_.shape))} bins matching "
            f"moments to degree {settings.degree}{bags}. Axes: {axes.methods()}. They were fitted on "
            f"{grid.counts_.sum():,} rows; the other 15% were held out (seed {settings.seed})."
        )


def build_map(dataset: Dataset, axes: Axes, settings: MapSettings, runner: Runner | None = None) -> MapResult:
    """Fit the grids on the training rows and judge them on the held-out rows."""
    if not axes.mixing and not 1 <= len(axes.columns) == len(set(axes.columns)) <= MAX_AXES:
        raise InputError(f"A map takes 1 to {MAX_AXES} different axes. Change the axes, or mix features.")
    is_test = held_out(dataset, settings.seed)
    classes = classes_at(dataset, settings.threshold, is_test)
    points = axes.place(dataset.features)[~is_test]
    piece = grid_classifier(points, axes, settings), points, classes[~is_test]
    (classifier,) = (runner or Runner()).map("Solving the grids", _fit, [piece])
    # The numeric columns come last among the features.
    units = zip(dataset.features.columns[::-1], dataset.column_units[::-1], strict=False)
    numeric_inputs = {name: unit for name, unit in units if name in axes.columns}
    names = class_names(dataset, settings.threshold)
    fitted = ProbabilityMap(axes, classifier, settings.threshold, names, dataset.recipe, numeric_inputs)
    rows = fitted.score(dataset.features).assign(
        name=dataset.row_labels, target=dataset.target, held_out=is_test
    )
    performance = {
        rule: Performance.of(classes[is_test], rows[column].to_numpy()[is_test])
        for rule, column in zip(RULES, ("probability", "paper_score"), strict=True)
    }
    return MapResult(fitted, settings, performance, dataset.target_label, rows)


def grid_classifier(points: np.ndarray, axes: Axes, settings: MapSettings) -> QEGClassifier:
    bins = suggest_bins(points, axes) if settings.bins is None else settings.bins
    return QEGClassifier(bins, n_bags=settings.n_bags, degree=settings.degree, random_state=settings.seed)


def suggest_bins(points: np.ndarray, axes: Axes) -> tuple[int, ...]:
    """Few rows get fewer bins, and a count, such as the number of elements, no more than it has values."""
    most = _MIXED_BINS if axes.mixing else _FEATURE_BINS[points.shape[1]]
    most = min(most, max(_FEWEST_BINS, int(0.7 * len(points) ** (1 / points.shape[1]))))
    is_count = (points == points.round()).all(axis=0)
    return tuple(int(n) for n in np.where(is_count, np.minimum(np.ptp(points, axis=0) + 1, most), most))


def suggest_axes(dataset: Dataset, threshold: float, count: int = 2, seed: int = 0) -> Axes:
    """Features that together separate the training rows: a quick first choice, needing no ranking."""
    is_test = held_out(dataset, seed)
    picked = pick_axes(dataset.matrix[~is_test], classes_at(dataset, threshold, is_test)[~is_test], count)
    return Axes(tuple(dataset.features.columns[picked]))


def mix_axes(
    dataset: Dataset,
    thresholds: Sequence[float],
    mixing: MixedFeatures | None = None,
    columns: Sequence[str] = (),
    seed: int = 0,
    runner: Runner | None = None,
) -> Axes:
    """Mix ``columns`` (by default all) on the training rows. Several thresholds make several classes."""
    is_test = held_out(dataset, seed)
    classes = np.sum([classes_at(dataset, threshold, is_test) for threshold in thresholds], axis=0)[~is_test]
    names = tuple(columns or dataset.features.columns)
    seeded = clone(mixing or MixedFeatures()).set_params(random_state=seed)
    features = column_values(dataset.features, names)[~is_test]
    piece = seeded, features, classes, graded_memberships(dataset.target[~is_test], classes)
    return Axes(names, *(runner or Runner()).map("Mixing the features", _fit, [piece]))


def _fit(estimator: Any, *data: np.ndarray) -> Any:
    return estimator.fit(*data)


def column_values(features: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    missing = [column for column in columns if column not in features]
    if missing:
        raise InputError(
            f"These features are needed but absent: {listed(missing, 5)}. "
            "Check the names, and that the descriptor set is the same."
        )
    values = features[list(columns)].to_numpy(float)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f"Row {row + 1} has no finite value for {columns[column]}. Fill it in or remove the row."
        )
    return values
