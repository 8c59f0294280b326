import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfr_core import featurize
from cfr_core.descriptors import hydride
from cfr_core.descriptors.elements import element_table
from cfr_core.formulas import SYMBOLS, parse_formulas
from screening.model.features import FEATURE_NAMES, feature_label, feature_matrix


def features(formulas):
    return feature_matrix(parse_formulas(formulas), np.full(len(formulas), 200.0))


def test_the_element_table_is_complete_and_discloses_its_gaps():
    table = element_table("hydride")
    assert table.index.tolist() == list(range(1, 104))
    assert np.isfinite(table[list(hydride.PROPERTIES)]).all(axis=None)
    assert table.ionization_energy[1] == pytest.approx(13.598, abs=1e-3)
    assert table.en_mulliken[17] == pytest.approx((12.968 + 3.613) / 2, abs=1e-3)
    assert (table.filled[20], table.filled[54], table.filled[90]) == ("", "atomic_radius", "clementi_charge")


@given(st.dictionaries(st.integers(1, 103), st.integers(1, 40), min_size=1, max_size=6))
def test_descriptors_follow_their_definition(amounts):
    formula = "".join(f"{SYMBOLS[z]}{amount}" for z, amount in amounts.items())
    row = featurize([formula, "AlBCNOFPS2"], "hydride").iloc[0]
    fractions = np.array(list(amounts.values())) / sum(amounts.values())
    statistics = {"sum": np.sum, "mean": np.mean, "range": np.ptp, "max": np.max, "min": np.min}
    assert len(row) == 220
    for name in hydride.PROPERTIES:
        raw = element_table("hydride").loc[list(amounts), name].to_numpy(float)
        for form, values in (("raw", raw), ("weighted", raw * fractions)):
            for statistic, function in statistics.items():
                assert row[f"{name}_{form}_{statistic}"] == pytest.approx(function(values), abs=1e-9)


def test_physical_features_of_a_worked_example():
    row = dict(zip(FEATURE_NAMES, features(["CaTi3H36"])[0], strict=True))
    expected = {
        "pressure_gpa": 200,
        "hydrogen_ratio": 9,
        "host_bonding_electrons": (2 + 3 * 4) / 4,
        "host_open_d": 1.5,
        "electrons_per_hydrogen": 14 / 36,
        "hydrogen_excess": 5.5,
        "minority_share": 0.25,
        "hydrogen_mass_fraction": 36.288 / (36.288 + 40.078 + 3 * 47.867),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_features_do_not_depend_on_spelling_or_batch():
    alone = features(["CaTiH18"])[0]
    batch = features(["Ca5Ti5H90", "H2", "MgB2", "YBa2Cu3O7", "H18TiCa"])
    assert np.isfinite(batch).all()
    assert alone.tobytes() == batch[0].tobytes() == batch[4].tobytes()


def test_every_feature_has_its_own_label():
    assert len({feature_label(name) for name in FEATURE_NAMES}) == len(FEATURE_NAMES) == 242
