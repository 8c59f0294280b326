from dataclasses import replace

import numpy as np
import pytest
from qeg_tables import concrete_frame, numeric_dataset
from sklearn.metrics import roc_auc_score

from cfr_core import MixedFeatures, load_model
from cfr_core.datasets import CLASSICAL, load_dataset
from cfr_core.descriptors import describe_feature
from cfr_core.figures.qeg_maps import probability_map
from cfr_core.qeg import Axes, MapSettings, RankingSettings, build_map, mix_axes, suggest_axes
from cfr_core.qeg.classes import held_out, suggest_threshold
from cfr_core.qeg.readable import axis_features, readable_columns
from cfr_core.qeg.workflows import run_comparison
from cfr_core.storage import dumps


@pytest.fixture(scope="module")
def literature():
    return load_dataset("literature")


@pytest.fixture(scope="module")
def default_map(literature):
    threshold = suggest_threshold(literature)
    return build_map(literature, suggest_axes(literature, threshold), MapSettings(threshold))


def test_the_default_map_is_readable_and_beats_the_element_rule(literature, default_map):
    test, yardsticks = default_map.rows[default_map.rows.held_out], default_map.yardsticks
    assert default_map.map.threshold == 77
    assert set(default_map.map.axes.columns) <= set(readable_columns(literature))
    assert roc_auc_score(test.target >= 77, test.probability) >= 0.92
    holds = literature.compositions.contains(["Cu"]) & literature.compositions.contains(["O"])
    assert (yardsticks.elements, yardsticks.family) == (("Cu", "O"), "cuprate")
    assert yardsticks.rule.merits()["AUC"] == pytest.approx(
        roc_auc_score(test.target >= 77, holds[test.index])
    )
    cuprates = test[test.family == "cuprate"]
    expected = roc_auc_score(cuprates.target >= 77, cuprates.probability)
    assert yardsticks.within.merits()["AUC"] == pytest.approx(expected)


def test_the_default_maps_probabilities_come_true_on_held_out_rows(default_map):
    likely = default_map.rows.query("held_out and probability > 0.2")
    assert likely.probability.mean() == pytest.approx((likely.target >= 77).mean(), abs=0.05)
    assert default_map.performance["posterior"].calibration_gap < 0.025


def test_a_saved_map_answers_for_formulas_as_it_scored_its_rows(default_map):
    rows = default_map.rows[::500]
    answers = load_model(dumps(default_map.map, "model")).answer(rows["name"])
    assert answers[["probability", "supported"]].equals(rows[["probability", "supported"]])


def test_points_are_coloured_by_family_and_a_box_lists_only_those_drawn(default_map):
    traces = list(probability_map(default_map, compounds="held-out").select_traces({"mode": "markers"}))
    assert len({trace.marker.color for trace in traces}) == len({trace.name for trace in traces}) == 6
    listed = default_map.rows_within((-1e9, 1e9), (-1e9, 1e9), compounds="held-out")
    assert len(listed) == sum(len(trace.x) for trace in traces) == default_map.rows.held_out.sum()


def test_held_out_rows_play_no_part_in_the_choice_of_axes():
    data = numeric_dataset(concrete_frame())
    is_test = held_out(data, 0)
    misled = data.features.assign(layers=np.where(is_test, 100 * data.target, data.features.layers))
    assert suggest_axes(replace(data, features=misled), 42, 3) == suggest_axes(data, 42, 3)


def test_a_map_without_cuprates_does_not_support_one():
    data = load_dataset("bundled", **CLASSICAL)
    fitted = build_map(data, suggest_axes(data, 15), MapSettings(15, n_bags=0)).map
    for model in (fitted, replace(fitted, chemistry=None)):
        answers = model.answer(["HgBa2Ca2Cu3O8", "Nb3Sn"])
        assert answers["supported"].tolist() == [False, True]
        assert answers["support"][0] in {f"no {symbol} in the training data" for symbol in ("Hg", "Cu")}
    assert fitted.answer(["SnCl2"])["support"].item() == "no Sn–Cl compound in the training data"


@pytest.mark.parametrize("is_mixed", [False, True])
def test_one_map_has_one_score(is_mixed):
    data, axes = numeric_dataset(concrete_frame(120)), Axes(("cement", "layers"))
    if is_mixed:
        axes = mix_axes(data, [42], MixedFeatures(search="genetic", population=12, generations=3))
        axes = Axes(axes.columns, axes.mixing.at_point(len(axes.mixing.front_.values) - 1))
    settings = MapSettings(42, (7, 4), n_bags=3)
    result, compared = (
        build_map(data, axes, settings),
        run_comparison(data, RankingSettings(n_trees=5), axes, settings),
    )
    for rule, name in (("posterior", "Your map"), ("difference", "Your map, paper's score")):
        np.testing.assert_allclose(
            compared.performance[name].cutoffs, result.performance[rule].cutoffs, atol=1e-12
        )
    assert result.rows.paper_score.min() < compared.cutoffs[name] < result.rows.paper_score.max()


def test_contents_are_atomic_percentages(literature):
    names = ["Ca content (at. %)", "Alkaline earth content (at. %)"]
    row = list(literature.formulas).index("MgB2")
    assert axis_features(literature, names)[names].iloc[row].tolist() == pytest.approx([0, 100 / 3])


def test_axes_carry_their_units():
    labels = [
        describe_feature(name).label for name in ("wtd_mean_fie", "entropy_fie", "MagpieData range MeltingT")
    ]
    assert labels == [
        "First ionisation energy, weighted mean (kJ/mol)",
        "First ionisation energy, entropy",
        "Melting point, range (K)",
    ]
