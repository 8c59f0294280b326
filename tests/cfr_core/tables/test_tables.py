import contextlib
import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfr_core import TableError, read_table
from cfr_core.errors import TableWarning
from cfr_core.tables import guess_roles, open_table, to_csv

CLEAN = "formula,Tc (K)\nMgB2,39.5\nNaN,1.25\nNb3Sn,18\nLaH10,250\n"
EXPECTED = {"formula": ["MgB2", "NaN", "Nb3Sn", "LaH10"], "Tc (K)": [39.5, 1.25, 18, 250]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


ROWS = [list(EXPECTED), *zip(*EXPECTED.values(), strict=True)]
SAVED_AS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "european": EUROPEAN.encode(),
    "excel hint": b"sep=;\n" + EUROPEAN.encode(),
    "title": b"Samples, March\n\n" + CLEAN.encode(),
    "padded title": b"Samples;\n;\n" + EUROPEAN.encode(),
    "comment": b"# exported\n" + CLEAN.encode(),
    "gaps": CLEAN.replace(",", ",,").replace("\n", ",\n,,,\n").encode(),
    "spaces around": CLEAN.replace(",", " ,  ").encode(),
    "spaces between": CLEAN.replace(",", "   ").encode(),
    "spaces and decimal commas": EUROPEAN.replace(";", " ").encode(),
    "quoted": b'"formula","Tc (K)"\n"MgB2","39,5"\n"NaN","1,25"\n"Nb3Sn","18"\n"LaH10","250"\n',
    "unit row": CLEAN.replace("Tc (K)", "Tc\n,K").encode(),
    "units in cells": CLEAN.replace("39.5", "39.5 K").replace("1.25", "1250 mK").encode(),
    "full-width digits": CLEAN.replace("39.5", "３９．５").encode(),
    "fenced": f"```csv\n{CLEAN}```\n".encode(),
    "markdown": "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.splitlines())
    .replace("\n", "\n|---|--:|\n", 1)
    .encode(),
    "xlsx": workbook(notes=[["see next sheet"]], data=[["Title"], [], *ROWS]),
    "parquet": pd.DataFrame(EXPECTED).to_parquet(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(form, tmp_path):
    (path := tmp_path / "table").write_bytes(SAVED_AS[form])
    assert read_table(path).to_dict("list") == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Température (°C)"),
        ("cp1251", "Критическая температура"),
        ("utf-8", "临界温度"),
        ("utf-8", "λ"),
    ],
)
def test_code_pages(encoding, name):
    table = open_table(f"formula;{name}\nMgB2;39\nNb3Sn;18\n".encode(encoding))
    assert list(table.cells.columns) == ["formula", name]


def test_a_windows_hydrate_dot_survives():
    table = open_table("formula,Tc\nNa0.35CoO2·1.3H2O,4.7\nMgB2,39\n".encode("cp1252"))
    assert table.texts("formula")[0] == "Na0.35CoO2·1.3H2O"


def column(*cells, header="Tc", **keywords):
    text = f"id;{header}\n" + "".join(f"a;{cell}\n" for cell in cells)
    return open_table(text.encode(), **keywords).numbers(header)


def test_doubtful_cells_are_listed_and_never_guessed():
    read = column("39", "<1.8", "90-92", "n/a", "inf", "7 GPa", "−2.5", "39(2)", "1e2")
    np.testing.assert_array_equal(read.values, [39, *[np.nan] * 5, -2.5, 39, 100])
    assert [reason.split()[-1] for reason in read.problems.values()] == [
        "value",
        "value",
        "empty",
        "infinite",
        "header",
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("1,234", "2,5"), [1.234, 2.5]),
        (("1,234", "2.5"), [np.nan, 2.5]),
        (("1,234", "12,345"), [np.nan, np.nan]),
        (("1,234", "1,234.5"), [1234, 1234.5]),
        (("1.234", "1.234,5"), [1234, 1234.5]),
        (("1.234", "2,5"), [np.nan, 2.5]),
        (("1 234,5", "1.2.3"), [1234.5, np.nan]),
    ],
)
def test_thousands_separators(cells, expected):
    np.testing.assert_array_equal(column(*cells).values, expected)


def test_the_chosen_decimal_mark_settles_it():
    assert column("1,234", "5", decimal=",").values[0] == 1.234
    assert column("1,234", "5", decimal=".").values[0] == 1234


def test_pressures_are_converted_or_listed():
    np.testing.assert_allclose(column("1500", "2 Mbar", header="P [kbar]").in_base_unit().values, [150, 200])
    assert list(column("100", "150 kbar", header="P").problems) == [1]


def test_read_table_reports_what_it_could_not_read(tmp_path):
    (path := tmp_path / "t.csv").write_text("formula,Tc\nMgB2,39\nPb,<1.8\nNb,9,2\nSn,3.7\nAl,1.2\n")
    with pytest.warns(TableWarning, match="2 cells or rows"):
        table = read_table(path)
    assert table["Tc"].dtype == float
    assert sorted(problem[:6] for problem in table.attrs["unread"]) == ["Line 3", "Line 4"]


def test_names_are_made_unique_and_a_missing_header_loses_no_row():
    assert list(open_table(b"x,x,\n1,2,3\n").cells.columns) == ["x", "x #2", "column 3"]
    assert open_table(b"MgB2,39\nNb3Sn,18\n").cells.shape == (2, 2)
    assert open_table(b"Mg B2\n(La,Y)H10\nNb3Sn\nPb\n").cells.shape == (4, 1)
    assert open_table(b"formula,Tc\nMgB2,\nNb3Sn,18\nPb,7\n").cells.shape == (3, 2)
    assert list(open_table(b"formula,300,400,Tc\nMgB2,1,2,3\nPb,4,5,6\n").cells.columns) == [
        "formula",
        "300",
        "400",
        "Tc",
    ]


def test_roles_skip_ids_and_copies_of_the_target():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"sample id": rng.permutation(20), "a": rng.random(20), "Tc": rng.random(20)})
    frame = frame.assign(celsius=frame["Tc"] - 273.15, log_Tc=np.log(frame["Tc"] + 1))
    roles = guess_roles(open_table(frame.to_csv().encode()))
    assert (roles.formula, roles.target, roles.features) == (None, "Tc", ("a",))


def test_a_total_row_is_no_measurement_and_an_empty_target_is_not_replaced():
    assert list(open_table(b"batch,x,y\nA,1,2\nB,3,4\nTotal,4,6\n").misfits) == [4]
    assert guess_roles(open_table(b"a,b,Tc\n5,2,\n3,4,\n")).target == "Tc"


def test_a_real_hydride_table(shared_data):
    roles = guess_roles(open_table(shared_data / "hydrides/tc.csv"))
    assert (roles.formula, roles.target, roles.pressure) == ("formula", "Tc [K]", "P [GPa]")


def zip_bomb():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(201 * 2**20))
    return buffer.getvalue()


def scattered_cells():
    book = openpyxl.Workbook()
    for row in range(1, 30):
        book.active.cell(row * 900, row * 45, 1)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"formula,Tc (K)\n", "no rows"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not text"),
        (lambda: SAVED_AS["xlsx"][:900], "damaged"),
        (lambda: SAVED_AS["parquet"][:200], "damaged"),
        (lambda: b"formula,Tc\nMgB2,39,5\nPb,7,2\nSn,3,7\n", "decimal commas"),
        (lambda: b'formula,Tc\nPb,7\n"MgB2,39\nNb,9\nSn,4\n', "line 3 is never closed"),
        (lambda: b"a,b\n" + b"1,2\n" * 500_001, "500,000 rows"),
        (lambda: b"a," * 2000 + b"z\n" + b"1," * 2000 + b"1\n", "2,001 columns"),
        (lambda: bytes(200 * 2**20 + 1), "limit is 200 MB"),
        (zip_bomb, "once unpacked"),
        (scattered_cells, "reaches to cell AXE26100"),
        (
            lambda: pd.DataFrame({"a": pd.Categorical(["x" * 10**6]).take([0] * 300)}).to_parquet(),
            "once unpacked",
        ),
    ],
)
def test_refusals_name_the_cause(make, cause):
    with pytest.raises(TableError, match=cause):
        open_table(make())


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_separator_setting_exposes_a_formula(delimiter):
    cells = ["ok;=1+1", "ok; @x", 'a;"=1"', "＝1+1", "two\n=1+1", "a\t+cmd", "\t=1", " =1"]
    exported = to_csv(pd.DataFrame({"a": "x", "b;=1": cells, "c": cells})).decode("utf-8-sig")
    read = [cell for row in csv.reader(io.StringIO(exported), delimiter=delimiter) for cell in row]
    assert len(read) > len(cells)
    assert not [cell for cell in read if cell.strip(' "\t').startswith(tuple("=+-@＝"))]


@given(st.lists(st.tuples(st.text('a₂ ,"\n').map("x{}".format), st.floats(), st.booleans()), max_size=6))
def test_an_export_reads_back_cell_for_cell(rows):
    frame = pd.DataFrame(rows, columns=['name, "long"', "value", "flag"])
    header, *read = csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"), newline=""))
    assert header == list(frame)
    np.testing.assert_equal(
        [(name, float(value or "nan"), flag == "True") for name, value, flag in read], rows
    )


def test_exported_text_cannot_run_in_a_spreadsheet():
    exported = to_csv(pd.DataFrame({"=name": ["=1+1", "@SUM(A1)", "-3.5", "MgB₂"], "n": [-1, 2, 3, 4]}))
    assert exported.decode("utf-8-sig").split() == ["'=name,n", "'=1+1,-1", "'@SUM(A1),2", "-3.5,3", "MgB₂,4"]


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=8), st.sampled_from([",.", ";,", "\t.", "\t,"]))
def test_numbers_come_back_exactly_or_are_listed(numbers, marks):
    separator, decimal = marks
    text = f"name{separator}value\n" + "".join(
        f"MgB2{separator}{str(n).replace('.', decimal)}\n" for n in numbers
    )
    read = open_table(text.encode()).numbers("value")
    assert all(
        value == numbers[i] or "choose the decimal mark" in read.problems[i]
        for i, value in enumerate(read.values)
    )


@settings(max_examples=300)
@given(
    st.sampled_from(sorted(SAVED_AS)),
    st.integers(0, 10**6),
    st.integers(0, 12),
    st.binary(max_size=3) | st.text(',;"\n\t .1a#', max_size=6).map(str.encode),
)
def test_damaged_files_are_read_or_refused(form, position, removed, inserted):
    data = SAVED_AS[form]
    position %= len(data)
    with contextlib.suppress(TableError):
        table = open_table(data[:position] + inserted + data[position + removed :])
        guess_roles(table)
        for name in table.numeric_columns:
            read = table.numbers(name)
            assert set(np.flatnonzero(~np.isfinite(read.values))) == set(read.problems)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("id,formula,Tc,year\n1,Cu,n/a,1990\n2,MgB2,39,2001\n3,Pb,7,1913", "id|formula|Tc|year", 3),
        ("name,T (mK),ref\nAu,none,a\nW,15,b\nIr,110,c", "name|T (mK)|ref", 3),
        ("formula,Tc\nCu,not SC\nPb,7\nSn,3.7", "formula|Tc", 3),
        ("formula\nNb\nPb\nSn\nMgB2", "formula", 4),
        ("YBCO\nLa2-xSrxCuO4\nWC\nMgB2", "column 1", 4),
        ("Tc data, March\nformula,Tc\nPb,7\nSn,3.7", "formula|Tc", 2),
        ("formula,Tc,P,a\n,K,kbar,Å\nMgB2,39,150,3.1\nPb,7,0,4.9", "formula|Tc (K)|P (kbar)|a (Å)", 2),
        ("formula,Tc,a\n-,mK,Å\nW,15,3.1\nIr,110,3.8", "formula|Tc (mK)|a (Å)", 2),
    ],
)
def test_no_data_row_is_taken_for_the_header(text, names, rows):
    cells = open_table(text.encode()).cells
    assert ("|".join(cells.columns), len(cells)) == (names, rows)


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        *[(name, "mK") for name in ("Tc (mk)", "Tc (mK) onset", "Tc(mK)*", "Tc_mK_onset")],
        *[(name, "°C") for name in ("Tc (Celsius)", "Tc (deg. C)", "Tc (oC)", "Tc_C")],
        *[(name, "K") for name in ("Tc", "T_C", "Tc (onset)", "critical_temp")],
        ("Tc (meV)", "meV"),
        ("TC (W/mK)", "W/mK"),
        ("Tc/Tc0", ""),
        ("P (kbar) applied", "kbar"),
    ],
)
def test_units_in_headers(header, unit):
    assert column("1", "2", header=header).unit == unit


def test_a_tc_column_of_mostly_words_stays_the_target():
    assert (
        guess_roles(open_table(b"formula,Tc,year\nPb,7,1913\nCu,no,1990\nAg,no,1991\nAu,no,1992")).target
        == "Tc"
    )
