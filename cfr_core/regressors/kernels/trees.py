"""Compiled extremely randomised trees (Geurts et al., 2006).

A node tries a random threshold for every feature in one sweep over its rows, which vectorises; a
sweep per feature, as in scikit-learn, does not.
"""

import numpy as np

from cfr_core.compiled import kernel

LEAF = -1
_FAST = {"nnan", "ninf", "nsz", "arcp", "contract"}


@kernel(fastmath=_FAST, error_model="numpy")
def grow_tree(
    X: np.ndarray, y: np.ndarray, rows: np.ndarray, noise: np.ndarray, share: float, min_split: int
) -> tuple[np.ndarray, ...]:
    """Grow on ``rows``, reordering it. Returns the nodes' feature, threshold, left child, mean, variance.

    ``noise`` is a pool of uniform numbers; ``share`` of the features compete at a node.
    """
    width, most = X.shape[1], 2 * len(rows)
    feature, left = np.full(most, LEAF, np.int16), np.zeros(most, np.int32)
    threshold, value = np.zeros(most, np.float32), np.zeros(most, np.float32)
    variance = np.zeros(most, np.float32)
    start, stop = np.zeros(most, np.int32), np.zeros(most, np.int32)
    low, high, cut = np.empty(width, np.float32), np.empty(width, np.float32), np.empty(width, np.float32)
    mass, total, gain = np.empty(width, np.float32), np.empty(width, np.float32), np.empty(width, np.float32)
    pending, waiting, nodes, state = np.zeros(most, np.int32), 1, 1, np.uint64(noise[0] * 2**24)
    stop[0], zero, one, limit = len(rows), np.float32(0), np.float32(1), np.float32(share)
    while waiting:
        waiting -= 1
        node = pending[waiting]
        first, last = start[node], stop[node]
        summed, squares, pure, size = 0.0, 0.0, True, np.float32(last - first)
        for i in range(first, last):
            summed += y[rows[i]]
            squares += np.float64(y[rows[i]]) ** 2
            pure &= y[rows[i]] == y[rows[first]]
        value[node] = summed / size
        variance[node] = np.maximum(squares / size - (summed / size) ** 2, 0.0)
        if pure or last - first < min_split:
            continue

        for f in range(width):
            low[f] = high[f] = X[rows[first], f]
        for i in range(first + 1, last):
            row = np.uint32(rows[i])
            for f in range(width):
                low[f], high[f] = min(low[f], X[row, f]), max(high[f], X[row, f])
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        draws = (state >> np.uint64(33)) % np.uint64(len(noise) - 2 * width)
        for f in range(width):
            cut[f] = low[f] + noise[draws + np.uint64(f)] * (high[f] - low[f])
            mass[f] = total[f] = zero
        for i in range(first, last):
            row = np.uint32(rows[i])
            deviation = y[row] - value[node]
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
    used = np.arange(nodes)
    return feature[used], threshold[used], left[used], value[used], variance[used]


@kernel()
def find_leaves(X: np.ndarray, feature: np.ndarray, threshold: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Each row's leaf. Rows descend side by side, so their memory accesses overlap."""
    leaves = np.zeros(len(X), np.uint32)
    active = np.empty(256, np.uint32)
    for first in range(0, len(X) if feature[0] != LEAF else 0, len(active)):
        count = min(len(active), len(X) - first)
        for i in range(count):
            active[i] = first + i
        while count:
            still = np.uint32(0)
            for i in range(count):
                row = active[i]
                node = leaves[row]
                node = np.uint32(left[node] + (X[row, np.uint16(feature[node])] > threshold[node]))
                leaves[row], active[still] = node, row
                still += np.uint32(feature[node] != LEAF)
            count = int(still)
    return leaves


@kernel()
def sum_trees(
    X: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    value: np.ndarray,
    variance: np.ndarray,
    roots: np.ndarray,
) -> np.ndarray:
    """For each row, the sums over the trees of its leaf's mean, squared mean and variance."""
    sums = np.zeros((3, len(X)))
    for root in roots:
        leaves = find_leaves(X, feature[root:], threshold[root:], left[root:])
        for row in range(len(X)):
            answer = np.float64(value[root + leaves[row]])
            sums[0, row] += answer
            sums[1, row] += answer * answer
            sums[2, row] += variance[root + leaves[row]]
    return sums
