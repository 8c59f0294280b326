"""The model's answers across a space, with the measured samples and the batch placed in it."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from cfr_core.formulas import SYMBOLS, parse_formulas
from cfr_core.planning.batch import Plan, predictions
from cfr_core.planning.logbook import Logbook
from cfr_core.planning.ruler import Ruler, raw_features
from cfr_core.planning.spaces import FORMULA, Listed, Mixtures, Range, Space, Template
from cfr_core.regressors.samples import Samples

_GRID_POINTS, _CLOUD_POINTS, _MEASURED_POINTS = 2600, 1500, 600


class Shape(StrEnum):
    CURVE = "curve"
    MAP = "map"
    TRIANGLE = "triangle"
    PROJECTION = "projection"


@dataclass(frozen=True)
class Layer:
    """``samples`` are model inputs. ``places`` has their coordinates, and ``values`` their numbers."""

    samples: pd.DataFrame
    places: np.ndarray
    values: pd.DataFrame


@dataclass(frozen=True)
class Landscape:
    """The ``candidates`` and the ``batch`` have ``value``, ``low`` and ``high``, NaN without a model.

    ``measured`` holds the results that lie in the space, with ``value`` and ``below``.
    """

    shape: Shape
    axes: tuple[str, ...]
    quantity: str
    unit: str
    candidates: Layer
    measured: Layer
    batch: Layer


def landscape(book: Logbook, space: Space, plan: Plan) -> Landscape:
    """A curve for one variable, a map for two, a triangle for three elements, and a projection beyond."""
    shape, axes = _shape(space)
    shown = space if shape == Shape.PROJECTION else _coarsened(space)
    candidates = shown.table(shown.points(_CLOUD_POINTS if shape == Shape.PROJECTION else 4 * _GRID_POINTS))
    measured, values, below = book.measured()
    tables = [table[book.samples.columns] for table in (candidates, measured, plan.batch)]
    if shape == Shape.PROJECTION:
        places = _projected(tables, isinstance(space.chemistry, Listed))
    else:
        places = [_placed(table, space, axes) for table in tables]
    rows = np.flatnonzero(np.isfinite(places[1]).all(axis=1))
    rows = rows[:: 1 + len(rows) // _MEASURED_POINTS]
    inside = np.isfinite(places[0]).all(axis=1)
    return Landscape(
        shape,
        axes,
        book.quantity,
        book.unit,
        Layer(tables[0][inside], places[0][inside], predictions(plan.model, tables[0][inside])),
        Layer(
            tables[1].iloc[rows], places[1][rows], pd.DataFrame({"value": values[rows], "below": below[rows]})
        ),
        Layer(tables[2], places[2], plan.batch[["value", "low", "high"]]),
    )


def _shape(space: Space) -> tuple[Shape, tuple[str, ...]]:
    varying = [name for name, values in space.conditions.items() if values.size > 1]
    match space.chemistry:
        case Mixtures(ranges=ranges) if len(ranges) == 3 and not varying:
            return Shape.TRIANGLE, tuple(ranges)
        case Mixtures(ranges=ranges):
            varying = [*(f"{symbol} (at.%)" for symbol in list(ranges)[1:]), *varying]
        case Template(variables=variables):
            varying = [*(name for name, values in variables.items() if values.size > 1), *varying]
        case Listed():
            varying = []
    shapes = {1: Shape.CURVE, 2: Shape.MAP}
    if len(varying) in shapes:
        return shapes[len(varying)], tuple(varying)
    return Shape.PROJECTION, ("First direction of variation", "Second direction")


def _coarsened(space: Space) -> Space:
    """The same region on a grid that suits a picture, without the holes that limits on elements leave."""
    chemistry = space.chemistry
    steps = 120 if len(_shape(space)[1]) == 1 else 40

    def gridded(ranges: dict[str, Range]) -> dict[str, Range]:
        return {name: replace(own, step=(own.high - own.low) / steps or None) for name, own in ranges.items()}

    if isinstance(chemistry, Template):
        chemistry = replace(chemistry, ranges=gridded(chemistry.variables))
    elif isinstance(chemistry, Mixtures):
        widest = max(high - low for low, high in chemistry.ranges.values())
        finer = [step for step in (0.1, 0.2, 0.5, 1, 2.5) if widest / step <= steps and step < chemistry.step]
        # Only a step that divides the user's own is sure to meet the ranges.
        step = next((step for step in finer if round(chemistry.step / step, 6) % 1 == 0), chemistry.step)
        chemistry = Mixtures(chemistry.ranges, step)
    return Space(chemistry, gridded(dict(space.conditions)))


def _placed(samples: pd.DataFrame, space: Space, axes: tuple[str, ...]) -> np.ndarray:
    """A column per axis; NaN for a sample of other elements, off the series or at other conditions."""
    places = {name: samples[name].to_numpy(float) for name in space.conditions}
    is_in = np.ones(len(samples), bool)
    for name, fixed in space.conditions.items():
        if name not in axes:
            is_in &= np.isclose(places[name], fixed.low)
    if isinstance(space.chemistry, Mixtures):
        fractions = parse_formulas(samples[FORMULA]).element_fractions()
        percents = {name: 100 * fractions[:, SYMBOLS.index(name) - 1] for name in space.chemistry.ranges}
        is_in &= sum(percents.values()) > 99.99
        places |= percents | {f"{name} (at.%)": values for name, values in percents.items()}
    elif isinstance(space.chemistry, Template):
        variables = space.chemistry.variables
        ranges = [(own.low, own.high) for own in variables.values()]
        located = space.chemistry.series.locate(parse_formulas(samples[FORMULA]), ranges)
        is_in &= np.isfinite(located).all(axis=1)
        places |= dict(zip(variables, located.T, strict=True))
    return np.where(is_in[:, None], np.column_stack([places[name] for name in axes]), np.nan)


def _projected(tables: list[pd.DataFrame], by_descriptors: bool) -> list[np.ndarray]:
    """Onto the candidates' two principal components.

    Compounds from a list share few elements, so only descriptors relate them. Mixtures are clearer without.
    """
    features = [raw_features(Samples.read(table), descriptors=by_descriptors) for table in tables]
    ruler = Ruler.of(*features)
    points = [ruler.points(part) for part in features]
    centre = points[0].mean(axis=0)
    directions = np.linalg.svd(points[0] - centre, full_matrices=False)[2][:2]
    return [np.pad((part - centre) @ directions.T, ((0, 0), (0, 2 - len(directions)))) for part in points]
