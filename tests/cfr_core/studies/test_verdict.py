from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

from cfr_core import BlendRegressor, HybridCFR, InputError, SplineCFR, load_model
from cfr_core.datasets import build_dataset, load_dataset, suggest_recipe
from cfr_core.storage import dumps
from cfr_core.studies.cost import expected_seconds
from cfr_core.studies.failures import fit_with_failures
from cfr_core.studies.holdout import Holdout, fit_holdout
from cfr_core.studies.verdict import Finding, choose_and_test, judge, run_contest
from cfr_core.tables import open_table


def dataset(**columns):
    table = open_table(pd.DataFrame(columns).to_csv(index=False).encode())
    return build_dataset(table, suggest_recipe(table))


def numeric(rule, rows=60, seed=0):
    a, b, noise = np.random.default_rng(seed).random((3, rows))
    return dataset(a=a, b=b, target=rule(a, b) + noise)


def verdict_on(data):
    holdout = Holdout(data)
    return judge(holdout, choose_and_test(holdout).held_out)


def test_small_tables_test_every_row_in_each_repeat_with_copies_together():
    a = np.random.default_rng(0).random(20).repeat(2)
    holdout = Holdout(dataset(a=a, target=a + np.tile([0, 0.1], 20)))
    assert len(holdout.repeats) == 3
    for repeat, predicted in zip(holdout.repeats, holdout.test_the_mean().predicted, strict=True):
        assert not any(set(a[split.train]) & set(a[split.test]) for split in repeat)
        folds = [(split.train, split.test) for split in repeat]
        expected = cross_val_predict(DummyRegressor(), a[:, None], holdout.dataset.target, cv=folds)
        np.testing.assert_allclose(predicted, expected)


@pytest.mark.parametrize("seed", range(4))
def test_noise_is_no_better_than_the_mean(seed):
    assert verdict_on(numeric(lambda a, b: 0, 40, seed)).finding == Finding.NO_SKILL


def test_a_winner_is_named_only_beyond_the_noise():
    line, wave = (verdict_on(numeric(rule)) for rule in (lambda a, b: 5 * a, lambda a, b: 3 * np.sin(9 * a)))
    assert (line.finding, set(line.leaders)) == (Finding.TIE, {"Spln-CFR", "Linear"})
    assert (wave.finding, wave.leaders) == (Finding.WINNER, ("Spln-CFR",))


def test_the_spread_is_that_of_a_bootstrap():
    holdout, rng = Holdout(numeric(lambda a, b: a, 100)), np.random.default_rng(0)
    guess = holdout.test_the_mean()
    losses = ((guess.predicted - holdout.dataset.target) ** 2).mean(axis=0)
    expected = np.sqrt(rng.choice(losses, (4000, 100)).mean(axis=1)).std()
    assert judge(holdout, {"Mean": guess}).scores["spread"].item() == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize(("size", "helps"), [(30, True), (0, False)])
def test_the_learning_curve_tells_whether_more_rows_help(size, helps):
    contest = run_contest(Holdout(numeric(lambda a, b: 9 * a + size * np.sin(8 * a + 5 * b), 160)))
    assert set(contest.held_out) == {"Spln-CFR", "Blend", "Linear", "Mean"}
    assert contest.curve.points["rows"].tolist() == [16, 32, 64, 128]
    assert contest.curve.still_falling == helps


@pytest.mark.parametrize("estimator", [SplineCFR(depth=0), HybridCFR(n_trees=8), BlendRegressor()], ids=repr)
def test_the_table_the_interval_and_the_explanation_agree_on_the_floor(estimator):
    a = np.linspace(0, 1, 30)
    fit = fit_holdout(dataset(a=a, target=np.maximum(40 * a - 10, 0) + np.arange(30) % 2), estimator)
    model, row = load_model(dumps(fit.predictor, "model")), pd.DataFrame({"a": [-0.5]})
    answer, (base, shares) = model.answer(row, threshold=0).iloc[0], model.explain(row)
    assert fit.predicted.min() >= 0
    assert 0 <= answer["low"] <= answer["value"] < answer["high"]
    assert base + shares.sum() == pytest.approx(answer["value"], abs=1e-4)
    assert model.effect("a", np.array([-0.5])) >= 0
    assert (answer["probability"], answer["supported"]) == (1, False)
    assert model.known.trained.all()


def test_a_signed_target_has_no_floor_and_a_positive_one_may_lose_it():
    signed, positive = numeric(lambda a, b: 10 * a - 5), numeric(lambda a, b: 10 * a)
    assert [Holdout(signed).floor, Holdout(positive).floor] == [None, 0]
    assert Holdout(positive, allow_negative=True).floor is Holdout(replace(positive, unit="°C")).floor is None


def test_the_blend_learns_from_bounds():
    shares = np.arange(0, 100, 4)
    formulas = [f"Nb{100 - x}Zr{x + 1}" for x in shares]
    data = dataset(formula=formulas, **{"Tc (K)": ["<1.8" if x > 70 else 9 + x / 50 for x in shares]})
    model = Holdout(data).refit(BlendRegressor(), Holdout(data).test_the_mean())
    assert model.answer([formulas[-2]])["value"].item() < 3


def test_failures_are_told_from_superconductors_on_held_out_compounds():
    shares = np.arange(0, 100, 4)
    formulas, failures = [f"Nb{100 - x}Cr{x + 1}" for x in shares], ["<1.8", 0]
    data = dataset(
        formula=formulas, **{"Tc (K)": [failures[x % 8 // 4] if x > 55 else 9 - x / 10 for x in shares]}
    )
    fit = fit_with_failures(data)
    assert (len(fit.held_out), fit.held_out["superconducts"].sum()) == (25, 14)
    assert roc_auc_score(fit.held_out["superconducts"], fit.held_out["chance"]) > 0.9
    assert sorted(fit.predictions(data)["formula"]) == sorted(formulas)
    with pytest.raises(InputError, match="7 compounds with Tc 0"):
        fit_with_failures(dataset(formula=formulas, **{"Tc (K)": 1 + shares}))


def test_rows_from_the_literature_train_but_are_never_scored():
    data = load_dataset("bundled", with_elements=("Se",))
    holdout = Holdout(replace(data, lines=np.where(np.arange(len(data)) < 30, data.lines, 0)))
    assert holdout.test(SplineCFR(depth=0)).rows.tolist() == list(range(30))
    assert min(len(split.train) for split in holdout.splits) > len(data) - 30


def test_the_expected_time_grows_with_the_columns():
    for estimator in (HybridCFR(), SplineCFR(), BlendRegressor()):
        assert expected_seconds(estimator, 400, 1000) > 2 * expected_seconds(estimator, 400, 10)
