"""Every feature through the library, the commands and the pages, by table size, as Markdown tables.

    python benchmarks/interfaces.py [library] [commands] [pages] [start] [--only TEXT] [--rows N ...]

Times are seconds. Growth is the factor for ten times the rows, between the last two sizes. Pages need
Chromium, and a time limit needs Unix.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from measuring import Plan, seconds
from sample_tables import table_of

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from driving import ROOT, run_command
from page_timings import pages, start

import cfr_core
import screening
from cfr_app.report.content import Report
from cfr_app.report.deck import to_deck
from cfr_app.report.web_page import to_html
from cfr_app.warm_up import warm_up
from cfr_core.datasets import Dataset, load_dataset
from cfr_core.datasets.literature import measured_summary
from cfr_core.qeg import MapSettings, build_map, mix_axes, suggest_axes
from cfr_core.qeg.importance.ranking import RankingSettings, rank_features
from cfr_core.storage import dumps, load, loads
from cfr_core.studies.settings import StudySettings
from cfr_core.studies.study import run_study
from cfr_core.tables import to_csv

WORKSPACE = ROOT / "tests/fixtures/format-1.tcx"
THRESHOLD = 40
CANDIDATES = [f"La{2 - x / 500:g}Sr{x / 500:g}CuO4" for x in range(1, 201)]


def _fit(model: Any, data: Dataset) -> Any:
    return model.fit(data.features, data.target)


ON_A_DATA_SET: dict[str, Callable[[Dataset], Any]] = {
    "Magpie features": lambda data: cfr_core.featurize(data.formulas, "magpie"),
    "Literature look-up": lambda data: measured_summary(data.formulas),
    "Predict, ready model": lambda data: cfr_core.load_model("superconductors").answer(data.formulas),
    "Fit Spln-CFR": lambda data: _fit(cfr_core.SplineCFR(), data),
    "Fit Spln-CFR, cross-validated": lambda data: _fit(cfr_core.SplineCFRCV(), data),
    "Fit a compact equation": lambda data: _fit(cfr_core.CompactCFR(), data),
    "Fit the hybrid": lambda data: _fit(cfr_core.HybridCFR(), data),
    "Fit the blend": lambda data: cfr_core.BlendRegressor().fit(data.inputs, data.target),
    "Study of two models, one run": lambda data: run_study(
        data, StudySettings(("spline-cfr", "linear"), runs=1)
    ),
    "Probability map": lambda data: build_map(data, suggest_axes(data, THRESHOLD), MapSettings(THRESHOLD)),
    "Mixed features": lambda data: mix_axes(data, [THRESHOLD]),
    "SHAP ranking": lambda data: rank_features(data, RankingSettings()),
    "Suggest 5 of 200": lambda data: cfr_core.suggest(data.inputs, data.target, CANDIDATES),
    "Save and reopen": lambda data: loads(dumps(data, "item"), "item"),
    "Export as CSV": lambda data: to_csv(data.to_frame()),
}


def library(plan: Plan, folder: Path) -> Iterator[str]:
    warm_up()
    paths = {rows: table_of(rows, folder) for rows in plan.sizes}
    dataset = cache(lambda rows: load_dataset(paths[rows]))
    yield plan.header("Library")
    yield from plan.by_size("Read, clean and featurise", lambda rows: partial(load_dataset, paths[rows]))
    for label, work in ON_A_DATA_SET.items():
        yield from plan.by_size(label, lambda rows, work=work: partial(work, dataset(rows)))
    report, ensemble = Report.from_stored(load(WORKSPACE, "workspace")["report"]), screening.HydrideEnsemble
    yield "\n| Library, one size | Seconds |\n|---|---|"
    for label, once in {
        "Predict one formula": lambda: cfr_core.load_model("superconductors").answer(["MgB2"]),
        "Reports of one system": lambda: cfr_core.measured(system="La-Sr-Cu-O"),
        "Hydride triangle": lambda: screening.triangle(ensemble.bundled(), "Ca", "Y", 200),
        "Hydride shortlist": lambda: screening.candidates(ensemble.bundled()),
        "Report as HTML": lambda: to_html(report),
        "Report as a deck": lambda: to_deck(report),
    }.items():
        yield from plan.once(label, once)


def commands(plan: Plan, folder: Path) -> Iterator[str]:
    def run(*arguments: Any) -> None:
        # Finished pieces would be reused.
        shutil.rmtree(folder / "visitors", ignore_errors=True)
        run_command(*arguments, cwd=folder)

    paths = {rows: table_of(rows, folder) for rows in plan.sizes}
    yield plan.header("Command")
    for line in (
        "fit --no-contest",
        "predict --output out.csv",
        "qeg",
        "compare --model spline-cfr --runs 1",
        "suggest --template La2-xSrxCuO4 --range x=0:0.4",
    ):
        yield from plan.by_size(f"`{line}`", lambda rows, line=line: partial(run, *line.split(), paths[rows]))
    shutil.copy(WORKSPACE, folder / "work.tcx")
    yield "\n| Command, one size | Seconds |\n|---|---|"
    for line in (
        "--help",
        "predict MgB2",
        "screen",
        "compare bundled",
        "report work.tcx r.html",
        "report work.tcx r.pptx",
    ):
        yield from plan.once(f"`{line}`", partial(run, *line.split()))


def main() -> None:
    parts = {part.__name__: part for part in (start, library, commands, pages)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--only", default="", help="time only the rows whose label holds this text")
    parser.add_argument("--rows", type=int, nargs="+", default=[40, 6_000, 150_000], help="the table sizes")
    parser.add_argument("--limit", type=float, default=12, help="seconds after which a cell is given up")
    chosen = parser.parse_args()
    if unknown := set(chosen.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    plan = Plan(chosen.rows, chosen.only, chosen.limit)

    def show(part: Callable[[Plan, Path], Iterator[str]]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["TC_EXPLORER_HOME"] = scratch
            for line in part(plan, Path(scratch)):
                print(line, flush=True)

    for name in chosen.parts or parts:
        print(f"\n({name} took {seconds(partial(show, parts[name])):.0f} s)")


if __name__ == "__main__":
    main()
