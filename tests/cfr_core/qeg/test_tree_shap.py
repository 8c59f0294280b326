from itertools import permutations

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from cfr_core.qeg.importance.tree_shap import tree_shap_values


def expected_value(tree, row, known, node=0):
    """The prediction when only the known features steer, and the rest follow the training rows."""
    left, right, cover = tree.children_left[node], tree.children_right[node], tree.weighted_n_node_samples
    if left < 0:
        return tree.value[node, 0, 0]
    if tree.feature[node] in known:
        return expected_value(
            tree, row, known, left if row[tree.feature[node]] <= tree.threshold[node] else right
        )
    return (
        sum(cover[child] * expected_value(tree, row, known, child) for child in (left, right)) / cover[node]
    )


def test_matches_the_definition_of_shapley_values():
    X = np.random.default_rng(0).normal(size=(40, 4))
    forest = RandomForestRegressor(1, random_state=0).fit(X, X[:, 0] * X[:, 1] + X[:, 2] - X[:, 3] ** 2)
    tree, orders = forest.estimators_[0].tree_, list(permutations(range(4)))
    for row, found in zip(X[:3], tree_shap_values(forest, X[:3]), strict=True):
        gains = np.zeros(4)
        for order in orders:
            gains[list(order)] += np.diff([expected_value(tree, row, order[:size]) for size in range(5)])
        np.testing.assert_allclose(found, gains / len(orders), atol=1e-10)


def test_matches_the_shap_package_on_deep_trees():
    shap = pytest.importorskip("shap")
    X = np.random.default_rng(0).exponential(size=(600, 25)).round(1)
    forest = ExtraTreesRegressor(4, max_features=0.3, random_state=0).fit(X, np.sin(X).sum(axis=1))
    np.testing.assert_allclose(
        tree_shap_values(forest, X[:70]), shap.TreeExplainer(forest).shap_values(X[:70]), atol=1e-9
    )


def test_a_forest_without_splits_explains_nothing():
    X = np.arange(10.0).reshape(5, 2)
    assert not tree_shap_values(ExtraTreesRegressor(2).fit(X, np.ones(5)), X).any()
