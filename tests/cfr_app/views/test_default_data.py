import json
import zipfile
from io import BytesIO

import pytest
from driving import assert_healthy

from cfr_app.workspace.archive import open_workspace, save_workspace
from cfr_app.workspace.store import Store
from cfr_core.storage import dumps


def as_format_1(value, kind):
    """Plain values are stored alike in both formats."""
    with zipfile.ZipFile(BytesIO(dumps(value, kind))) as new, zipfile.ZipFile(old := BytesIO(), "w") as file:
        file.writestr("manifest.json", json.dumps(json.loads(new.read("manifest.json")) | {"version": 1}))
    return old.getvalue()


@pytest.fixture
def store(tmp_path, monkeypatch):
    store = Store(tmp_path / "visitor")
    monkeypatch.setattr("cfr_app.ui.visitor.Store", lambda _: store)
    return store


def chosen(open_page):
    return open_page("data").selectbox("data.source").value


def test_new_work_is_on_the_literature_also_after_a_round_trip(open_page, store):
    store.choose({"large_type": True})
    open_workspace(store, save_workspace(store))
    assert chosen(open_page) == "literature"


def test_an_old_workspace_that_chose_no_data_opens_on_the_bundled_table(open_page, store):
    open_workspace(store, as_format_1({"choices": {"fit.depth": 2}}, "workspace"))
    assert chosen(open_page) == "bundled" and store.choice("fit.depth") == 2


def test_an_old_folder_stays_on_the_bundled_table_whichever_page_opens_first(open_page, store):
    store.work.mkdir(parents=True)
    (store.work / "choices.item").write_bytes(as_format_1({"fit.depth": 2}, "item"))
    open_page("report").toggle("large_type").set_value(True).run()
    assert chosen(open_page) == "bundled" and store.choice("fit.depth") == 2


def test_the_literatures_exclusions_are_listed_with_their_reasons(open_page):
    app = assert_healthy(open_page("data").segmented_control("data.section").set_value("Rows left out").run())
    assert "under pressure" in app.dataframe[1].value.set_index("Formula").loc["CsI", "Reason"]


def test_filters_and_added_literature_rows(open_page):
    app = open_page("data")
    system = next(box for box in app.text_input if box.label == "Chemical system")
    assert 10 < int(system.set_value("Nb-Ti").run().metric[0].value) < 200
    app.file_uploader[0].set_value(("lab.csv", b"formula,Tc\nNb,9.1\nNbTi,9.5\n", "text/csv")).run()
    next(toggle for toggle in app.toggle if toggle.label == "Add literature rows").set_value(True).run()
    assert int(assert_healthy(app).metric[0].value) > 10
    assert any("scores are for your own rows" in caption.value for caption in app.caption)
