"""The frozen element tables against the two libraries. Tolerances are the spread between handbooks."""

import numpy as np
import pandas as pd
import pytest
from driving import ROOT

KJ_PER_MOL_PER_EV = 96.485
pytestmark = pytest.mark.filterwarnings("ignore:No .* for")


@pytest.fixture(scope="module")
def library():
    from mendeleev.fetch import fetch_table
    from pymatgen.core import Element

    table = fetch_table("elements").set_index("atomic_number")

    def values(source, name):
        if source == "mendeleev":
            return table[name]
        return pd.Series({z: getattr(Element.from_Z(z), name) for z in range(1, 104)})

    return values


def frozen(name):
    return pd.read_csv(ROOT / f"cfr_core/descriptors/data/{name}_elements.csv", index_col="Z").fillna("")


@pytest.mark.parametrize(
    ("table", "mass"), [("hamidieh", "atomic_mass"), ("hydride", "atomic_mass"), ("magpie", "AtomicWeight")]
)
@pytest.mark.parametrize(("source", "name"), [("pymatgen", "atomic_mass"), ("mendeleev", "atomic_weight")])
def test_each_row_is_its_element(library, table, mass, source, name):
    rows = frozen(table)
    assert rows["element"].tolist() == library(source, "symbol")[rows.index].tolist()
    np.testing.assert_allclose(rows[mass], library(source, name)[rows.index].astype(float), rtol=0.01)


@pytest.mark.parametrize(
    ("table", "column", "source", "name", "factor", "tolerance"),
    [
        ("hamidieh", "fie", "pymatgen", "ionization_energy", KJ_PER_MOL_PER_EV, 0.13),  # his Hf is 13% low
        ("hamidieh", "atomic_radius", "pymatgen", "atomic_radius_calculated", 100, 0.02),
        ("hamidieh", "ThermalConductivity", "pymatgen", "thermal_conductivity", 1, 0.02),
        ("hamidieh", "Density", "mendeleev", "density", 1000, 0.11),  # gases at 0 °C and at 25 °C
        ("magpie", "pauling", "pymatgen", "X", 1, 1e-6),
        ("magpie", "MeltingT", "pymatgen", "melting_point", 1, 0.06),
        ("magpie", "CovalentRadius", "mendeleev", "covalent_radius_cordero", 1, 0.09),  # spin states
        ("hydride", "ionization_energy", "pymatgen", "ionization_energy", 1, 0.01),
        ("hydride", "electron_affinity", "pymatgen", "electron_affinity", 1, 1e-4),
        ("hydride", "atomic_radius", "mendeleev", "atomic_radius", 1, 1e-6),
        ("hydride", "vdw_radius", "mendeleev", "vdw_radius", 1, 1e-6),
        ("hydride", "covalent_radius", "mendeleev", "covalent_radius_pyykko", 1, 1e-6),
        ("hydride", "polarizability", "mendeleev", "dipole_polarizability", 1, 1e-6),
        ("hydride", "mendeleev_number", "mendeleev", "mendeleev_number", 1, 0),
    ],
)
def test_properties_agree(library, table, column, source, name, factor, tolerance):
    rows = frozen(table)
    published = rows[column][[column not in filled.split() for filled in rows["filled"]]]
    theirs = library(source, name)[published.index].astype(float).dropna() * factor
    assert len(theirs) > 60
    np.testing.assert_allclose(published[theirs.index], theirs, rtol=tolerance)
