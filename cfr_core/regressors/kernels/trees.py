"""Compiled extremely randomised trees (Geurts et al., 2006).

A node tries a random threshold for every feature in one sweep over its rows, which vectorises; a
sweep per feature, as in scikit-learn, does not.
"""

from typing import Any

import numpy as np

from cfr_core.compiled import kernel

LEAF = -1
# A larger node chooses its split on a sample of this many rows, which keeps the cost near linear.
_JUDGED_ROWS = 512
_FAST = {"nnan", "ninf", "nsz", "arcp", "contract"}


@kernel(fastmath=_FAST, error_model="numpy")
def grow_nodes(
    X: np.ndarray, y: np.ndarray, rows: np.ndarray, noise: np.ndarray, seed: int, share: float, min_split: int
) -> tuple[Any, ...]:
    """Grow on ``rows``, reordering it. Returns the nodes' feature, threshold, left child, mean, variance
    and the two ends of their rows, each with room to spare, and the number of nodes.

    ``noise`` is a pool of uniform numbers that ``seed`` draws from;
    ``share`` of the features compete at a node.
    """
    width, most = X.shape[1], 2 * len(rows)
    # One way to allocate, in two types, keeps the first compilation short.
    feature, left = np.empty(most, np.int32), np.empty(most, np.int32)
    start, stop, pending = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    threshold, value = np.empty(most, np.float32), np.empty(most, np.float32)
    variance = np.empty(most, np.float32)
    low, high, cut = np.empty(width, np.float32), np.empty(width, np.float32), np.empty(width, np.float32)
    mass, total, gain = np.empty(width, np.float32), np.empty(width, np.float32), np.empty(width, np.float32)
    pending[0], start[0], stop[0], waiting, nodes, state = 0, 0, len(rows), 1, 1, np.uint64(seed)
    zero, one, limit = np.float32(0), np.float32(1), np.float32(share)
    while waiting:
        waiting -= 1
        node = pending[waiting]
        first, last = start[node], stop[node]
        feature[node], threshold[node], left[node] = LEAF, 0, 0
        summed, squares, pure, size = 0.0, 0.0, True, np.float32(last - first)
        for i in range(first, last):
            summed += y[rows[i]]
            squares += np.float64(y[rows[i]]) * y[rows[i]]
            pure &= y[rows[i]] == y[rows[first]]
        value[node] = summed / size
        variance[node] = abs(squares - summed * summed / size) / size
        if pure or last - first < min_split:
            continue

        for f in range(width):
            low[f] = high[f] = X[rows[first], f]
        step, differ = max((last - first) // _JUDGED_ROWS, 1), 0
        while True:
            for i in range(first + step, last, step):
                row = np.uint32(rows[i])
                for f in range(width):
                    low[f], high[f] = min(low[f], X[row, f]), max(high[f], X[row, f])
            for f in range(width if step > 1 else 0):
                differ += low[f] < high[f]
            if differ or step == 1:
                break
            step = 1
        mean = value[node]
        if step > 1:
            summed, size = 0.0, np.float32((last - first + step - 1) // step)
            for i in range(first, last, step):
                summed += y[rows[i]]
            mean = np.float32(summed / size)
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        draws = (state >> np.uint64(33)) % np.uint64(len(noise) - 2 * width)
        for f in range(width):
            cut[f] = low[f] + noise[draws + np.uint64(f)] * (high[f] - low[f])
            mass[f] = total[f] = zero
        for i in range(first, last, step):
            row = np.uint32(rows[i])
            deviation = y[row] - mean
            for f in range(width):
                goes_left = X[row, f] <= cut[f]
                mass[f] += one if goes_left else zero
                total[f] += deviation if goes_left else zero
        for f in range(width):
            score = total[f] * total[f] / max(mass[f] * (size - mass[f]), one)
            draw = noise[draws + np.uint64(width + f)]
            # A feature that sits this node out is only a last resort; the draw also breaks ties.
            score = score * (one + np.float32(1e-3) * draw) if draw < limit else -draw
            gain[f] = score if cut[f] < high[f] else np.float32(-2)
        best, best_gain = 0, gain[0]
        for f in range(width):
            if gain[f] > best_gain:
                best, best_gain = f, gain[f]
        if best_gain < -1:
            continue

        middle = first
        for i in range(first, last):
            moved = rows[i]
            rows[i], rows[middle] = rows[middle], moved
            middle += X[moved, best] <= cut[best]
        feature[node], threshold[node], left[node] = best, cut[best], nodes
        start[nodes], stop[nodes], start[nodes + 1], stop[nodes + 1] = first, middle, middle, last
        pending[waiting], pending[waiting + 1] = nodes + 1, nodes
        waiting, nodes = waiting + 2, nodes + 2
    return feature, threshold, left, value, variance, start, stop, nodes


@kernel()
def find_leaves(
    cells: np.ndarray,
    row_step: int,
    column_step: int,
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    roots: np.ndarray,
    leaves: np.ndarray,
) -> None:
    """Fill ``leaves`` (tree, row). ``cells`` are the rows' features, flat, in either order.

    Rows descend side by side, so their memory accesses overlap.
    """
    rows, active = leaves.shape[1], np.empty(256, np.uint32)
    for tree in range(len(roots)):
        root, nodes = np.uint64(roots[tree]), leaves[tree]
        for first in range(0, rows, len(active)):
            count = min(len(active), rows - first)
            for i in range(count):
                active[i], nodes[first + i] = first + i, root
            while count and feature[root] != LEAF:
                still = np.uint32(0)
                for i in range(count):
                    row = active[i]
                    node = np.uint64(nodes[row])
                    cell = cells[np.uint64(row * row_step + feature[node] * column_step)]
                    node = root + np.uint64(left[node] + (cell > threshold[node]))
                    nodes[row], active[still] = node, row
                    still += np.uint32(feature[node] != LEAF)
                count = int(still)
