import numpy as np
import pytest
from qeg_tables import HOSTILE, concrete_frame, numeric_dataset

from cfr_core import MixedFeatures
from cfr_core.figures import qeg_classifiers, qeg_features, qeg_maps
from cfr_core.figures.numbers import figure_numbers
from cfr_core.qeg import Axes, MapSettings, RankingSettings, build_map, mix_axes, rank_features
from cfr_core.qeg.performance import Confusion


@pytest.fixture(scope="module")
def concrete():
    return numeric_dataset(concrete_frame())


def mapped(dataset, *columns, bins=None):
    return build_map(dataset, Axes(columns), MapSettings(42, bins, n_bags=0))


def points_drawn(figure):
    return sum(len(trace.x) for trace in figure.select_traces({"mode": "markers"}))


def test_the_map_shows_under_each_row_its_own_probability(concrete):
    result = mapped(concrete, "cement", "water", bins=(31, 13))
    figure = qeg_maps.probability_map(result)
    colours, veil = figure.data[:2]
    columns = np.abs(concrete.features.cement.to_numpy()[:, None] - colours.x).argmin(axis=1)
    rows = np.abs(concrete.features.water.to_numpy()[:, None] - colours.y).argmin(axis=1)
    np.testing.assert_allclose(colours.z[rows, columns], result.rows.probability)
    has_data = np.zeros((13, 31), bool)
    has_data[rows[~result.rows.held_out], columns[~result.rows.held_out]] = True
    np.testing.assert_array_equal(np.isnan(veil.z), has_data)
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("cement", "water")
    assert points_drawn(qeg_maps.probability_map(result, compounds="held-out")) == 60
    assert qeg_maps.probability_map(result, rule="difference").data[0].z.sum() == pytest.approx(1)


def test_three_axes_are_sliced_with_each_row_in_its_slice(concrete):
    result = mapped(concrete, "layers", "cement", "water")
    figure = qeg_maps.probability_map(result)
    assert len(figure.layout.annotations) == 4
    third = sum(len(trace.x) for trace in figure.select_traces({"mode": "markers", "xaxis": "x3"}))
    assert third == (concrete.features.layers == 3).sum()
    counts = qeg_maps.binned_counts(result.map, slice_index=2)
    assert (
        sum(np.nansum(trace.z) for trace in counts.data)
        == ((concrete.features.layers == 3) & ~result.rows.held_out).sum()
    )


@pytest.mark.parametrize("columns", [(HOSTILE,), ("cement", HOSTILE), (HOSTILE, "cement", "water")])
def test_every_map_draws_all_rows_and_keeps_names_as_text(concrete, columns):
    result = mapped(concrete, *columns)
    candidates = result.map.score(concrete.features.head(2)).assign(name=HOSTILE)
    figure = qeg_maps.probability_map(result, candidates=candidates)
    assert points_drawn(figure) == len(concrete) + 2
    for drawn in (figure, qeg_maps.binned_counts(result.map), qeg_maps.class_surfaces(result.map)):
        assert "<b>sand" not in str(drawn.to_dict())
        assert len(figure_numbers(drawn))
    assert "&lt;b&gt;sand" in str(figure.to_dict())


def test_ranking_figures_list_features_in_order(concrete):
    ranking = rank_features(concrete, RankingSettings(n_trees=10, explained_rows=64))
    assert qeg_features.importance_bars(ranking, top=2).data[0].y == ("cement", "water")
    assert qeg_features.cumulative_importance(ranking).data[0].y[-1] == pytest.approx(1)
    cement, water = qeg_features.shap_beeswarm(ranking, ranking.explanation, top=2).data
    assert (
        np.corrcoef(cement.x, cement.marker.color)[0, 1]
        > 0.9
        > -0.9
        > np.corrcoef(water.x, water.marker.color)[0, 1]
    )
    assert np.abs(water.y - 1).max() < 0.5


def test_mixing_figures_show_the_chosen_point(concrete):
    axes = mix_axes(
        concrete, [42], MixedFeatures(search="genetic", objective="pareto", population=12, generations=3)
    )
    mixing = axes.mixing.at_point(1)
    _, utopia, chosen = qeg_features.pareto_front(mixing.front_, chosen=1).data
    assert (utopia.x[0], chosen.x[0]) == tuple(mixing.front_.values[[mixing.front_.utopia, 1], 0])
    bars = qeg_features.mixing_loadings(axes, mixing).data[1]
    assert bars.x[bars.y.index("cement")] == mixing.front_.weights[1, axes.columns.index("cement"), 1]


def test_curves_enclose_their_scores(concrete):
    performance = mapped(concrete, "cement").performance["posterior"]
    (roc,) = qeg_classifiers.roc_curves({"map": performance}).data
    (steps,) = qeg_classifiers.precision_recall_curves({"map": performance}).data
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(performance.merits()["AUC"])
    assert np.diff(steps.x) @ steps.y[1:] == pytest.approx(performance.merits()["Average precision"])
    assert qeg_classifiers.calibration_plot(performance).data[1].customdata.sum() == 60


def test_the_confusion_matrix_has_measured_classes_as_rows():
    (cells,) = qeg_classifiers.confusion_matrix(
        Confusion(found=1, missed=2, false_alarms=3, rejected=4), ("low", "high")
    ).data
    assert cells.z.tolist() == [[4, 3], [2, 1]]


def test_a_one_axis_map_draws_candidates_at_their_probability(concrete):
    result = mapped(concrete, "cement")
    candidates = result.map.score(concrete.features.head(5)).assign(name="mix")
    (stars,) = qeg_maps.probability_map(result, candidates=candidates).select_traces(
        {"name": "Your candidates"}
    )
    np.testing.assert_allclose(stars.y, candidates.probability, atol=1e-7)


def test_the_numbers_are_a_row_per_bin(concrete):
    result = mapped(concrete, "cement", "water", bins=(7, 5))
    bins = own = figure_numbers(qeg_maps.probability_map(result))
    for name in ("cement", "water"):
        own = own[
            (own[f"{name}, from"] <= concrete.features[name][0])
            & (concrete.features[name][0] <= own[f"{name}, to"])
        ]
    assert (len(bins), bins["Training rows"].sum()) == (35, 340)
    assert own["P(strength ≥ 42)"].item() == result.rows.probability[0]
