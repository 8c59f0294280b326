import io

import pandas as pd
import pytest
import typer
from driving import assert_healthy, run_command, wait_until
from qeg_tables import concrete_frame
from typer.testing import CliRunner

from cfr_app.cli.options import spread_groups
from cfr_app.cli.qeg import qeg
from cfr_app.views.probability_maps.paper import EXAMPLE
from cfr_core.storage import load


def pick(app, key, value):
    widget = next(widget for widget in [*app.segmented_control, *app.selectbox] if widget.key == key)
    return assert_healthy(widget.set_value(value).run())


def headings(app):
    return [heading.value.replace("\\", "") for heading in app.subheader]


def test_opens_on_a_map_in_one_to_three_dimensions(open_page):
    app = open_page("probability_maps")
    assert "Calibration" in headings(app)
    assert [metric.label.replace("\\", "") for metric in app.metric[:2]] == ["AUC", "Rule “holds Cu and O”"]
    assert {"Bags", "Moments"} <= {
        widget.label for widget in [*app.expander[0].select_slider, *app.expander[0].selectbox]
    }
    pick(app, "qeg.detail", "Counts and surfaces")
    for dimensions in (1, 3):
        assert headings(pick(app, "qeg.dimensions", dimensions)) == [
            "Probability map",
            "Binned counts",
            "QEG surfaces",
        ]
    app.number_input[0].set_value(50.0).run().switch_page("pages/data.py").run()
    next(button for button in app.button if "Classical" in button.label).click().run()
    assert app.switch_page("pages/probability_maps.py").run().number_input[0].value == 50
    app.number_input[0].set_value(1000.0).run()
    assert "one class only" in app.error[0].value


def test_the_saved_result_has_no_rows_and_shows_every_part(open_page):
    study = load(EXAMPLE, "example")
    assert all(
        part is None
        for part in (study.ranking.parity, study.ranking.explanation, *(m.rows for m in study.maps.values()))
    )
    app = pick(open_page("probability_maps"), "qeg.section", "The paper's set-up")
    assert_healthy(app.text_input("qeg.formulas").set_value("Al; MgB2; HgBa2Ca2Cu3O8").run())
    scored = app.dataframe[0].value.set_index("formula")
    assert scored.probability[["MgB2", "Al"]].round().tolist() == [1, 0]
    assert scored.support["HgBa2Ca2Cu3O8"] == "no Cu in the training data"
    assert "Feature importance" in headings(pick(app, "qeg.saved", "Feature ranking"))
    pick(app, "qeg.saved", "Classifiers").slider[0].set_value(0.0).run()
    assert app.metric[1].value.replace("\\", "") == "100%"


def test_the_preset_rebuilds_the_saved_map_and_sets_the_data_page(open_page, shared_data):
    app = pick(open_page("probability_maps"), "qeg.section", "The paper's set-up")
    saved = [metric.value for metric in pick(app, "qeg.saved", "The paper's two features").metric]
    assert_healthy(next(button for button in app.button if button.label == "Use this set-up").click().run())
    assert app.segmented_control("qeg.section").value == "Map"
    assert [metric.value for metric in app.metric] == saved
    app.switch_page("pages/data.py").run().switch_page("pages/probability_maps.py").run()
    assert [metric.value for metric in assert_healthy(app).metric] == saved


def test_every_section_works_on_a_table_of_numbers(open_page):
    app = open_page("data")
    app.file_uploader[0].set_value(
        ("mixes.csv", concrete_frame(120).to_csv(index=False).encode(), "text/csv")
    ).run()
    app = assert_healthy(app.switch_page("pages/probability_maps.py").run())
    assert [app.selectbox(f"qeg.axis.{role}").value for role in (0, 1)] == ["cement", "water"]

    def after_job(key, value, heading):
        pick(app, key, value)
        wait_until(lambda: heading in headings(assert_healthy(app.run())))

    after_job("qeg.kind", "Mixed", "Probability map")
    assert "Loadings of the mixed axes" in headings(pick(app, "qeg.detail", "Loadings"))
    on_map = float(app.slider[0].set_value(3).run().metric[0].value.replace("\\", ""))
    after_job("qeg.section", "Classifiers", "Classifier scores")
    assert app.dataframe[0].value.AUC.iloc[0] > 0.95
    assert app.dataframe[0].value.set_index("Classifier").AUC["Your map"] == pytest.approx(on_map, abs=6e-4)
    assert "x1 with x2" in pick(app, "qeg.section", "Invariant groups").success[0].value
    after_job("qeg.section", "Feature ranking", "SHAP values")
    assert_healthy(next(button for button in app.button if button.label == "Map the top three").click().run())
    assert app.selectbox("qeg.axis.2").value == "cement"


def test_an_axis_changes_the_map_and_an_uploaded_list_is_scored(dashboard, tmp_path):
    before = dashboard.open("probability_maps").plots()[0]
    dashboard.select("Vertical axis", "Number of elements")
    wait_until(lambda: dashboard.settle().plots()[0] != before)
    assert "Number of elements" in dashboard.page.locator(".ytitle").first.text_content()

    (tmp_path / "list.csv").write_text("formula,note\nMgB2,=1+1\nBi2212,nickname\nHgBa2Ca2Cu3O8,record\n")
    dashboard.upload(tmp_path / "list.csv").page.get_by_text("1 left out, first Bi2212").wait_for()
    scored = pd.read_csv(io.BytesIO(dashboard.settle().download("CSV", nth=1)), index_col="formula")
    assert scored.probability["HgBa2Ca2Cu3O8"] > 0.3 > 0.01 > scored.probability["MgB2"]
    assert scored.note["MgB2"] == "'=1+1"
    assert "Your candidates" in dashboard.plots()[0]


def test_the_command_maps_ranks_and_scores_a_numeric_table(tmp_path):
    table, ranking, verdicts, scores, model = (
        tmp_path / name for name in ("t.csv", "r.csv", "v.csv", "s.csv", "m.tcmodel")
    )
    concrete_frame(200).to_csv(table, index=False)
    outputs = "--ranking", ranking, "--invariants", verdicts, "--scores", scores, "--save", model
    arguments = (
        table,
        "--threshold",
        42,
        "--mixed",
        "linear",
        "--top",
        3,
        "--candidates",
        table,
        "--workers",
        1,
    )
    command = typer.Typer()
    command.command()(spread_groups(qeg))
    done = CliRunner().invoke(command, [*map(str, (*arguments, *outputs))], catch_exceptions=False)
    assert float(done.stdout.splitlines()[1].split()[1]) > 0.95
    assert pd.read_csv(ranking).Column[:2].tolist() == ["cement", "water"]
    assert len(pd.read_csv(verdicts)) == 10
    expected = load(model, "model").score(concrete_frame(200)).probability
    assert pd.read_csv(scores).probability.tolist() == pytest.approx(expected.tolist())


def test_the_command_explains_conflicting_options():
    done = run_command("qeg", "bundled", "--axis", "x", "--mixed", "power", check=False)
    assert done.returncode == 1
    assert "Give one of them" in done.stderr
