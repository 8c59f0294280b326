import numpy as np
import pandas as pd
import pytest

from cfr_core import InputError, featurize, measured, parse_formula
from cfr_core.datasets import literature_rows, load_dataset
from cfr_core.datasets.known_compounds import known_compounds
from cfr_core.datasets.literature import Mark, Oxygen, excluded_reports, measured_summary
from cfr_core.formulas import parse_formulas
from cfr_core.storage import dumps, loads

PUBLISHED = {"Nb": 9.25, "Al": 1.18, "Pb": 7.2, "MgB2": 39, "Nb3Sn": 18, "YBa2Cu3O7": 92, "FeSe": 8.5}


def test_reports_agree_with_textbook_values():
    for formula, tc in PUBLISHED.items():
        assert measured(formula)["tc"].median() == pytest.approx(tc, rel=0.1)
    assert measured_summary(PUBLISHED)["tc"].to_numpy() == pytest.approx(list(PUBLISHED.values()), rel=0.1)


def test_any_spelling_finds_the_same_reports_and_an_isotope_does_not():
    pd.testing.assert_frame_equal(measured("B₄Mg₂"), measured("MgB2"))
    assert measured("MgB2")["year"].min() == 2001
    assert set(measured("H3S")["formula"]).isdisjoint(measured("D3S")["formula"])
    assert measured("NaCl").empty and measured("La3Ni2O7").empty


def test_unknown_oxygen_is_found_and_marked():
    found = measured("YBa2Cu3O6.9")
    assert set(found["oxygen"]) == set(Oxygen)
    assert set(found.loc[found["exact"], "nominal"].map(lambda text: parse_formula(text)["O"])) == {6.9}
    assert found["exact"].is_monotonic_decreasing
    assert len(measured("YBa2Cu3Ox")) == len(measured("YBa2Cu3O7-δ")) > len(found)


def test_a_system_is_exact_unless_asked():
    found = measured(system="O, cu la-Sr")
    assert len(found) > 400
    assert {frozenset(parse_formula(text)) for text in found["nominal"] if text} == {
        frozenset(["La", "Sr", "Cu", "O"])
    }
    assert "La2CuO4" in set(measured(system="La-Sr-Cu-O", within=True)["formula"])


@pytest.mark.parametrize("asked", [{}, {"system": "La-Xx"}, {"system": " "}, {"formula": "Qq2"}])
def test_bad_questions_are_refused(asked):
    with pytest.raises(InputError):
        measured(**asked)


def test_pressure_and_doping_are_marked_and_wrong_values_are_excluded():
    for formula in ("Ca", "Si", "Fe", "CsI", "H2S", "LaH10"):
        assert set(measured(formula)["mark"]) == {Mark.PRESSURE_ONLY}
    assert measured("Li").query("tc > 1")["mark"].eq(Mark.PRESSURE_ONLY).all()
    assert measured("La2CuO4").query("exact")["mark"].eq(Mark.DOPED_ONLY).all()
    assert measured("ErBa2Cu3O7")["tc"].max() < 100 and measured("CS").empty
    excluded = excluded_reports()
    assert (excluded["reason"] != "").all() and (excluded["mark"] == Mark.NO_TC).sum() == 89


def test_known_compounds_keep_their_source_values(shared_data):
    source = pd.read_csv(shared_data / "known_compounds.csv", keep_default_na=False, na_values=[""])
    known = known_compounds()
    np.testing.assert_array_equal(known["band_gap_ev"], source["band_gap_ev"])
    assert known.set_index("formula").loc[["MgB2", "NaCl"], "reported"].tolist() == [True, False]


@pytest.fixture(scope="module")
def literature():
    return load_dataset("literature")


def test_the_data_set_spans_the_whole_range_without_marked_compounds(literature):
    tc = dict(zip(literature.compositions.keys, literature.target, strict=True))
    assert len(tc) == len(literature) > 14_000 and literature.left_out.empty
    assert literature.recipe.columns == () and 0 < literature.target.min() < 0.01
    assert 130 < literature.target.max() < 150
    assert [tc[key] for key in parse_formulas(PUBLISHED).keys] == pytest.approx(
        [*PUBLISHED.values()], rel=0.1
    )
    assert tc.keys().isdisjoint(parse_formulas(["Ca", "Si", "Fe", "La2CuO4", "YBa2Cu3O6", "H3S"]).keys)


def test_every_report_of_the_source_is_used_or_has_a_reason(literature, shared_data):
    used = literature.extras["reports"].astype(int).sum()
    assert used + len(excluded_reports()) == len(pd.read_csv(shared_data / "mdr_primary.csv"))


@pytest.fixture
def lab(tmp_path):
    rows = "Nb,9.1,2019-03-02\nNbTi,9.5,2.3.2021\nNb3Sn,18,\nTi,<1.8,2020\nNbTi0.437Zr0.1,9,20220301\n"
    (path := tmp_path / "lab.csv").write_text(f"formula,Tc,Date\n{rows}")
    return path


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"system": "Ti-Nb"}, "Nb NbTi"),
        ({"system": "Ti-Nb", "system_match": "exact"}, "NbTi"),
        ({"system": "Ti-Nb", "system_match": "holding"}, "NbTi NbTi0.437Zr0.1"),
        ({"families": ("a15", "elements")}, "Nb Nb3Sn"),
        ({"year_min": 2020, "year_max": 2021}, "NbTi"),
        ({"year_min": 2022}, "NbTi0.437Zr0.1"),
    ],
)
def test_filters_by_system_family_and_year(lab, filters, kept):
    dataset = load_dataset(lab, **filters)
    assert dataset.formulas.tolist() == kept.split()
    assert dataset.left_out["reason"].str.startswith("Filter").all()


def test_added_rows_are_marked_and_never_repeat_the_users_compounds(lab):
    dataset = load_dataset(lab, descriptors="magpie", literature=literature_rows(system="Nb-Ti"))
    assert dataset.is_own.sum() == 4 < len(dataset) and len(dataset.bounds) == 1
    assert ((dataset.to_frame()["source"] == "literature") == ~dataset.is_own).all()
    np.testing.assert_allclose(dataset.matrix, featurize(dataset.formulas, "magpie"))
    whole, _ = dataset.with_bounds()
    assert len(set(whole.compositions.keys)) == len(set(whole.groups)) == len(whole)
    assert loads(dumps(dataset, "item"), "item").methods() == dataset.methods()
    with pytest.raises(InputError, match="No literature compound"):
        load_dataset(lab, literature=literature_rows(system="He-Ne"))
