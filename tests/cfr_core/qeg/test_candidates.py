import numpy as np
import pytest
from qeg_tables import concrete_frame, numeric_dataset

from cfr_core import InputError, featurize
from cfr_core.datasets import Recipe, build_dataset
from cfr_core.prediction.query import typed_formulas
from cfr_core.qeg import Axes, MapSettings, build_map
from cfr_core.qeg.candidates import score_candidates
from cfr_core.tables import open_table

MASS, PRESSURE = "wtd_mean_atomic_mass", "P (GPa)"


@pytest.fixture(scope="module")
def hydrides():
    rows = [
        f"{metal}H{n},{100 * n + 50 * step},{10 * n + step}"
        for metal in ("La", "Y")
        for n in range(1, 11)
        for step in range(4)
    ]
    table = open_table("\n".join(["formula,P (kbar),Tc", *rows]).encode())
    return build_dataset(table, Recipe("Tc", "formula", columns=("P (kbar)",)))


def fitted(dataset, *columns, threshold=50):
    return build_map(dataset, Axes(columns), MapSettings(threshold, n_bags=0)).map


def test_typed_formulas_are_scored_and_the_rest_explained(hydrides):
    on_mass = fitted(hydrides, MASS)
    scored = score_candidates(on_mass, typed_formulas("LaH₁₀; (La,Y)H10\n\nYH2;"))
    expected = on_mass.score(featurize(["LaH10", "YH2"]))
    assert scored.table.formula.tolist() == scored.scores["name"].tolist() == ["LaH₁₀", "YH2"]
    np.testing.assert_array_equal(scored.table.probability, expected.probability)
    assert scored.left_out[["line", "formula"]].to_numpy().tolist() == [[1, "(La,Y)H10"]]


@pytest.mark.parametrize(
    "content", ["YH6\nLaH3\n", "compound\nYH6\nLaH3", "note;material;probability\na;YH6;1\nb;LaH3;2"]
)
def test_a_list_needs_no_target_or_header(hydrides, content):
    scored = score_candidates(fitted(hydrides, MASS), open_table(content.encode()))
    assert scored.scores["name"].tolist() == ["YH6", "LaH3"]
    assert scored.table.columns.is_unique


def test_a_pressure_column_is_converted_as_in_training(hydrides):
    table = open_table(b"formula,P (kbar)\nYH6,n/a\nXyz,500\nYH6,700")
    scored = score_candidates(fitted(hydrides, MASS, PRESSURE), table)
    assert scored.scores.axis_2.tolist() == [70]
    assert scored.left_out.line.tolist() == [2, 3]


def test_a_numeric_map_matches_columns_by_name():
    on_numbers = fitted(numeric_dataset(concrete_frame()), "cement", "water", threshold=42)
    scored = score_candidates(
        on_numbers, open_table(b"water,mix,cement\n1.1,rich,2.9\n2.9,lean,1.1\n2,odd,9")
    )
    assert scored.table.probability.round().tolist() == [1, 0, 1]
    assert scored.table.support.iloc[2] == "outside the grid"
    with pytest.raises(InputError, match="needs a column water"):
        score_candidates(on_numbers, open_table(b"cement,sand\n1,2"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (typed_formulas("YBCO"), "Line 1: .*nickname"),
        (typed_formulas(";"), "no row"),
        (open_table(b"a,b\n1,2"), "needs formulas"),
    ],
)
def test_a_list_with_nothing_to_score_is_explained(hydrides, table, message):
    with pytest.raises(InputError, match=message):
        score_candidates(fitted(hydrides, MASS), table)
