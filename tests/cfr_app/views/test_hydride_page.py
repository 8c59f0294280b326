import io

import pandas as pd
import pytest
import typer
from driving import assert_healthy, wait_until
from typer.testing import CliRunner

from cfr_app.cli.screen import screen as screen_command
from cfr_core.errors import InputError
from screening import HydrideEnsemble, screen
from screening.curation.own_table import EXAMPLE_TABLE
from screening.search.rules import CREDIBLE


def run(*arguments):
    command = typer.Typer()
    command.command()(screen_command)
    return CliRunner().invoke(command, [*map(str, arguments), "--workers", "1"], catch_exceptions=False)


def test_every_section_is_complete_offline(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("TC_EXPLORER_DATA", str(tmp_path))
    app = open_page("hydride_screening")
    assert len(app.get("plotly_chart")) == 3
    for section, charts, tables in (("Accuracy", 6, 0), ("Data and training", 2, 2), ("Shortlist", 0, 3)):
        app.session_state["hydride.section"] = section
        assert_healthy(app.run())
        assert (len(app.get("plotly_chart")), len(app.dataframe)) == (charts, tables)
    assert not app.dataframe[1].value["Pair in training"].any()
    assert_healthy(app.multiselect("hydride.include").set_value(["Ti"]).run())
    assert app.dataframe[0].value["Compound"].str.contains("Ti").all()


def test_heatmap_to_triangle_to_export(dashboard):
    page = dashboard.open("hydride_screening").page
    plot = page.locator(".js-plotly-plot").first
    x, y = plot.evaluate(
        """plot => {
            const {xaxis, yaxis, meta} = plot._fullLayout, box = plot.getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.l2p(meta.indexOf('Ca')),
                    box.y + yaxis._offset + yaxis.l2p(meta.indexOf('Ti'))];
        }"""
    )
    page.mouse.move(x - 1, y)
    page.mouse.move(x, y)
    wait_until(lambda: "Ti" in plot.locator(".hoverlayer").text_content(), 10)
    page.mouse.click(x, y)
    page.get_by_role("heading", name="Ca–Ti–H at 200 GPa").wait_for()
    best = screen(HydrideEnsemble.bundled(), [200], ["Ca", "Ti"], CREDIBLE).iloc[0]
    assert f"{best['mean']:.0f} K (90% interval {best.low:.0f}–{best.high:.0f} K)" in dashboard.settle().text

    dashboard.click("Export")
    assert "Ca–Ti–H at 200 GPa" in dashboard.download("Print SVG").decode()
    points = pd.read_csv(io.BytesIO(dashboard.download("All 4,851 points")), index_col="formula")
    assert len(points) == 4851
    assert points["mean"][best.formula] == pytest.approx(best["mean"])
    assert not dashboard.outside_requests


def test_the_command_trains_saves_screens_and_draws(tmp_path):
    model, table, picture = (tmp_path / name for name in ("own.tcmodel", "screen.csv", "best.pdf"))
    common = "--elements", "Li,Mg,Ca,Ti,Ne", "--exclude", "noble", "--pressure", 150, "--output", table
    done = run("--train", EXAMPLE_TABLE, "--members", 2, "--save", model, "--triangle", picture, *common)
    trained = pd.read_csv(table)
    assert len(trained) == 6
    assert "Unseen system" in done.stdout
    assert trained.formula[0] in done.stdout
    assert "Screening" in done.stderr
    assert picture.read_bytes().startswith(b"%PDF")
    run("--model", model, *common)
    assert pd.read_csv(table).equals(trained)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--exclude", "Xx"), "Xx cannot"),
        (("--compare",), "needs data"),
        (("--triangle", "a.jpg"), "ends in"),
    ],
)
def test_the_command_explains_bad_options(arguments, words):
    with pytest.raises(InputError, match=words):
        run(*arguments)
