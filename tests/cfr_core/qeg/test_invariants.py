import numpy as np
import pandas as pd
import pytest
from sklearn.neural_network import MLPRegressor

from cfr_core import InputError
from cfr_core.parallel import Runner
from cfr_core.qeg import find_invariant_groups, synthetic_check
from cfr_core.qeg.importance import invariants


@pytest.fixture
def x():
    return pd.DataFrame(np.random.default_rng(5).uniform(1, 3, (800, 3)), columns=list("abc"))


def search(x, target):
    return find_invariant_groups(x, np.asarray(target), runner=Runner(workers=1))


def verdicts(found):
    return found.pairs.set_index(["first", "second"]).verdict


def test_the_synthetic_check_finds_its_one_group():
    (group,) = synthetic_check(runner=Runner(workers=1)).groups.itertuples()
    assert (group.first, group.second) == ("x1", "x2")
    assert group.ratio == pytest.approx(invariants.SYNTHETIC_RATIO, rel=0.05)


@pytest.mark.parametrize("ratio", [0.5, -2.0, 3.0])
def test_recovers_a_known_ratio_whatever_the_units(x, ratio):
    target = np.sin(np.log(x.a * x.b**ratio)) + x.c**2 / 4
    (group,) = search(x * [1000, 0.01, 1], target).groups.itertuples()
    assert (group.first, group.second) == ("a", "b")
    assert group.ratio == pytest.approx(ratio, rel=0.05)


@pytest.mark.parametrize("law", ["a + b + c", "a * b + b * c**2 + sin(2 * a)"])
def test_reports_none_for_a_law_without_one(x, law):
    assert set(verdicts(search(x, x.eval(law)))) == {invariants.NO_GROUP}


def test_an_idle_or_negative_feature_is_undecided(x):
    x["d"] = np.random.default_rng(0).normal(size=len(x))
    found = verdicts(search(x, x.a * x.b + x.d))
    assert found["a", "b"] == invariants.INVARIANT
    assert found["a", "c"] == invariants.NO_EFFECT
    assert found["a", "d"] == invariants.NOT_POSITIVE


def test_noise_is_undecided(x):
    assert set(verdicts(search(x, np.random.default_rng(0).normal(size=len(x))))) == {invariants.POOR_FIT}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_network_gradients_match_finite_differences(x):
    rows = x.to_numpy()
    network = MLPRegressor(hidden_layer_sizes=(6, 4), activation="tanh", max_iter=5, random_state=0).fit(
        rows, x.a
    )
    steps = [
        (network.predict(rows + step) - network.predict(rows - step)) / 2e-6 for step in 1e-6 * np.eye(3)
    ]
    np.testing.assert_allclose(invariants.network_gradients(network, rows), np.transpose(steps), atol=1e-7)


def test_too_few_rows_are_refused(x):
    with pytest.raises(InputError, match="needs 50 rows"):
        search(x.head(20), x.a.head(20))
