from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from driving import assert_healthy

from cfr_app.ui.page import PAGES
from cfr_core import SplineCFR
from cfr_core.datasets import PUBLIC_DATA


def go(app, name):
    return assert_healthy(app.switch_page(f"pages/{name}.py").run())


def upload(app, content, name="table.csv"):
    return app.file_uploader[0].set_value((name, content, "text/csv")).run()


def visit_every_section(app):
    for position in range(len([group for group in app.segmented_control if group.label == "Section"])):
        key = [group.key for group in app.segmented_control if group.label == "Section"][
            position : position + 1
        ]
        for section in app.segmented_control(key[0]).options if key else ():
            assert_healthy(app.segmented_control(key[0]).set_value(section).run())
        if key:
            app.segmented_control(key[0]).set_value(app.segmented_control(key[0]).options[0]).run()


@pytest.mark.parametrize("name", PAGES)
def test_every_page_opens_on_a_figure(open_page, name):
    assert open_page(name).get("plotly_chart")


@pytest.mark.parametrize("name", ["data", "fit", "extrapolation", "predict", "report"])
def test_every_section_draws(open_page, name):
    visit_every_section(open_page(name))


def test_a_table_about_something_else_serves_every_page(open_page):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"**cement**": rng.random(120), "<b>age</b>": rng.random(120)})
    app = assert_healthy(
        upload(open_page("data"), frame.assign(strength=frame.sum(axis=1)).to_csv().encode())
    )
    assert app.metric[0].value == "120"
    for name in ("fit", "probability_maps", "extrapolation"):
        go(app, name)
    visit_every_section(go(app, "fit"))
    assert_healthy(go(app, "predict").selectbox("predict.model").set_value("spln-cfr").run())
    assert app.dataframe[0].value["Predicted strength"][0] == pytest.approx(frame.median().sum(), abs=0.01)


def test_a_bad_upload_is_explained_and_loses_nothing(open_page):
    app = upload(open_page("data"), b"formula,Tc\nMgB2,39\nPb,7.2\nYBa2Cu3O7-x,92\n")
    upload(app, b"\x89PNG\r\n\x1a\n\0\0\0", "picture.png")
    assert "not text" in app.error[0].value
    assert [metric.value for metric in app.metric[:2]] == ["2", "1"]
    nominal = next(toggle for toggle in app.toggle if "nominal" in toggle.label)
    assert nominal.set_value(True).run().metric[0].value == "3"
    assert "Only 3 rows" in app.switch_page("pages/fit.py").run().error[0].value


def test_choices_survive_a_page_change_and_plot_options_never_refit(open_page, monkeypatch):
    app = open_page("fit").slider("fit.depth").set_value(2).run()
    error = app.metric[0].value

    monkeypatch.setattr(SplineCFR, "fit", lambda *_: pytest.fail("refitted"))
    go(go(app, "data"), "fit")
    assert_healthy(app.toggle("large_type").set_value(True).run())
    assert_healthy(app.segmented_control("fit.section").set_value("Feature effects").run())
    assert (app.slider("fit.depth").value, app.metric[0].value) == (2, error)


def test_the_classical_preset_filters_the_data_everywhere(open_page):
    app = open_page("data")
    rows = next(button for button in app.button if "Classical" in button.label).click().run().metric[0].value
    assert rows == r"5\,773"
    assert any(f"{rows} rows" in caption.value for caption in go(app, "fit").caption)


def test_offline_downloads_give_the_manual_route(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("TC_EXPLORER_DATA", str(tmp_path))
    data = PUBLIC_DATA["supercon"]
    monkeypatch.setitem(
        PUBLIC_DATA, "supercon", replace(data, remote=replace(data.remote, url="http://127.0.0.1:1/a"))
    )
    app = open_page("data").selectbox("data.source").set_value("supercon").run()
    next(button for button in app.button if "Download" in button.label).click().run()
    assert "by hand" in app.error[0].value
    assert app.metric[0].value == r"14\,605"


def test_a_full_disk_is_explained_and_loses_nothing(open_page, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    app = upload(open_page("data"), b"formula,Tc\nMgB2,39\nPb,7.2\n")
    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", refuse)
        assert "disk is full" in upload(app, b"formula,Tc\nSn,3.7\n").sidebar.warning[0].value
    assert (assert_healthy(app.run()).metric[0].value, len(app.sidebar.warning)) == ("1", 0)
