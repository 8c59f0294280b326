"""Every figure function's journal export and table. A new function needs a line in one of the galleries."""

import inspect
import io
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from printed_page import PrintedPage
from qeg_tables import concrete_frame, numeric_dataset

from cfr_app.locations import EXAMPLES
from cfr_app.report.content import Entry, Report
from cfr_core import MixedFeatures, figure_numbers, journal_figure, load_model, measured
from cfr_core.datasets import build_dataset, load_dataset, suggest_recipe
from cfr_core.evaluation.binned import Binned
from cfr_core.evaluation.ranks import rank_test
from cfr_core.figures import (
    data,
    discoveries,
    fit,
    parity,
    periodic_table,
    planning,
    prediction,
    qeg_classifiers,
    qeg_features,
    qeg_maps,
    study,
)
from cfr_core.parallel import Runner
from cfr_core.planning import Listed, Logbook, Mixtures, Range, Space, Template, replay
from cfr_core.planning.landscape import landscape
from cfr_core.qeg import (
    Axes,
    MapSettings,
    RankingSettings,
    build_map,
    mix_axes,
    rank_features,
    synthetic_check,
)
from cfr_core.qeg.performance import Confusion
from cfr_core.storage import dumps, load, loads
from cfr_core.studies.demos import fit_demo
from cfr_core.studies.holdout import Holdout
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.settings import StudySettings
from cfr_core.studies.study import run_study
from cfr_core.studies.verdict import baselines, judge
from cfr_core.tables import open_table, to_csv
from screening import bundled_campaign, curate, example_reports, shortlist
from screening.figures import front, pairs, training, triangle
from screening.search.triangles import pressure_curve

GALLERIES = {}
_NOT_A_NAME = re.compile(r"^(\d*|[yz]|series|text|value|low|high|index|Unnamed.*)$|[_<]\w|\.array|&\w+;")


def gallery(draw):
    GALLERIES[draw.__name__] = draw
    return draw


@gallery
def data_and_fits():
    dataset = load_dataset(with_elements=("Nb",))
    yield data.target_histogram(dataset)
    yield periodic_table.periodic_table({"O": 4379, "Cu": 3942, "Nb": 7}, "Rows", log=True)
    rows = dataset.target, 0.9 * dataset.target + 1
    yield parity.parity(*rows, dataset.hover_labels, threshold=15)
    yield parity.residuals(*rows, dataset.row_labels)
    yield parity.binned_parity(Binned.of(*rows), "Tc", "K")
    demo = fit_demo("sinc", 50, 0.05, 5, knots=3, lam=0.1, norm=1)
    yield fit.demo_curve(demo, 3)
    yield fit.demo_depths(demo, (1, 2, 3, 5))
    yield fit.error_by_depth(pd.DataFrame({"Training rows": [9.0, 5], "Held-out rows": [9.0, 7]}), "K", 1)
    yield fit.model_errors(judge(holdout := Holdout(dataset), baselines(holdout)), "Tc", "K")
    yield fit.learning_curve(load(EXAMPLES / "fit.tcresult", "result")["contest"].curve, "Tc", "K")
    yield fit.chances(pd.Series([0.1, 0.9]), pd.Series([False, True]), np.array(["Cu", "MgB2"]))
    x, names = np.linspace(0, 400, 20), dataset.features.columns[-5:]
    yield fit.effect_curves(dict.fromkeys(names, (x, x / 9)), "Tc", "K")
    yield fit.term_curves(dict.fromkeys(names[:3], (x, np.array([x, -x]) / 9)), "Tc", "K")


@gallery
def predictions():
    formulas, home = ["MgB2", "HgBa2Ca2Cu3O8", "NaCl"], load(EXAMPLES / "home.tcresult", "example")
    yield prediction.prediction_intervals(formulas, load_model("superconductors").answer(formulas), "Tc (K)")
    shares = pd.Series({"Valence electrons per atom": -3.45, "Mg content": 4.35, "Rare earths": -0.000943})
    yield prediction.contribution_waterfall(28.2, shares, "Tc (K)")
    yield prediction.series_curve(home["curve"], "Tc (K)", home["published"], None)
    yield prediction.reports_by_year(measured(system="Nb-Sn"))


@gallery
def studies():
    uci, literature, *_ = load(EXAMPLES / "studies.tcresult", "result")
    yield study.score_boxes(uci, SplitKind.DOMAIN, "rmse")
    settings = StudySettings(("linear", "constant"), (SplitKind.FORWARD,), runs=2)
    forward = run_study(numeric_dataset(concrete_frame()), settings, Runner(workers=1))
    yield study.forward_curves(forward, "rmse")
    test = rank_test(uci.by_run(SplitKind.DOMAIN, "rmse").rename(columns=uci.label))
    yield study.posthoc_heatmap(test)
    yield study.critical_difference_diagram(test)
    kappa = uci.first_runs[SplitKind.DOMAIN].kappa
    yield study.kappa_heatmap(kappa.rename(index=uci.label, columns=uci.label))
    for found in literature.discoveries.values():
        summary = found.of_model(found.summary["model"].iloc[0])
        yield discoveries.group_ranks(summary)
        yield discoveries.group_values(summary, "Tc", "K")


@gallery
def probability_maps():
    frame = concrete_frame(200).set_axis(["Idle", "Water", "Cement", "Sand", "Layers", "strength"], axis=1)
    concrete = numeric_dataset(frame)
    for columns in (("Cement",), ("Layers", "Cement", "Water"), ("Cement", "Water")):
        result = build_map(concrete, Axes(columns), MapSettings(42, n_bags=0))
        yield qeg_maps.probability_map(result)
    yield qeg_maps.binned_counts(result.map)
    yield qeg_maps.class_surfaces(result.map)
    performance = result.performance["posterior"]
    yield qeg_classifiers.roc_curves({"Map": performance})
    yield qeg_classifiers.precision_recall_curves({"Map": performance})
    yield qeg_classifiers.calibration_plot(performance)
    yield qeg_classifiers.confusion_matrix(Confusion(1, 2, 3, 4), ("Tc < 77 K", "Tc ≥ 77 K"))
    ranking = rank_features(concrete, RankingSettings(n_trees=10, explained_rows=64))
    yield qeg_features.importance_bars(ranking)
    yield qeg_features.cumulative_importance(ranking)
    yield qeg_features.shap_beeswarm(ranking, ranking.explanation)
    search = MixedFeatures(search="genetic", objective="pareto", population=12, generations=3)
    axes = mix_axes(concrete, [42], search)
    yield qeg_features.pareto_front(axes.mixing.front_, chosen=0)
    yield qeg_features.mixing_loadings(axes, axes.mixing)
    yield qeg_features.gradient_alignment(synthetic_check(runner=Runner(workers=1)))


@gallery
def next_samples():
    rows = (f"Ba{1 - k / 10:.1f}K{k / 10}Fe2As2,{k % 2},{38 - (k - 4.5) ** 2}\n" for k in range(11))
    table = open_table(f"formula,Pressure (GPa),Tc (K)\n{''.join(rows)}".encode())
    book = Logbook.of(build_dataset(table, suggest_recipe(table)))
    for chemistry, most in (
        (Template("Ba1-xKxFe2As2"), 0),
        (Template("Ba1-xKxFe2As2"), 2),
        (Mixtures(dict.fromkeys(["Fe", "As", "K"], (0, 100)), 10), 0),
        (Listed(pd.DataFrame({"formula": ["FeSe", "LiFeAs", "CsFe2As2"]})), 0),
    ):
        space = Space(chemistry, {"Pressure (GPa)": Range(0, most)})
        yield planning.space_figure(landscape(book, space, book.plan(space, n=2)))
    yield planning.progress_figure(book, "max")
    x = np.linspace(0, 1, 24)[:, None]
    yield planning.replay_figure(replay(x, np.sin(4 * x), runs=2))


@gallery
def hydrides():
    campaign, rows = bundled_campaign(), curate(example_reports()).rows
    ensemble, best = campaign.ensemble, campaign.screen.best().query("pressure_gpa == 200")
    yield training.data_overview(rows)
    yield training.element_occurrence(rows)
    yield training.split_parity(split := ensemble.validation_.splits["Unseen system"])
    yield training.spread_against_error(split)
    yield training.error_by_split(ensemble.validation_.scores)
    yield training.model_comparison(campaign.comparison)
    yield training.top_features(ensemble.importance_, 30)
    yield training.cumulative_importance(ensemble.importance_)
    yield pairs.pair_heatmap(best)
    yield triangle.triangle_map(points := campaign.triangle("Ca", "Y", 200), points.best())
    yield triangle.tc_against_pressure(pressure_curve(ensemble, "LaH10"), 170)
    found = shortlist(ensemble, 100)
    yield front.pareto_front(found.front(), found.top(5), None, 100)


def test_the_galleries_hold_every_figure_function():
    source, functions = Path(__file__).read_text("utf-8"), []
    for package in map(import_module, ("cfr_core.figures", "screening.figures")):
        for found in pkgutil.iter_modules(package.__path__):
            module = import_module(f"{package.__name__}.{found.name}")
            for name, function in inspect.getmembers(module, inspect.isfunction):
                types = function.__annotations__
                draws = types.get("return") is go.Figure and "figure" not in types
                if draws and function.__module__ == module.__name__ and not name.startswith("_"):
                    functions.append(f"{found.name}.{name}")
    assert len(functions) > 40
    assert [name for name in functions if f"yield {name}(" not in source] == []


@pytest.fixture(scope="module", params=GALLERIES)
def figures(request):
    """By the line that drew each."""
    drawing = GALLERIES[request.param]()
    return [(f"line {drawing.gi_frame.f_lineno}", figure) for figure in drawing]


@pytest.fixture(scope="module")
def printed_page(browser):
    with PrintedPage(browser) as page:
        yield page


def test_a_journal_export_has_its_width_and_8_pt_type_all_on_the_page(figures, printed_page):
    faults = []
    for line, figure in figures:
        for columns, width in ((1, 86), (2, 178)):
            found = printed_page.measure(journal_figure(figure, columns))
            sizes = {round(points, 1) for points in found["points"]}
            if (round(found["width_mm"]), sizes, found["cut"], found["bitmaps"]) != (width, {8}, [], 0):
                faults.append((line, found["width_mm"], sizes, found["cut"], found["bitmaps"]))
    assert faults == []


def test_a_csv_has_named_columns_and_plain_cells_also_from_a_stored_report(figures):
    faults = []
    for line, figure in figures:
        content = to_csv(figure_numbers(figure))
        table = pd.read_csv(io.BytesIO(content))
        faults += [(line, name) for name in table if _NOT_A_NAME.search(name)]
        faults += [
            (line, markup)
            for markup in set(re.findall(r"</?(?:br|b|sub)>|&\w+;|[A-Z][a-z]?[₀-₉]", content.decode()))
        ]
        assert table.select_dtypes("number").notna().any(axis=None), line
        stored = Report(entries=(Entry("a", "", figure_json="{}", table=figure_numbers(figure)),)).to_stored()
        (entry,) = Report.from_stored(loads(dumps(stored, "item"), "item")).entries
        assert to_csv(entry.numbers()) == content, line
    assert faults == []
