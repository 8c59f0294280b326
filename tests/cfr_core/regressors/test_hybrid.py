from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import check_estimator
from xgboost import XGBClassifier, XGBRegressor

from cfr_core import HybridCFR, InputError
from cfr_core.errors import StorageError
from cfr_core.parallel import thread_budget
from cfr_core.regressors import MARS
from cfr_core.regressors.forest import TreeGrower
from cfr_core.storage import dumps, loads

X, y = make_friedman1(4000, noise=1.0, random_state=0)
TRAIN, TEST = slice(1500), slice(1500, None)


@pytest.mark.parametrize("estimator", [HybridCFR(n_trees=10), MARS()], ids=type)
def test_is_a_scikit_learn_estimator(estimator):
    check_estimator(estimator, on_skip=None)


def test_our_trees_predict_like_scikit_learns():
    ours = TreeGrower(X[TRAIN], np.random.default_rng(0)).forest(y[TRAIN], 100)(X[TEST]).mean
    peer = (
        ExtraTreesRegressor(max_features=0.75, min_samples_split=3, random_state=0)
        .fit(X[TRAIN], y[TRAIN])
        .predict(X[TEST])
    )
    assert np.corrcoef(ours, peer)[0, 1] > 0.99
    assert np.std(ours - y[TEST]) == pytest.approx(np.std(peer - y[TEST]), rel=0.06)


def test_our_booster_predicts_like_xgboost():
    ours = y.mean() + TreeGrower(X[TRAIN], np.random.default_rng(0)).boosted(y - y.mean(), 200).mean(X[TEST])
    peer = XGBRegressor(n_estimators=200, learning_rate=0.05, max_depth=4, subsample=0.7, n_jobs=1)
    theirs = peer.fit(X[TRAIN], y[TRAIN]).predict(X[TEST])
    assert np.corrcoef(ours, theirs)[0, 1] > 0.98
    assert np.std(ours - y[TEST]) < 1.02 * np.std(theirs - y[TEST])


def test_our_logistic_booster_predicts_like_xgboost():
    high = y > 15
    ours = TreeGrower(X[TRAIN], np.random.default_rng(0)).log_odds(high, np.ones(len(y)), 200).mean(X[TEST])
    peer = XGBClassifier(n_estimators=200, learning_rate=0.05, max_depth=4, subsample=0.7, n_jobs=1)
    theirs = peer.fit(X[TRAIN], high[TRAIN]).predict_proba(X[TEST])[:, 1]
    assert np.corrcoef(expit(ours), theirs)[0, 1] > 0.97
    assert log_loss(high[TEST], expit(ours)) < 1.05 * log_loss(high[TEST], theirs)


def test_scouts_find_the_few_columns_that_matter_in_a_wide_table():
    wide, target = make_friedman1(900, 600, random_state=0)
    rng, rows, odds = np.random.default_rng(0), np.arange(600), np.ones(600)
    growers = TreeGrower.scouted(wide, target, rng, rows, odds), TreeGrower(wide, rng, rows, odds)
    scouted, blind = (np.std(grower.forest(target, 32).mean(wide[600:]) - target[600:]) for grower in growers)
    assert scouted < 0.8 * blind


def test_a_rare_row_among_many_copies_still_gets_its_leaf():
    rare = np.arange(5000) == 1234
    trees = TreeGrower(rare[:, None], np.random.default_rng(0)).forest(rare, 2)
    assert trees.mean(np.array([[0], [1]])).tolist() == [0, 1]


def test_the_trend_bends_only_where_the_highest_rows_show_it():
    x = np.random.default_rng(0).random((300, 2))
    curved, beyond = np.exp(3 * x[:, 0]) + x[:, 1], x[:, 0] > 0.9
    chosen, linear = (HybridCFR(depth, 20).fit(x[~beyond], curved[~beyond]) for depth in ("auto", 0))
    misses = [np.abs(model.predict(x[beyond]) - curved[beyond]).mean() for model in (chosen, linear)]
    assert chosen.depth_ > 0
    assert misses[0] < 0.8 * misses[1]
    assert HybridCFR(n_trees=4).fit(x, x.sum(axis=1)).depth_ == 0


def test_the_compiled_walk_matches_a_plain_one():
    trees = TreeGrower(X[:300], np.random.default_rng(0)).forest(y[:300], 5)

    def walk(row, root):
        node = root
        while trees.feature[node] >= 0:
            node = root + trees.left[node] + (np.float32(row[trees.feature[node]]) > trees.threshold[node])
        return trees.value[node]

    answers = np.array([[walk(row, root) for root in trees.roots] for row in X[:600]], float)
    votes = trees(X[:600])
    np.testing.assert_allclose(
        votes[:3], [answers.mean(axis=1), np.median(answers, axis=1), answers.var(axis=1)], atol=1e-9
    )
    with pytest.raises(StorageError):
        loads(dumps(replace(trees, left=trees.left + 10**6), "model"), "model")


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_cover_what_they_promise(level):
    model = HybridCFR(n_trees=30).fit(X[TRAIN], y[TRAIN])
    low, high = model.predict_interval(X[TEST], level)
    assert np.mean((low <= y[TEST]) & (y[TEST] <= high)) == pytest.approx(level, abs=0.04)
    assert np.all(model.predict_upper(X[TEST]) >= model.predict(X[TEST]))


def test_it_follows_a_trend_past_its_training_targets():
    x = np.random.default_rng(0).random((300, 1))
    assert HybridCFR().fit(x, 10 * x[:, 0]).predict([[1.5]]) == pytest.approx(15, abs=0.3)


def test_the_seed_alone_decides_the_result():
    def predicted(threads, seed):
        with thread_budget(threads):
            return HybridCFR(n_trees=6, random_state=seed).fit(X[:200], y[:200]).predict_interval(X[TEST])

    np.testing.assert_array_equal(predicted(1, 0), predicted(3, 0))
    assert not np.array_equal(predicted(1, 0), predicted(1, 1))


def test_an_interval_that_the_rows_cannot_back_is_refused():
    with pytest.raises(InputError, match="too few"):
        HybridCFR(n_trees=4).fit(X[:10], y[:10]).predict_interval(X[:1], 0.99)


def test_mars_recovers_a_hinge():
    x = np.linspace(0, 1, 401)[:, None]
    model = MARS().fit(x, 1 + 3 * np.maximum(x[:, 0] - 0.5, 0))
    np.testing.assert_allclose(model.predict([[0.2], [0.75], [2]]), [1, 1.75, 5.5], atol=1e-6)
