import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import Ridge

from cfr_core import storage
from cfr_core.errors import InputError, StorageError
from cfr_core.evaluation.splits import grouped_folds
from cfr_core.formulas import parse_formulas
from cfr_core.parallel import Runner
from cfr_core.storage import dumps
from screening import HydrideEnsemble, compare_models, curate, curated_hydrides, example_reports, run_campaign
from screening.model.calibration import TcCalibration
from screening.model.filtering import ridge_criterion, uncorrelated
from screening.model.members import member_predictions
from screening.model.support import Support
from screening.model.tuning import tune
from screening.model.validation import UNSEEN_SYSTEM, predict_held_out

ROWS = curate(example_reports()).rows
DATA = ROWS.formula, ROWS.pressure_gpa, ROWS.tc_k


@pytest.fixture(scope="module")
def campaign():
    untrained = HydrideEnsemble(2, trials=2, physical_features=False)
    return run_campaign(ROWS, "example", untrained, [150], runner=Runner(workers=1))


@pytest.fixture(scope="module")
def ensemble(campaign):
    return campaign.ensemble


def test_a_campaign_screens_every_pair_and_survives_saving(campaign):
    reopened = storage.loads(storage.dumps(campaign, "screen"), "screen")
    best = reopened.screen.best()
    assert len(best) == 3916
    sample = best[::200]
    np.testing.assert_allclose(sample["mean"], campaign.ensemble.predict(sample.formula, 150), atol=0.01)
    assert all(
        key[2] == 150 and reopened.triangle(*key) is saved for key, saved in reopened.triangles.items()
    )


def test_training_fits_its_rows_and_reports_harder_held_out_errors(ensemble):
    fitted = np.sqrt(np.mean((ensemble.predict(*DATA[:2]) - ROWS.tc_k) ** 2))
    assert fitted < ROWS.tc_k.std() / 4 < ensemble.validation_.scores.rmse.min()
    assert all(220 in member.columns and member.columns.max() == 220 for member in ensemble.members)
    assert ensemble.importance_[["gain", "weight", "cover"]].sum().tolist() == pytest.approx([1, 1, 1])
    assert f"(2 Bayesian trials each, seed 0) trained on {len(ROWS)} rows" in ensemble.methods()
    assert ensemble.was_trained_on(ROWS)
    assert not ensemble.was_trained_on(ROWS.assign(tc_k=ROWS.tc_k + 1))


def test_a_saved_ensemble_predicts_the_same(ensemble, tmp_path):
    ensemble.save(tmp_path / "model")
    formulas = ["CaTiH18", "LaH10"]
    assert (
        HydrideEnsemble.load(tmp_path / "model")
        .estimate(formulas, 150)
        .equals(ensemble.estimate(formulas, 150))
    )
    with pytest.raises(StorageError, match="another kind"):
        HydrideEnsemble.load(storage.dumps([1], "model"))


def test_contributions_add_up_to_the_prediction(ensemble):
    base, values = ensemble.contributions("YH9", 200)
    assert base + values.sum() == pytest.approx(ensemble.predict(parse_formulas(["YH9"]), 200)[0], abs=0.01)


def test_held_out_targets_never_reach_filter_or_model(ensemble):
    features, tc, held = ensemble.features(*DATA[:2]), ROWS.tc_k.to_numpy(), (ROWS.system == "Mg").to_numpy()
    first, second = (
        predict_held_out(features, y, held, 1, True, 0, 0) for y in (tc, np.where(held, 900, tc))
    )
    np.testing.assert_array_equal(first, second)


def test_the_bundled_ensemble_meets_its_targets_on_the_public_rows(shared_data):
    bundled, rows = HydrideEnsemble.bundled(), curated_hydrides()
    assert bundled.was_trained_on(rows)
    splits = bundled.validation_.splits
    rmse = {name: np.sqrt(np.mean((split.mean - rows.tc_k) ** 2)) for name, split in splits.items()}
    assert rmse["Random rows"] <= 32
    assert rmse[UNSEEN_SYSTEM] <= 52
    assert 0.85 <= bundled.validation_.coverage <= 0.95
    # The stored cross-validation is what today's code gives; 2 K allows for another XGBoost release.
    held = grouped_folds(parse_formulas(rows.formula).systems, 0, even=True)[0]
    features, tc = bundled.features(rows.formula, rows.pressure_gpa), rows.tc_k.to_numpy()
    again = predict_held_out(features, tc, held, 5, True, 0, 0).mean(axis=0)
    errors = [
        np.sqrt(np.mean((values - tc[held]) ** 2)) for values in (again, splits[UNSEEN_SYSTEM].mean[held])
    ]
    assert errors[0] == pytest.approx(errors[1], abs=2)
    fitted = member_predictions(bundled.members, features).mean(axis=0)
    np.testing.assert_allclose(np.maximum(fitted, 0), splits["Training rows"].mean, atol=0.01)


def test_all_six_models_are_compared_and_beat_the_mean():
    random = np.random.default_rng(0)
    counts, pressures = random.integers(1, 13, 80), random.uniform(0, 300, 80)
    formulas = [
        f"{metal}H{count}" for metal, count in zip(["Li", "Na", "K", "Ca", "Sr"] * 16, counts, strict=True)
    ]
    scores = compare_models(
        formulas, pressures, 20 * counts + pressures / 10, trials=0, runner=Runner(workers=1)
    )
    assert len(scores) == 6
    assert (scores.r2 > 0.6).all()


def test_tuning_finds_the_penalty_that_the_data_need():
    random = np.random.default_rng(0)
    inputs, columns = random.normal(size=(60, 20)), np.arange(20)
    assert tune("Ridge", inputs, inputs.sum(axis=1), columns, 12, 0)["alpha"] < 0.1
    assert tune("Ridge", inputs, random.normal(size=60), columns, 12, 0)["alpha"] > 50


def test_the_filter_keeps_the_more_informative_of_a_correlated_pair():
    correlation = np.array([[1, 0.95, 0.1], [0.95, 1, 0.1], [0.1, 0.1, 1]])
    assert uncorrelated(correlation, np.array([0.2, 0.5, 0.1]), 0.9).tolist() == [1, 2]
    assert uncorrelated(correlation, np.array([0.2, 0.5, 0.1]), 0.96).tolist() == [0, 1, 2]


def test_the_information_criterion_matches_scikit_learns_ridge():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(200, 3))
    tc = inputs @ [30, 20, 10] + random.normal(size=200)
    misfit = 200 * np.log(np.mean((Ridge(1e-3).fit(inputs, tc).predict(inputs) - tc) ** 2))
    expected = ((misfit + 2 * 4) + (misfit + np.log(200) * 4)) / 2
    assert ridge_criterion(inputs, tc, grouped_folds(np.arange(200), 0, even=True)) == pytest.approx(
        expected, abs=0.5
    )


@given(
    st.lists(st.integers(0, 30), min_size=5).filter(lambda groups: len(set(groups)) >= 5), st.integers(0, 99)
)
def test_folds_keep_groups_whole(groups, seed):
    folds = np.argmax(grouped_folds(np.array(groups), seed, even=True), axis=0)
    assert set(folds) == set(range(5))
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_and_probabilities_are_calibrated(level):
    random = np.random.default_rng(1)
    predicted = random.uniform(100, 300, 20_000)
    tc = predicted + np.sqrt(predicted) * random.normal(size=20_000)
    calibration = TcCalibration.from_held_out(tc[:5000], predicted[:5000])
    low, high = calibration.interval(predicted[5000:], level)
    assert np.mean((low <= tc[5000:]) & (tc[5000:] <= high)) == pytest.approx(level, abs=0.02)
    assert calibration.probability_above(np.array([225.0, 210]), 225) == pytest.approx([0.5, 0.15], abs=0.02)


def test_support_flags():
    support = Support.from_training(parse_formulas(["CaYH12", "LaH10", "YH3"]), np.array([200.0, 150, 20]))
    cases = {
        ("YCa3H24", 160): "pair seen near this pressure",
        ("YCa3H24", 140): "elements seen",
        ("LaYH12", 200): "elements seen",
        ("CaYH40", 200): "hydrogen ratio outside the data",
        ("CaYH12", 300): "pressure outside the data",
        ("CaTiH18", 200): "element unseen",
        ("CaYLaH18", 200): "not a binary or ternary hydride",
        ("CaY", 200): "not a binary or ternary hydride",
    }
    formulas, pressures = zip(*cases, strict=True)
    asked = parse_formulas(formulas)
    assert support.flags(asked.numbers, asked.fractions, np.array(pressures)).tolist() == list(cases.values())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([column[:10] for column in DATA], "there are 10"),
        ((["YH6", "LaH10"] * 20, 100, range(40)), "5 systems"),
        ((["MgB2", *DATA[0][1:]], *DATA[1:]), "Formula 1 .MgB2."),
        ((*DATA[:2], DATA[2] * 0), "nothing to learn"),
        ((*DATA[:2], DATA[2] * np.nan), "Row 1 has a Tc of nan"),
        ((DATA[0], [1, 2], DATA[2]), "2 pressures"),
    ],
)
def test_unusable_training_data_is_explained(data, words):
    with pytest.raises(InputError, match=words):
        HydrideEnsemble().fit(*data)


@pytest.fixture(scope="module")
def own():
    formulas = [
        f"{host}H{n}" for host in ("Li", "Ca", "Y", "La", "Sc", "S", "Th", "Mg") for n in (2, 4, 6, 10)
    ]
    return HydrideEnsemble(2).fit(formulas, np.linspace(100, 310, 32), np.tile([5.0, 60, 150, 220], 8))


def test_an_own_ensemble_shows_its_own_neighbours_and_refuses_a_level_it_cannot_back(own):
    rows = pd.DataFrame({"formula": ["MgH10"], "P (kbar)": [3100]})
    assert own.neighbours(rows)[0].startswith("MgH₁₀, GPa 310: 220 K")
    assert own.answer(rows)["low"].notna().all()
    assert own.answer(rows, level=0.9999)["low"].isna().all()
    with pytest.raises(InputError, match=r"32 held-out rows are too few for a 99\.99%"):
        own.predict_interval(["MgH10"], 310, level=0.9999)


def test_a_loaded_ensemble_checks_its_stored_prediction(own):
    reopened = HydrideEnsemble.load(dumps(own, "model"))
    reopened.check_tc_ += 76
    with pytest.raises(InputError, match="Upgrade XGBoost"):
        reopened.predict(["LaH10"], 200)


def test_an_ensemble_clones(own):
    assert vars(clone(own)) == vars(HydrideEnsemble(2))
