"""In every upload box, a refused file is followed by a good one, which must not be lost."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cfr_core.storage import dumps
from screening import HydrideEnsemble

ALLOYS = "formula,Tc (K)\n" + "".join(f"Nb{100 - x}Ti{x},{9 + np.sin(x):.2f}\n" for x in range(2, 62, 2))
CANDIDATES = "formula\nNb91Ti9\nNb45Ti55\nNb3Sn\n"
POSCAR = "\n1\n4 0 0\n0 4 0\n0 0 4\n{} N\n1 1\nDirect\n0 0 0\n.5 .5 .5\n"


@pytest.fixture
def drop(dashboard, tmp_path):
    """``drop(label, {name: content})`` uploads a useless file and then these, and returns the page's text."""

    def upload(label, files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        box = dashboard.page.get_by_test_id("stFileUploader").filter(has_text=label)
        with dashboard.page.expect_response(re.compile("upload_file")):
            box.locator("input[type=file]").set_input_files([tmp_path / name for name in files])

    def bad_then_good(label, files):
        errors = dashboard.page.get_by_test_id("stAlertContentError")
        upload(label, {"bad.csv": "formula,P,Tc\nYBCO,1,90\n"})
        errors.first.wait_for()
        dashboard.settle(allow_errors=True)
        upload(label, files)
        errors.first.wait_for(state="detached")
        return dashboard.settle().page.locator("body").text_content().replace("\u2060", "")

    return bad_then_good


def test_the_boxes_of_a_lab_table(dashboard, drop):
    dashboard.open("data")
    assert "Remove alloys.csv" in drop("Upload a table", {"alloys.csv": ALLOYS})
    dashboard.go_to("Probability maps")
    assert "Remove mapped.csv" in drop("list of candidates", {"mapped.csv": CANDIDATES})
    dashboard.go_to("Next samples").click("Start round 1").click("Rounds")
    assert "Nb₃Ge" in drop("Read a sheet back", {"rounds.csv": "formula,Tc (K)\nNb3Ge,23\n"})
    dashboard.click("Next batch").click("Where to look").click("My list")
    assert "Remove listed.csv" in drop("Your list", {"listed.csv": CANDIDATES})


def test_the_boxes_of_predict(dashboard, drop):
    dashboard.open("predict")
    structures = {f"POSCAR_{metal}": POSCAR.format(metal) for metal in ("Nb", "Zr")}
    assert "Remove 2 structures" in drop("upload a list", structures)
    dashboard.click("Model files")
    model = (Path(__file__).parents[1] / "fixtures/format-1.tcmodel").read_bytes()
    drop("Open a saved model", {"mine.tcmodel": model})
    assert "File: mine.tcmodel" in dashboard.page.content()


def test_the_hydride_boxes(dashboard, drop):
    dashboard.open("hydride_screening").click("Data and training")
    assert "Remove mine.csv" in drop("Add your table", {"mine.csv": "formula,P,Tc\nLaH10,170,250\n"})
    formulas = [
        f"{metal}H{n}" for metal in ("La", "Y", "Ca", "Sc", "Th", "Ce", "Sr", "Mg") for n in (3, 4, 6, 10)
    ]
    ensemble = HydrideEnsemble(2).fit(formulas, np.linspace(100, 310, 32), np.tile([5.0, 60, 150, 220], 8))
    dashboard.click("Open a saved ensemble")
    assert "Screen it" in drop("Ensemble file", {"own.tcmodel": dumps(ensemble, "model")})
    # The box also takes a file after a good one.
    assert "Screen it" in drop("Ensemble file", {"own.tcmodel": dumps(ensemble, "model")})


def test_the_boxes_of_the_report(dashboard, drop, tmp_path):
    Image.new("RGB", (40, 30)).save(tmp_path / "drawn.png")
    dashboard.open("report")
    drop("Add a picture", {"Our furnace.png": (tmp_path / "drawn.png").read_bytes()})
    assert "Our furnace" in dashboard.page.content()
    dashboard.click("Workspace")
    assert "Workspace opened" in drop("Open a workspace", {"work.tcx": dumps({"studies": {}}, "workspace")})
