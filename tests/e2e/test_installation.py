"""The wheel, built from a git URL and run from another folder, with nothing of the checkout in reach."""

import os
import subprocess
import sys
import zipfile

import pytest
from conftest import need
from driving import ROOT, Dashboard, Server

from cfr_app.ui.page import PAGES


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    need((ROOT / ".git").exists(), "needs a git checkout")
    folder = tmp_path_factory.mktemp("wheel")
    pip = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, "-w", folder, f"git+{ROOT.as_uri()}"], check=True)
    (path,) = folder.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", folder / "site", path], check=True)
    return path


def test_the_wheel_adds_three_import_names(wheel):
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"cfr_app", "cfr_core", "screening"}


def test_the_installed_wheel_serves_every_page_and_command_and_is_never_written_to(wheel, browser, tmp_path):
    site = wheel.parent / "site"
    installed = {path: path.stat().st_mtime_ns for path in site.rglob("*")}
    # CI names an environment that holds requirements.txt alone, which shows that the list is complete.
    python = os.environ.get("TC_EXPLORER_CLEAN_PYTHON", sys.executable)
    command = [python, str(site / "bin/tc-explorer")]
    environment = {"PYTHONPATH": str(site), "TC_EXPLORER_DATA": str(tmp_path / "no-data")}

    def run(*arguments):
        return subprocess.check_output(arguments, cwd=tmp_path, env=os.environ | environment, text=True)

    assert run(python, "-c", "import cfr_app.locations as l; print(l.SITE)").startswith(str(site))
    with Server(command, tmp_path, **environment) as server, Dashboard(browser, server.url) as visitor:
        visitor.open()
        for title, _ in PAGES.values():
            assert visitor.go_to(title).plots(), title
        assert visitor.outside_requests == []
    assert "RMSE" in run(*command, "fit", "bundled", "--depth", "1")
    assert "Linear" in run(*command, "compare", "bundled", "--model", "linear", "--runs", "1")
    assert "AUC" in run(*command, "qeg", "bundled")
    assert "Ca" in run(*command, "screen", "--elements", "Ca,Y,La")
    assert "MgB2" in run(*command, "predict", "MgB2")
    run(*command, "report", ROOT / "tests/fixtures/format-1.tcx", "report.html")
    assert (tmp_path / "report.html").exists()
    assert {path: path.stat().st_mtime_ns for path in site.rglob("*")} == installed
