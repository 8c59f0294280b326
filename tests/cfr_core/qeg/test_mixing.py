import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.stats import wasserstein_distance
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from cfr_core import InputError, MixedFeatures, QEGClassifier
from cfr_core.qeg.gaussian_classes import class_members
from cfr_core.qeg.mixing import distances, gradient_search
from cfr_core.qeg.mixing.genetic_search import ParetoFront

DIRECTION = np.array([2.0, -1.0, 0.0, 1.0, 0.0]) / np.sqrt(6)
QUICK_GENETIC = {"search": "genetic", "population": 24, "generations": 30, "random_state": 0}


@pytest.fixture(scope="module")
def table():
    X = np.random.default_rng(0).uniform(1, 2, (600, 5))
    X[:2] = [[1], [2]]
    return X


def above_median(values):
    return values > np.median(values)


def test_passes_the_estimator_checks(monkeypatch):
    # The checks fit about a hundred times and judge the interface, not the search.
    monkeypatch.setattr(gradient_search, "_STARTS", 1)
    monkeypatch.setattr(gradient_search, "_ITERATIONS", 20)
    monkeypatch.setattr(gradient_search, "_TEACHER_TREES", 30)
    check_estimator(MixedFeatures(), on_skip=None)


@pytest.mark.parametrize("form", ["linear", "power"])
def test_recovers_a_known_mixture_and_applies_the_papers_formula(table, form):
    terms = np.log(table) if form == "power" else table
    mixing = MixedFeatures(1, form, random_state=0).fit(table, above_median(terms @ DIRECTION))
    loadings = mixing.weights_[:, 0]
    assert np.linalg.norm(loadings) == pytest.approx(1)
    assert loadings @ DIRECTION > 0.99
    mixed = np.prod(table**loadings, axis=1) if form == "power" else table @ loadings
    np.testing.assert_allclose(
        mixing.transform(table)[:, 0], (mixed - mixed.min()) / np.ptp(mixed), atol=1e-12
    )


def test_two_axes_find_an_island_that_no_single_feature_shows():
    X = np.random.default_rng(1).normal(size=(2400, 10))
    y = X[:, :5].sum(axis=1) ** 2 + X[:, 5:].sum(axis=1) ** 2 < 2
    mixed = MixedFeatures(random_state=0).fit(X[:1600], y[:1600]).transform(X)
    scores = QEGClassifier(40).fit(mixed[:1600], y[:1600]).decision_function(mixed[1600:])
    assert roc_auc_score(y[1600:], scores) > 0.98


@pytest.mark.parametrize("n_components", [1, 2])
def test_the_gradient_matches_finite_differences(n_components):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 4))
    members = class_members(rng.integers(3, size=80))
    loss = gradient_search.projection_loss(X - X.mean(axis=0), members, 0.7 * members + 0.1)
    weights = rng.normal(size=4 * n_components)
    np.testing.assert_allclose(loss(weights)[1], approx_fprime(weights, lambda w: loss(w)[0]), atol=1e-6)


def test_new_rows_are_clipped_and_flagged(table):
    mixing = MixedFeatures(form="power", random_state=0).fit(table, above_median(table[:, 0]))
    rows = np.array([[-50.0] * 5, [1.0] * 5])
    np.testing.assert_array_equal(*mixing.transform(rows))
    assert mixing.is_outside(rows).tolist() == [True, False]


@pytest.mark.parametrize("shape", [(12, 40), (30, 1)])
def test_awkward_tables_give_finite_axes(shape):
    X = np.random.default_rng(0).normal(size=shape)
    X = np.column_stack([X, X[:, 0], np.ones(len(X))])
    y = X[:, 0] == X[:, 0].max()
    mixed = MixedFeatures(random_state=0).fit_transform(X, y)
    np.testing.assert_allclose([mixed.min(axis=0), mixed.max(axis=0)], [[0, 0], [1, 1]], atol=1e-9)


def test_distances_match_independent_formulas():
    rng = np.random.default_rng(0)
    first, second = ((rng.integers(low, low + 12, (200, 2)) + 0.5) / 20 for low in (0, 6))
    one, other = (np.histogramdd(cloud, 20, [(0, 1)] * 2)[0] / 200 for cloud in (first, second))
    assert distances.bhattacharyya(first, second) == pytest.approx(-np.log(np.sqrt(one * other).sum()))
    assert distances.earth_movers(first[:, :1], second[:, :1]) == pytest.approx(
        wasserstein_distance(first[:, 0], second[:, 0])
    )
    directions = [(np.cos(angle), np.sin(angle)) for angle in np.arange(8) * np.pi / 8]
    sliced = np.mean([wasserstein_distance(first @ way, second @ way) for way in directions])
    assert distances.earth_movers(first, second) == pytest.approx(sliced)
    first, second = rng.random((2, 200, 2))
    assert distances.fewest_neighbours(first, second) == pytest.approx(-(cdist(first, second) <= 0.05).mean())


@pytest.mark.parametrize("distance", distances.DISTANCES)
def test_the_genetic_search_reaches_the_top_percent_of_random_mixtures(table, distance):
    y = above_median(table @ DIRECTION)

    def separation(mixed):
        scaled = (mixed - mixed.min()) / np.ptp(mixed)
        return distances.DISTANCES[distance](scaled[~y], scaled[y])

    mixing = MixedFeatures(1, distance=distance, **QUICK_GENETIC).fit(table, y)
    tries = [separation(table @ weights) for weights in np.random.default_rng(0).normal(size=(1000, 5, 1))]
    assert separation(mixing.transform(table)) == pytest.approx(mixing.front_.values[0, 0])
    assert mixing.front_.values[0, 0] >= np.quantile(tries, 0.99)


def test_the_pareto_front_is_undominated_and_any_point_can_be_used(table):
    y = above_median(table @ DIRECTION)
    mixing = MixedFeatures(objective="pareto", **QUICK_GENETIC).fit(table, y)
    front = mixing.front_
    costs = front.values * [-1, 1, 1]
    assert len(costs) > 3
    assert not any(((costs <= cost).all(axis=1) & (costs < cost).any(axis=1)).any() for cost in costs)
    for point in (0, len(costs) - 1):
        mixed = mixing.at_point(point).transform(table)
        spreads = [np.linalg.det(np.cov(cloud.T, bias=True)) for cloud in (mixed[~y], mixed[y])]
        np.testing.assert_allclose(
            front.values[point], [distances.bhattacharyya(mixed[~y], mixed[y]), *spreads]
        )
    assert mixing.point_ == front.utopia


def test_the_utopia_point_is_nearest_to_the_best_of_each_scaled_objective():
    values = np.array([[10, 900], [8, 300], [4, 150], [0, 100]])
    assert ParetoFront(np.zeros((4, 1, 1)), values, ("a", "b"), np.array([True, False])).utopia == 1


def test_several_classes_trade_their_pairwise_distances(table):
    y = np.digitize(table @ DIRECTION, np.quantile(table @ DIRECTION, [0.33, 0.67]))
    mixing = MixedFeatures(objective="pareto", **QUICK_GENETIC).fit(table, y)
    assert mixing.front_.names == tuple(f"Distance, classes {a} and {b}" for a, b in ("01", "02", "12"))
    for fitted in (mixing, MixedFeatures(random_state=0).fit(table, y)):
        mixed = fitted.transform(table)
        assert QEGClassifier().fit(mixed, y).score(mixed, y) > 0.8


@pytest.mark.parametrize("option", ["n_components", "form", "search", "distance", "objective", "population"])
def test_bad_settings_are_named(table, option):
    with pytest.raises(InputError, match=f"{option} is 3"):
        MixedFeatures(**{option: 3}).fit(table, above_median(table[:, 0]))
