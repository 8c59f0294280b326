"""Exact predictions for all of a pair's compositions, by walking each tree once with sets of points.

Within one pair of elements, most splits send every point the same way. Each of the others is a
bit mask, so a node's points are an AND of masks, and a leaf adds its value to a set: once for a
full tile of 64 points, point by point only along its edge. Pressures share the walk, as a range
that narrows at the splits on pressure.
"""

import numpy as np

from cfr_core.compiled import kernel
from cfr_core.descriptors.hydride import FORMS, STATISTICS, from_fractions, property_matrix
from screening.model.features import PRESSURE_COLUMN
from screening.model.forest import LEAF, MAX_DEPTH, Forest
from screening.model.physical import physical_features
from screening.search.grid import PAPER_GRID, Grid
from screening.search.simd import (
    GROUP,
    LANES,
    TILE,
    add_to_points,
    add_to_tiles,
    classify_tiles,
    divide,
    lowest_bit,
    points_below,
)

# What a split does for one pair. 0 and up is the start of its mask; below _ALL_RIGHT it is on
# pressure, and _FIRST_PRESSURE - k sends the first k pressures left.
_ALL_LEFT, _ALL_RIGHT, _FIRST_PRESSURE = -1, -2, -3


def _aligned(size: int, dtype: type) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    spare: np.ndarray = np.zeros(size + 64, dtype)
    return spare[-spare.ctypes.data % 64 // spare.itemsize :][:size]


class TriangleKernel:
    """Predicts pair after pair at ascending ``pressures``, reusing its memory. Use one per thread."""

    def __init__(self, forest: Forest, pressures: np.ndarray, grid: Grid = PAPER_GRID) -> None:
        self._forest, self._pressure_count, self._points = forest, len(pressures), len(grid)
        used_tiles = -(-len(grid) // TILE)
        self._size = (0,) * -(-used_tiles // LANES)
        tiles, padded = len(self._size) * LANES, used_tiles * TILE
        assert tiles % min(GROUP, tiles) == 0, "a set must be whole groups of tiles"
        # The last point is repeated to fill its tile.
        self._fractions = np.ascontiguousarray(grid.fractions[np.minimum(np.arange(padded), len(grid) - 1)].T)
        self._columns, self._row_of_split = np.unique(forest.split_columns, return_inverse=True)
        descriptor = self._columns < PRESSURE_COLUMN
        self._property, form, self._statistic = np.unravel_index(
            self._columns * descriptor, (property_matrix().shape[1], len(FORMS), len(STATISTICS))
        )
        self._weighted = np.flatnonzero(descriptor & (form == FORMS.index("weighted")))
        self._raw = np.flatnonzero(descriptor & (form == FORMS.index("raw")))
        self._physical = np.flatnonzero(self._columns > PRESSURE_COLUMN)
        self._features = _aligned(len(self._columns) * padded, np.float32).reshape(-1, padded)
        self._masks = _aligned(len(forest.split_columns) * tiles, np.uint64)
        self._sets = _aligned((2 * MAX_DEPTH + 3) * tiles, np.uint64)
        self._sets[:used_tiles] = ~np.uint64(0)
        self._point_sums = _aligned(len(pressures) * padded, np.int32)
        self._tile_sums = _aligned(len(pressures) * tiles, np.int32)
        below = np.searchsorted(pressures.astype(np.float32), forest.split_thresholds)
        self._actions = np.where(forest.split_columns == PRESSURE_COLUMN, _FIRST_PRESSURE - below, 0).astype(
            np.int32
        )

    def predict(self, a: int, b: int) -> tuple[np.ndarray, np.ndarray]:
        """The members' mean and standard deviation, by pressure and point, for atomic numbers a < b."""
        forest = self._forest
        self._fill_features(np.array([1, a, b]))
        _decide_splits(
            self._features,
            self._row_of_split,
            forest.split_thresholds,
            self._actions,
            self._masks,
            self._size,
        )
        mean, std = np.zeros((2, self._pressure_count, self._fractions.shape[1]))
        _predict(
            (forest.nodes, forest.roots, forest.first_trees, forest.bases, forest.kelvin_per_unit),
            (self._actions, self._masks, self._sets, self._point_sums, self._tile_sums),
            mean,
            std,
            self._size,
        )
        # Rounded as a screen stores them, so that a stored point and a live one rank alike.
        mean, std = (values[:, : self._points].astype(np.float32).astype(float) for values in (mean, std))
        return mean, std

    def _fill_features(self, numbers: np.ndarray) -> None:
        constants = from_fractions(numbers[None], self._fractions.T[:1])[0]
        self._features[self._raw] = constants[self._columns[self._raw], None].astype(np.float32)
        values = property_matrix()[numbers]
        _weighted_statistics(
            values, self._fractions, self._weighted, self._property, self._statistic, self._features
        )
        if len(self._physical):
            physical = physical_features(numbers[:, None], self._fractions)
            for row in self._physical:
                self._features[row] = physical[self._columns[row] - PRESSURE_COLUMN - 1]


@kernel()
def _weighted_statistics(
    values: np.ndarray,
    fractions: np.ndarray,
    rows: np.ndarray,
    properties: np.ndarray,
    statistics: np.ndarray,
    features: np.ndarray,
) -> None:
    """The weighted descriptors for three elements, with the very roundings of `from_fractions`."""
    for row in rows:
        column, statistic, out = properties[row], statistics[row], features[row]
        of_h, of_a, of_b = values[0, column], values[1, column], values[2, column]
        for point in range(len(out)):
            h, a, b = of_h * fractions[0, point], of_a * fractions[1, point], of_b * fractions[2, point]
            largest, smallest = max(h, a, b), min(h, a, b)
            if statistic == 0:
                out[point] = h + a + b
            elif statistic == 1:
                out[point] = (h + a + b) / 3
            elif statistic == 2:
                out[point] = largest - smallest
            else:
                out[point] = largest if statistic == 3 else smallest


@kernel()
def _decide_splits(
    features: np.ndarray,
    row_of_split: np.ndarray,
    thresholds: np.ndarray,
    actions: np.ndarray,
    masks: np.ndarray,
    size: tuple,
) -> None:
    start, padded = 0, features.shape[1]
    for split in range(len(actions)):
        if actions[split] <= _FIRST_PRESSURE:
            continue
        any_left, all_left = np.uint64(0), ~np.uint64(0)
        for tile in range(padded // TILE):
            bits = points_below(features, row_of_split[split] * padded + tile * TILE, thresholds[split])
            masks[start + tile] = bits
            any_left |= bits
            all_left &= bits
        if not any_left:
            actions[split] = _ALL_RIGHT
        elif not ~all_left:
            actions[split] = _ALL_LEFT
        else:
            actions[split] = start
            start += len(size) * LANES


@kernel()
def _predict(trees: tuple, work: tuple, mean: np.ndarray, std: np.ndarray, size: tuple) -> None:
    nodes, roots, first_trees, bases, kelvin_per_unit = trees
    actions, masks, sets, point_sums, tile_sums = work
    (pressures, padded), members, tiles = mean.shape, len(bases), len(size) * LANES
    # The right branches still to walk: node, start of its set, depth, range of pressures.
    waiting = np.empty((MAX_DEPTH + 1, 5), np.int64)
    running = np.empty(padded, np.int32)
    for member in range(members):
        for tree in range(first_trees[member], first_trees[member + 1]):
            node, points, depth, first, end, count = roots[tree], 0, 0, 0, pressures, 0
            while True:
                split, payload = nodes[np.uint64(node), 0], nodes[np.uint64(node), 1]
                if split == LEAF:
                    _add_leaf(
                        sets, points, payload, first, end, pressures, padded, point_sums, tile_sums, size
                    )
                    if count == 0:
                        break
                    count -= 1
                    node, points, depth = waiting[count, 0], waiting[count, 1], waiting[count, 2]
                    first, end = waiting[count, 3], waiting[count, 4]
                    continue
                action = actions[np.uint32(split)]
                if action >= 0:
                    left_points, right_points = (2 * depth + 1) * tiles, (2 * depth + 2) * tiles
                    left, right = divide(
                        sets, points, masks, action, sets, left_points, sets, right_points, size
                    )
                    left_end, right_first = end, first
                    depth += 1
                elif action >= _ALL_RIGHT:
                    node = payload + (action == _ALL_RIGHT)
                    continue
                else:
                    left_points = right_points = points
                    left_end, right_first = (
                        min(end, _FIRST_PRESSURE - action),
                        max(first, _FIRST_PRESSURE - action),
                    )
                    left, right = first < left_end, right_first < end
                # Always written, but kept only if both sides have points: a branch would be mispredicted.
                waiting[count, 0], waiting[count, 1], waiting[count, 2] = payload + 1, right_points, depth
                waiting[count, 3], waiting[count, 4] = right_first, end
                count += left & right
                node = payload + (not left)
                points = left_points if left else right_points
                end = left_end if left else end
        _collect_member(bases[member], point_sums, tile_sums, running, mean, std)
    for pressure in range(pressures):
        for point in range(padded):
            average = mean[pressure, point] / members
            variance = max(std[pressure, point] - average * mean[pressure, point], 0.0) / (members - 1)
            mean[pressure, point], std[pressure, point] = (
                average * kelvin_per_unit,
                np.sqrt(variance) * kelvin_per_unit,
            )


@kernel(inline="always")
def _add_leaf(
    sets: np.ndarray,
    points: int,
    value: int,
    first: int,
    end: int,
    pressures: int,
    padded: int,
    point_sums: np.ndarray,
    tile_sums: np.ndarray,
    size: tuple,
) -> None:
    """Sums are differences along the pressures: a value enters at ``first`` and leaves at ``end``."""
    tiles = len(size) * LANES
    for group in range(0, tiles, GROUP):
        full, partial = classify_tiles(sets, points + group, size)
        add_to_tiles(tile_sums, first * tiles + group, full, value, size)
        if end < pressures:
            add_to_tiles(tile_sums, end * tiles + group, full, -value, size)
        while partial:
            tile = group + lowest_bit(partial)
            partial &= partial - np.uint64(1)
            bits = sets[np.uint64(points + tile)]
            add_to_points(point_sums, first * padded + tile * TILE, bits, value)
            if end < pressures:
                add_to_points(point_sums, end * padded + tile * TILE, bits, -value)


@kernel()
def _collect_member(
    base: int,
    point_sums: np.ndarray,
    tile_sums: np.ndarray,
    running: np.ndarray,
    total: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Add one member's predictions to the totals, and clear the sums for the next."""
    running[:] = base
    padded, tiles = len(running), len(tile_sums) // len(total)
    for pressure in range(len(total)):
        sums = point_sums[pressure * padded : (pressure + 1) * padded]
        for tile in range(padded // TILE):
            add_to_points(sums, tile * TILE, ~np.uint64(0), tile_sums[pressure * tiles + tile])
        for point in range(padded):
            running[point] += sums[point]
            sums[point] = 0
        for point in range(padded):
            value = np.float64(running[point])
            total[pressure, point] += value
            squares[pressure, point] += value * value
    tile_sums[:] = 0
