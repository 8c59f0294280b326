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
from screening import (
    Backing,
    HydrideEnsemble,
    candidates,
    compare_models,
    curate,
    curated_hydrides,
    example_reports,
    run_campaign,
)
from screening.model.calibration import TcCalibration
from screening.model.filtering import ridge_criterion, uncorrelated
from screening.model.members import member_predictions
from screening.model.tuning import tune
from screening.model.validation import UNSEEN_SYSTEM, calibrated_scores, predict_held_out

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
    assert reopened.ensemble.data_name_ == "example"
    assert reopened.formulas.winners.equals(campaign.formulas.winners)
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
    assert base + values.sum() == pytest.approx(ensemble.estimate(["YH9"], 200).raw_mean[0], abs=0.01)


def test_an_explanation_has_one_bar_per_property_and_holds_the_correction():
    bundled, row = HydrideEnsemble.bundled(), pd.DataFrame({"formula": ["Na2MgH16"], "P (GPa)": [250]})
    base, shares = bundled.explain(row)
    assert base + shares.sum() == pytest.approx(bundled.answer(row).value[0], abs=0.01)
    assert shares.filter(regex="(?i)ionization").index.tolist() == ["Ionization energy"]
    assert shares["Correction for optimism"] < -20


def test_a_table_calculated_at_fixed_pressures_does_not_put_superhydrides_at_0_gpa(ensemble):
    assert ROWS.query("pressure_gpa == 0").hydrogen_ratio.max() > 3
    assert ensemble.pressure_model is HydrideEnsemble.bundled().pressure_model
    assert candidates(ensemble, 0, elements=["Li", "Mg", "Ca", "Y", "Pd"]).hydrogen_ratio.max() <= 2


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
    masks = grouped_folds(parse_formulas(rows.formula).systems, 0, even=True)
    _, top = calibrated_scores(rows.tc_k.to_numpy(), splits[UNSEEN_SYSTEM].mean, masks)
    assert vars(top) == pytest.approx(vars(bundled.validation_.top))
    assert splits[UNSEEN_SYSTEM].rmse_near(220) == pytest.approx(top.rmse, abs=4)
    assert abs(top.bias) < 10
    assert 0.85 <= top.coverage <= 0.95
    assert top.all_rmse <= rmse[UNSEEN_SYSTEM]
    assert bundled.estimate(rows.formula, rows.pressure_gpa).supported.all()
    assert bundled.pressure_model.error < bundled.pressure_model.baseline_error / 2
    # The stored cross-validation is what today's code gives; 2 K allows for another XGBoost release.
    held = masks[0]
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
    tc = predicted + (predicted + 5) ** 0.7 / 3 * random.normal(size=20_000)
    calibration = TcCalibration.from_held_out(tc[:5000], predicted[:5000])
    low, high = calibration.interval(predicted[5000:], level)
    assert np.mean((low <= tc[5000:]) & (tc[5000:] <= high)) == pytest.approx(level, abs=0.02)
    assert calibration.probability_above(np.array([225.0, 210]), 225) == pytest.approx([0.5, 0.15], abs=0.02)


def test_only_optimism_is_corrected_and_the_order_is_kept():
    predicted = np.arange(1, 1001) * 0.3
    optimistic = TcCalibration.from_held_out(
        np.minimum(predicted, 294.3) + np.maximum(predicted - 294.3, 0) / 2, predicted
    )
    assert optimistic.corrected(np.array([-3.0, 100, 394])) == pytest.approx([0, 100, 344.15])
    assert optimistic.corrected(np.array([394.0]), is_fitted=True) == 394
    assert TcCalibration.from_held_out(predicted * 1.2, predicted).corrected(np.array([394.0])) == 394
    assert (np.diff(TcCalibration.from_held_out(predicted * 0, predicted).corrected(predicted * 2)) > 0).all()


def test_support_takes_hydrogen_content_and_pressure_together():
    cases = {
        ("YCa3H24", 200): Backing.PAIR_SEEN,
        ("Mg2IrH6", 0): Backing.PAIR_SEEN,
        ("PdH", 0): Backing.PAIR_SEEN,
        ("CaTiH18", 300): Backing.ELEMENTS_SEEN,
        ("YH9", 50): Backing.PRESSURE_TOO_LOW,
        ("LaH10", 0): Backing.TOO_RICH,
        ("Li2MgH17", 0): Backing.TOO_RICH,
        ("CaYH70", 200): Backing.RATIO_OUTSIDE,
        ("CaYH12", 1000): Backing.PRESSURE_OUTSIDE,
        ("CaNeH18", 200): Backing.ELEMENT_UNSEEN,
        ("CaYLaH18", 200): Backing.OUT_OF_SCOPE,
        ("NaCl", 0): Backing.OUT_OF_SCOPE,
    }
    rows, bundled = pd.DataFrame(list(cases), columns=["formula", "P (GPa)"]), HydrideEnsemble.bundled()
    assert bundled.support(*zip(*cases, strict=True)).tolist() == list(cases.values())
    answers = bundled.answer(rows)
    assert answers.supported.tolist() == [True] * 4 + [False] * 8
    assert answers.support[6] == "nothing this rich in hydrogen is reported below 50 GPa"


def test_neighbours_are_labelled_and_lie_at_the_asked_pressure(shared_data):
    rows = pd.DataFrame({"formula": ["YCaH12", "Li2MgH16", "LaH10"], "P (GPa)": [250, 250, 170]})
    assert [words.partition(";")[0] for words in HydrideEnsemble.bundled().neighbours(rows)] == [
        "CaYH₁₂: 229 K at 250 GPa, calculated",
        "Li₂MgH₁₆: 473 K at 250 GPa, calculated",
        "LaH₁₀: 250 K at 170 GPa, measured",
    ]


def test_the_bundled_ensemble_holds_its_check_and_none_of_the_public_rows():
    bundled = HydrideEnsemble.bundled()
    assert bundled.rows_ is None
    assert bundled.check_tc_ == pytest.approx(bundled.estimate(["CaYH12"], 200).raw_mean[0], abs=0.01)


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
    assert own.neighbours(rows)[0].startswith("MgH₁₀: 220 K at 310 GPa, reported")
    assert own.answer(rows)["low"].notna().all()
    assert own.answer(rows, level=0.9999)["low"].isna().all()
    with pytest.raises(InputError, match=r"32 held-out rows are too few for a 99\.99%"):
        own.predict_interval(["MgH10"], 310, level=0.9999)


def test_a_loaded_ensemble_checks_its_stored_prediction(own):
    reopened = HydrideEnsemble.load(dumps(own, "model"))
    reopened.check_tc_ += 76
    with pytest.raises(InputError, match="Upgrade XGBoost"):
        reopened.predict(["LaH10"], 200)


def test_a_limit_below_the_training_pressures_is_explained(own):
    with pytest.raises(InputError, match="between 100 and 310 GPa"):
        candidates(own, 50)


def test_an_ensemble_clones(own):
    assert vars(clone(own)) == vars(HydrideEnsemble(2))
