from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from qeg_tables import HOSTILE, concrete_frame, numeric_dataset
from sklearn.metrics import r2_score, roc_auc_score

from cfr_core import InputError, MixedFeatures
from cfr_core.parallel import Runner
from cfr_core.qeg import (
    Axes,
    MapSettings,
    RankingSettings,
    build_map,
    compare_classifiers,
    mix_axes,
    rank_features,
    suggest_axes,
)
from cfr_core.qeg.classes import graded_memberships, held_out, suggest_threshold
from cfr_core.qeg.comparison import NO_SKILL, QEG_MIXED
from cfr_core.qeg.importance.ranking import filter_features
from cfr_core.storage import digest, dumps, loads

SETTINGS = MapSettings(threshold=48, n_bags=3)
FEW_TREES = RankingSettings(n_trees=30, explained_rows=100, max_features=1.0)


@pytest.fixture(scope="module", autouse=True)
def small_forests():
    """On 400 rows, the time goes into setting up each tree."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cfr_core.qeg.comparison._TREES_FOR_FEW_FEATURES", 15)
        patch.setattr("cfr_core.qeg.comparison._TREES_FOR_ALL_FEATURES", 30)
        yield


@pytest.fixture(scope="module")
def concrete():
    return numeric_dataset(concrete_frame())


def analyse(dataset):
    ranking, mixed = rank_features(dataset, FEW_TREES), mix_axes(dataset, [SETTINGS.threshold])
    return ranking, mixed, compare_classifiers(dataset, ranking, mixed, SETTINGS)


@pytest.fixture(scope="module")
def analysis(concrete):
    return analyse(concrete)


def test_the_held_out_rows_are_an_even_sample_that_splits_no_compound():
    dataset = numeric_dataset(pd.concat([concrete_frame()] * 2))
    is_test = held_out(dataset, 3)
    np.testing.assert_array_equal(is_test[:400], is_test[400:])
    for quantile in (0, 0.5, 0.9):
        assert is_test[dataset.target >= np.quantile(dataset.target, quantile)].mean() == pytest.approx(0.15)
    assert (is_test != held_out(dataset, 4)).any()


@pytest.mark.parametrize("target", [np.arange(400) / 1e6 + 5, np.arange(400) > 395, np.arange(400) > 3])
def test_the_suggested_threshold_leaves_two_classes(target):
    dataset = numeric_dataset(concrete_frame().assign(strength=1.0 * target))
    assert 0 < (dataset.target >= suggest_threshold(dataset)).mean() < 1


def test_memberships_are_shared_only_near_a_border():
    target = np.arange(101.0)
    memberships = graded_memberships(target, np.digitize(target, [30, 70.2, 70.4]))
    np.testing.assert_allclose(memberships.sum(axis=1), 1)
    assert memberships[29:31, 0].mean() == pytest.approx(0.5)
    assert (memberships[[0, 50, 100], [0, 1, 2]] > 0.9).all()


@pytest.mark.parametrize("target", [1.0 * (np.arange(100) > 89), np.geomspace(1, 1e12, 100)])
def test_yes_or_no_and_very_skewed_targets_keep_clear_memberships(target):
    classes = target >= min(target.max(), 1e6)
    assert np.median(graded_memberships(target, classes)[classes, 1]) > 0.95
    assert np.median(graded_memberships(target, classes)[~classes, 0]) > 0.85


def test_the_first_map_finds_the_features_that_matter(concrete):
    axes = suggest_axes(concrete, SETTINGS.threshold)
    assert axes.columns == ("cement", "water")
    result = build_map(concrete, axes, SETTINGS)
    test = result.rows[result.rows.held_out]
    auc = roc_auc_score(test.target >= 48, test.probability)
    assert result.performance["posterior"].merits()["AUC"] == pytest.approx(auc)
    assert auc > 0.95
    assert result.map.classifier.counts_.sum() == len(concrete) - len(test)


def test_a_count_gets_one_bin_per_value(concrete):
    counts = build_map(concrete, Axes(("layers", "cement")), SETTINGS).map.classifier.counts_
    assert counts.shape == (2, 4, 12)
    assert counts.sum(axis=(0, 2)).all()


def test_a_region_lists_its_rows(concrete):
    result = build_map(concrete, Axes(("layers", "cement", "water")), SETTINGS)
    listed = result.rows_within((2.5, 2), (1, 2), slice_index=1)
    expected = concrete.features.query("layers == 2 and 2 <= cement <= 2.5 and water <= 2")
    assert sorted(listed.index) == list(expected.index)
    assert listed.target.is_monotonic_decreasing


def test_scoring_matches_columns_by_name_and_flags_far_rows(concrete, analysis):
    fitted = build_map(concrete, analysis[1], SETTINGS).map
    rows = concrete.features.iloc[[5, 6], ::-1].assign(idle=[2.0, 40.0])
    assert list(fitted.score(rows).support == "outside the grid") == [False, True]
    assert fitted.score(rows).index.tolist() == [5, 6]
    with pytest.raises(InputError, match="absent: water"):
        fitted.score(rows.drop(columns="water"))
    with pytest.raises(InputError, match="Row 2 has no finite value for water"):
        fitted.score(rows.assign(water=[1, np.nan]))


def test_results_reopen_to_the_same_scores(concrete, analysis):
    genetic = MixedFeatures(search="genetic", objective="pareto", population=8, generations=2)
    result = build_map(concrete, mix_axes(concrete, [40, 48], genetic), SETTINGS)
    reopened, *others = loads(dumps([result, *analysis], "test"), "test")
    pd.testing.assert_frame_equal(reopened.map.score(concrete.features), result.map.score(concrete.features))
    pd.testing.assert_frame_equal(others[2].to_frame(), analysis[2].to_frame())


def test_the_ranking_follows_the_coefficients(analysis):
    ranking = analysis[0]
    assert ranking.columns[:3] == ("cement", "water", HOSTILE)
    # A linear term's mean |SHAP| is its slope times the mean absolute deviation, 0.5 here.
    np.testing.assert_allclose(ranking.importance[:2], [5, 3], rtol=0.15)
    assert ranking.r2 == pytest.approx(r2_score(ranking.parity.measured, ranking.parity.predicted))


def test_each_filter_gives_its_reason():
    a, b, noise = np.random.default_rng(0).random((3, 500))
    features = np.column_stack([a, -2 * a + 0.01 * noise, b, noise, np.arange(500) == 0, np.ones(500)])
    reasons = filter_features(features, a + b, RankingSettings(min_variance=0.01, percentile=60))
    assert sorted(reasons[:2]) == ["", "Correlates with a feature that was kept"]
    assert list(reasons[2:]) == ["", "Weakly correlated with the target", *["Varies too little"] * 2]


def test_tuning_drops_the_features_that_only_add_noise():
    frame = concrete_frame(150).join(pd.DataFrame(np.random.default_rng(1).random((150, 3))).add_prefix("n"))
    stages = set()
    runner = Runner(on_progress=lambda progress: stages.add(progress.stage))
    ranking = rank_features(numeric_dataset(frame), replace(FEW_TREES, tune=True), runner=runner)
    assert ranking.settings.percentile < 100
    assert {"cement", "water"} <= set(ranking.columns)
    assert len(stages) == 2


def test_the_comparison_orders_classifiers_by_what_they_see(analysis):
    auc = analysis[2].to_frame().set_index("Classifier").AUC
    assert auc[NO_SKILL] == 0.5
    assert (
        auc[[QEG_MIXED, "QEG 2D", "QEG 3D", "Extra trees, all features, SMOTE", "Naive Bayes 2D"]].min()
        > 0.95
    )
    assert auc["Extra trees, top 2"] > auc["Extra trees, middle 2"] > 0.5
    assert auc["Extra trees, lowest 2"] < 0.7


def test_nothing_that_is_fitted_depends_on_the_held_out_rows(concrete, analysis):
    features = concrete.features.copy()
    features.loc[held_out(concrete, SETTINGS.seed)] = 99.0
    ranking, mixed, comparison = analyse(replace(concrete, features=features))
    np.testing.assert_array_equal(ranking.importance, analysis[0].importance)
    assert digest(mixed) == digest(analysis[1])
    assert comparison.cutoffs == pytest.approx(analysis[2].cutoffs)
    assert comparison.performance[QEG_MIXED].merits()["AUC"] == 0.5


def test_a_table_with_one_feature_gets_a_whole_analysis():
    dataset = numeric_dataset(concrete_frame(120)[["cement", "strength"]])
    assert analyse(dataset)[2].performance["QEG 1D"].merits()["AUC"] > 0.8


def test_unusable_choices_are_explained(concrete, analysis):
    with pytest.raises(InputError, match="threshold of 500 leaves one class"):
        build_map(concrete, Axes(("cement",)), MapSettings(500))
    with pytest.raises(InputError, match="different axes"):
        build_map(concrete, Axes(("cement", "cement")), SETTINGS)
    with pytest.raises(InputError, match="needs 6 training rows"):
        compare_classifiers(concrete, *analysis[:2], MapSettings(np.sort(concrete.target)[-4]))
    with pytest.raises(InputError, match="variance filter"):
        rank_features(concrete, RankingSettings(min_variance=1))
