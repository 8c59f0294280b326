"""Fixtures for every test folder. What is missing skips its tests, or in CI fails them."""

import os
import shutil
from pathlib import Path

import pytest
from driving import ROOT, Dashboard, Server, assert_healthy, loopback_browser
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

NAMED_DATA = os.environ.get("TC_EXPLORER_DATA")
SHARED_DATA = Path(NAMED_DATA or ROOT.parent / "shared/data").resolve()


def need(thing, reason):
    if not thing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return thing


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """No test touches the user's own work."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TC_EXPLORER_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("TC_EXPLORER_DATA", str(SHARED_DATA))
        patch.setenv("TC_EXPLORER_NO_WARM_UP", "1")
        yield


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED_DATA.exists() or NAMED_DATA):
        pytest.skip("this machine has no public test data; set TC_EXPLORER_DATA")
    need((SHARED_DATA / "mdr_primary.csv").exists(), f"the test data in {SHARED_DATA} are incomplete")
    return SHARED_DATA


@pytest.fixture(scope="session")
def chromium():
    return need(shutil.which("chromium") or shutil.which("google-chrome"), "needs Chromium on PATH")


@pytest.fixture(scope="session")
def browser(chromium):
    with loopback_browser(chromium) as launched:
        yield launched


@pytest.fixture(scope="session")
def server(private_folders):
    with Server() as running:
        yield running


@pytest.fixture
def dashboard(browser, server):
    """A new visitor in Chromium."""
    with Dashboard(browser, server.url) as visitor:
        yield visitor


@pytest.fixture
def open_page():
    """``open_page("fit")`` runs a page under AppTest as a new visitor."""
    from streamlit.testing.v1 import AppTest

    def opened(name):
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        return assert_healthy(app.switch_page(f"pages/{name}.py").run())

    return opened


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, memory_limit=0
    ) as local:
        yield local
