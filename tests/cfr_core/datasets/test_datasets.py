import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from cfr_core import InputError
from cfr_core.datasets import CLASSICAL, PUBLIC_DATA, Duplicates, build_dataset, load_dataset, suggest_recipe
from cfr_core.datasets.downloads import RemoteFile, fetch
from cfr_core.errors import DownloadError
from cfr_core.tables import open_table


def dataset(text, **choices):
    table = open_table(text.encode())
    return build_dataset(table, suggest_recipe(table, **choices))


def test_duplicates_are_averaged_only_when_they_agree():
    text = "formula,Tc\nMgB2,38\nB4Mg2,40\nPb,7\nPb,70\nLaH10,250\nLaD10,180\n"
    averaged = dataset(text, duplicates=Duplicates.AVERAGE)
    assert dict(zip(averaged.formulas, averaged.target, strict=True)) == {
        "MgB2": 39,
        "LaH10": 250,
        "LaD10": 180,
    }
    assert averaged.left_out["line"].tolist() == [3, 4, 5]
    assert dataset(text).groups.tolist() == [0, 0, 1, 1, 2, 3]


def test_one_compound_at_two_pressures_is_two_rows_in_one_group():
    data = dataset("formula,P (kbar),Tc\nH3S,1500,203\nH3S,2000,185\n", duplicates=Duplicates.AVERAGE)
    assert data.features["P (GPa)"].tolist() == [150, 200]
    assert data.groups.tolist() == [0, 0]


def test_the_classical_preset_tests_elements_not_letters():
    data = dataset("formula,Tc\nOs,0.7\nMgO,1\nFeSe,8\nH3S,203\nNb3Sn,18\n", **CLASSICAL)
    assert data.formulas.tolist() == ["Os", "Nb3Sn"]


def test_the_bundled_set_is_whole():
    assert load_dataset().features.shape == (6184, 81)


@pytest.mark.parametrize("nominal", [False, True])
def test_every_row_of_a_messy_file_is_used_or_explained(shared_data, nominal):
    table = open_table(shared_data / "mdr_primary.csv")
    data = build_dataset(table, suggest_recipe(table, nominal=nominal))
    assert sorted([*data.lines, *data.left_out["line"]]) == list(range(2, 26_323))
    assert data.left_out["reason"].str.len().min() > 10
    assert ("Ba0.2La1.8Cu1O4-Y" in data.formulas) == nominal
    assert not any(formula.endswith("OY") for formula in data.formulas)
    assert np.isfinite(data.matrix).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("formula,Tc\nYBCO,90\n", "line 2: This is a nickname"),
        ("formula,note\nMgB2,good\n", "No column holds numbers"),
        ("formula,Tc\nMgB2,39\n", "Only 1 rows"),
        ("x,y\n" + "".join(f"{i / 2},5\n" for i in range(12)), "same in every row"),
        ("x,y\n" + "".join(f"5,{i / 2}\n" for i in range(12)), "Every feature"),
    ],
)
def test_unusable_data_gets_a_message(text, cause):
    with pytest.raises(InputError, match=cause):
        dataset(text).check_fit_for_modelling()


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A loopback server whose paths are /whole, /cut and /other."""
    monkeypatch.setenv("TC_EXPLORER_DATA", str(tmp_path))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("unique_m.csv", "H,critical_temp,material\n0,39,MgB2\n0,18,Nb3Sn\n")
    content = buffer.getvalue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write({"/whole": content, "/cut": content[:50], "/other": content[::-1]}[self.path])

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield lambda path: RemoteFile(
        "data.zip", f"http://127.0.0.1:{server.server_port}{path}", hashlib.sha256(content).hexdigest()
    )
    server.shutdown()
    server.server_close()


def test_the_uci_zip_is_downloaded_and_prepared(publisher, monkeypatch):
    progress = []
    fetch(publisher("/whole"), lambda done, total: progress.append(done / total))
    monkeypatch.setitem(PUBLIC_DATA, "uci", replace(PUBLIC_DATA["uci"], remote=publisher("/cut")))
    assert progress[-1] == 1
    assert load_dataset("uci").formulas.tolist() == ["MgB2", "Nb3Sn"]


@pytest.mark.parametrize(("path", "cause"), [("/cut", "connection broke"), ("/other", "wrong checksum")])
def test_a_bad_download_leaves_nothing_and_gives_the_manual_route(publisher, tmp_path, path, cause):
    with pytest.raises(DownloadError, match=f"{cause}.*by hand"):
        fetch(publisher(path))
    assert not list(tmp_path.iterdir())
    assert fetch(publisher("/whole")).exists()


LAB_SHEET = """Sample,formula,Tc (K),P (GPa),notes
S1,Nb3Sn,18,,
S2,TiZr,<1.8,/,arc melted
S3,Cu,no,ambient,
S4,FeSe,37,9,clamp cell
S5,Au,not SC down to 50 mK,,
S6,Nb3Sn,< 2 K,1 atm,amorphous
S7,LaH10,>300,170,
S8,H3S,203,,
S9,Pb,#DIV/0!,,
S10,Sn,n/a,,
"""


def test_bounds_and_other_columns_are_kept(tmp_path):
    (path := tmp_path / "lab.csv").write_text(LAB_SHEET)
    data = load_dataset(path, columns=("P (GPa)",), lowest_tested=1.5)
    assert (data.formulas.tolist(), data.target.tolist()) == (["Nb3Sn", "FeSe"], [18, 37])
    assert data.bounds.limits.tolist() == [1.8, 1.5, 0.05, 2]
    whole, below = data.with_bounds()
    assert below.tolist() == [False] * 2 + [True] * 4
    assert whole.groups.tolist() == [0, 1, 2, 3, 4, 0]
    assert whole.inputs["P (GPa)"].tolist() == [0, 9, 0, 0, 0, 0]
    assert whole.to_frame()["Sample"].tolist() == ["S1", "S4", "S2", "S3", "S5", "S6"]
    assert data.hover_labels.tolist() == ["Nb3Sn\nSample: S1", "FeSe\nSample: S4\nnotes: clamp cell"]
    for reason, cause in zip(
        data.left_out["reason"], [">300", "hydrogen-rich", "#DIV/0!", "n/a"], strict=True
    ):
        assert cause in reason
