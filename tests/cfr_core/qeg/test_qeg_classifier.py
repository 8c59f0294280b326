import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from cfr_core import InputError, MixedFeatures, QEGClassifier

CLOUDS = (
    multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]]),
    multivariate_normal([1.5, 0], [[0.4, 0], [0, 0.6]]),
)


@pytest.fixture(scope="module")
def two_clouds():
    X = np.vstack([CLOUDS[0].rvs(30_000, random_state=0), CLOUDS[1].rvs(10_000, random_state=1)])
    return X, np.arange(len(X)) >= 30_000


@pytest.mark.parametrize("rule", ["posterior", "difference"])
def test_passes_the_estimator_checks(rule):
    check_estimator(QEGClassifier(rule=rule), on_skip=None)


def test_the_posterior_of_gaussian_classes_is_bayes_rule(two_clouds):
    model = QEGClassifier(bins=80, n_bags=5).fit(*two_clouds)
    centres = np.column_stack([model.binning_.centres(axis)[25:60] for axis in (0, 1)])
    low, high = 3 * CLOUDS[0].pdf(centres), CLOUDS[1].pdf(centres)
    np.testing.assert_allclose(model.predict_proba(centres)[:, 1], high / (low + high), atol=0.02)


def test_with_three_bins_the_rules_reduce_to_counting():
    # A mean and a variance pin down three bins, so each grid is the histogram itself.
    x = np.repeat([0, 1, 2, 0, 1, 2], [6, 3, 1, 1, 1, 3])[:, None]
    y, probes = np.arange(15) >= 10, [[0], [1], [2]]
    np.testing.assert_allclose(QEGClassifier(3).fit(x, y).predict_proba(probes)[:, 1], [1 / 7, 1 / 4, 3 / 4])
    paper = QEGClassifier(3, rule="difference").fit(x, y)
    np.testing.assert_allclose(paper.decision_function(probes), [-5, -2, 2])
    np.testing.assert_allclose(paper.paper_score_grid(), [0, 0.3, 0.7])


def test_higher_moments_resolve_a_class_with_two_peaks():
    rng = np.random.default_rng(0)
    x = np.r_[rng.uniform(-3, 3, 2000), rng.choice([-1.7, 1.7], 2000) + rng.normal(0, 0.25, 2000)][:, None]
    y = np.arange(4000) >= 2000
    assert QEGClassifier(40).fit(x, y).score(x, y) < 0.62
    assert QEGClassifier(40, degree=4).fit(x, y).score(x, y) > 0.78


def test_empty_bins_and_rows_outside_are_flagged():
    model = QEGClassifier(4).fit([[0, 0], [0.1, 0.1], [0.9, 0.9], [1, 1]], [0, 0, 1, 1])
    probes = [[1, 1], [0, 1], [1.2, 1], [-1e300, 0]]
    assert model.support(probes).tolist() == [
        "supported",
        "empty bin",
        "outside the grid",
        "outside the grid",
    ]
    assert model.predict(probes)[[0, 2, 3]].tolist() == [1, 1, 0]


def test_a_constant_axis_changes_nothing(two_clouds):
    X, y = two_clouds[0][::40, :1], two_clouds[1][::40]
    padded = np.column_stack([X, np.full(len(X), 7.0)])
    expected = QEGClassifier().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(QEGClassifier().fit(padded, y).predict_proba(padded), expected, atol=1e-6)


def test_a_wide_table_is_mapped_on_its_informative_columns():
    X = np.random.default_rng(0).normal(size=(600, 8))
    assert sorted(QEGClassifier().fit(X, X[:, 2] + X[:, 5] ** 2 > 1).axes_) == [2, 5]


def test_works_after_mixing_in_a_grid_search():
    X = np.random.default_rng(0).normal(size=(200, 5))
    pipeline = make_pipeline(MixedFeatures(1, random_state=0), QEGClassifier())
    search = GridSearchCV(pipeline, {"qegclassifier__bins": [1, 20]}, cv=2).fit(X, X.sum(axis=1) > 0)
    assert search.best_params_ == {"qegclassifier__bins": 20}
    assert search.best_score_ > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bins": 0}, "bins is 0"),
        ({"bins": 2.5}, "whole number"),
        ({"bins": (5, 5, 5)}, "3 numbers for 2"),
        ({"bins": 1000}, "limit is 64,000"),
        ({"rule": "vote"}, "'posterior' or 'difference'"),
        ({"n_bags": -1}, "n_bags is -1"),
        ({"degree": 9}, "from 1 to 6"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        QEGClassifier(**options).fit([[0, 0], [1, 1]], [0, 1])


def test_one_class_is_refused():
    with pytest.raises(InputError, match="one class"):
        QEGClassifier().fit([[0], [1]], [1, 1])
