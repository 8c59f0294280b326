from collections import Counter
from dataclasses import replace
from math import gcd

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfr_core.errors import InputError
from cfr_core.formulas import parse_formulas
from screening import HydrideEnsemble, Rules, Status, bundled_campaign, candidates, shortlist
from screening.curation.lookup import known_reports, with_status
from screening.search.formulas import SEARCH_PRESSURES, search_formulas
from screening.search.grid import WHOLE_NUMBERS, element_pairs
from screening.search.rules import SHORTLIST
from screening.search.shortlist import on_pareto_front

AMOUNTS = [(a, b, n) for a in range(1, 6) for b in range(1, 7 - a) for n in range(1, 37) if gcd(a, b, n) == 1]


@pytest.fixture(scope="module")
def ensemble():
    return HydrideEnsemble.bundled()


def test_every_reduced_formula_is_searched_once():
    assert sorted(map(tuple, WHOLE_NUMBERS.amounts.tolist())) == AMOUNTS


@pytest.mark.parametrize(
    ("a", "b", "limit", "rules"),
    [
        ("Ca", "Ti", 200, SHORTLIST),
        ("Li", "Pt", 0, Rules(known_types=True)),
        ("K", "Ge", 60, Rules(max_host_atoms=3)),
    ],
)
def test_saved_and_live_searches_equal_trying_every_formula_with_xgboost(ensemble, a, b, limit, rules):
    found = shortlist(ensemble, limit, elements=[a, b], rules=rules)
    amounts = np.array(AMOUNTS * len(found.pressures))
    formulas, hosts = [f"{a}{i}{b}{j}H{n}" for i, j, n in amounts], amounts[:, :2].sum(axis=1)
    tried = ensemble.estimate(formulas, found.pressures.repeat(len(AMOUNTS)))
    typed = [tuple(row) in {(2, 1, 6), (1, 2, 6), (1, 1, 3), (1, 1, 8), (1, 1, 12)} for row in amounts]
    allowed = tried.supported & (amounts[:, 2] <= hosts * (rules.max_ratio or 99))
    allowed &= (hosts <= (rules.max_host_atoms or 6)) & (np.array(typed) | (not rules.known_types))
    winner = (tried["mean"] * (1 - 0.05 * (hosts - 2)))[allowed].idxmax()
    best = found.top().iloc[0]
    columns = ["raw_mean", "mean", "std", "lowest_pressure_gpa"]
    assert best[columns].tolist() == pytest.approx(tried.loc[winner, columns].tolist(), abs=0.01)
    assert parse_formulas([best.formula]).keys == parse_formulas([formulas[winner]]).keys
    rest = found.formulas_of(b, a)
    assert (rest.formula[0], len(rest)) == (best.formula, len(set(np.array(formulas)[allowed])))


def test_the_saved_search_is_whole_and_is_what_the_code_gives(ensemble):
    saved = bundled_campaign().formulas
    assert np.array_equal(saved.pairs, element_pairs())
    assert {0, 50, 100, 200, 300} <= set(saved.pressures)
    again = search_formulas(ensemble, SEARCH_PRESSURES, saved.pairs[:100]).winners
    pd.testing.assert_frame_equal(again, saved.winners[: len(again)])


@pytest.mark.parametrize("limit", [0, 10, 50, 100, 300])
def test_the_default_list_is_varied_and_plausible(ensemble, limit):
    top = candidates(ensemble, limit)
    assert len(top.drop_duplicates(["a", "b"])) == 20
    assert top["mean"].is_monotonic_decreasing
    assert max(Counter([*top.a, *top.b]).values()) <= 5
    assert top.supported.all()
    assert (top.lowest_pressure_gpa - 15 <= top.pressure_gpa).all()
    assert top.pressure_gpa.max() <= limit
    assert limit or top.hydrogen_ratio.max() <= 3
    expected = ensemble.probability_above(top.formula, top.pressure_gpa, 77)
    np.testing.assert_allclose(top.probability, expected, atol=0.002)


@pytest.mark.parametrize(
    ("limit", "formula"), [(0, "Mg2IrH6"), (50, "LaBH8"), (200, "CaYH12"), (250, "Li2MgH16")]
)
def test_the_famous_ternaries_head_their_lists(ensemble, limit, formula):
    assert candidates(ensemble, limit).formula[0] == formula


def test_a_wanted_element_is_not_rationed_and_few_elements_still_fill_the_list(ensemble):
    with_calcium = candidates(ensemble, rules=replace(SHORTLIST, include=("Ca",)))
    assert with_calcium.formula.str.contains("Ca").sum() == 20
    assert len(candidates(ensemble, 200, n=3, elements=["Ca", "Y", "La"])) == 3


def test_molecular_mixtures_stay_out_unless_they_are_reported_or_asked_for(ensemble):
    assert candidates(ensemble, elements=["C", "S", "N", "Cl"])[["a", "b"]].to_numpy().tolist() == [
        ["C", "S"]
    ]
    assert len(candidates(ensemble, elements=["N", "Cl"], rules=Rules())) == 1


def test_known_or_new(shared_data):
    formulas = ["YCaH12", "CaYH13", "CaTiH18", "CsTeH5"]
    table = with_status(pd.DataFrame({"formula": formulas, "pressure_gpa": 245.0}), known_reports(None))
    assert table.status.tolist() == [Status.REPORTED, Status.SYSTEM_REPORTED, Status.PAPER, Status.NEW]
    assert table.loc[0, ["reported_formula", "reported_pressure_gpa", "method"]].tolist() == [
        "CaYH12",
        250,
        "calculated",
    ]
    assert table.link[0].startswith("https://doi.org/10.")
    assert table.reference[3] == table.link[3] == ""


def test_nothing_is_new_without_the_literature(ensemble, tmp_path, monkeypatch):
    monkeypatch.setenv("TC_EXPLORER_DATA", str(tmp_path))
    top = candidates(ensemble, 0)
    assert set(top.status) == {Status.NOT_LOADED}
    own = pd.DataFrame(
        {"formula": ["IrMg2H6"], "tc_k": 9.0, "pressure_gpa": 0.0, "method": "", "reference": ""}
    )
    assert with_status(top[:2], known_reports(own)).status.tolist() == [Status.REPORTED, Status.NOT_LOADED]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, unique=True))
def test_the_front_is_what_nothing_beats(points):
    unbeaten = [sum(p <= pressure and t >= tc for p, t in points) == 1 for pressure, tc in points]
    assert on_pareto_front(*zip(*points, strict=True)).tolist() == unbeaten


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"max_pressure": -1}, "from 0 to 1,000"),
        ({"max_pressure": float("nan")}, "from 0 to 1,000"),
        ({"n": 0}, "whole number"),
        ({"threshold": "hot"}, "threshold is 'hot'"),
        ({"rules": replace(SHORTLIST, include=("Ne",))}, "“with Ne” or “only elements in the training data”"),
        (
            {"max_pressure": 0, "elements": ["S", "Se"], "rules": Rules(known_types=True)},
            "well-known structure types.*0 GPa",
        ),
    ],
)
def test_bad_and_empty_searches_name_their_cause(ensemble, arguments, words):
    with pytest.raises(InputError, match=words):
        candidates(ensemble, **arguments)
