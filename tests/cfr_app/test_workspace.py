import contextlib
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from driving import run_command, run_python
from hypothesis import given
from hypothesis import strategies as st

from cfr_app.report.content import Report
from cfr_app.workspace.archive import open_workspace, save_workspace
from cfr_app.workspace.models import kept_model, kept_models
from cfr_app.workspace.store import Store
from cfr_core.errors import StorageError
from cfr_core.storage import dumps, load
from cfr_core.storage.archive import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "fixtures"
WORKSPACE = (FIXTURES / "format-1.tcx").read_bytes()


def answers(model):
    rows = pd.DataFrame({"formula": ["MgB2", "LaH10", "YBa2Cu3O7"], "Pressure (GPa)": 150.0})
    return model.answer(rows, 0.8, None if model.signature.is_classifier else 30).select_dtypes("number")


def all_answers(store):
    return {slot: answers(kept_model(store, slot)) for slot in kept_models(store)}


@pytest.fixture
def store(tmp_path):
    open_workspace(store := Store(tmp_path / "visitor"), WORKSPACE)
    return store


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_files_of_every_format_open_whole(version, tmp_path):
    """``tools/build_format_fixtures.py`` wrote these. Never rebuild them: they stand for users' files."""
    open_workspace(store := Store(tmp_path), (FIXTURES / f"format-{version}.tcx").read_bytes())
    expected = {slot: old.rename(columns={"best": "value"}) for slot, old in store.get("expected").items()}
    assert set(expected) == {"spln-cfr", "hybrid", "qeg", "hydrides"}
    for slot, found in all_answers(store).items():
        np.testing.assert_allclose(found[expected[slot].columns], expected[slot], rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(
        answers(load(FIXTURES / f"format-{version}.tcmodel", "model")), expected["spln-cfr"], rtol=1e-6
    )
    assert store.get("result.study")["value"].error_table().shape == (2, 2)
    assert [len(entry.numbers()) > 0 for entry in Report.from_stored(store.get("report")).entries] == [
        True,
        True,
    ]


def test_a_new_process_gives_identical_predictions_for_every_kind_of_model(store, tmp_path):
    (tmp_path / "saved.tcx").write_bytes(save_workspace(store))
    run_python(
        "from test_workspace import *\n"
        "open_workspace(store := Store(Path('other')), Path('saved.tcx').read_bytes())\n"
        "Path('answers').write_bytes(dumps(all_answers(store), 'item'))",
        cwd=tmp_path,
    )
    reopened = load(tmp_path / "answers", "item")
    for slot, found in all_answers(store).items():
        pd.testing.assert_frame_equal(reopened[slot], found, check_exact=True)


@pytest.mark.parametrize(
    "data",
    [
        WORKSPACE[:-100],
        b"formula,Tc\n",
        dumps(1, "model"),
        dumps([1], "workspace"),
        dumps({"report": 5}, "workspace"),
    ],
    ids=range(5),
)
def test_a_bad_file_leaves_the_current_work_alone(store, data):
    before = save_workspace(store)
    with pytest.raises(StorageError):
        open_workspace(store, data)
    assert save_workspace(store) == before


@given(st.integers(0, 10**7), st.sampled_from([b"", b"0", b"null", b'"', b"-1", b"[]", b"1e99"]))
def test_an_edited_manifest_opens_or_is_refused(tmp_path_factory, position, text):
    with (
        zipfile.ZipFile(io.BytesIO(WORKSPACE)) as source,
        zipfile.ZipFile(buffer := io.BytesIO(), "w") as edited,
    ):
        for name in source.namelist():
            content = source.read(name)
            at = position % max(len(content), 1)
            edited.writestr(
                name, content[:at] + text + content[at + 1 :] if name == "manifest.json" else content
            )
    store = Store(tmp_path_factory.mktemp("visitor"))
    with contextlib.suppress(StorageError):
        open_workspace(store, buffer.getvalue())
    assert store.names() == [] or "choices" in store.names()


def test_the_report_command_builds_from_a_workspace(tmp_path):
    run_command("report", FIXTURES / "format-1.tcx", tmp_path / "r.html", tmp_path / "r.zip")
    assert "SHA-256" in (tmp_path / "r.html").read_text("utf-8")
    assert len(zipfile.ZipFile(tmp_path / "r.zip").namelist()) == 3
