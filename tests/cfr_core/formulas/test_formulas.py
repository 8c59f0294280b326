import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfr_core import FormulaError, featurize, parse_formula
from cfr_core.formulas import SYMBOLS, has_nominal_amount, nominal_formula, parse_formulas, subscripted

amounts = st.integers(1, 999).map(lambda hundredths: hundredths / 100)
compounds = st.dictionaries(st.sampled_from(SYMBOLS[1:]), amounts, min_size=2, max_size=8)


def written(compound):
    return "".join(f"{symbol}{amount:g}" for symbol, amount in compound.items())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MgB2", {"Mg": 1, "B": 2}),
        (" Mg B2 ", {"Mg": 1, "B": 2}),
        ("La₁.₈₅Sr₀.₁₅CuO₄", {"La": 1.85, "Sr": 0.15, "Cu": 1, "O": 4}),
        ("La1,85Sr0,15CuO4", {"La": 1.85, "Sr": 0.15, "Cu": 1, "O": 4}),
        ("((La0.5Y0.5)H10)2", {"La": 1, "Y": 1, "H": 20}),
        ("K3[C60]", {"K": 3, "C": 60}),
        ("Na0.35CoO2·1.3H2O", {"Na": 0.35, "Co": 1, "O": 3.3, "H": 2.6}),
        ("Na0.35CoO2*1.3H2O", {"Na": 0.35, "Co": 1, "O": 3.3, "H": 2.6}),
        ("La2Sr0CuO4", {"La": 2, "Cu": 1, "O": 4}),
        ("LaD10", {"La": 1, "D": 10}),
        ("NaN", {"Na": 1, "N": 1}),
        ("InF", {"In": 1, "F": 1}),
        ("No", {"No": 1}),
        ("B105", {"B": 105}),
    ],
)
def test_reads(text, expected):
    assert parse_formula(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("CuSO4.5H2O", "Ambiguous"),
        ("YBa2Cu3O7-x", "x is unknown"),
        ("YBa2Cu3O7−δ", "δ is unknown"),
        ("Bi2Sr2CaCu2O8+d", "d is unknown"),
        ("La2CuO4-Y", "Y is unknown"),
        ("La2-xSrxCuO4", "x is unknown"),
        ("YBa2Cu3OX", "X is unknown"),
        ("(La,Y)H10", "shares"),
        ("Bi2212", "Bi2Sr2CaCu2O8"),
        ("YBCO", "YBa2Cu3O7"),
        ("BSCCO", "nickname"),
        ("LSCO", "La1.85Sr0.15CuO4"),
        *[
            (text, "remark")
            for text in ("ZrV2 (C15)", "MgB2 (HP)", "Bi III", "Fe(III)2O3", "Bi(Pb)2223", "NbN\t16")
        ],
        ("YBa2Cu307", "letter O"),
        ("BaCl2.2NH3", "Ambiguous"),
        ("Nb0", "no atoms"),
        ("mgb2", "MgB2"),
        ("MGB2", "MgB2"),
        ("", "empty"),
        (None, "empty"),
        ("Fe³⁺", "Superscripts"),
        ("Mg(B2", "brackets"),
        ("Mg)B2(", "out of place"),
        ("H" * 501, "limit is 500"),
        ("H" + "9" * 400, "too many"),
    ],
)
def test_refuses_with_the_cause(text, cause):
    with pytest.raises(FormulaError, match=cause):
        parse_formula(text)


@pytest.mark.parametrize("descriptors", ["hamidieh", "magpie", "hydride"])
def test_spellings_of_one_compound_are_one(descriptors):
    spellings = ["MgB2", "B2Mg", "Mg2B4", "Mg B2", "MgB₂"]
    assert len(set(parse_formulas(spellings).keys)) == 1
    assert len(featurize(spellings, descriptors).drop_duplicates()) == 1


def test_deuterium_has_hydrogens_features_but_its_own_key():
    assert len(set(parse_formulas(["LaH10", "LaD10", "LaH5D5"]).keys)) == 3
    assert len(featurize(["LaH10", "LaD10", "LaH5D5"]).drop_duplicates()) == 1


def test_nominal_amount_is_only_a_trailing_offset():
    assert nominal_formula("La2CuO4-Y") == "La2CuO4"
    assert has_nominal_amount("YBa2Cu3O₇₋δ")
    assert not any(map(has_nominal_amount, ["La2-xSrxCuO4", "Nb-Y", "MgB2", "La2-xSrxCuO4-y"]))


@given(compounds, compounds, amounts)
def test_agrees_with_pymatgen(outer, inner, multiple):
    composition = pytest.importorskip("pymatgen.core").Composition
    text = f"{written(outer)}({written(inner)}){multiple:g}"
    assert parse_formula(text) == pytest.approx(composition(text).get_el_amt_dict())
    assert parse_formula(subscripted(text)) == parse_formula(text)


@given(st.text("MgBOHYCuxδ0129.,()[]*·-+ ₂", max_size=14) | st.text(max_size=10))
def test_any_text_is_read_soundly_or_refused(text):
    with contextlib.suppress(FormulaError):
        assert all(0 < amount < np.inf for amount in parse_formula(text).values())
        assert np.isfinite(featurize([text]).to_numpy()).all()
