import numpy as np
import pandas as pd
import pytest
from driving import ROOT, assert_healthy

from cfr_app.ui.background import Outcome
from cfr_app.workspace.archive import open_workspace
from cfr_app.workspace.store import Store
from cfr_core.parallel import Runner

TABLE = pd.DataFrame(np.random.default_rng(0).random((200, 2)), columns=["a", "b"]).eval("target = a + b * b")


def text(app):
    return " ".join(item.value for kind in ("info", "warning", "caption") for item in getattr(app, kind))


@pytest.fixture
def with_table(open_page):
    app = open_page("data")
    app.file_uploader[0].set_value(("lab.csv", TABLE.to_csv(index=False).encode(), "text/csv")).run()
    return app


def test_the_page_opens_on_the_literatures_own_study(open_page):
    app = open_page("extrapolation")
    assert "Saved study: Literature" in text(app).replace("\\", "") and "missed" in text(app)
    assert "Fe–As compound" in app.dataframe[0].value["Family"].tolist()


def test_every_saved_study_draws_every_section(open_page):
    app = (
        open_page("extrapolation")
        .segmented_control("study.shown")
        .set_value("Saved and earlier studies")
        .run()
    )
    titles = app.selectbox("study.other").options
    for title in (titles[0], titles[1], titles[-1]):
        app.selectbox("study.other").set_value(title).run()
        for section in app.segmented_control("study.section").options:
            assert_healthy(app.segmented_control("study.section").set_value(section).run())


def test_another_tables_result_is_never_shown_under_the_users_file(with_table):
    app = assert_healthy(with_table.switch_page("pages/extrapolation.py").run())
    assert "No finished study" in text(app) and not app.get("plotly_chart")
    assert not any(word in text(app) for word in ("UCI", "Stale", "Partial"))


def test_the_first_releases_study_is_shown_with_its_data(open_page, tmp_path, monkeypatch):
    open_workspace(store := Store(tmp_path), (ROOT / "tests/fixtures/format-1.tcx").read_bytes())
    monkeypatch.setattr("cfr_app.ui.visitor.Store", lambda _: store)
    app = open_page("extrapolation")
    assert "Your study" in text(app) and app.get("plotly_chart") and "Stale" not in text(app)


def test_each_study_is_kept_and_ranked_only_with_its_own_kind(with_table, monkeypatch):
    def at_once(slot, function, arguments, **_):
        settings = arguments["settings"]
        return Outcome(function(**arguments, runner=Runner(workers=1)), repr(settings))

    app = with_table.switch_page("pages/extrapolation.py").run()
    app.multiselect("study.quick.models").set_value(["linear", "nearest"]).run()
    monkeypatch.setattr("cfr_app.views.extrapolation.studies.background", at_once)
    app.segmented_control("study.shown").run().segmented_control("study.section").set_value(
        "Across data sets"
    )
    high = app.run().multiselect("study.sets.out-of-domain.highest").options
    low = app.toggle("study.quick.low").set_value(True).run().multiselect("study.sets.out-of-domain.lowest")
    assert len(low.options) == 1 and low.options[0] not in high and high[0].startswith("lab.csv")
    app.segmented_control("study.shown").set_value("Saved and earlier studies").run()
    assert sum(title.startswith("lab.csv") for title in app.selectbox("study.other").options) == 2
