"""A visitor's work under a full disk, passing errors, damage and a killed server."""

import errno
import os
import threading
from datetime import datetime
from pathlib import Path

import pytest
from driving import assert_healthy

from cfr_app.ui.visitor import COOKIE
from cfr_app.workspace import keys
from cfr_app.workspace.archive import open_workspace, save_workspace
from cfr_app.workspace.earlier import earlier_work, restore, take_over, tidy
from cfr_app.workspace.models import keep_model, kept_model, kept_models
from cfr_app.workspace.store import Store
from cfr_core.errors import StorageError
from cfr_core.storage import codec, dumps, loads


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "visitors/one")
    store.put("table.upload", "my rows")
    store.choose({"depth": 3})
    return store


def failing(number):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    return fail


def fill_the_disk(patch):
    patch.setattr(Path, "write_bytes", failing(errno.ENOSPC))


def workspace_tab(open_page):
    app = open_page("report")
    assert_healthy(app.segmented_control("report.section").set_value("Workspace").run())
    return app, Store(keys.folder_of(app.session_state[COOKIE]))


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_a_full_disk_keeps_changes_in_memory_and_in_the_saved_workspace(store, monkeypatch):
    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        store.choose({"depth": 4})
        store.put("report", "new")
        saved = loads(save_workspace(store), "workspace")
        assert saved == {"table.upload": "my rows", "choices": {"depth": 4}, "report": "new"}
        with pytest.raises(StorageError, match="No space"):
            store.flush()
    store.flush()
    assert loads((store.work / "choices.item").read_bytes(), "item") == {"depth": 4}


def test_the_workspace_tab_works_on_a_full_disk(open_page, monkeypatch):
    fill_the_disk(monkeypatch)
    app, store = workspace_tab(open_page)
    assert "disk is full" in app.sidebar.warning[0].value
    assert [button.proto.label for button in app.get("download_button")] == ["Save workspace"]
    (store.pieces / "code").mkdir(parents=True)
    assert_healthy(press(app, "Clear the cache"))
    assert not store.pieces.exists()
    assert "deleted" in press(app, "Yes, delete it all").success[0].value


@pytest.mark.parametrize(("owner", "name"), [(Path, "open"), (codec, "_instance")])
def test_a_passing_read_error_leaves_the_item_in_place(store, monkeypatch, owner, name):
    from cfr_core import SplineCFR

    store.put("model.a", SplineCFR(depth=2))
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, failing(errno.EMFILE))
        with pytest.raises(StorageError, match=r"Model: a.* unchanged.*Too many open files"):
            store.get("model.a")
    assert (store.get("model.a").depth, store.damaged()) == (2, [])


def test_a_damaged_item_is_set_aside_and_the_rest_stays(store):
    (store.work / "table.upload.item").write_bytes(b"noise")
    with pytest.raises(StorageError, match=r"Table: upload.* set aside"):
        store.get("table.upload")
    assert (store.get("table.upload"), store.choice("depth"), store.damaged()) == (None, 3, ["table.upload"])
    store.put("table.upload", "again")
    assert store.damaged() == []


def test_the_workspace_tab_names_a_damaged_item_and_saves_the_rest(open_page):
    app, store = workspace_tab(open_page)
    store.put("studies", {})
    (store.work / "model.mine.item").write_bytes(b"noise")
    assert "mine" in assert_healthy(app.run()).main.warning[0].value
    assert set(loads(save_workspace(store), "workspace")) == {"choices", "studies"}
    assert "also after a table is removed" in " ".join(caption.value for caption in app.caption)


def models_of(store):
    return {label: kept_model(store, slot) for slot, label in kept_models(store).items()}


def test_a_fit_replaces_only_a_model_of_the_same_data(store):
    keep_model(store, "fit", "Fit: mine.csv", "first", "1")
    keep_model(store, "fit", "Fit: mine.csv", "second", "2")
    keep_model(store, "fit", "Fit: bundled", "fallback", "3")
    assert models_of(store) == {"Fit: mine.csv": "second", "Fit: bundled": "fallback"}
    keep_model(store, "fit", "Fit: mine.csv", "third", "4")
    assert models_of(store) == {"Fit: mine.csv": "third", "Fit: bundled": "fallback"}
    assert kept_model(store, "fit") == "third"


def test_models_outlive_their_version_and_the_loss_of_their_labels(store):
    store.put("model.fit", "old")
    store.choose({"models": {"fit": {"label": "Fit: mine.csv", "key": "0"}}})
    keep_model(store, "fit", "Fit: mine.csv", "new", "1")
    assert models_of(store) == {"Fit: mine.csv (version 0.1.0)": "old", "Fit: mine.csv": "new"}
    store.delete("choices")
    keep_model(store, "fit", "Fit: bundled", "fallback", "2")
    assert sorted(models_of(store).values()) == ["fallback", "new", "old"]


def test_opening_workspaces_can_be_undone(store):
    for rows in ("second", "third"):
        open_workspace(store, dumps({"table.upload": rows}, "workspace"))
    assert [work.get("table.upload") for work in earlier_work(store).values()] == ["second", "my rows"]
    restore(store, list(earlier_work(store).values())[-1])
    assert (store.get("table.upload"), store.choice("depth")) == ("my rows", 3)
    assert [work.get("table.upload") for work in earlier_work(store).values()] == ["third", "second"]


@pytest.mark.parametrize("between_the_renames", [False, True])
def test_a_killed_opening_leaves_the_work_and_no_hidden_folder(store, between_the_renames):
    Store(store.folder / ".opening").put("table.upload", "half opened")
    (store.folder / f".{'a' * 32}").mkdir()
    if between_the_renames:
        (shelf := store.folder / f"earlier/{datetime.now():%Y-%m-%d_%H-%M-%S-%f}").mkdir(parents=True)
        store.work.replace(shelf / "work")
    tidy(store)
    assert (store.get("table.upload"), list(store.folder.glob(".*"))) == ("my rows", [])


def test_taking_over_a_browsers_work_loses_neither(store, tmp_path):
    owner, other = Store(tmp_path / "visitors/owner"), Store(tmp_path / "visitors/two")
    other.put("table.upload", "from localhost")
    take_over(owner, store)
    take_over(owner, other)
    assert owner.get("table.upload") == "my rows"
    assert [work.get("table.upload") for work in earlier_work(owner).values()] == ["from localhost"]


def test_a_link_takes_only_the_owners_key_or_an_unused_ticket(tmp_path, monkeypatch):
    monkeypatch.setenv("TC_EXPLORER_HOME", str(tmp_path))
    key, ticket = keys.ensure_owner_key(), keys.new_ticket()
    assert keys.ensure_owner_key() == key
    tried = [key, ticket, ticket, keys.new_key(), "", "é" * 32]
    assert list(map(keys.key_from_link, tried)) == [key, key, None, None, None, None]
    assert os.name == "nt" or (tmp_path / "key").stat().st_mode & 0o777 == 0o600


def test_a_visitor_recovers_their_work_with_their_key(open_page):
    first, store = workspace_tab(open_page)
    store.put("studies", {})
    app, _ = workspace_tab(open_page)
    app.text_input[0].set_value(keys.new_key())
    assert "No work is stored" in press(app, "Use this key").error[0].value
    app.text_input[0].set_value(f" {first.code[0].value} ")
    assert "Studies" in assert_healthy(press(app, "Use this key")).dataframe[0].value["Item"].tolist()


def test_a_file_that_a_reader_holds_open_is_replaced_once_it_lets_go(store, monkeypatch):
    """Windows' rule, acted out."""
    replace, closed = Path.replace, threading.Event()

    def unless_open(source, target):
        if not closed.is_set():
            threading.Timer(0.05, closed.set).start()
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unless_open)
    store.write("table.upload", "newer")
    assert store.get("table.upload") == "newer"
