import numpy as np
import pandas as pd
import pytest

from cfr_core.errors import InputError
from cfr_core.formulas import parse_formulas
from cfr_core.tables import open_table
from screening import curate, curated_hydrides, example_reports, read_reports


def reports(text):
    return read_reports(open_table(text.encode(), "mine.csv"))


def test_ids_and_references_stay_with_their_rows():
    rows = curate(reports("sample,formula,P,Tc,DOI\nA7,LaH10,170,250,10.1000/x\n,H3S,155,203,\n")).rows
    assert sorted(rows["reference"]) == ["", "10.1000/x; A7"]


def test_the_public_tables_give_the_reference(shared_data):
    reference = pd.read_csv(shared_data / "hydrides/curated_reference.csv")
    ours, reference = (
        rows.assign(key=parse_formulas(rows.formula).keys) for rows in (curated_hydrides(), reference)
    )
    both = ours.merge(reference.drop(columns="formula"), on=["key", "pressure_gpa"], how="outer")
    assert {"LaBH8", "Mg2IrH6", "Li2MgH16", "CaYH12", "H3S", "CSH7", "SiH4", "K2ReH9"} <= set(ours.formula)
    assert len(both) == len(curated_hydrides()) == 1090
    # The reference rounds to 0.01 K. Three values are in two tables with other digits; we take the higher.
    differing = both[~np.isclose(both.tc_k_x, both.tc_k_y, rtol=0, atol=0.0051)]
    assert sorted(differing.formula) == ["H2S", "PH2", "SiH4"]
    assert (differing.tc_k_x - differing.tc_k_y).between(0, 0.04).all()
    assert both.method_x.tolist() == both.method_y.tolist()
    assert both.system_x.tolist() == both.system_y.tolist()


def test_absent_tables_are_not_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("TC_EXPLORER_DATA", str(tmp_path))
    assert curated_hydrides() is None
    assert not list(tmp_path.iterdir())


def test_method_outranks_tc_and_every_other_row_is_accounted_for():
    data = curate(
        reports(
            "formula,P (GPa),Tc,method\n"
            "LaH10,170,286,Eliashberg\nH20La2,170.04,250,Expt\nLaH10,170,300,Allen-Dynes\nLaD10,170,180,exp\n"
            "YH6,100,260,McMillan\nYH6,100,240,Migdal-Eliashberg\nYH6,100,245,eliashberg\nYH6,100,290,\n"
            "(La0.5Y0.5)H10,180,253,ｍｅａｓｕｒｅｄ\nMgB2,0,39,\nH2,500,300,\nLaYCeH30,1,1,\nCaH6,1500,200,\n"
            "CaH6,150,<20,\nCaHx,150,20,\n"
        )
    )
    assert data.rows[["formula", "tc_k", "method"]].to_numpy().tolist() == [
        ["LaD10", 180, "experiment"],
        ["LaH10", 250, "experiment"],
        ["LaYH20", 253, "experiment"],
        ["YH6", 245, "Eliashberg"],
    ]
    reasons = dict(zip(data.left_out.line, data.left_out.reason, strict=True))
    assert sorted(reasons) == [2, 4, 6, 7, 9, 11, 12, 13, 14, 15, 16]
    for line, words in {
        2: "line 3 of mine.csv",
        11: "no H",
        13: "ternary",
        14: "1000 GPa",
        15: "limit",
    }.items():
        assert words in reasons[line]


def test_pressure_units_are_converted():
    assert reports("Formel;Druck [kbar];Tc [K]\nH3S;1550,5;203,5\n").pressure_gpa[0] == pytest.approx(155.05)
    assert reports("formula,pressure,Tc\nH3S,1.5 Mbar,203\n").pressure_gpa[0] == 150


def test_a_users_experiment_replaces_a_calculation_of_the_example():
    alone = curate(example_reports()).rows
    merged = curate(reports("formula,pressure,Tc,method\nH3S,200,1,experiment\n"), example_reports()).rows
    assert len(merged) == len(alone) > 100
    assert merged.query("formula == 'H3S' and pressure_gpa == 200").tc_k.tolist() == [1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("formula,Tc\nH3S,203\n", "needs a pressure column"),
        ("formula,pressure (psi),Tc\nH3S,5,203\n", "cannot be converted to GPa"),
        ("formula,pressure,Tc\nMgB2,5,39\n", "line 2: Not a hydride"),
    ],
)
def test_unusable_tables_are_explained(text, words):
    with pytest.raises(InputError, match=words):
        curate(reports(text))
