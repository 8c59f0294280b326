import numpy as np
import pandas as pd
import pytest
from pymatgen.core import Composition
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.utils.estimator_checks import check_estimator

from cfr_core import BlendRegressor, InputError
from cfr_core.formulas import parse_formulas
from cfr_core.parallel import thread_budget
from cfr_core.regressors import blend
from cfr_core.storage import dumps, loads

TITANIUM = np.arange(0, 100, 2.5)
ALLOYS = [f"Nb{100 - x}Ti{x}" for x in TITANIUM]
DOME = 9.2 + TITANIUM / 20 - TITANIUM**2 / 750


@pytest.fixture(scope="module")
def alloys():
    return BlendRegressor().fit(ALLOYS, DOME)


def test_the_blend_is_a_scikit_learn_estimator(monkeypatch):
    monkeypatch.setattr(blend, "_TREES", 4)
    monkeypatch.setattr(blend, "_FOLD_TREES", 2)
    check_estimator(BlendRegressor(), on_skip=None)


def test_it_beats_a_forest_and_its_intervals_hold():
    X, y = make_friedman1(2500, noise=1.0, random_state=0)
    model = BlendRegressor().fit(X[:300], y[:300])
    forest = RandomForestRegressor(30, random_state=0).fit(X[:300], y[:300])
    assert np.std(model.predict(X[300:]) - y[300:]) < 0.7 * np.std(forest.predict(X[300:]) - y[300:])
    low, high = model.predict_interval(X[300:])
    assert np.mean((low <= y[300:]) & (y[300:] <= high)) == pytest.approx(0.9, abs=0.05)
    assert model.probability_above(X[300:], 18).mean() == pytest.approx(np.mean(y[300:] >= 18), abs=0.02)


def test_formulas_in_any_form_give_one_answer(alloys):
    new = ["Nb53Ti47", "NbTi9"]
    expected = alloys.predict(new)
    assert expected == pytest.approx([8.6, 2.9], abs=0.1)
    forms = pd.Series(new, [5, 2]), np.array(new), parse_formulas(new), pd.DataFrame({"alloy": new, "id": 1})
    for form in forms:
        np.testing.assert_array_equal(alloys.predict(form), expected)
    np.testing.assert_array_equal(loads(dumps(alloys, "model"), "model").predict(new), expected)
    with pytest.raises(InputError, match="fitted to formulas"):
        alloys.predict(np.ones((2, 3)))
    assert BlendRegressor().fit(list(map(Composition, ALLOYS)), DOME).predict(new) == pytest.approx(
        expected, abs=0.05
    )


def test_numbers_beside_formulas_are_learned_and_matched_by_name():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"formula": ALLOYS, "P": rng.random(40) * 1e9, "idle": rng.random(40)})
    model = BlendRegressor().fit(table, DOME + table["P"] / 1e8)
    new = pd.DataFrame({"idle": 0.5, "P": [2e8, 8e8, 2e9], "compound": "NbTi"})
    assert np.diff(model.predict(new))[0] == pytest.approx(6, abs=1)
    assert model.support(new)[1:].tolist() == ["like the training data", "P outside the training range"]
    base, shares = model.explain(new[1:])
    assert base + shares.sum() == pytest.approx(model.predict(new)[1], abs=1e-4)
    assert shares.abs().idxmax() == "P"
    with pytest.raises(InputError, match="needs a column P"):
        model.predict(new.drop(columns="P"))
    with pytest.raises(InputError, match="Row 2: P"):
        model.predict(new.assign(P=[1, None, 2]))


def test_a_bound_is_a_limit_and_no_measurement():
    below = DOME < 4
    tight = BlendRegressor().fit(ALLOYS, np.where(below, 4, DOME), below=below)
    assert np.all(tight.predict(ALLOYS)[below] < 4)
    below = np.arange(40) % 8 == 4
    loose = BlendRegressor().fit(ALLOYS, np.where(below, 300, DOME), below=below)
    assert loose.predict(ALLOYS) == pytest.approx(DOME, abs=0.5)


def test_a_target_that_is_never_negative_is_never_predicted_so():
    x = np.linspace(0, 1, 40)[:, None]
    y, between = np.maximum(np.sin(9 * x[:, 0]), 0), np.linspace(-0.2, 1.2, 300)[:, None]
    floored, free = BlendRegressor().fit(x, y), BlendRegressor(floor=None).fit(x, y)
    low, high = floored.predict_interval(between)
    assert free.predict_interval(between)[0].min() < 0 == low.min()
    assert np.all((low <= floored.predict(between)) & (low < high))
    assert np.all(floored.probability_above(between, 0) == 1)


def test_intervals_widen_away_from_the_data(alloys):
    low, high = alloys.predict_interval(["Nb53Ti47", "Nb53Ti37Zr10", "MgB2"])
    assert np.all(np.diff(high - low) > 0)


def test_intervals_reach_higher_near_the_top_of_the_range(alloys):
    new = ["Nb81Ti19", "Nb9Ti91"]
    (low, high), value = alloys.predict_interval(new), alloys.predict(new)
    assert (high - value) / (value - low) == pytest.approx([3, 1])
    noisy = DOME + np.random.default_rng(0).normal(0, 1, 40)
    assert BlendRegressor().fit(ALLOYS, noisy).predict_interval(new)[1][0] < noisy.max() + 0.35 * np.ptp(
        noisy
    )


def test_a_region_of_zeros_is_answered_with_zero():
    x = np.random.default_rng(0).random((200, 2))
    model = BlendRegressor().fit(x, np.where(x[:, 0] > 0.5, 1 + x[:, 1], 0))
    assert model.predict([[0.3, 0.5], [0.8, 0.5]]) == pytest.approx([0, 1.5], rel=0.05, abs=0)


@pytest.mark.parametrize(("shift", "scale"), [(0, 1e-9), (1e9, 1), (-5, 1e15)])
def test_units_do_not_matter(shift, scale):
    x = np.linspace(0, 1, 30)[:, None]
    model = BlendRegressor().fit(shift + scale * x, shift + scale * np.sin(3 * x[:, 0]))
    assert (model.predict([[shift + scale * 0.31]]) - shift) / scale == pytest.approx(np.sin(0.93), abs=0.02)


def test_tables_with_nothing_to_learn_give_their_mean_or_a_reason():
    assert BlendRegressor().fit(["MgB2"] * 10, range(10)).predict(["MgB2", "Nb"]) == pytest.approx(
        4.5, abs=0.5
    )
    assert BlendRegressor().fit(ALLOYS[:10], [3] * 10).predict(["Nb"]) == pytest.approx(3)
    with pytest.raises(InputError, match="2 measured values"):
        BlendRegressor().fit(ALLOYS, DOME, below=np.ones(40, bool))
    with pytest.raises(InputError, match="Both formula and note hold text"):
        BlendRegressor().fit(pd.DataFrame({"formula": ALLOYS, "note": "as cast"}), DOME)


def test_the_seed_alone_decides_the_blend():
    X, y = make_friedman1(120, 500, random_state=0)

    def predicted(threads, seed):
        with thread_budget(threads):
            return BlendRegressor(random_state=seed).fit(X[:30], y[:30]).predict_interval(X[30:])

    np.testing.assert_array_equal(predicted(1, 0), predicted(3, 0))
    assert not np.array_equal(predicted(1, 0), predicted(1, 1))
