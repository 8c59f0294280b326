import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from cfr_core import InputError, SuperconductorModel, load_model
from cfr_core.datasets import load_dataset
from cfr_core.datasets.known_compounds import known_compounds
from cfr_core.formulas import parse_formulas
from cfr_core.prediction.loading import READY_SUPERCONDUCTORS
from cfr_core.prediction.unreported import unreported_compounds
from cfr_core.storage import dumps

CLASSICS = {"Nb": 9.25, "Al": 1.18, "Pb": 7.2, "MgB2": 39, "Nb3Sn": 18, "YBa2Cu3O7": 92}
# Magnets, salts, oxides and alloys.
ORDINARY = (
    "Sm2Co15Fe2 Fe0.65Co0.35 Ni0.81Fe0.19 Nd1.8Dy0.2Fe14B Mn0.6Zn0.4Fe2O4 Na0.3K0.7Cl Ca0.9Sr0.1F2 "
    "K0.5Rb0.5NO3 Zr0.85Y0.15O1.93 La0.67Ca0.33MnO3 Al1.98Cr0.02O3 Pb1Zr0.52Ti0.48O3 Cu0.63Zn0.37 "
    "Fe0.7Cr0.19Ni0.11 Cu0.55Ni0.45 Ni0.8Cr0.2 Al0.3Ga0.7As"
)
STRONTIUM = np.arange(0.01, 0.41, 0.01).round(2)
SERIES = [f"La{2 - x:.2f}Sr{x}CuO4" for x in STRONTIUM]
DOME = np.maximum(38 * (1 - 82.6 * (STRONTIUM - 0.16) ** 2), 0).round(1)


@pytest.fixture(scope="module")
def ready():
    return load_model("superconductors")


def test_the_classics_come_from_the_model_itself(ready):
    assert ready.predict(list(CLASSICS)) == pytest.approx(list(CLASSICS.values()), rel=0.2, abs=1)
    assert ready.predict_proba(list(CLASSICS))[:, 1].min() > 0.7
    assert READY_SUPERCONDUCTORS.stat().st_size < 15e6


def test_ordinary_compounds_are_not_called_superconducting(ready):
    unseen = parse_formulas(ORDINARY.split())
    assert not set(unseen.keys) & set(parse_formulas(known_compounds()["formula"]).keys)
    assert ready.predict_proba(unseen)[:, 1].max() < 0.5
    answers = ready.answer(["NaCl", "Cu", "CuO", "Fe", "Si", "La2CuO4", "YBa2Cu3O6"])
    assert answers["chance"].max() < 0.3
    assert answers["probability"].max() < 0.02


def test_outside_the_data_it_says_why_and_gives_no_probability(ready):
    answers = ready.answer(["La3Ni2O7", "CsV3Sb5", "LaH10"])
    assert answers["support"].tolist() == [
        "no bilayer nickelate in the data",
        "no kagome antimonide in the data",
        "no hydrogen-rich superconductor in the data",
    ]
    assert answers[["chance", "probability"]].isna().all(axis=None)
    assert not answers["supported"].any()


def test_the_answer_agrees_with_the_single_methods(ready):
    formulas = ["Bi2Sr2CaCu2O8.2", "YBa2Cu3O6.7", "KBr"]
    answers = ready.answer(formulas, 0.8, 60)
    np.testing.assert_allclose(answers["value"], ready.predict(formulas))
    np.testing.assert_allclose(answers[["low", "high"]].T, ready.predict_interval(formulas, 0.8))
    np.testing.assert_allclose(answers["probability"], ready.probability_above(formulas, 60))
    np.testing.assert_allclose(answers["chance"], ready.probability_above(formulas, 0))


def test_it_stores_no_row_of_the_unlicensed_failures(ready):
    assert ready.known_rows.target.min() > 0
    assert set(ready.assumed_.compositions.keys) <= set(parse_formulas(known_compounds()["formula"]).keys)


def test_unreported_compounds_are_scored_without_their_own_label(ready):
    table = unreported_compounds().nlargest(200, "chance")
    assert table["chance"].mean() > ready.predict_proba(table["formula"])[:, 1].mean() + 0.05


@pytest.mark.parametrize("failure", ["0", "<1.8"])
def test_it_learns_a_labs_dome_from_zeros_or_bounds(failure, tmp_path):
    path = tmp_path / "lab.csv"
    pd.DataFrame({"formula": SERIES, "Tc (K)": [tc or failure for tc in DOME]}).to_csv(path, index=False)
    model = load_model(dumps(SuperconductorModel.of(load_dataset(path)), "model"))
    answers = model.answer(["La1.985Sr0.015CuO4", "La1.845Sr0.155CuO4", "La1.655Sr0.345CuO4", "MgB2"])
    assert (answers["chance"][:3] > 0.5).tolist() == [False, True, False]
    assert answers["value"][1] == pytest.approx(38, abs=1.5)
    assert answers["supported"].tolist() == [True, True, True, False]


def test_pressure_can_switch_superconductivity_on():
    table = pd.DataFrame({"formula": ["FeSe", "FeS"] * 30, "P": np.linspace(0, 12, 60)})
    model = clone(SuperconductorModel()).fit(table, np.where(table["P"] > 6, 3 * table["P"], 0))
    new = pd.DataFrame({"P": [2, 10], "formula": "FeSe"})
    answers = model.answer(new)
    assert (answers["chance"] > 0.5).tolist() == [False, True]
    assert answers["value"][1] == pytest.approx(30, abs=1.5) == model.predict(new)[1]


def test_a_table_without_failures_or_formulas_is_refused():
    with pytest.raises(InputError, match="40 superconductors and 0 rows"):
        SuperconductorModel().fit(SERIES, DOME + 1)
    with pytest.raises(InputError, match="Row 1: Tc is -1"):
        SuperconductorModel().fit(SERIES, DOME - 1)
    with pytest.raises(InputError, match="needs formulas"):
        SuperconductorModel().fit(STRONTIUM[:, None], DOME)
