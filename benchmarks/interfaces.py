"""Each feature through each interface: ``python benchmarks/interfaces.py [library|commands|pages]``.

Sizes are a tenth of the bundled data, all of it, and ten times as many distinct compounds. Pages need
Chromium. A page's time runs from the action until its figure has been drawn.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import best_seconds, seconds

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from driving import Dashboard, Server, run_command

from cfr_app.answer_table import answer_table
from cfr_app.ui.page import PAGES
from cfr_core import HybridCFR, SplineCFR, load_model
from cfr_core.datasets import PUBLIC_DATA, build_dataset, suggest_recipe
from cfr_core.prediction.query import read_query
from cfr_core.studies.holdout import fit_holdout
from cfr_core.tables import open_table

SIZES = (625, 6_252, 62_520)
_FIGURE = "document.querySelector('.js-plotly-plot .main-svg')"
_DRAWN = f"{_FIGURE} && document.querySelector('[data-test-script-state=notRunning]')"


def table_of(rows: int, folder: Path) -> Path:
    """Beyond the bundled compounds, copies with a trace of fluorine, so that no two are alike."""
    table = pd.read_csv(PUBLIC_DATA["bundled"].path).sample(frac=1, random_state=0)
    copies = [
        table.assign(formula=table["formula"] + (f"F0.0{i:02d}" if i else ""))
        for i in range(rows // len(table) + 1)
    ]
    pd.concat(copies).head(rows).to_csv(path := folder / f"{rows}.csv", index=False)
    return path


def report(label: str, *times: float) -> None:
    print(f"{label}: {' / '.join(f'{taken:.2f}' for taken in times)} s", flush=True)


def library(folder: Path) -> None:
    def load(path: Path) -> Any:
        table = open_table(path)
        return build_dataset(table, suggest_recipe(table))

    def predict(path: Path) -> None:
        model = load_model("superconductors")
        query = read_query(open_table(path), True, {})
        answer_table(model, query, model.answer(query, 0.9, 77), 0.9, 77)

    paths = [table_of(rows, folder) for rows in SIZES]
    report("Read, clean, featurise", *(best_seconds(partial(load, path), 2) for path in paths))
    for model in (SplineCFR(), HybridCFR()):
        report(f"Fit {model}", *(best_seconds(partial(fit_holdout, load(path), model), 2) for path in paths))
    report("Predict", *(best_seconds(partial(predict, path), 2) for path in paths))
    report(
        "Predict 1 / 100,000", *(seconds(partial(predict, table_of(rows, folder))) for rows in (1, 100_000))
    )


def commands(folder: Path) -> None:
    report("--help", best_seconds(partial(run_command, "--help")))
    paths, output = [table_of(rows, folder) for rows in SIZES], ("--output", folder / "out.csv")
    for command in (("fit",), ("predict", *output), ("qeg",), ("compare", "--model", "hybrid", "--runs", 2)):
        report(command[0], *(seconds(partial(run_command, *command, path)) for path in paths))
    report("compare, quick preset", seconds(partial(run_command, "compare", "bundled")))
    workspace = Path(__file__).parents[1] / "tests/fixtures/format-1.tcx"
    report(
        "report, HTML / deck",
        *(seconds(partial(run_command, "report", workspace, folder / name)) for name in ("r.html", "r.pptx")),
    )


def pages(folder: Path) -> None:
    from playwright.sync_api import sync_playwright

    def until(action: Callable[[], Any], condition: str) -> float:
        taken = seconds(lambda: (action(), visitor.page.wait_for_function(condition)))
        visitor.settle()
        return taken

    def visit(title: str) -> float:
        link = visitor.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True)
        heading = "Tc Explorer" if title == "Home" else title
        return until(link.click, f"document.querySelector('h1')?.innerText.trim() == '{heading}' && {_DRAWN}")

    def redraw(action: Callable[[], Any]) -> float:
        shown = "JSON.stringify(document.querySelector('.js-plotly-plot')?.data)"
        visitor.page.evaluate(f"window.before = {shown}")
        return until(action, f"{_FIGURE} && {shown} != window.before")

    def slide(position: int) -> float:
        track = visitor.page.get_by_test_id("stSlider").nth(position).bounding_box()
        return redraw(
            partial(
                visitor.page.mouse.click,
                track["x"] + 0.22 * track["width"],
                track["y"] + 0.72 * track["height"],
            )
        )

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        started = time.perf_counter()
        with Server() as server, Dashboard(browser, server.url) as visitor:
            visitor.page.goto(server.url)
            visitor.page.wait_for_function(_FIGURE)
            report("From the command to the first figure", time.perf_counter() - started)
            time.sleep(5)  # reading the first page
            titles = [title for title, _ in PAGES.values()][1:]
            for title, first, again in zip(
                titles, list(map(visit, titles)), list(map(visit, titles)), strict=True
            ):
                report(f"{title}, first / later visit", first, again)
            visit("Predict")
            visitor.page.locator("textarea").fill("La1.85Sr0.15CuO4")
            report("A typed formula", redraw(partial(visitor.page.keyboard.press, "Control+Enter")))
            visit("Fit")
            report("Depth / smoothing slider", slide(0), slide(2))
            visitor.click("Gamma demo")
            report("Demo depth / smoothing slider", slide(0), slide(2))
            visitor.click("ChosenCampaign data")
            for rows in SIZES:
                visit("Data")
                path = table_of(rows, folder).rename(folder / "mine.csv")
                upload = partial(visitor.page.locator("input[type=file]").set_input_files, path)
                report(
                    f"{rows:,} rows: upload / Fit / Probability maps",
                    redraw(upload),
                    visit("Fit"),
                    visit("Probability maps"),
                )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TC_EXPLORER_HOME"] = scratch
        for part in (library, commands, pages):
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                part(Path(scratch))
