import numpy as np
import pandas as pd
import pytest

from cfr_core.figures.numbers import figure_numbers
from screening import HydrideEnsemble, bundled_campaign, curate, example_reports, shortlist
from screening.figures import training
from screening.figures.front import pareto_front
from screening.figures.pairs import leading_pairs, pair_heatmap
from screening.figures.printed import image_bytes, printed_triangle
from screening.figures.triangle import tc_against_pressure, triangle_map
from screening.search.grid import PERCENTS
from screening.search.triangles import Triangle, pressure_curve

# Ca10Ti30H60 is the one hot point. With Ca bottom left, Ti bottom right and H on top it lies at
# x = 30 + 60 / 2, and no other assignment of the corners puts it there.
HOT = int(np.flatnonzero((PERCENTS == [10, 30, 60]).all(axis=1))[0])
KNOWN = pd.DataFrame(
    {
        "formula": ["CaH4", "CaH4", "TiH3", "YH6"],
        "pressure_gpa": [170.0, 210.0, 20.0, 200.0],
        "tc_k": [1.0, 2.0, 3.0, 4.0],
        "method": "calculated",
    }
)


@pytest.fixture(scope="module")
def spike():
    mean = np.where(np.arange(len(PERCENTS)) == HOT, 300.0, 10.0)
    points = pd.DataFrame({"mean": mean, "lower_ci": mean, "low": 0.0, "high": 400.0, "std": 1.0})
    points = points.assign(pressure_gpa=200.0, lowest_pressure_gpa=0.0, floor_pressure_gpa=0.0)
    points = points.assign(support="elements seen", supported=True, plausible=PERCENTS[:, 2] < 95)
    formulas = [f"Ca{i}Ti{j}H{k}" for i, j, k in PERCENTS]
    return Triangle("Ca", "Ti", 200.0, points.assign(formula=formulas, reduced_formula=formulas))


def test_corners_of_the_interactive_triangle(spike):
    assert spike.known(KNOWN).tc_k.tolist() == [2.0]
    figure = triangle_map(spike, spike.best(), spike.known(KNOWN))
    cells, grey, known, star = figure.data
    assert np.nonzero(np.isfinite(grey.z))[0].min() == 95 > np.nonzero(np.isfinite(cells.z))[0].max()
    numbers = figure_numbers(figure).set_index(["Ca (at.%)", "Ti (at.%)", "H (at.%)"])["Predicted Tc (K)"]
    assert (len(numbers), numbers.index.is_unique, numbers.idxmax()) == (4851, True, (10, 30, 60))
    rows, columns = np.nonzero(np.asarray(cells.z) == 300)
    assert (
        (np.asarray(cells.x)[columns].mean(), rows.mean())
        == (60, 60)
        == pytest.approx((star.x[0], star.y[0]))
    )
    assert "Ca₁₀Ti₃₀H₆₀" in cells.hovertext[60][columns[0]]
    assert (known.x[0], known.y[0]) == pytest.approx((40, 80))
    corners = {note.text: (note.x, note.y) for note in figure.layout.annotations if "<b>" in note.text}
    assert corners == {"<b>H</b>": (50, 100), "<b>Ca</b>": (0, 0), "<b>Ti</b>": (100, 0)}


def test_corners_of_the_printed_triangle(spike):
    figure = printed_triangle(spike, spike.best(), spike.known(KNOWN))
    axes, height = figure.axes[0], np.sqrt(3) / 2
    cells, _, known, star, _ = axes.collections
    hot = cells.get_paths()[np.argmax(cells.get_array())].vertices[:6].mean(axis=0)
    np.testing.assert_allclose([hot, star.get_offsets()[0]], [[60, 60 * height]] * 2, atol=1e-4)
    np.testing.assert_allclose(known.get_offsets()[0], [40, 80 * height], atol=1e-4)
    at = {text.get_text(): text.get_position() for text in axes.texts}
    assert at["Ca"][0] < 0 < 100 < at["Ti"][0]
    assert at["H"][1] > 100 * height
    assert image_bytes(figure, "png").startswith(b"\x89PNG")


def test_the_printed_triangle_zooms_explains_itself_and_has_real_text(spike):
    figure = printed_triangle(spike, spike.best(), min_hydrogen=50, filters="without Be")
    cells, _, star, _ = figure.axes[0].collections
    assert len(cells.get_paths()) == np.isin(PERCENTS[:, 2], range(50, 95)).sum()
    np.testing.assert_allclose(star.get_offsets()[0], [70, 20 * np.sqrt(3) / 2], atol=1e-4)
    drawn = image_bytes(figure, "svg").decode()
    for words in ("Best within the filters:</", "without Be", "No stability calculation", "Ti₅₀H₅₀"):
        assert words in drawn
    assert b"Type3" not in image_bytes(figure, "pdf")


def test_a_pressure_curve_is_grey_where_the_compound_is_implausible():
    figure = tc_against_pressure(pressure_curve(HydrideEnsemble.bundled(), "LaH10"), 170, KNOWN[:1])
    curves = {trace.name: trace.x for trace in figure.data if trace.name}
    assert curves["Implausible"][0] == 0
    assert 100 <= curves["Predicted, with 90% interval"][0] == curves["Implausible"][-1] <= 140
    assert figure_numbers(figure)["Calculated Tc (K)"].dropna().tolist() == [1]


def test_the_front_stands_beside_the_reports_and_their_merit():
    found = shortlist(HydrideEnsemble.bundled(), 300)
    reports = pd.DataFrame({"formula": ["H3S"], "pressure_gpa": 155.0, "tc_k": 203.0, "method": "experiment"})
    figure = pareto_front(found.front(), found.top(5), reports, 300)
    numbers = figure_numbers(figure).set_index("Kind")
    assert numbers["Figure of merit"]["Measured"] == pytest.approx(203 / np.sqrt(39**2 + 155**2))
    assert len(numbers.loc["Shortlist"]) == 5
    assert "No stability calculation" in [note.text for note in figure.layout.annotations]


def test_the_heatmap_has_scores_below_and_spreads_above_the_diagonal():
    best = bundled_campaign().screen.best().query("pressure_gpa == 200")
    row = best.query("a == 'Ca' and b == 'Y'").iloc[0]
    figure = pair_heatmap(best, "atomic_number")
    scores, spreads, trained, *_ = figure.data
    assert figure.layout.yaxis.range[0] > figure.layout.yaxis.range[1]
    assert (scores.z[39 - 2][20 - 2], spreads.z[20 - 2][39 - 2]) == pytest.approx((row.lower_ci, row["std"]))
    assert len(trained.x) == 228
    assert (18, 37) in zip(trained.x, trained.y, strict=True)
    assert list(pair_heatmap(best).layout.meta[:5]) == ["Li", "Na", "K", "Rb", "Cs"]
    assert len(pair_heatmap(leading_pairs(best)).layout.meta) == 18
    numbers = figure_numbers(figure).set_index(["Element A", "Element B"])
    assert numbers["Agreement score (K)"]["Ca", "Y"] == row.lower_ci


def test_diagnostics_stand_without_the_training_rows():
    ensemble = bundled_campaign().ensemble
    split = ensemble.validation_.splits["Unseen system"]
    for figure in (training.split_parity(split), training.spread_against_error(split)):
        assert np.nansum(figure.data[0].z) == 1090
    assert training.top_features(ensemble.importance_, 30).data[0].y[-1].endswith(" 30/30")
    assert [
        trace.y[-1] for trace in training.cumulative_importance(ensemble.importance_).data
    ] == pytest.approx([100] * 3)


def test_the_overview_shows_every_row():
    rows = curate(example_reports()).rows
    assert training.data_overview(rows).data[0].y.tolist() == rows.tc_k.tolist()
    assert f"Y: {(rows.system == 'Y').sum()}" in np.ravel(training.element_occurrence(rows).data[1].hovertext)
