import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfr_core import FormulaError, featurize, parse_formula
from cfr_core.formulas import (
    SYMBOLS,
    has_nominal_amount,
    nominal_formula,
    parse_each,
    parse_formulas,
    subscripted,
)
from cfr_core.formulas.parser import phase_label
from cfr_core.formulas.symbols import METALS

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
        ("(TaNb)0.67(HfZrTi)0.33", {"Ta": 0.335, "Nb": 0.335, "Hf": 0.11, "Zr": 0.11, "Ti": 0.11}),
        ("(FeMnNi)90Cr10", {"Fe": 30, "Mn": 30, "Ni": 30, "Cr": 10}),
        ("(Zr60Cu40)95Al5", {"Zr": 57, "Cu": 38, "Al": 5}),
        ("[(FeCo)0.8B0.2]95Nb5", {"Fe": 38, "Co": 38, "B": 19, "Nb": 5}),
        ("(FeNi)80(SiB)20", {"Fe": 40, "Ni": 40, "Si": 10, "B": 10}),
        ("(PbSe)1.16(TiSe2)2", {"Pb": 1.16, "Se": 5.16, "Ti": 2}),
        ("(NaCl)0.4(B2O3)0.6", {"Na": 0.4, "Cl": 0.4, "B": 1.2, "O": 1.8}),
        ("(MgB2)0.9(SiC)0.1", {"Mg": 0.9, "B": 1.8, "Si": 0.1, "C": 0.1}),
        ("Ba(FeAs)2", {"Ba": 1, "Fe": 2, "As": 2}),
        ("Ba(TlHg)2", {"Ba": 1, "Tl": 2, "Hg": 2}),
        ("Ca5(PO4)3(OH)", {"Ca": 5, "P": 3, "O": 13, "H": 1}),
        ("3Al2O3·2SiO2", {"Al": 6, "O": 13, "Si": 2}),
        ("K3(C60)", {"K": 3, "C": 60}),
        ("Ni512Zr204", {"Ni": 512, "Zr": 204}),
        ("Nb95Zr05", {"Nb": 95, "Zr": 5}),
        ("Na2/3CoO2", {"Na": 2 / 3, "Co": 1, "O": 2}),
        ("Na⅔CoO₂", {"Na": 2 / 3, "Co": 1, "O": 2}),
        ("Fe0.99995Mn5e-05", {"Fe": 0.99995, "Mn": 5e-5}),
        ("Sr(Al0.5, Si0.5)2", {"Sr": 1, "Al": 1, "Si": 1}),
        ("Si136", {"Si": 136}),
        ("Fe1.02(1)Se", {"Fe": 1.02, "Se": 1}),
        ("La@C82", {"La": 1, "C": 82}),
        ("B2 Mg", {"B": 2, "Mg": 1}),
        ("C16 H10", {"C": 16, "H": 10}),
        ("Ba2 CuO4", {"Ba": 2, "Cu": 1, "O": 4}),
        ("Sr2CuO3.4Cl", {"Sr": 2, "Cu": 1, "O": 3.4, "Cl": 1}),
        *[
            (text, {"Mg": 1, "B": 2})
            for text in (
                *("MgB$_2$", "MgB_{2}", "MgB_2", r"$\mathrm{MgB_{2}}$", r"\ce{MgB2}", r"${\rm MgB}_2$"),
                *(r"MgB\textsubscript{2}", "MgB<sub>2</sub>", '"MgB2"', "“MgB₂”", "'MgB2'"),
            )
        ],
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
            for text in (
                *("Fe(III)2O3", "Bi(Pb)2223", "NbN\t16", "MgB2 (10% C)", "MgB2(SPS)", "PbTe(Tl)", "Mg(B2)"),
                *("LaH10(foo)", "NbN wire", "CeRu2(MgCu2)"),
            )
        ],
        *[
            (text, "Ambiguous")
            for text in (
                *(
                    "Ba(FeCo)2As2",
                    "(NbTi)N",
                    "Fe(SeTe)",
                    "Nb3(AlGe)",
                    "(TaNb)0.5Hf0.3",
                    "Fe78(SiB)22",
                    "Mg32(AlZn)49",
                ),
                *("Al2O3.2SiO2", "CaO.6Al2O3", "AlF3.3NaF"),
            )
        ],
        ("La1.85Sr0.15Cu04", "mean La1.85Sr0.15CuO4"),
        ("BaBi03", "mean BaBiO3"),
        ("Fe203", "mean Fe2O3"),
        ("LaFeAs00.9F0.1", "mean LaFeAsO0.9F0.1"),
        ("La1.85Sr015CuO4", "decimal point"),
        ("Bi2Sr2CuOY", "oxygen content Y is unknown"),
        ("PbSn80/20", "ratio"),
        ("Fe3O4@SiO2", "@"),
        ("Nb3Sn_2", "_"),
        ("Mg$^{11}$B$_2$", "Superscripts"),
        ("(Ba0.6,K)Fe2As2", "shares"),
        ("MgB2 Nb3Sn", "one compound or several"),
        ("ybco", "nickname"),
        ("Mgb2", "mean MgB2"),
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


@pytest.mark.parametrize(
    ("text", "formula", "label"),
    [
        ("2H-NbSe2", "NbSe2", "2H"),
        ("1T′-MoTe2", "MoTe2", "1T'"),
        ("α-Sn", "Sn", "α"),
        (r"$\beta$-FeSe", "FeSe", "β"),
        ("Fm-3m LaH10", "LaH10", "Fm-3m"),
        ("Fm3̄m-LaH10", "LaH10", "Fm-3m"),
        ("P6₃/mmc-YH9", "YH9", "P63/mmc"),
        ("H3S Im-3m", "H3S", "Im-3m"),
        ("LaH10(fcc)", "LaH10", "fcc"),
        ("ZrV2(C15)", "ZrV2", "C15"),
        ("C15 ZrV2", "ZrV2", "C15"),
        ("Bi2Sr2CaCu2O8(Bi2212)", "Bi2Sr2CaCu2O8", "Bi2212"),
        ("Ti(BCC)", "Ti", "BCC"),
        ("MgB2 (HP)", "MgB2", "HP"),
        ("Bi III", "Bi", "III"),
    ],
)
def test_a_label_of_the_phase_is_no_atoms(text, formula, label):
    assert (parse_formula(text), phase_label(text)) == (parse_formula(formula), label)


@pytest.mark.parametrize("text", ["MgB2sc", "LaH10(foo)", "LaH10fcc", "Nb3Sn bar"])
def test_a_suggestion_never_changes_the_compound(text):
    with pytest.raises(FormulaError) as refusal:
        parse_formula(text)
    assert "Did you mean" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Y1Ba2Cu3O7", "YBa₂Cu₃O₇"),
        ("Mg1 B2.0", "MgB₂"),
        ("Ba1(Fe0.9Co0.1)2As2", "Ba(Fe₀.₉Co₀.₁)₂As₂"),
        ("La1H10", "LaH₁₀"),
        ("La1Fe1As1O1-x", "LaFeAsO₁₋ₓ"),
        ("P63/mmc-YH9", "P63/mmc-YH₉"),
        ("ZrV2(C15)", "ZrV₂(C15)"),
        ("MgB$_2$", "MgB₂"),
        ("MgB2\nSample: S1", "MgB₂\nSample: S1"),
        ("line 12", "line 12"),
    ],
)
def test_display(text, shown):
    assert subscripted(text) == shown


NOTATIONS = {
    "latex": lambda compound: "".join(f"{symbol}$_{{{n:g}}}$" for symbol, n in compound.items()),
    "html": lambda compound: "".join(f"{symbol}<sub>{n:g}</sub>" for symbol, n in compound.items()),
    "exponents": lambda compound: "".join(f"{symbol}{n:.2e}" for symbol, n in compound.items()),
    "uncertain": lambda compound: "".join(f"{symbol}{n:.2f}(3)" for symbol, n in compound.items()),
    "listed": lambda compound: f"({', '.join(f'{symbol}{n:g}' for symbol, n in compound.items())})",
    "spaced": lambda compound: " ".join(f"{symbol}{n:g}" for symbol, n in compound.items()),
    "decimal commas": lambda compound: written(compound).replace(".", ","),
    "unicode": lambda compound: written(compound).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")),
    "quoted": lambda compound: f'"{written(compound)}"',
    "prefix": lambda compound: f"Fm-3m {written(compound)}",
    "suffix": lambda compound: f"{written(compound)}(hcp)",
}


@pytest.mark.parametrize("notation", NOTATIONS)
@given(compounds)
def test_every_notation_reads_back(notation, compound):
    assert parse_formula(NOTATIONS[notation](compound)) == pytest.approx(compound)


@given(st.dictionaries(st.sampled_from(SYMBOLS[1:]), st.fractions("1/12", 4, max_denominator=12), min_size=2))
def test_fractions_read_back(compound):
    text = "".join(f"{symbol}{amount}" for symbol, amount in compound.items())
    assert parse_formula(text) == pytest.approx({symbol: float(n) for symbol, n in compound.items()})


@given(st.lists(st.sampled_from(sorted(METALS)), min_size=3, max_size=8, unique=True), st.data())
def test_alloy_notation_reads_back(metals, data):
    cut, percent = data.draw(st.integers(2, len(metals) - 1)), data.draw(st.integers(1, 99))
    whole, first, second = data.draw(st.sampled_from([1, 100])), metals[:cut], metals[cut:]
    share, rest = percent * whole / 100, (100 - percent) * whole / 100
    text = (
        f"({''.join(first)}){share:g}" + (f"({''.join(second)})" if second[1:] else second[0]) + f"{rest:g}"
    )
    expected = dict.fromkeys(first, share / len(first)) | dict.fromkeys(second, rest / len(second))
    assert parse_formula(text) == pytest.approx(expected)


def test_a_pymatgen_composition_is_a_formula():
    composition = pytest.importorskip("pymatgen.core").Composition
    assert parse_formula(composition({"Fe2+": 1, "Fe3+": 2, "O2-": 4})) == {"Fe": 3, "O": 4}
    assert parse_formula(composition({"La": 1 / 3, "D": 1e-5})) == {"La": 1 / 3, "D": 1e-5}
    assert featurize([composition("MgB2"), "Nb3Sn"]).equals(featurize(["MgB2", "Nb3Sn"]))
    assert featurize(composition("MgB2")).equals(featurize("MgB2"))


def test_agrees_with_pymatgen_on_public_formulas(shared_data):
    composition = pytest.importorskip("pymatgen.core").Composition
    made = pd.read_csv(shared_data / "known_compounds.csv", keep_default_na=False)["formula"]
    assert not parse_each(made)[1]
    for text in made[made.str.contains("(", regex=False)][::5]:
        assert parse_formula(text) == composition(text).get_el_amt_dict()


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


@given(st.text("MgBOHYCuxδ0129.,()[]*·-+ ₂/e$_{}@α", max_size=14) | st.text(max_size=10))
def test_any_text_is_read_soundly_or_refused(text):
    with contextlib.suppress(FormulaError):
        assert all(0 < amount < np.inf for amount in parse_formula(text).values())
        assert np.isfinite(featurize([text]).to_numpy()).all()
