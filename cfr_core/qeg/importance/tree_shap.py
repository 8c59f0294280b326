"""Exact Tree SHAP values for a forest of deep regression trees.

A Shapley value is the integral, over the share t of features that are known, of a polynomial in t.
Gauss-Legendre quadrature gives that integral exactly, so a tree costs one walk with a short vector
per node, shared by a block of rows. The classic algorithm costs the squared depth at every leaf
for every row.
"""

from typing import Any

import numpy as np

from cfr_core.compiled import kernel
from cfr_core.parallel import thread_map

_BLOCK_ROWS = 64


def tree_shap_values(forest: Any, rows: np.ndarray) -> np.ndarray:
    """SHAP values (rows x features) of a fitted scikit-learn forest regressor.

    Absent features follow the training rows down the tree, as in shap's `TreeExplainer`.
    """
    # scikit-learn compares single-precision features with its thresholds.
    columns = np.ascontiguousarray(np.asarray(rows, dtype=np.float32).T)
    trees = [estimator.tree_ for estimator in forest.estimators_]
    depth = max(tree.max_depth for tree in trees)
    nodes, weights = np.polynomial.legendre.leggauss(min(depth, len(columns)) // 2 + 1)

    def explain(tree: Any) -> np.ndarray:
        return _explain_tree(
            np.ascontiguousarray(tree.children_left),
            np.ascontiguousarray(tree.children_right),
            np.ascontiguousarray(tree.feature),
            np.ascontiguousarray(tree.threshold),
            np.ascontiguousarray(tree.weighted_n_node_samples),
            np.ascontiguousarray(tree.value[:, 0, 0]),
            tree.max_depth,
            columns,
            (nodes + 1) / 2,
            weights / 2,
        )

    return np.mean(thread_map(explain, trees), axis=0).T


@kernel(fastmath=True, error_model="numpy")
def _explain_tree(
    left: np.ndarray,
    right: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    cover: np.ndarray,
    value: np.ndarray,
    depth: int,
    columns: np.ndarray,
    shares: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Walk one tree, depth first, for each block of rows.

    On a path, a feature contributes the factor `fraction * (1 - t) + follows * t`: `fraction` of
    the training rows pass its splits so far, and `follows` is 1 if this row passes them all.
    """
    n_features, n_rows = columns.shape
    shap = np.zeros((n_features, n_rows))
    products = np.ones((depth + 1, len(shares), _BLOCK_ROWS))
    leaf_sums = np.zeros((depth + 1, len(shares), _BLOCK_ROWS))
    fraction = np.ones(depth + 1)
    follows = np.ones((depth + 1, _BLOCK_ROWS))
    path = np.zeros(depth + 1, np.int64)
    children_done = np.zeros(depth + 1, np.int64)
    # The level of the previous split on the same feature; level 0 stands for none.
    earlier = np.zeros(depth + 1, np.int64)
    latest = np.zeros(n_features, np.int64)
    gained = np.zeros(_BLOCK_ROWS)

    for first in range(0, n_rows if depth else 0, _BLOCK_ROWS):
        size = min(_BLOCK_ROWS, n_rows - first)
        level = 0
        children_done[0] = 0
        while level > 0 or children_done[0] < 2:
            node = path[level]
            if left[node] >= 0 and children_done[level] < 2:
                go_left = children_done[level] == 0
                child = left[node] if go_left else right[node]
                children_done[level] += 1
                level += 1
                before = latest[feature[node]]
                path[level], children_done[level], earlier[level] = child, 0, before
                latest[feature[node]] = level
                passing = cover[child] / cover[node]
                fraction[level] = fraction[before] * passing
                values, cut = columns[feature[node], first : first + size], threshold[node]
                now, was = follows[level], follows[before]
                for row in range(size):
                    now[row] = was[row] * ((values[row] <= cut) == go_left)
                for point, t in enumerate(shares):
                    old, new = fraction[before] * (1 - t), fraction[level] * (1 - t)
                    if_was, if_now = new / (old + t) - passing, t / (old + t)
                    above, here = products[level - 1, point], products[level, point]
                    below = leaf_sums[level, point]
                    for row in range(size):
                        here[row] = above[row] * (passing + if_was * was[row] + if_now * now[row])
                        below[row] = 0.0
                continue

            before, split_on = earlier[level], feature[path[level - 1]]
            now, was = follows[level], follows[before]
            sums, scale = (products, value[node]) if left[node] < 0 else (leaf_sums, 1.0)
            gained[:] = 0.0
            for point, t in enumerate(shares):
                # This split's credit replaces that of the earlier split on the same feature.
                weight = scale * weights[point] / (1 - t)
                if_now = weight / (fraction[level] * (1 - t) + t)
                if_was = weight / (fraction[before] * (1 - t) + t)
                here, above = sums[level, point], leaf_sums[level - 1, point]
                for row in range(size):
                    gained[row] += here[row] * (if_now * now[row] - if_was * was[row])
                    above[row] += scale * here[row]
            for row in range(size):
                shap[split_on, first + row] += gained[row]
            latest[split_on] = before
            level -= 1
    return shap
