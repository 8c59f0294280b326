"""Probability maps of a data set, on its own features or on mixed ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from cfr_core.datasets import Dataset, Recipe
from cfr_core.descriptors import describe_compositions
from cfr_core.errors import InputError
from cfr_core.evaluation.support import gravest
from cfr_core.formulas import Compositions
from cfr_core.parallel import Runner
from cfr_core.prediction.model import Model, Signature
from cfr_core.prediction.query import Query
from cfr_core.qeg.axes import Axes, column_values, suggest_bins, suggest_degree
from cfr_core.qeg.chemistry import Chemistry, Yardsticks, families_or_none
from cfr_core.qeg.classes import class_names, classes_at, graded_memberships, held_out
from cfr_core.qeg.classifier import MAX_AXES, OUTSIDE, RULES, SUPPORTED, QEGClassifier
from cfr_core.qeg.mixing.features import MixedFeatures
from cfr_core.qeg.performance import Performance
from cfr_core.qeg.readable import axis_features, with_readable

MOST_DRAWN_PER_CLASS = 8000


@dataclass(frozen=True)
class MapSettings:
    """How a map is built.

    Parameters
    ----------
    threshold : float
        The lowest target of the class sought.
    bins : int or tuple of int, optional
        One number or one per axis; by default it suits the data.
    n_bags : int
        Bootstrap samples to average.
    degree : int, optional
        The highest moment matched; by default it suits the data.
    seed : int
        Picks the held-out rows.

    Examples
    --------
    >>> settings = MapSettings(threshold=77, bins=30)
    """

    threshold: float
    bins: int | tuple[int, ...] | None = None
    n_bags: int = 100
    degree: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class ProbabilityMap(Model):
    """A fitted map: a Model whose ``answer`` gives each row's probability.

    Attributes
    ----------
    axes : Axes
    threshold : float
    numeric_inputs : dict
        Units by name. Its other features are descriptors of a formula, as ``recipe`` says.
    chemistry : Chemistry or None
        What it has seen; None for a table without formulas.
    """

    axes: Axes
    classifier: QEGClassifier
    threshold: float
    class_names: tuple[str, str]
    recipe: Recipe
    numeric_inputs: dict[str, str]
    chemistry: Chemistry | None = None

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
        return self.score(with_readable(features, query.compositions, self.feature_names), query.compositions)

    def score(self, features: pd.DataFrame, compositions: Compositions | None = None) -> pd.DataFrame:
        """Per row: ``probability``, ``support``, ``supported``, ``paper_score`` and ``axis_1`` on.

        Without ``compositions``, support knows only the row's place on the map: prefer ``answer``.
        """
        points = self.axes.place(features)
        bins = self.classifier.binning_.locate(points)
        support = self.classifier.support(points)
        if self.axes.mixing:
            is_clipped = self.axes.mixing.is_outside(column_values(features, self.feature_names))
            support = np.where(is_clipped, OUTSIDE, support)
        if compositions is not None and (doubts := self._chemical_doubts(compositions)):
            reasons = gravest(doubts, "")
            support = np.where(reasons == "", support, reasons)
        scores = {
            "probability": self.classifier.posterior_grids()[1][bins],
            "support": support,
            "supported": support == SUPPORTED,
            "paper_score": self.classifier.paper_score_grid()[bins],
        }
        places = {f"axis_{number + 1}": values for number, values in enumerate(points.T)}
        return pd.DataFrame(scores | places, index=features.index)

    def _chemical_doubts(self, new: Compositions) -> dict[str, np.ndarray]:
        if self.chemistry:
            return self.chemistry.doubts(new)
        return {
            f"no {symbol} in the training data": new.contains([symbol])
            for symbol in self.recipe.without_elements
        }

    def places(self, scored: pd.DataFrame) -> np.ndarray:
        """The coordinates of rows that ``score`` returned."""
        return scored[[f"axis_{number + 1}" for number in range(len(self.axes.labels))]].to_numpy(float)


@dataclass(frozen=True)
class MapResult:
    """A map and how it did.

    Attributes
    ----------
    map : ProbabilityMap
    performance : dict of Performance
        On the held-out rows, under each rule.
    rows : DataFrame or None
        The data set's scores, with ``name``, ``target``, ``hover``, ``held_out`` and, for formulas,
        ``family``. A shared result has none.
    yardsticks : Yardsticks or None
        Simple chemical rules to compare with; they need formulas.
    """

    map: ProbabilityMap
    settings: MapSettings
    performance: dict[str, Performance]
    target_label: str
    rows: pd.DataFrame | None
    yardsticks: Yardsticks | None = None

    def without_rows(self) -> "MapResult":
        return replace(self, rows=None)

    def drawn_rows(self, compounds: str = "all") -> pd.DataFrame:
        """ "all" or the "held-out" rows, thinned where a class has more than a picture can show."""
        if self.rows is None:
            raise InputError("This saved result holds no rows. Build the map from its data to list them.")
        rows = self.rows[self.rows.held_out] if compounds == "held-out" else self.rows
        shuffled = rows.sample(frac=1, random_state=0)
        return shuffled.groupby(shuffled.target >= self.map.threshold).head(MOST_DRAWN_PER_CLASS).sort_index()

    def rows_within(
        self, x: Sequence[float], y: Sequence[float], slice_index: int = 0, compounds: str = "all"
    ) -> pd.DataFrame:
        """The drawn rows in a rectangle of the map, highest target first; one axis has no use for ``y``."""
        rows, binning = self.drawn_rows(compounds), self.map.classifier.binning_
        points = np.clip(self.map.places(rows), binning.low, binning.high)
        inside = np.ones(len(points), bool)
        for values, limits in zip(points.T[-2:], (x, y), strict=False):
            inside &= (values >= min(limits)) & (values <= max(limits))
        if points.shape[1] == MAX_AXES:
            inside &= binning.locate(points)[0] == slice_index
        return rows[inside].sort_values("target", ascending=False)

    def methods(self) -> str:
        grid, settings, axes = self.map.classifier, self.settings, self.map.axes
        steps = f", averaged over {settings.n_bags} bootstrap samples" if settings.n_bags else ""
        steps += ", with the posterior calibrated on the training rows" if grid.calibrated else ""
        return (
            f"Quasi-equilibrium grids (Trezza and Chiavazzo) for {self.map.class_names[1]} and the rest: "
            f"maximum-entropy distributions on {' × '.join(map(str, grid.binning_.shape))} bins matching "
            f"moments to degree {grid.degree}{steps}. Axes: {axes.methods()}. They were fitted on "
            f"{grid.counts_.sum():,} rows; the other 15% were held out (seed {settings.seed})."
        )


def build_map(dataset: Dataset, axes: Axes, settings: MapSettings, runner: Runner | None = None) -> MapResult:
    """Fit the grids on the training rows and judge them on the held-out rows.

    Parameters
    ----------
    dataset : Dataset
    axes : Axes
        From ``suggest_axes`` or ``mix_axes``, or your own.
    settings : MapSettings
    runner : Runner, optional
        Spreads and stores the work.

    Returns
    -------
    MapResult

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> data = load_dataset("bundled")
    >>> result = build_map(data, Axes(("wtd_mean_Valence",)), MapSettings(77))
    """
    if not axes.mixing and not 1 <= len(axes.columns) == len(set(axes.columns)) <= MAX_AXES:
        raise InputError(f"A map takes 1 to {MAX_AXES} different axes. Change the axes, or mix features.")
    is_test = held_out(dataset, settings.seed)
    classes = classes_at(dataset, settings.threshold, is_test)
    features, compositions = axis_features(dataset, axes.columns), dataset.compositions
    points = axes.place(features)[~is_test]
    piece = grid_classifier(points, classes[~is_test], axes, settings), points, classes[~is_test]
    (classifier,) = (runner or Runner()).map("Solving the grids", _fit, [piece])
    # The numeric columns come last among the features.
    units = zip(dataset.features.columns[::-1], dataset.column_units[::-1], strict=False)
    numeric_inputs = {name: unit for name, unit in units if name in axes.columns}
    names = class_names(dataset, settings.threshold)
    families, chemistry, yardsticks = families_or_none(compositions), None, None
    if compositions is not None and families is not None:
        chemistry = Chemistry.of(compositions.take(~is_test), families[~is_test])
    fitted = ProbabilityMap(
        axes, classifier, settings.threshold, names, dataset.recipe, numeric_inputs, chemistry
    )
    rows = fitted.score(features, compositions).assign(
        name=dataset.row_labels, hover=dataset.hover_labels, target=dataset.target, held_out=is_test
    )
    if compositions is not None and families is not None:
        rows["family"] = families
        yardsticks = Yardsticks.of(compositions, families, classes, is_test, rows["probability"].to_numpy())
    performance = {
        rule: Performance.of(classes[is_test], rows[column].to_numpy()[is_test])
        for rule, column in zip(RULES, ("probability", "paper_score"), strict=True)
    }
    return MapResult(fitted, settings, performance, dataset.target_label, rows, yardsticks)


def grid_classifier(
    points: np.ndarray, classes: np.ndarray, axes: Axes, settings: MapSettings
) -> QEGClassifier:
    bins = suggest_bins(points, axes) if settings.bins is None else settings.bins
    degree = suggest_degree(axes, bins, classes) if settings.degree is None else settings.degree
    return QEGClassifier(
        bins, n_bags=settings.n_bags, degree=degree, random_state=settings.seed, calibrated=True
    )


def mix_axes(
    dataset: Dataset,
    thresholds: Sequence[float],
    mixing: MixedFeatures | None = None,
    columns: Sequence[str] = (),
    seed: int = 0,
    runner: Runner | None = None,
) -> Axes:
    """Mix features into one or two axes, on the training rows.

    Parameters
    ----------
    dataset : Dataset
    thresholds : sequence of float
        Several make several classes.
    mixing : MixedFeatures, optional
    columns : sequence of str
        By default all.
    seed : int
        Picks the held-out rows.
    runner : Runner, optional
        Spreads and stores the work.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> data = load_dataset("bundled")
    >>> axes = mix_axes(data, [77])
    """
    is_test = held_out(dataset, seed)
    classes = np.sum([classes_at(dataset, threshold, is_test) for threshold in thresholds], axis=0)[~is_test]
    names = tuple(columns or dataset.features.columns)
    seeded = clone(mixing or MixedFeatures()).set_params(random_state=seed)
    features = column_values(dataset.features, names)[~is_test]
    piece = seeded, features, classes, graded_memberships(dataset.target[~is_test], classes)
    return Axes(names, *(runner or Runner()).map("Mixing the features", _fit, [piece]))


def _fit(estimator: Any, *data: np.ndarray) -> Any:
    return estimator.fit(*data)
