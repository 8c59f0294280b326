import json
from itertools import product

import numpy as np
import pytest
import xgboost
from scipy import stats

from cfr_core.errors import InputError, StorageError
from cfr_core.formulas import parse_formulas
from cfr_core.formulas.symbols import ELEMENT_GROUPS
from cfr_core.parallel import Runner
from screening import HydrideEnsemble, Rules, bundled_campaign, screen, triangle
from screening.bundled import BUNDLED_CAMPAIGN
from screening.model.features import FEATURE_NAMES, PRESSURE_COLUMN
from screening.model.forest import flatten
from screening.model.members import Design, Member
from screening.search.grid import PAPER_GRID, PERCENTS, WHOLE_NUMBERS, element_pairs
from screening.search.kernel import TriangleKernel
from screening.search.paper import beside_paper
from screening.search.rules import CREDIBLE


def grid_formulas(a, b, grid=PAPER_GRID):
    return [f"{a}{i}{b}{j}H{k}" for i, j, k in grid.amounts]


def by_xgboost(members, features):
    return np.array(
        [member.booster.inplace_predict(features[:, member.columns]) for member in members], float
    )


def as_member(booster, columns):
    return Member(bytes(booster.save_raw("ubj")), Design(columns, 1.0, {}))


def test_the_grid_is_the_papers():
    assert set(map(tuple, PERCENTS)) == {
        (i, j, 100 - i - j) for i, j in product(range(1, 99), repeat=2) if i + j < 100
    }
    assert (len(PERCENTS), len(element_pairs())) == (4851, 3916)


@pytest.mark.parametrize(("a", "b", "pressure"), [("Ca", "Y", 200), ("He", "Th", 0), ("Li", "Mg", 250)])
def test_the_bundled_ensemble_agrees_with_xgboost_on_whole_triangles(a, b, pressure):
    ensemble = HydrideEnsemble.bundled()
    expected = by_xgboost(ensemble.members, ensemble.features(grid_formulas(a, b), pressure))
    points = triangle(ensemble, b, a, pressure).points
    assert parse_formulas(points.formula).keys.tolist() == parse_formulas(grid_formulas(a, b)).keys.tolist()
    np.testing.assert_allclose(points["raw_mean"], expected.mean(axis=0), atol=0.01)
    np.testing.assert_allclose(points["std"], expected.std(axis=0, ddof=1), atol=0.01)
    lower = expected.mean(axis=0) - stats.t.ppf(0.975, 29) * stats.sem(expected)
    np.testing.assert_allclose(points["lower_ci"], lower, atol=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_random_forests_agree_with_xgboost_also_on_their_thresholds(seed):
    """Trained on grid points, so the thresholds are feature values and pressures of the grid itself."""
    grid = WHOLE_NUMBERS if seed >= 4 else PAPER_GRID
    random, pressures = np.random.default_rng(seed), np.array([0.0, 99.9, 100.0, 250.0])
    (a, b), numbers = [(("Li", "La"), (3, 57)), (("S", "Se"), (16, 34))][seed % 2]
    features = np.repeat(
        HydrideEnsemble().features(grid_formulas(a, b, grid), 0)[None], len(pressures), axis=0
    )
    features[:, :, PRESSURE_COLUMN] = pressures[:, None]
    features = features.reshape(-1, len(FEATURE_NAMES))
    others = HydrideEnsemble().features(["YH6", "CaH6", "H3S", "Li2MgH16"] * 10, 100)
    members = []
    for _ in range(random.integers(2, 5)):
        columns = random.permutation(
            np.union1d(random.choice(len(FEATURE_NAMES), random.integers(3, 120)), PRESSURE_COLUMN)
        )
        inputs = np.vstack([features[random.choice(len(features), 300)], others])[:, columns]
        shape = {
            "max_depth": int(random.choice([1, 4, 14])),
            "gamma": float(random.choice([0, 2e4])),
            "tree_method": str(random.choice(["hist", "hist", "exact"])),
            "colsample_bylevel": 0.3,
            "nthread": 1,
        }
        tc = random.normal(100, 80, len(inputs)) + inputs[:, columns == PRESSURE_COLUMN].ravel()
        members.append(
            as_member(xgboost.train(shape, xgboost.DMatrix(inputs, tc), random.integers(1, 25)), columns)
        )
    forest = flatten(members)
    assert (features[:, forest.split_columns] == forest.split_thresholds).any()
    mean, std = TriangleKernel(forest, pressures, grid).predict(*numbers)
    expected = by_xgboost(members, features)
    np.testing.assert_allclose(mean.ravel(), expected.mean(axis=0), atol=0.01)
    np.testing.assert_allclose(std.ravel(), expected.std(axis=0, ddof=1), atol=0.01)


def test_models_that_the_kernel_cannot_walk_are_refused():
    inputs, columns = np.arange(40.0).reshape(20, 2), np.array([0, 5])
    matrix = xgboost.DMatrix(inputs, inputs[:, 0])
    with pytest.raises(StorageError, match="plain XGBoost"):
        flatten([as_member(xgboost.train({"objective": "count:poisson"}, matrix, 2), columns)])
    model = json.loads(xgboost.train({}, matrix, 1).save_raw("json"))
    model["learner"]["gradient_booster"]["model"]["trees"][0]["split_indices"][0] = 7
    with pytest.raises(StorageError):
        flatten([Member(json.dumps(model).encode(), Design(columns, 1.0, {}))])
    with pytest.raises(StorageError, match="cannot read"):
        flatten([Member(b"{not a model", Design(columns, 1.0, {}))])


@pytest.mark.parametrize("rules", [Rules(), CREDIBLE, Rules(10, 4.0, True), Rules(2, 8.0, True)])
def test_saved_and_live_screens_find_each_triangles_maximum(rules):
    campaign = bundled_campaign()
    live = screen(campaign.ensemble, (200, 100), ["Ti", "Ca", "Li"], rules)
    saved = live[["pressure_gpa", "a", "b"]].merge(campaign.screen.best(rules))
    assert len(live) == 6
    assert live.drop(columns="rank").equals(saved.drop(columns="rank"))
    for row in live.head(3).itertuples():
        whole = triangle(campaign.ensemble, row.a, row.b, row.pressure_gpa)
        admitted = whole.points[
            (PERCENTS[:, :2].min(axis=1) >= rules.min_percent)
            & (whole.points.hydrogen_ratio <= (rules.max_ratio or 99))
            & (((100 - PERCENTS[:, 2]) / np.gcd.reduce(PERCENTS, axis=1) <= 5) | (not rules.small_integers))
        ]
        assert row.lower_ci == admitted.lower_ci.max()
        assert row.formula == whole.best(rules).formula


def test_many_pressures_and_any_workers_give_the_same_numbers():
    ensemble, pressures = HydrideEnsemble.bundled(), np.arange(0, 400, 20)
    one, two = (screen(ensemble, pressures, ["Y", "Ca"], Rules(7), Runner(workers)) for workers in (1, 2))
    assert one.equals(two)
    np.testing.assert_allclose(one["mean"], ensemble.predict(one.formula, pressures), atol=0.01)


def test_the_bundled_screen_is_whole_small_and_steerable():
    whole = bundled_campaign().screen
    assert BUNDLED_CAMPAIGN.stat().st_size < 15e6
    assert len(whole.best()) == 3 * 3916
    assert whole.best().trained.sum() == 3 * 228
    assert len(beside_paper(whole)) == 53
    credible = whole.best(CREDIBLE)
    assert "element unseen" not in set(credible.support)
    assert credible.hydrogen_ratio.max() <= 12
    steered = whole.best(Rules(include=("Ca",), exclude=ELEMENT_GROUPS["noble gases"], untrained_only=True))
    assert ((steered.a == "Ca") | (steered.b == "Ca")).all()
    assert not steered.trained.any()
    assert not {*steered.a, *steered.b} & {"He", "Xe", "Y"}
    assert whole.best(Rules(exclude=("Ca",), include=("Ca",))).empty


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"elements": ["Ca"]}, "two different"),
        ({"elements": ["Ca", "H"]}, "H cannot be"),
        ({"pressures": [-5]}, "-5 GPa"),
        ({"pressures": []}, "at least one"),
        ({"rules": Rules(min_percent=50)}, "No composition"),
    ],
)
def test_bad_screens_are_explained(arguments, words):
    with pytest.raises(InputError, match=words):
        screen(HydrideEnsemble.bundled(), **{"elements": ["Ca", "Y"], **arguments})
