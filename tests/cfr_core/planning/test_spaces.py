from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfr_core import InputError, parse_formula
from cfr_core.datasets import build_dataset, suggest_recipe
from cfr_core.datasets.literature import measured_summary
from cfr_core.formulas import parse_formulas
from cfr_core.formulas.symbols import named_elements
from cfr_core.planning import (
    Listed,
    Logbook,
    Mixtures,
    Range,
    Space,
    Template,
    default_space,
    leads,
    weigh_out,
)
from cfr_core.tables import open_table

limits = st.tuples(st.sampled_from([0, 0, 0, 10, 25]), st.sampled_from([30, 55, 100]))


def formulas(space):
    return space.table(space.points(10_000))["formula"].tolist()


def space_of(rows):
    table = open_table(
        pd.DataFrame(rows).assign(Tc=np.arange(len(rows["formula"])) + 1.5).to_csv(index=False).encode()
    )
    return default_space(Logbook.of(build_dataset(table, suggest_recipe(table))))


@given(st.lists(limits, min_size=2, max_size=4), st.integers(1, 4))
def test_mixtures_are_those_of_a_plain_search(ranges, most):
    expected = {
        amounts
        for amounts in product(range(11), repeat=len(ranges))
        if sum(amounts) == 10
        and np.count_nonzero(amounts) <= most
        and all(low <= 10 * amount <= high for amount, (low, high) in zip(amounts, ranges, strict=True))
    }
    arguments = dict(zip(["Nb", "Ti", "Zr", "Hf"], ranges, strict=False)), 10, most
    if not expected:
        with pytest.raises(InputError, match="No sample fits"):
            Mixtures(*arguments)
        return
    space = Space(Mixtures(*arguments))
    points = space.points(1000)
    assert space.size == len(points) and set(map(tuple, points)) == expected
    assert set(map(tuple, space.points(len(expected) - 1))) <= expected
    assert set(map(tuple, space.around(points[:2]))) <= expected


def test_a_huge_space_is_sampled_evenly():
    space = Space(Mixtures(dict.fromkeys(named_elements("Sc Ti V Cr Y Zr Nb Mo Hf Ta W Re"), (0, 100)), 1, 6))
    points = space.points(2000)
    assert space.size > 1e10 and len(points) == 2000 and (points.sum(axis=1) == 100).all()
    np.testing.assert_allclose(points.mean(axis=0), 100 / 12, atol=1.2)


def test_templates_are_written_as_a_chemist_does():
    steps = {"x": Range(0, 1, 0.5), "y": Range(0, 1, 0.5)}
    assert formulas(Space(Template("FeSe1-x-yTexSy", steps))) == [
        *("FeSe", "FeSe0.5S0.5", "FeS", "FeSe0.5Te0.5", "FeTe0.5S0.5", "FeTe")
    ]
    assert formulas(Space(Template("Dy1-yYyBa2Cu3O7-δ", {"y": Range(0.2, 0.2), "δ": Range(0.1, 0.1)}))) == [
        "Dy0.8Y0.2Ba2Cu3O6.9"
    ]


def test_presets_and_conditions_apply_to_a_list():
    space = Space(
        Listed(pd.DataFrame({"formula": ["PbTe", "MgB2"]})),
        {"P": Range(0, 0.3, 0.1)},
        named_elements("toxic"),
    )
    assert space.table(space.points(99)).values.tolist() == [["MgB2", value] for value in (0, 0.1, 0.2, 0.3)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Mixtures({"Nb": (60, 100), "Ti": (50, 100)}), "add up to 110"),
        (lambda: Mixtures({"Nb": (0, 30), "Ti": (0, 30)}), "only 60"),
        (lambda: Mixtures({"Nb": (50, 20), "Ti": (0, 100)}), "lower limit first"),
        (lambda: Mixtures({"Nb": (1, 4), "Ti": (0, 100)}), "finer step"),
        (lambda: Mixtures({"Nb": (0, 100), "Xx": (0, 100)}), "Xx is not an element"),
        (lambda: Mixtures({"Nb": (0, 100), "Ti": (0, 100)}, 3), "does not divide"),
        (lambda: Mixtures({}), "Choose 2"),
        (lambda: Template("MgB2"), "needs an x"),
        (lambda: Template("Fe1-zSe1-x-yTexSy"), "3 variables"),
        (lambda: Template("Mg1-xAlxB2", {"x": Range(0, 1, 0)}), "step of x"),
        (lambda: Space(None, {"P": Range(5, 1)}), "lower limit first"),
        (lambda: Space(None), "nothing to choose"),
    ],
)
def test_contradictions_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize(
    ("made", "pattern"),
    [
        (["La2CuO4", "La1.9Sr0.1CuO4", "La1.85Sr0.15CuO4", "La1.75Sr0.25CuO4"], "La2-xSrxCuO4"),
        (["YBa2Cu3O6.4", "YBa2Cu3O6.6", "YBa2Cu3O6.95"], "YBa2Cu3O6+x"),
        (["FeSe", "FeSe0.5Te0.5", "FeSe0.7Te0.2S0.1", "FeSe0.8S0.2"], "FeSe1-x-yTeySx"),
        (["Ba(Fe0.9Co0.1)2As2", "Ba(Fe0.94Co0.06)2As2", "Ba(Fe0.96Co0.04)2As2", "MgB2"], "BaFe2-xCoxAs2"),
    ],
)
def test_a_doping_table_gives_its_template(made, pattern):
    assert space_of({"formula": made}).chemistry.pattern == pattern


def test_assorted_compounds_are_not_mixed_freely():
    space = space_of({"formula": ["NbN", "NbSe2", "TaS2", "TiN", "NbS2", "TaSe2"]})
    assert isinstance(space.chemistry, Listed) and "mp_id" in space.chemistry.rows


def test_an_alloy_table_gives_its_elements_and_conditions():
    alloys = ["Nb50Ti50", "Nb0.7Zr0.3", "Nb30Ti30Zr40", "Nb90Ti10", "Nb6Ti2Zr2"]
    space = space_of({"formula": alloys, "Pressure (GPa)": [0, 0, 1.3, 2.05, 0]})
    assert space.chemistry == Mixtures({"Nb": (25, 95), "Ti": (0, 55), "Zr": (0, 45)}, 5, 3)
    assert list(space.conditions.values()) == [Range(0, 2, 0.2)]


def test_leads_are_unreported_metals_of_different_systems():
    found = leads(40, without=named_elements("toxic"))
    compositions = parse_formulas(found["formula"])
    assert found["chance"].is_monotonic_decreasing and len(set(compositions.systems)) == 40
    assert not measured_summary(compositions)["reports"].any() and not (found["band_gap_ev"] > 0).any()
    assert not compositions.contains(["Pb", "Tl", "As"]).any()
    with pytest.raises(InputError, match="No known compound"):
        leads(elements=["Na", "Cl"], min_tc=20)


def test_masses_match_a_textbook_recipe():
    masses = weigh_out(["YBa2Cu3O7", "Nb3Sn"], 6.662)
    assert masses.iloc[0].dropna().to_dict() == pytest.approx(
        {"Y2O3": 1.129, "BaCO3": 3.947, "CuO": 2.386}, abs=1e-3
    )
    assert masses.iloc[1].dropna().to_dict() == pytest.approx({"Nb": 4.672, "Sn": 1.990}, abs=1e-3)


def test_own_reagents_balance_every_element():
    from pymatgen.core import Composition

    masses = weigh_out(["LaFeAsO0.9F0.1"], 2, ["LaAs", "Fe2O3", "LaF3", "SrCO3"]).iloc[0]
    atoms = pd.DataFrame([parse_formula(name) for name in masses.index]).fillna(0)
    moles = np.array([grams / Composition(name).weight for name, grams in masses.items()]) @ atoms
    assert (moles / moles["Fe"]).to_dict() == pytest.approx(parse_formula("LaFeAsO0.9F0.1"), rel=1e-3)
    assert masses.sum() == pytest.approx(2)
