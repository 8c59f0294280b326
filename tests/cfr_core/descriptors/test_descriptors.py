import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfr_core import InputError, featurize
from cfr_core.descriptors import describe_feature, filled_in_values
from cfr_core.descriptors.elements import element_table
from cfr_core.formulas import SYMBOLS, parse_formulas


def test_hamidieh_equals_the_published_features(shared_data):
    published = pd.read_csv(shared_data / "uci_published_features.csv.gz")
    formulas = pd.read_csv(shared_data / "uci_formulas.csv")["formula"][published["row"]]
    ours = featurize(formulas, "hamidieh")
    assert list(ours.columns) == list(published.columns[1:-1])
    np.testing.assert_allclose(ours, published[ours.columns], atol=1e-4, rtol=0)


def test_magpie_equals_matminer():
    """The fixture is matminer 0.10.1's output; ``benchmarks/descriptors.py`` compares all of SuperCon."""
    expected = pd.DataFrame(**json.loads((Path(__file__).parents[2] / "fixtures/matminer.json").read_text()))
    ours = featurize(expected.index, "magpie")
    assert list(ours.columns) == list(expected.columns)
    np.testing.assert_allclose(ours, expected.astype(float), rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(
    ("descriptors", "count"),
    [("hamidieh", 81), ("magpie", 145), ("hydride", 220), ("physical", 8), ("chemistry", 15)],
)
def test_every_element_and_large_alloys_have_finite_described_features(descriptors, count):
    everything = "".join(f"{symbol}{1 + z / 97:.2f}" for z, symbol in enumerate(SYMBOLS[1:80]))
    features = featurize([*SYMBOLS[1:], "Mn37V29Mo41Re23H870", everything], descriptors)
    assert features.shape[1] == count
    assert np.isfinite(features.to_numpy()).all()
    assert all(describe_feature(name).meaning != "A column of the table." for name in features)


@given(st.dictionaries(st.integers(1, 103), st.integers(1, 6), min_size=2, max_size=5))
def test_charge_balance_matches_trying_every_state(compound):
    states = [map(int, element_table("magpie")["oxidation_states"][z].split()) for z in compound]
    expected = any(np.dot(charges, list(compound.values())) == 0 for charges in itertools.product(*states))
    formula = "".join(f"{SYMBOLS[z]}{amount}" for z, amount in compound.items())
    assert featurize([formula], "magpie")["compound possible"][0] == expected


def test_filled_in_values_are_disclosed():
    assert filled_in_values(parse_formulas(["MgB2"]), "hamidieh") == {}
    assert set(filled_in_values(parse_formulas(["ThH10", "PuCoGa5"]), "hamidieh")) == {"Th", "Pu"}
    assert "Electronegativity" in filled_in_values(parse_formulas(["NeH2"]), "magpie")["Ne"]


def test_errors_name_the_formula_or_the_choices():
    with pytest.raises(InputError, match=r"Formula 2 \(YBCO\)"):
        featurize(["MgB2", "YBCO"])
    with pytest.raises(InputError, match="hamidieh, magpie, hydride"):
        featurize(["MgB2"], "other")
    assert featurize([]).shape == (0, 81)


@pytest.mark.parametrize(
    ("formula", "column", "published", "tolerance"),
    [
        ("Nb3Sn", "valence_electrons_per_atom", 4.75, 1e-9),
        ("CoCrFeMnNi", "valence_electrons_per_atom", 8, 1e-9),
        ("Ta34Nb33Hf8Zr14Ti11", "valence_electrons_per_atom", 4.67, 1e-9),
        ("CoCrFeMnNi", "mixing_entropy", 13.38, 0.005),
        ("CoCrFeMnNi", "electronegativity_spread", 0.138, 0.001),
        (
            "HfNbTaTiZr",
            "size_mismatch",
            100 * np.std(radii := [159, 146, 146, 147, 160]) / np.mean(radii),
            1e-9,
        ),
        ("La1.85Sr0.15CuO4", "holes_per_cu", 0.15, 1e-9),
        ("Nd1.85Ce0.15CuO4", "holes_per_cu", -0.15, 1e-9),
        ("YBa2Cu3O7", "holes_per_cu", 1 / 3, 1e-9),
        ("CuSO4", "holes_per_cu", 0, 0),
        ("Cu3Au", "holes_per_cu", 0, 0),
        ("BaFe2As2", "d_electrons", 6, 1e-9),
        ("La2CuO4", "d_electrons", 9, 1e-9),
        ("YBa2Cu2.7Zn0.3O7", "copper_site_impurities", 1 / 9, 1e-9),
        ("HoNi2B2C", "de_gennes_factor", 0.25**2 * 8 * 9 / 6, 1e-9),
    ],
)
def test_physical_descriptors_have_their_textbook_values(formula, column, published, tolerance):
    features = pd.concat([featurize([formula, "MgB2"], name) for name in ("physical", "chemistry")], axis=1)
    assert features[column][0] == pytest.approx(published, abs=tolerance)
