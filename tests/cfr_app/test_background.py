"""The panel of a background job, with the worker replaced by notes that the test writes."""

import itertools

import pytest
from streamlit.testing.v1 import AppTest

from cfr_app.jobs import Job, JobState
from cfr_app.ui import background
from cfr_app.ui.visitor import COOKIE
from cfr_app.workspace.keys import folder_of, new_key
from cfr_app.workspace.store import Store
from cfr_core import __version__


def panel():
    import streamlit as st
    from slow_work import squares

    from cfr_app.ui.background import background

    state = st.session_state
    arguments = {"folder": "", "count": state.get("count", 2)}
    state["outcome"] = background("sum", squares, arguments, button="Run", **state["options"])


@pytest.fixture
def started(monkeypatch):
    calls = []
    monkeypatch.setattr(Job, "start", lambda *arguments, **_: calls.append(arguments))
    return calls


def app_with(result, **options):
    app = AppTest.from_function(panel, default_timeout=60)
    app.session_state[COOKIE], app.session_state["options"] = new_key(), options
    Store(folder_of(app.session_state[COOKIE])).put("result.sum", result)
    return app


@pytest.mark.parametrize("auto", [False, True])
def test_a_result_of_the_first_release_is_shown_with_its_version_and_kept(started, auto):
    app = app_with({"key": "a key of format 1", "value": [7]}, auto=auto).run()
    outcome = app.session_state["outcome"]
    assert (outcome.value, outcome.stale, outcome.made_by) == ([7], False, "0.1.0")
    assert "0.1.0" in app.info[0].value.replace("\\", "")
    app.session_state["count"] = 3
    assert app.run().session_state["outcome"].stale == auto
    assert started == []
    app.button("sum.start").click().run()
    assert len(started) == 1


def test_an_older_result_for_other_data_is_stale_but_kept(started):
    app = app_with({"key": "old", "value": [7]}, auto=True, suits=lambda value: len(value) == 2).run()
    assert (app.session_state["outcome"].stale, started) == (True, [])


def test_this_versions_result_for_other_inputs_is_stale_and_redone(started):
    app = app_with({"key": "other", "value": [7], "made_by": __version__}, auto=True).run()
    assert (app.session_state["outcome"].stale, len(started), len(app.info)) == (True, 1, 0)


def test_cancel_is_heard_when_it_meets_a_redraw_and_keeps_the_finished_result(monkeypatch):
    state = [JobState.RUNNING]
    monkeypatch.setattr(Job, "state", property(lambda _: state[-1]))
    monkeypatch.setattr(Job, "cancel", lambda _: state.append(JobState.CANCELLED))
    monkeypatch.setattr(Job, "partial", lambda _: [0])
    app = app_with({"key": "other", "value": [7], "made_by": __version__}).run()
    assert app.session_state["outcome"].partial
    versions = itertools.chain([1], itertools.repeat(2))
    monkeypatch.setattr(Job, "partial_version", property(lambda _: next(versions)))
    monkeypatch.setattr(background, "_PARTIAL_SECONDS", -1)
    app.button("sum.cancel").click().run()
    assert (state[-1], app.session_state["outcome"].value) == (JobState.CANCELLED, [7])
