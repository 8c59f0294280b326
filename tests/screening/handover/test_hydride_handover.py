import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.core import Composition, Structure

from cfr_core.errors import InputError
from screening import HydrideEnsemble, candidates, dft_package, starting_structure
from screening.search.grid import PAPER_ELEMENTS

GROUPS = {"{}2{}H6": 225, "{}{}H3": 221, "{}{}H8": 225, "{}{}H12": 221}


def shortest(structure, first, second):
    symbols = np.array([site.specie.symbol for site in structure])
    centres, others, _, distances = structure.get_neighbor_list(7)
    return distances[(symbols[centres] == first) & (symbols[others] == second)].min()


@pytest.mark.filterwarnings("ignore:No Pauling electronegativity")
@settings(max_examples=30)
@given(
    st.sampled_from(list(GROUPS)),
    st.lists(st.sampled_from(PAPER_ELEMENTS[1:]), min_size=2, max_size=2, unique=True),
    st.sampled_from([0, 50, 300]),
)
def test_any_structure_has_its_space_group_and_no_atoms_collide(shape, hosts, pressure):
    structure = starting_structure(shape.format(*hosts), pressure)
    assert structure.composition == Composition(shape.format(*hosts))
    assert structure.get_space_group_info()[1] == GROUPS[shape]
    assert shortest(structure, "H", "H") > 0.9  # the H2 molecule has 0.74
    assert all(0.9 < shortest(structure, host, "H") < 4 for host in hosts)


def test_cells_are_close_to_published_relaxed_ones(shared_data):
    ratios = []
    for key, entry in json.loads((shared_data / "hydrides/HTSC-2025.json").read_text("utf-8")).items():
        family, _, formula = key.partition("-")
        if family in ("X2YH6", "MXH3") and len(Composition(formula)) == 3:
            relaxed, ours = Structure.from_str(entry["cif"], "cif"), starting_structure(formula, 0)
            ratios.append((ours.volume / len(ours) / (relaxed.volume / len(relaxed))) ** (1 / 3))
    assert len(ratios) > 20
    assert np.median(np.abs(np.subtract(ratios, 1))) < 0.05
    assert 0.8 < min(ratios) < max(ratios) < 1.2


def test_the_larger_atom_is_caged_and_pressure_shrinks_the_cell():
    structure = starting_structure("B2La2H16", 50)
    assert shortest(structure, "B", "H") < 1.5 < 2.1 < shortest(structure, "La", "H")
    assert starting_structure("LaBH8", 200).volume < 0.85 * structure.volume


@pytest.mark.parametrize("formula", ["Li2MgH16", "LaH10", "NaCl"])
def test_other_formulas_are_refused(formula):
    with pytest.raises(InputError, match="fits none of the types"):
        starting_structure(formula, 100)


def test_the_package_holds_the_list_its_cells_and_structures_marked_unrelaxed():
    top = candidates(HydrideEnsemble.bundled(), 250, n=2)
    package = zipfile.ZipFile(io.BytesIO(dft_package(top, "Filters: none.")))
    listed = pd.read_csv(package.open("candidates.csv"), index_col="formula")
    assert listed.cell_contents["Li2MgH16"] == "Li2 Mg1 H16; Li4 Mg2 H32"
    assert listed.pressure_gpa.tolist() == top.pressure_gpa.tolist()
    assert len(package.namelist()) == 4
    for kind, suffix in (("cif", ".cif"), ("poscar", ".POSCAR")):
        text = package.read(listed.structure_files["CaYH12"] + suffix).decode()
        assert "UNRELAXED" in text.splitlines()[0]
        assert Structure.from_str(text, kind).get_space_group_info()[0] == "Pm-3m"
    assert "Filters: none." in package.read("README.txt").decode()
