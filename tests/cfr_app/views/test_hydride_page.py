import io
import zipfile

import pandas as pd
import pytest
import typer
from driving import ROOT, assert_healthy, wait_until
from typer.testing import CliRunner

from cfr_app.cli.screen import screen as screen_command
from cfr_app.ui.visitor import COOKIE
from cfr_app.workspace.keys import folder_of
from cfr_app.workspace.store import Store
from cfr_core import storage
from cfr_core.errors import InputError
from cfr_core.formulas import subscripted
from screening import HydrideEnsemble, candidates, screen
from screening.curation.own_table import EXAMPLE_TABLE
from screening.search.rules import CREDIBLE


def run(*arguments):
    command = typer.Typer()
    command.command()(screen_command)
    return CliRunner().invoke(command, [*map(str, arguments), "--workers", "1"], catch_exceptions=False)


def test_every_section_is_complete_offline(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("TC_EXPLORER_DATA", str(tmp_path))
    app = open_page("hydride_screening")
    assert set(app.dataframe[0].value["Known or new"]) == {"literature not loaded"}
    assert not {"Agreement score (K)", "Grid point"} & set(app.dataframe[0].value)
    assert "Download the four tables" in [button.label for button in app.button]
    sections = {
        "Shortlist": (1, 1),
        "Pairs and triangles": (3, 0),
        "Accuracy": (6, 0),
        "Data and training": (2, 2),
        "The paper's ranking": (0, 2),
    }
    for section, counts in sections.items():
        app.session_state["hydride.section"] = section
        assert_healthy(app.run())
        assert (len(app.get("plotly_chart")), len(app.dataframe)) == counts
    assert_healthy(app.multiselect("hydride.include").set_value(["Ti"]).run())
    assert app.dataframe[0].value["Compound"].str.contains("Ti").all()
    assert "with Ti" in app.dataframe[0].value["Filters"].iloc[0]
    (error,) = app.multiselect("hydride.exclude").set_value(["Ti"]).run().error
    assert "“with Ti” or “without Ti”" in error.value


def test_the_shortlist_follows_its_limits_and_expands_a_system(open_page):
    app = open_page("hydride_screening")
    app.select_slider("hydride.limit").set_value(200.0)
    assert_healthy(app.number_input("hydride.threshold").set_value(200).run())
    expected = candidates(HydrideEnsemble.bundled(), 200, threshold=200)
    assert (
        app.dataframe[0].value["Chance ≥ 200 K (%)"].tolist() == (100 * expected.probability).round().tolist()
    )
    assert_healthy(app.selectbox("hydride.system").set_value("Ca Y").run())
    assert app.dataframe[1].value["Compound"][0] == "CaYH₁₂"


def test_the_triangle_stays_in_step_with_the_map(open_page):
    app = open_page("hydride_screening")
    app.session_state["hydride.section"] = "Pairs and triangles"
    app.run().selectbox("hydride.a").set_value("Be").run().selectbox("hydride.b").set_value("Sr").run()
    assert app.slider("hydride.pair_pressure").set_value(20).run().subheader[1].value == "Be–Sr–H at 20 GPa"
    assert "the data do not support it" in "".join(caption.value for caption in app.caption)
    heading = assert_healthy(app.toggle("hydride.without.toxic").set_value(True).run()).subheader[1].value
    assert "Be" not in heading
    assert heading.endswith("at 200 GPa")


def test_a_released_campaign_opens_and_can_be_saved_without_its_table(open_page):
    campaign = storage.load(ROOT / "tests/fixtures/format-1-every-type.tcx", "workspace")["campaign"]
    app = open_page("hydride_screening")
    app.session_state["hydride.section"] = "Data and training"
    app.run()
    Store(folder_of(app.session_state[COOKIE])).put(
        "result.hydride-training", {"key": "k", "value": campaign}
    )
    assert_healthy(app.selectbox("hydride.base").set_value("none").run())
    assert "Save ensemble" in [button.label for button in app.get("download_button")]
    for section in ("Pairs and triangles", "The paper's ranking", "Accuracy"):
        app.session_state["hydride.section"] = section
        assert "2 XGBoost models trained on 32 rows" in assert_healthy(app.run()).caption[0].value


def click_cell(page, a, b):
    plot = page.locator(".js-plotly-plot").first
    x, y = plot.evaluate(
        """(plot, [a, b]) => {
            plot.scrollIntoView({block: "center"});
            const {xaxis, yaxis, meta} = plot._fullLayout, box = plot.getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.l2p(meta.indexOf(a)),
                    box.y + yaxis._offset + yaxis.l2p(meta.indexOf(b))];
        }""",
        [a, b],
    )
    page.mouse.move(x - 1, y)
    page.mouse.move(x, y)
    wait_until(lambda: b in plot.locator(".hoverlayer").text_content(), 10)
    page.mouse.click(x, y)
    page.get_by_role("heading", name=f"{a}–{b}–H at 200 GPa").wait_for()


def test_heatmap_to_triangle_to_export(dashboard):
    page = dashboard.open("hydride_screening").page
    package = zipfile.ZipFile(io.BytesIO(dashboard.download("Hand over to DFT")))
    assert "structures/Mg2IrH6-0GPa-unrelaxed.cif" in package.namelist()
    dashboard.click("Pairs and triangles")
    click_cell(page, "Ca", "Ti")
    dashboard.settle().select("B", "Sr")
    page.get_by_role("heading", name="Ca–Sr–H at 200 GPa").wait_for()
    click_cell(page, "Ca", "Ti")
    best = screen(HydrideEnsemble.bundled(), [200], ["Ca", "Ti"], CREDIBLE).iloc[0]
    assert f"{subscripted(best.reduced_formula)} against pressure" in dashboard.settle().text

    dashboard.click("Print")
    assert "Ca–Ti–H at 200 GPa" in dashboard.download("Print SVG").decode()
    points = pd.read_csv(io.BytesIO(dashboard.download("All 4,851 points")), index_col="Grid point")
    assert len(points) == 4851
    assert points["Predicted Tc (K)"][best.formula] == pytest.approx(best["mean"])
    assert not dashboard.outside_requests


def test_the_command_trains_saves_screens_and_draws(tmp_path):
    model, table, picture = (tmp_path / name for name in ("own.tcmodel", "screen.csv", "best.pdf"))
    common = "--elements", "Li,Mg,Ca,Ti,Ne", "--exclude", "noble", "--pressure", 150, "--output", table
    done = run("--train", EXAMPLE_TABLE, "--members", 2, "--save", model, "--triangle", picture, *common)
    trained = pd.read_csv(table)
    assert len(trained) == 6
    assert "Unseen system" in done.stdout
    assert trained.formula[0] in done.stdout
    assert "Searching formulas" in done.stderr
    assert picture.read_bytes().startswith(b"%PDF")
    run("--model", model, *common)
    assert pd.read_csv(table).equals(trained)
    assert HydrideEnsemble.load(model).data_name_ == EXAMPLE_TABLE.name
    assert "without noble gases" in trained.filters[0]


def test_the_command_lists_candidates_or_the_grid(tmp_path):
    done = run("--max-pressure", 0, "--top", 3, "--dft", tmp_path / "dft.zip")
    assert "Mg2IrH6" in done.stdout
    with zipfile.ZipFile(tmp_path / "dft.zip") as package:
        assert len(pd.read_csv(package.open("candidates.csv"))) == 3
    run("--whole-grid", "--pressure", 150, "--elements", "Ca,Ti", "--output", tmp_path / "grid.csv")
    expected = screen(HydrideEnsemble.bundled(), [150], ["Ca", "Ti"])
    assert pd.read_csv(tmp_path / "grid.csv").formula.tolist() == expected.formula.tolist()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--exclude", "Xx"), "Xx cannot"),
        (("--max-pressure", -1), "from 0 to 1,000"),
        (("--grid", "--dft", "a.zip"), "whole-number"),
        (("--compare",), "needs data"),
        (("--triangle", "a.jpg"), "ends in"),
    ],
)
def test_the_command_explains_bad_options(arguments, words):
    with pytest.raises(InputError, match=words):
        run(*arguments)
