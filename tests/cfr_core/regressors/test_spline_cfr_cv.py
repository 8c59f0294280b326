import numpy as np
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from cfr_core import CompactCFR, SplineCFR, SplineCFRCV
from cfr_core.datasets import load_dataset
from cfr_core.evaluation.scores import rmse
from cfr_core.formulas.families import holds_all
from cfr_core.regressors import additive_spline
from cfr_core.storage import dumps, loads


def test_it_is_a_scikit_learn_estimator():
    check_estimator(SplineCFRCV(max_depth=1))


def test_it_bends_for_a_curve_and_not_for_a_line():
    rng = np.random.default_rng(0)
    X, new, noise = rng.random((200, 3)), rng.random((200, 3)), rng.normal(size=200)
    assert SplineCFRCV().fit(X, 20 * X[:, 0] + noise).depth_ == 0
    curved = SplineCFRCV().fit(X, 10 * np.sin(9 * X[:, 0]) + noise)
    assert rmse(10 * np.sin(9 * new[:, 0]), curved.predict(new)) < 0.8 * noise.std()
    same = SplineCFR(curved.depth_, curved.knots_, curved.lam_, shrinkage=True)
    same.fit(X, 10 * np.sin(9 * X[:, 0]) + noise)
    np.testing.assert_array_equal(same.predict(new), loads(dumps(curved, "model"), "model").predict(new))


def test_copies_of_a_row_cannot_make_noise_look_learnable():
    rng = np.random.default_rng(1)
    X, y = rng.random((40, 8)).repeat(5, axis=0), rng.normal(size=40).repeat(5)
    assert SplineCFRCV().fit(X, y).predict(rng.random((300, 8))).std() < 0.4


def test_on_one_familys_sheet_it_matches_ridge_and_stays_in_range(shared_data):
    data = load_dataset(shared_data / "mdr_primary.csv", target="critical_temp", columns=(), nominal=True)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(holds_all(data.compositions, "Y-Ba-Cu")))
    (X, new), (y, measured) = (np.split(values[rows[:900]], [300]) for values in (data.matrix, data.target))
    predicted = SplineCFRCV(floor=0).fit(X, y).predict(new)
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 5, 25))).fit(X, y).predict(new)
    assert rmse(measured, predicted) < min(1.05 * rmse(measured, ridge), measured.std())
    assert 0 <= predicted.min() < predicted.max() < 130


@pytest.mark.parametrize("shrinkage", [False, True])
def test_both_forms_of_the_spline_system_agree(monkeypatch, shrinkage):
    rng = np.random.default_rng(0)
    X, new = rng.random((80, 12)), rng.random((50, 12))
    X[70:] = X[:10]
    y, predicted = 30 * np.sin(6 * X[:, 0]) + rng.normal(size=80), []
    for wide in (False, True):
        monkeypatch.setattr(additive_spline, "is_wide", lambda *_, wide=wide: wide)
        predicted.append(SplineCFR(depth=3, shrinkage=shrinkage).fit(X, y).predict(new))
    np.testing.assert_allclose(*predicted, atol=1e-4)


def test_the_floor_is_off_unless_asked_for_and_holds_at_every_depth():
    x = np.linspace(0, 1, 30)[:, None]
    assert SplineCFR(depth=2).fit(x, 5 * x[:, 0]).predict([[-1]]) == pytest.approx(-5, abs=0.01)
    stages = SplineCFR(depth=2, floor=0).fit(x, 5 * x[:, 0]).staged_predict([[-1], [0.5]])
    np.testing.assert_allclose(list(stages), [[0, 2.5]] * 3, atol=0.01)


def test_the_compact_fit_finds_the_features_that_matter_and_skips_their_copies():
    rng = np.random.default_rng(0)
    X = rng.random((400, 20))
    X[:, 4], X[:, 0] = 2 * X[:, 3], 1
    y = 6 * X[:, 3] + 12 * (X[:, 11] - 0.5) ** 2 + np.sin(6 * X[:, 17])
    model = CompactCFR(n_features=3).fit(X[:300], y[:300])
    assert sorted(model.columns_) in ([3, 11, 17], [4, 11, 17])
    assert rmse(y[300:], model.predict(X[300:])) < 0.1
