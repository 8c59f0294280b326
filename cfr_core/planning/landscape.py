"""The model's answers across a space, with the measured samples and the batch placed in it."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from cfr_core.formulas import SYMBOLS, parse_formulas
from cfr_core.planning.batch import Plan, predictions
from cfr_core.planning.logbook import Logbook
from cfr_core.planning.mixtures import Mixtures
from cfr_core.planning.ranges import Range
from cfr_core.planning.ruler import Ruler, raw_features
from cfr_core.planning.spaces import FORMULA, Listed, Space, Template
from cfr_core.regressors.samples import Samples

_GRID_POINTS, _CLOUD_POINTS, _MEASURED_POINTS = 2600, 1500, 600
_RIDGE = 0.003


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
    answers = predictions(plan.model, tables[0])
    if shape == Shape.PROJECTION:
        places, axes = _projected(tables, answers["value"].to_numpy())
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
        Layer(tables[0][inside], places[0][inside], answers[inside]),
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
    return Shape.PROJECTION, ()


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


def _projected(tables: list[pd.DataFrame], predicted: np.ndarray) -> tuple[list[np.ndarray], tuple[str, ...]]:
    """Along the direction in which the prediction rises, and the widest one across it.

    An axis is named after the elements or conditions that are highest at its two ends.
    """
    samples = [Samples.read(table) for table in tables]
    features = [raw_features(part) for part in samples]
    ruler = Ruler.of(*features)
    points = [ruler.points(part) for part in features]
    centre = points[0].mean(axis=0)
    rest, directions = points[0] - centre, np.zeros((2, len(centre)))
    for axis, direction in enumerate(directions[: len(centre)]):
        if axis == 0 and np.ptp(predicted) > 0:
            rising = np.linalg.solve(
                rest.T @ rest + _RIDGE * len(rest) * np.eye(len(centre)), rest.T @ predicted
            )
            direction[:] = rising / (np.linalg.norm(rising) or 1)
        else:
            direction[:] = np.linalg.svd(rest, full_matrices=False)[2][0]
        rest = rest - np.outer(rest @ direction, direction)
    places = [(part - centre) @ directions.T for part in points]

    amounts = pd.DataFrame(samples[0].columns, columns=samples[0].names)
    if (compositions := samples[0].compositions) is not None:
        amounts = pd.concat(
            [amounts, pd.DataFrame(compositions.element_fractions(), columns=SYMBOLS[1:])], axis=1
        )
    amounts = ((amounts - amounts.mean()) / amounts.std()).dropna(axis="columns")
    names = []
    for label, along in zip(("Direction 1", "Direction 2"), places[0].T, strict=True):
        pull = (along @ amounts).sort_values()
        ends = [f"more {name}" for name in pull[pull > 0].index[-1:]]
        ends += [f"less {name}" for name in pull[pull < 0].index[:1]]
        names.append(f"{label}: {', '.join(ends)}" if ends else label)
    return places, tuple(names)
