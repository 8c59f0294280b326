import numpy as np
import pandas as pd
import pytest

from cfr_core import FormulaError, InputError, SplineCFR, load_model, parse_formula
from cfr_core.datasets import build_dataset, load_dataset, suggest_recipe
from cfr_core.formulas import parse_formulas
from cfr_core.formulas.nearest import nearest_compositions
from cfr_core.prediction.known import LIKE_TRAINING
from cfr_core.prediction.query import read_query, typed_formulas
from cfr_core.prediction.series import DopingSeries
from cfr_core.studies.holdout import fit_holdout
from cfr_core.tables import open_table


@pytest.fixture(scope="module")
def linear():
    frame = pd.DataFrame(np.random.default_rng(0).random((90, 2)), columns=["P (GPa)", "b"])
    table = open_table(frame.assign(target=3 * frame["P (GPa)"] - 2 * frame.b).to_csv(index=False).encode())
    return fit_holdout(build_dataset(table, suggest_recipe(table)), SplineCFR(depth=0)).predictor


def test_nearest_compounds_match_a_plain_search():
    known, new = load_dataset().compositions, parse_formulas(["MgB2", "YBa2Cu3O6.93", "He", "FeSe0.4Te0.6"])
    plain = np.abs(new.element_fractions()[:, None] - known.element_fractions()).sum(axis=2) / 2
    rows, distances = nearest_compositions(new, known, 3)
    np.testing.assert_allclose(distances, np.sort(plain)[:, :3], atol=1e-5)
    np.testing.assert_allclose(distances, np.take_along_axis(plain, rows, 1), atol=1e-5)


def test_contributions_of_a_linear_model_are_its_terms(linear):
    row = np.array([0.9, 0.1])
    base, shares = linear.contributions(row)
    np.testing.assert_allclose(shares, [3, -2] * (row - linear.background.mean(axis=0)), atol=1e-9)
    assert base + shares.sum() == pytest.approx(2.5)


def test_columns_are_matched_by_name_and_unit(linear):
    model = linear
    query = read_query(
        open_table(b"B,note,p [kbar]\n0.5,x,5\n0.5,y,50\n?,z,5\n"), False, model.signature.units
    )
    answers = model.answer(query, 0.9, 0)
    assert answers["value"].tolist() == pytest.approx([0.5, 14])
    assert answers["support"].tolist() == [LIKE_TRAINING, "P (GPa) outside the training range"]
    assert query.left_out["line"].tolist() == [4]
    with pytest.raises(InputError, match="needs a column b"):
        read_query(open_table(b"P (GPa),c\n1,2\n"), False, model.signature.units)


def test_the_ready_model_knows_the_classics_and_its_limits():
    model = load_model("superconductors")
    query = read_query(typed_formulas("Nb3Sn; YBa2Cu3O7\n\nYBCO\nLa3Ni2O7"), True, {})
    answers = model.answer(query, 0.9, 77)
    assert answers["value"][:2].tolist() == pytest.approx([18, 91], abs=4)
    assert answers["probability"][0] < 0.05 < 0.9 < answers["probability"][1]
    assert answers["support"].tolist() == [LIKE_TRAINING, LIKE_TRAINING, "no bilayer nickelate in the data"]
    assert query.left_out["line"].tolist() == [3]
    base, shares = model.explain(query, 1)
    assert base + shares.sum() == pytest.approx(answers["value"][1])


@pytest.mark.parametrize(
    ("pattern", "expected", "largest"),
    [
        ("La2-xSrxCuO4", {"La": 1.8, "Sr": 0.2, "Cu": 1, "O": 4}, 2),
        ("Ba(Fe₁₋ₓCoₓ)₂As₂", {"Ba": 1, "Fe": 1.6, "Co": 0.4, "As": 2}, 1),
        ("Mg1-2xAlx/2B2+x", {"Mg": 0.6, "Al": 0.1, "B": 2.2}, 0.5),
        ("YBa2Cu3O7-δ", {"Y": 1, "Ba": 2, "Cu": 3, "O": 6.8}, 7),
    ],
)
def test_series(pattern, expected, largest):
    series = DopingSeries.parse(pattern)
    assert parse_formula(series.at(0.2)) == pytest.approx(expected)
    assert series.largest_x == largest


@pytest.mark.parametrize("pattern", ["MgB2", "La2-xSrxCuO4-y", "x"])
def test_unusable_series_are_refused(pattern):
    with pytest.raises(FormulaError):
        DopingSeries.parse(pattern)


def test_measured_points_lie_on_the_series():
    measured = DopingSeries.parse("La2-xSrxCuO4").measured(load_model("superconductors").known_rows, 0, 0.4)
    assert len(measured) > 10
    np.testing.assert_allclose(
        measured["x"], [parse_formula(formula).get("Sr", 0) for formula in measured["formula"]], atol=0.004
    )


def test_two_pressures_are_never_confused():
    units = {"inlet pressure": "", "outlet pressure": ""}
    assert read_query(open_table(b"Outlet Pressure,Inlet Pressure\n1,2"), False, units).columns.tolist() == [
        [2, 1]
    ]
    with pytest.raises(InputError, match="outlet pressure"):
        read_query(open_table(b"inlet pressure,x\n1,2"), False, units)


def test_a_model_of_few_rows_predicts_without_an_interval():
    table = open_table(("x,y\n" + "".join(f"{i / 2},{i}\n" for i in range(12))).encode())
    model = fit_holdout(build_dataset(table, suggest_recipe(table)), SplineCFR()).predictor
    answer = model.answer(pd.DataFrame({"x": [2.0]})).iloc[0]
    assert answer["value"] == pytest.approx(4, abs=0.1)
    assert np.isnan(answer["low"])


def test_answers_keep_the_order_and_index_of_a_frame_and_name_a_bad_row():
    model, formulas = load_model("superconductors"), pd.Series(["YBa2Cu3O7", "MgB2"], [7, 3])
    answers = model.answer(formulas.to_frame("compound"))
    assert answers.index.tolist() == [7, 3]
    assert answers["value"].tolist() == model.answer(["MgB2", "YBa2Cu3O7"])["value"].tolist()[::-1]
    with pytest.raises(InputError, match="Row 2"):
        model.answer(["MgB2", "YBCO"])
