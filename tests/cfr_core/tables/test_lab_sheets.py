"""Tables as labs and public collections really write them."""

import io
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest

from cfr_core import InputError, TableError, parse_formula
from cfr_core.datasets import Duplicates, build_dataset, suggest_recipe
from cfr_core.prediction.query import as_table, query_columns, read_query, typed_formulas
from cfr_core.tables import binary, guess_roles, open_table, to_csv
from cfr_core.tables.doubts import doubts
from cfr_core.tables.elements import BY_ATOMS, BY_WEIGHT
from cfr_core.tables.roles import skipped_conditions
from cfr_core.tables.structures import structures_as_csv


def table(content, **keywords):
    return open_table(content.encode() if isinstance(content, str) else content, **keywords)


def dataset(content, **choices):
    opened = table(content)
    return build_dataset(opened, suggest_recipe(opened, **choices))


def sheet_of(header, **columns):
    """Twelve compounds under this header. Columns hold unrelated numbers unless given."""
    rng = np.random.default_rng(0)
    made = {"formula": [f"Nb{n}Ti" for n in range(2, 14)], "year": rng.integers(1960, 2020, 12)}
    made |= {"SampleID": rng.permutation(12) + 100, "flag": [0, 1] * 6} | columns
    names = header.split(",")
    return pd.DataFrame({n: made.get(n, rng.uniform(1, 90, 12).round(2)) for n in names}).to_csv(index=False)


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def book_of(*rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    return book


@pytest.mark.parametrize("ambient", ["", "/", "-", "ambient", "1 atm", "AP", "0"])
@pytest.mark.parametrize("header", ["P", "Pressure (GPa)", "Applied P (GPa)"])
def test_a_mostly_ambient_pressure_is_used(header, ambient):
    rows = f"MgB2,39,{ambient}\nPb,7,{ambient}\nNb,9,{ambient}\nFeSe,37,9\nH3S,203,155\nLaH10,250,\n"
    data = dataset(f"formula,Tc,{header}\n{rows}")
    assert data.inputs.iloc[:, 1].tolist() == [0, 0, 0, 9, 155]
    assert "hydrogen-rich" in data.left_out["reason"].item()
    assert ambient == "0" or any("ambient" in note for note in data.notes)


@pytest.mark.parametrize(
    ("header", "target", "features"),
    [
        ("formula,temperature (K),ZT", "ZT", ("temperature (K)",)),
        ("formula,ZT,T (K)", "ZT", ("T (K)",)),
        ("formula,Jc,Field (T),B (T),B (GPa)", "B (GPa)", ("Field (T)", "B (T)")),
        ("formula,gap (eV),year", "gap (eV)", ()),
        ("formula,gap (eV),SampleID", "gap (eV)", ()),
        ("formula,gap (eV),flag", "gap (eV)", ()),
        ("formula,T (K),year", "T (K)", ()),
        ("formula,Hardness,Anneal temp (°C)", "Hardness", ()),
        ("formula,Melting temperature (K),P (GPa)", "Melting temperature (K)", ("P (GPa)",)),
        ("formula,T_onset (K),Applied P (GPa)", "T_onset (K)", ("Applied P (GPa)",)),
        ("formula,Predicted Tc,Measured Tc", "Measured Tc", ()),
        ("formula,Tc (calc),Tc (exp)", "Tc (exp)", ()),
        ("formula,gap_expt,gap_DFT", "gap_expt", ()),
        ("formula,Tc_Eliashberg,mu*,N(Ef)", "Tc_Eliashberg", ()),
        ("Tc_Eliashberg,mu*,N(Ef)", "Tc_Eliashberg", ("mu*", "N(Ef)")),
        ("x,T_onset,T_zero,T_mid", "T_onset", ("x",)),
        ("formula,Fe,C,Mn,P,S,strength", "strength", ()),
        ("formula,Tc (K),Reported Tc (K),Predicted Tc (K),90% high", "Tc (K)", ()),
        ("formula,Tc,P(≥ 77 K)", "Tc", ()),
        ("formula,Tc,P (wt%),O2 pressure (Pa)", "Tc", ()),
        ("SampleID,a,b,sound pressure (dB)", "sound pressure (dB)", ("a", "b")),
    ],
)
def test_roles(header, target, features):
    roles = guess_roles(table(sheet_of(header)))
    assert (roles.target, roles.features) == (target, features)


def test_a_doping_level_is_no_pressure():
    assert guess_roles(table(sheet_of("formula,p,Tc", p=np.linspace(0.05, 0.27, 12)))).pressure is None


@pytest.mark.parametrize(
    "copy",
    [np.round, lambda y: y * 6.9, np.log, lambda y: np.log10(y).round(2), lambda y: (y / 1000).round(3)],
)
def test_a_copy_of_the_target_is_left_out_with_a_note(copy):
    target = np.random.default_rng(1).uniform(2, 40, 12).round(3)
    close = (target + np.random.default_rng(2).normal(0, 1, 12)).round(1)
    data = dataset(sheet_of("a,b,c,strength", b=copy(target), c=close, strength=target))
    assert data.recipe.columns == ("a", "c")
    assert any("copies of the target" in note and note.endswith("b.") for note in data.notes)


def test_conditions_that_are_not_used_are_named():
    opened = table(sheet_of("formula,Tc,Anneal T (°C),a (Å),P (GPa)"))
    assert skipped_conditions(opened, ["Tc"]) == ["Anneal T (°C)", "P (GPa)"]


def test_impossible_values_are_pointed_out():
    text = "formula,Tc,P,a\nMgB2,3900,0,3.1\nFeSe,37,-999,3.8\nPb,7,1,-999\n"
    said = " ".join(doubts(table(text), ["Tc", "P", "a"]))
    assert all(part in said for part in ("Line 2: Tc is 3,900 K", "Line 3: P is -999", "Line 4: a is -999"))
    assert dataset(text).left_out["line"].tolist() == [3]


@pytest.mark.parametrize(("limit", "meant"), [("<4.2", 4.2), ("<0.5 mK", 1.8), ("9", 1.8)])
def test_no_claims_no_lower_limit_than_was_likely_tested(limit, meant):
    assert dataset(f"formula,Tc\nCu,not SC\nPb,7\nBi,{limit}\n").bounds.limits[0] == meant


def test_unit_columns():
    data = dataset("formula,Tc,unit,P,P unit\nW,15,mK,20,kbar\nPb,7.2,K,1,GPa\nAu,<50,mK,1,atm\n")
    assert data.target.tolist() == [0.015, 7.2]
    assert data.inputs.iloc[:, 1].tolist() == [2, 1]
    assert data.bounds.limits.tolist() == [0.05]
    assert dataset("formula,Tc,A site\nK3C60,19,K\nKC8,0.14,K\n").target.tolist() == [19, 0.14]


@pytest.mark.parametrize("header", ["formula,gap (eV),T (K)", "formula,Tc,P (kbar),year", "a,b,strength"])
def test_exported_tables_read_back(header):
    data = dataset(sheet_of(header))
    predictions = pd.DataFrame({data.target_label: data.target, "predicted": data.target.round(-1) + 1})
    for exported in (data.to_frame(), data.beside(predictions)):
        again = dataset(to_csv(exported))
        np.testing.assert_allclose(again.target, data.target)
        pd.testing.assert_frame_equal(again.features, data.features)


TWO_ROWS = {
    "formula": ["FeSe", "FeSe"],
    "Tc onset (K)": ["8.5", "37"],
    "Tc zero (K)": ["8", "30"],
    "P (GPa)": ["0", "9"],
}


@pytest.mark.parametrize(
    "content",
    [
        "formula,Tc (K),,P\n,onset,zero,GPa\nFeSe,8.5,8,0\nFeSe,37,30,9\n",
        "formula,Tc (K),,P (GPa)\n,onset,zero,\nFeSe,8.5,8,0\nFeSe,37,30,9\n",
        ",Tc (K),,\nformula,onset,zero,P (GPa)\nFeSe,8.5,8,0\nFeSe,37,30,9\n",
        "formula,Tc,,P\n,onset,zero,\n,K,K,GPa\nFeSe,8.5,8,0\nFeSe,37,30,9\n",
        "formula,Tc (K),,P (GPa)\r\n,onset,zero\r\nFeSe,8.5,8,0\r\nFeSe,37,30,9",
        "Operator,Lab 2\nformula,Tc onset (K),Tc zero (K),P (GPa)\nFeSe,8.5,8,0\nFeSe,37,30,9\n",
        saved(
            book_of(
                ["March samples"],
                ["formula", "Tc (K)", None, "P (GPa)"],
                [None, "onset", "zero"],
                ["FeSe", 8.5, 8, 0],
                [None, 37, 30, 9],
                merged=["A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5"],
            )
        ),
    ],
    ids=range(7),
)
def test_merged_cells_and_headers_of_two_rows(content):
    assert table(content).cells.to_dict("list") == TWO_ROWS


def test_a_hidden_sheet_does_not_open_and_an_error_cell_is_quoted():
    book = book_of(["formula", "Tc"], ["MgB2", 39], ["Pb", "#DIV/0!"])
    hidden = book.create_sheet("old")
    for row in range(50):
        hidden.append([row, row, row])
    hidden.sheet_state = "hidden"
    assert dataset(saved(book)).left_out.to_dict("records") == [
        {"line": 3, "reason": "Tc “#DIV/0!” is not a number.", "formula": "Pb", "Tc": "#DIV/0!"}
    ]


@pytest.mark.parametrize("address", ["OJ250000", "XFD1048576", "XFD2", "A900000"])
def test_a_stray_cell_is_named_and_takes_no_memory(address):
    book = book_of(["formula", "Tc"], *[[f"Nb{n}Ti", n] for n in range(1, 41)])
    book.active[address] = "x"
    content = saved(book)
    tracemalloc.start()
    opened = table(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert opened.cells.shape == (40, 2)
    assert address in opened.notes[0]
    assert peak < 2e7


def test_a_limit_on_one_sheet_blocks_no_other_and_no_memory_is_not_damage(monkeypatch):
    book = book_of(["formula", "Tc"], ["MgB2", 39])
    other = book.create_sheet("scattered")
    for row in range(1, 30):
        other.cell(row * 900, row * 45, 1)
    assert table(saved(book)).texts("Tc") == table(saved(book), sheet="Sheet").texts("Tc") == ["39"]

    def exhausted(_):
        raise MemoryError

    monkeypatch.setattr(binary, "_as_text", exhausted)
    with pytest.raises(MemoryError):
        table(saved(book))


def test_a_quoted_note_may_have_two_lines_and_a_misfit_shows_its_cells():
    data = dataset('formula,Tc,note\nMgB2,39,"Two anneals:\nfirst 850 C, 12 h"\nPb,7,a,b\nNb,9,\nSn,4,\n')
    assert (data.lines.tolist(), data.extras["note"][0]) == ([2, 5, 6], "Two anneals:\nfirst 850 C, 12 h")
    assert data.left_out.iloc[0, 2:].tolist() == ["Pb", "7", "a, b"]


def test_polymorphs_are_not_averaged():
    data = dataset("formula,Tc\n2H-TaS2,0.8\n4Hb-TaS2,2.7\n2H-TaS2,1.0\n", duplicates=Duplicates.AVERAGE)
    assert (data.target.tolist(), data.groups.tolist()) == ([0.9, 2.7], [0, 0])
    assert any("2H" in note for note in data.notes)


def test_the_film_is_predicted_and_the_column_can_be_changed():
    opened = table("Substrate,Film\nSrTiO3,YBa2Cu3O7\nMgO,NbN\n")
    assert query_columns(opened, True, {}) == {"formula": "Film"}
    assert read_query(opened, True, {}, columns={"formula": "Substrate"}).formulas.tolist() == [
        "SrTiO3",
        "MgO",
    ]


def test_element_columns_are_offered_as_a_composition():
    text = "Nb (at%),Ti (at%),Zr (at%),P,Tc\n50,50,,0,9.5\n75,0,25,20,11\n"
    assert table(text).elements.readings == [BY_ATOMS]
    data = dataset(text, formula=BY_ATOMS)
    assert (data.formulas.tolist(), data.recipe.columns) == (["Nb50Ti50", "Nb75Zr25"], ("P",))
    assert table("Nb,Ti,P,Tc\n0.5,0.5,10,9\n0.7,0.3,20,10\n").pressure_columns == ["P"]
    # Nb-47 wt% Ti, the wire alloy, is 63 at% Ti.
    wire = table("Nb,Ti,Tc\nbal.,47,9.2\nbal.,50,9\n")
    assert wire.elements.readings == [BY_ATOMS, BY_WEIGHT]
    assert parse_formula(wire.texts(BY_WEIGHT)[0])["Ti"] == pytest.approx(63.25, abs=0.05)


SWEEP = "".join(f"{300 - 5 * n},{max(0, 40 - n)}\n" for n in range(59))


def test_an_instrument_file_is_recognised():
    ppms = "[Header]\nTITLE,run 3\nINFO,MgB2,SAMPLE\n[Data]\nTemperature (K),Resistance (Ohms)\n"
    for text in (ppms + SWEEP, "T (K),R (Ohm)\n" + SWEEP.replace("\n", ",0.1\n")):
        with pytest.raises(TableError, match="one measurement, not a table of compounds"):
            table(text)
    assert "one measurement" in dataset("T (K),R (Ohm)\n" + SWEEP).notes[0]
    with pytest.raises(InputError, match="one measurement"):
        read_query(table("T (K),R (Ohm)\n" + SWEEP), True, {})


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("MgB2, Nb3Sn, FeSe", ["MgB2", "Nb3Sn", "FeSe"]),
        ("MgB2,Nb3Sn;Pb\nMgB2,2H-NbSe2,", ["MgB2", "Nb3Sn", "Pb", "MgB2", "2H-NbSe2"]),
        ("Sr(Al0.5, Si0.5)2, La1,85Sr0,15CuO4", ["Sr(Al0.5, Si0.5)2", "La1,85Sr0,15CuO4"]),
        ("Mg B2, Fm-3m LaH10, C15 ZrV2", ["Mg B2", "Fm-3m LaH10", "C15 ZrV2"]),
    ],
)
def test_typed_lists(text, formulas):
    query = read_query(typed_formulas(f"{text}, (La,Y)H10, YBCO"), True, {})
    assert query.formulas.tolist() == formulas
    assert query.left_out["formula"].tolist() == ["(La,Y)H10", "YBCO"]


@pytest.mark.parametrize("text", ["MgB2 Nb3Sn", "MgB2 Nb", "Nb Pb Sn"])
def test_spaces_between_compounds_are_asked_about(text):
    with pytest.raises(InputError, match="one compound or several"):
        typed_formulas(text)


POSCAR = (
    b"MgB2\n1\n3.08 0 0\n-1.54 2.667 0\n0 0 3.52\nMg B\n1 2\nDirect\n0 0 0\n.3333 .6667 .5\n.6667 .3333 .5\n"
)


def test_structure_files_give_their_compositions():
    core = pytest.importorskip("pymatgen.core")
    sites = [[0, 0, 0], [0.25, 0, 0.5]]
    cif = core.Structure.from_spacegroup("Pm-3n", core.Lattice.cubic(5.29), ["Sn", "Nb"], sites).to(fmt="cif")
    files = [
        ("a.cif", cif.encode()),
        ("POSCAR", POSCAR),
        ("b.cif", b"data_x"),
        ("CONTCAR", POSCAR.replace(b"Mg B\n", b"")),
    ]
    query = read_query(table(structures_as_csv(files)), True, {})
    assert query.formulas.tolist() == ["Nb3Sn", "MgB2"]
    assert [problem[:11] for problem in query.left_out["problem"]] == ["It cannot b", "It names no"]
    assert table(POSCAR, name="MgB2.vasp").texts("formula") == ["MgB2"]
    assert as_table(pd.DataFrame({"c": [core.Composition("MgB2")]})).texts("c") == ["Mg1 B2"]
