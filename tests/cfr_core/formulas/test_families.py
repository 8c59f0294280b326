import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfr_core.formulas import parse_formulas
from cfr_core.formulas.families import REPORTING_FAMILIES, TUNING_FAMILIES, Family, families_of, holds_all

TEXTBOOK = {
    Family.ELEMENT: "Nb Cu",
    Family.CUPRATE: "YBa2Cu3O7 La2CuO4 Bi2Sr2CaCu2O8 Nd1.85Ce0.15CuO4 RuSr2GdCu2O8 Sr2CuO2Cl2",
    Family.FE_AS: "Ba0.6K0.4Fe2As2 LaFeAsO0.6H0.4 Sr4V2O6Fe2As2 BaFe2As1.4P0.6",
    Family.FE_SE: "FeSe FeTe0.5Se0.5 Li0.8Fe0.2OHFeSe",
    Family.FE_P: "LaFePO",
    Family.INFINITE_LAYER_NICKELATE: "Nd0.8Sr0.2NiO2",
    Family.BILAYER_NICKELATE: "La3Ni2O7 La2PrNi2O7",
    Family.TRILAYER_NICKELATE: "La4Ni3O10",
    Family.NICKELATE: "LaNiO3 La2NiO4",
    Family.BI_S: "LaO0.5F0.5BiS2 Bi4O4S3",
    Family.BISMUTHATE: "Ba0.6K0.4BiO3 BaPb0.75Bi0.25O3",
    Family.RUTHENATE: "Sr2RuO4",
    Family.CARBON: "K3C60 CaC6",
    Family.HYDRIDE: "LaH10 H3S PdD",
    Family.MG_B: "MgB2 Mg0.8Al0.2B2",
    Family.BOROCARBIDE: "YNi2B2C",
    Family.CHEVREL: "PbMo6S8",
    Family.KAGOME: "CsV3Sb5",
    Family.A15: "Nb3Sn V3Si Nb3Al0.8Ge0.2",
    Family.OXIDE: "CuO CuSO4 FeAsO4 LiFePO4 LiTi2O4 H2O",
    Family.HALIDE: "NaCl",
    Family.CHALCOGENIDE: "NbSe2 Bi2Se3",
    Family.CARBIDE_NITRIDE: "NbN",
    Family.F_ELECTRON: "CeCoIn5 UPt3",
    Family.TRANSITION_ALLOY: "Nb0.6Ti0.4",
}


@pytest.mark.parametrize("family", TEXTBOOK)
def test_textbook_compounds_are_in_their_family(family):
    formulas = TEXTBOOK[family].split()
    assert dict(zip(formulas, families_of(formulas), strict=True)) == dict.fromkeys(formulas, family)


ELEMENTS = st.sampled_from(["La", "Ba", "Cu", "O", "Fe", "As", "Se", "Nb", "Sn", "H", "B", "Ni"])


@given(st.dictionaries(ELEMENTS, st.integers(1, 9), min_size=1))
def test_a_family_depends_on_neither_order_nor_scale(amounts):
    written = "".join(f"{symbol}{amount}" for symbol, amount in amounts.items())
    doubled = "".join(f"{symbol}{2 * amount}" for symbol, amount in reversed(amounts.items()))
    assert len(set(families_of([written, doubled]))) == 1


def test_a_lab_family_needs_every_element():
    assert holds_all(parse_formulas(["Nb3Al", "Nb3Sn", "Nb3Al0.8Ge0.2"]), "Nb-Al").tolist() == [1, 0, 1]
    assert not set(TUNING_FAMILIES) & set(REPORTING_FAMILIES)
