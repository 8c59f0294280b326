import io

import pandas as pd
import pytest
from driving import assert_healthy
from typer.testing import CliRunner

from cfr_app.cli import app as command
from cfr_core import InputError

DOME = "formula,Pressure (GPa),Tc (K)\n" + "".join(
    f"La{2 - x / 100:g}Sr{x / 100:g}CuO4,{x % 3},{38 - (x - 16) ** 2 / 4}\n" for x in range(5, 28) if x != 16
)


def named(widgets, label):
    return next(widget for widget in widgets if widget.label.replace("\\", "").replace("\u2060", "") == label)


def upload(app, text, name="table.csv"):
    return app.file_uploader[0].set_value((name, text.encode(), "text/csv")).run()


def with_table(app, text, name="table.csv"):
    upload(app.switch_page("pages/data.py").run(), text, name)
    return assert_healthy(app.switch_page("pages/next_samples.py").run())


def suggested(*arguments):
    done = CliRunner().invoke(command, ["suggest", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def test_without_a_table_it_opens_on_leads_and_offers_an_example(open_page):
    app = open_page("next_samples")
    assert app.dataframe[0].value["Materials Project"].str.contains("mp-|mvc-").all()
    assert_healthy(named(app.segmented_control, "Section").set_value("Next batch").run())
    assert len(app.dataframe[0].value) == 5 and len(app.get("plotly_chart")) == 2
    for element in ("Nb", "Ti"):
        named(app.slider, f"{element} (at.%)").set_value((60.0, 100.0)).run()
    assert "add up to 120" in app.warning[0].value and not app.dataframe
    assert_healthy(named(app.selectbox, "Measured samples").set_value("none").run())
    assert "spread evenly" in app.info[0].value and len(app.dataframe[0].value) == 5


def test_every_source_of_candidates_gives_a_batch(open_page):
    app = with_table(open_page("data"), DOME)
    assert named(app.text_input, "Template").value == "La2-xSrxCuO4"
    assert app.dataframe[0].value["Predicted Tc (K)"][0] > 35
    assert {"La2O3 (g)", "SrCO3 (g)", "CuO (g)"} < set(app.dataframe[1].value)
    for kind in ("elements", "known"):
        assert (
            len(assert_healthy(named(app.segmented_control, "Candidates").set_value(kind).run()).dataframe)
            == 2
        )
    assert app.dataframe[0].value["Materials Project"].notna().all()
    named(app.segmented_control, "Candidates").set_value("list").run()
    assert_healthy(upload(app, "formula,box\nLa1.84Sr0.16CuO4,A\nLa2CuO4,B\nLa2-xSrxCuO4,C\n"))
    assert app.dataframe[0].value["box"][0] == "A" and "line 4" in app.warning[0].value


def test_rounds_follow_a_renamed_file_and_survive_a_typo(open_page):
    app = with_table(open_page("data"), "\n".join(DOME.splitlines()[:4]))
    assert "needs results for 5" in app.info[0].value
    assert_healthy(named(app.button, "Start round 1").click().run())
    app.text_input[0].set_value("about 30")
    named(app.button, "Save").click().run()
    assert "Write a number" in app.error[0].value and app.text_input[0].value == "about 30"
    named(with_table(app, DOME, "later.csv").button, "Continue the rounds of table.csv").click().run()
    assert named(app.selectbox, "Round").options == ["Round 1: 5 in progress"]


def test_a_table_of_numbers_can_aim_at_a_value(open_page):
    rows = "".join(f"{a},{b},{a + 10 * b}\n" for a in range(0, 50, 12) for b in (1, 2, 4, 5))
    app = with_table(open_page("data"), f"time,dose,hardness\n{rows}")
    named(app.selectbox, "Goal for hardness").set_value("hit").run()
    first = (
        assert_healthy(named(app.number_input, "Value to hit").set_value(55.0).run())
        .dataframe[0]
        .value.iloc[0]
    )
    assert first["time"] + 10 * first["dose"] == pytest.approx(55, abs=3)


def test_the_command_keeps_rounds_in_a_sheet(tmp_path):
    (table := tmp_path / "lsco.csv").write_text(DOME)
    arguments = [table, "--rounds", sheet := tmp_path / "rounds.csv", "--range", "Pressure=0", "-n", 3]
    suggested(*arguments, "--output", tmp_path / "batch.csv")
    assert pd.read_csv(tmp_path / "batch.csv")["Pressure (GPa)"].tolist() == [0, 0, 0]
    sheet.write_bytes(sheet.read_bytes().replace(b"in progress", b"41", 1))
    suggested(*arguments)
    rounds = pd.read_csv(io.BytesIO(sheet.read_bytes())).query("round > 0")
    assert rounds["Tc (K)"].tolist() == ["41"] + ["in progress"] * 5 and rounds["formula"].is_unique
    assert "highest prediction" in suggested(table, "--replay")
    with pytest.raises(InputError, match="no such element, variable or condition"):
        suggested(table, "--range", "z=0:1")
