from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import cohen_kappa_score

from cfr_app.views.extrapolation.studies import saved_studies
from cfr_core import InputError
from cfr_core.datasets import build_dataset, load_dataset, suggest_recipe
from cfr_core.evaluation.ranks import pairwise_kappa, rank_test
from cfr_core.evaluation.scores import discovery_scores
from cfr_core.parallel import Runner
from cfr_core.studies.protocols import SplitKind, make_split
from cfr_core.studies.roster import ROSTER
from cfr_core.studies.settings import PRESETS, StudySettings
from cfr_core.studies.standings import Lead, standing
from cfr_core.studies.study import run_study
from cfr_core.studies.trial import run_trial
from cfr_core.tables import open_table


@pytest.fixture(scope="module")
def numeric():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(1000 * rng.random((200, 3)), columns=list("abc"))
    table = open_table(
        frame.assign(target=frame.a / 100 + rng.normal(size=200) / 10).to_csv(index=False).encode()
    )
    return build_dataset(table, suggest_recipe(table))


@pytest.fixture(scope="module")
def bundled():
    return load_dataset()


@pytest.mark.parametrize("protocol", [kind for kind in SplitKind if not kind.is_discovery])
def test_splits_are_seeded_and_disjoint(bundled, protocol):
    split = make_split(bundled, protocol, 3)
    assert not set(split.train) & set(split.test)
    assert np.array_equal(split.test, make_split(bundled, protocol, 3).test)
    assert not np.array_equal(split.test, make_split(bundled, protocol, 4).test)
    if (
        groups := {SplitKind.COMPOUND: bundled.groups, SplitKind.SYSTEM: bundled.systems}.get(protocol)
    ) is not None:
        assert not set(groups[split.train]) & set(groups[split.test])
        assert len(split.test) / len(bundled) == pytest.approx(1 / 3, abs=0.02)


def test_the_out_of_domain_split_is_the_papers(shared_data):
    data = load_dataset("uci")
    split = make_split(data, SplitKind.DOMAIN, 0, copies_apart=False)
    assert split.threshold == 89 > data.target[split.train].max()
    assert len(split.train) == 9546
    assert np.mean(data.target[split.test] >= 89) == pytest.approx(0.1, abs=0.005)


def test_by_default_no_compound_of_the_pool_has_a_copy_in_training(shared_data):
    data = load_dataset("uci")
    ours, papers = (make_split(data, SplitKind.DOMAIN, 0, copies_apart=apart) for apart in (True, False))
    assert np.isin(data.groups[papers.test], data.groups[papers.train]).mean() > 0.2
    assert not np.isin(data.groups[ours.test], data.groups[ours.train]).any()
    assert len(ours.test) / len(data) == pytest.approx(0.5, abs=0.03)


def test_a_constant_cannot_game_the_mixed_pool():
    measured = np.arange(100.0)
    constant, perfect = (
        discovery_scores(measured, np.full(100, 90.0), 90),
        discovery_scores(measured, measured, 90),
    )
    assert [
        constant[name] for name in ("recall", "precision", "average_precision", "enrichment")
    ] == pytest.approx([1, 0.1, 0.1, 1])
    assert [perfect[name] for name in ("hits", "average_precision", "enrichment")] == pytest.approx(
        [10, 1, 10]
    )


@settings(max_examples=12)
@given(st.integers(3, 6), st.integers(3, 20), st.integers(0, 99))
def test_statistics_agree_with_scipy_and_scikit_posthocs(models, runs, seed):
    posthocs = pytest.importorskip("scikit_posthocs")
    errors = pd.DataFrame(np.random.default_rng(seed).integers(0, 4, (runs, models)) + np.arange(models) // 2)
    test, peer = rank_test(errors), stats.friedmanchisquare(*errors.to_numpy().T)
    assert (test.statistic, test.p_value) == pytest.approx((peer.statistic, peer.pvalue))
    expected = posthocs.posthoc_nemenyi_friedman(errors)
    np.testing.assert_allclose(test.pairwise.loc[expected.index, expected.columns], expected, atol=1e-6)


def test_edge_cases_of_the_rank_test():
    assert rank_test(pd.DataFrame(np.tile(np.arange(10), (100, 1)))).critical_difference == pytest.approx(
        1.355, abs=1e-3
    )
    two = rank_test(pd.DataFrame({"a": [1] * 8 + [3] * 2, "b": [2] * 10}))
    assert two.p_value == pytest.approx(stats.chisquare([8, 2]).pvalue)
    assert two.pairwise.loc["a", "b"] == pytest.approx(two.p_value)
    assert rank_test(pd.DataFrame(np.ones((5, 3)))).p_value == 1
    assert rank_test(pd.DataFrame({"a": [1, 2]})) is None


def test_kappa_agrees_with_scikit_learn():
    calls = pd.DataFrame(np.random.default_rng(0).random((60, 2)) < [0.2, 0.6])
    assert pairwise_kappa(calls).loc[0, 1] == pytest.approx(cohen_kappa_score(calls[0], calls[1]))


def test_our_kernel_ridge_is_scikit_learns_default(numeric):
    X, y = numeric.matrix, numeric.target
    ours = ROSTER["kernel-ridge"].build(0, scaled=False).fit(X, y)
    np.testing.assert_allclose(ours.predict(X), KernelRidge().fit(X, y).predict(X), atol=1e-5)


def test_the_whole_roster_runs_and_linear_data_favours_trends(numeric):
    result = run_study(numeric, StudySettings(tuple(ROSTER), runs=1), Runner(workers=1))
    errors = result.medians(SplitKind.DOMAIN)
    assert result.failures().empty
    assert set(errors.index) == {*ROSTER, "hybrid-upper"}
    assert max(errors["linear"], errors["hybrid"], errors["mars"]) < 0.2 < 0.4 < errors["xgboost"]


def test_failures_are_reported_and_the_study_goes_on(numeric, monkeypatch):
    monkeypatch.setattr(
        "cfr_core.studies.trial.memory_needed", lambda model, *_: 2.0**50 if model == "pygam" else 0
    )
    result = run_study(
        numeric, StudySettings(("sgd", "pygam", "linear"), runs=2, scaled=False), Runner(workers=1)
    )
    reasons = result.failures().set_index("Model")["Reason"]
    assert "diverged" in reasons["SGD"]
    assert "memory" in reasons["pyGAM"]
    assert list(result.medians(SplitKind.DOMAIN).index) == ["linear"]


@pytest.mark.parametrize("model", ["xgboost-light", "gradient-boosting", "lasso-lars"])
def test_rivals_do_as_well_in_any_unit(numeric, model):
    tiny = replace(numeric, target=numeric.target * 2.0**-30, features=numeric.features * 2.0**-40)
    chosen = StudySettings((model,), (SplitKind.RANDOM,), runs=1)
    usual, small = (run_study(data, chosen, Runner(workers=1)).scores for data in (numeric, tiny))
    assert small["r2"][0] == pytest.approx(usual["r2"][0], abs=1e-3) and usual["r2"][0] > 0.9


def test_a_target_that_cannot_be_negative_is_never_predicted_so(bundled):
    for low in (False, True):
        chosen = StudySettings(("linear",), (SplitKind.RANDOM,), runs=1, low=low)
        assert run_study(bundled, chosen, Runner(workers=1)).first_runs["random"].rows["linear"].min() == 0


def test_low_targets_mirror_high_ones(numeric):
    chosen = StudySettings(("linear", "constant"), (SplitKind.DOMAIN, SplitKind.FORWARD), runs=2)
    high = run_study(numeric, chosen, Runner(workers=1))
    low = run_study(replace(numeric, target=-numeric.target), replace(chosen, low=True), Runner(workers=1))
    pd.testing.assert_frame_equal(low.scores.drop(columns="seconds"), high.scores.drop(columns="seconds"))
    assert low.first_runs["out-of-domain"].threshold == -high.first_runs["out-of-domain"].threshold
    assert low.label("constant") == "Constant minimum"


def test_impossible_studies_are_explained(numeric):
    with pytest.raises(InputError, match="formula column"):
        run_study(numeric, StudySettings(protocols=(SplitKind.SYSTEM,)))
    with pytest.raises(InputError, match="no model"):
        StudySettings(("magic",))
    with pytest.raises(InputError, match="same target in every training row"):
        run_study(
            replace(numeric, target=np.maximum(numeric.target, np.quantile(numeric.target, 0.895))),
            PRESETS["quick"],
        )


def test_the_saved_study_meets_its_targets_and_holds_no_rows():
    like_for_like, _, *others, uci = saved_studies()
    within, beyond = uci.medians(SplitKind.RANDOM), uci.medians(SplitKind.DOMAIN)
    pool = uci.medians(SplitKind.DOMAIN, "pool_rmse")
    assert uci.settings.runs >= 10 and uci.settings.as_in_paper and not like_for_like.settings.as_in_paper
    ranking = standing(like_for_like, SplitKind.DOMAIN, "average_precision")
    assert ranking.lead == Lead.CLEAR and list(ranking.medians.index[:2]) == ["hybrid-upper", "pygam"]
    assert within["hybrid"] <= 9.4
    assert beyond["hybrid"] <= 34
    assert beyond["hybrid-upper"] <= 18.2
    assert pool["hybrid-upper"] <= pool["xgboost"]
    assert uci.medians(SplitKind.DOMAIN, "average_precision")["hybrid-upper"] >= 0.6
    assert 0.87 <= uci.medians(SplitKind.RANDOM, "coverage")["hybrid"] <= 0.93
    assert (
        sum(
            study.medians(SplitKind.DOMAIN)["hybrid"] < study.medians(SplitKind.DOMAIN)["xgboost"]
            for study in others
        )
        >= 4
    )
    assert all(
        run.rows is None for study in (uci, like_for_like, *others) for run in study.first_runs.values()
    )


@pytest.mark.parametrize("model", ["hybrid", "spline-cfr"])
def test_todays_code_reproduces_the_saved_study(shared_data, model):
    data = load_dataset("uci")
    scores = run_trial(
        data.matrix, data.target, make_split(data, SplitKind.DOMAIN, 0), model, 0, True, False
    )[0]
    assert scores["rmse"] == pytest.approx(
        saved_studies()[0].by_run(SplitKind.DOMAIN)[model].iloc[0], rel=0.02
    )


def test_a_partial_result_says_so(numeric):
    partials = []
    whole = run_study(
        numeric, StudySettings(("linear", "nearest"), runs=3), Runner(workers=1, on_partial=partials.append)
    )
    assert partials[0].methods.startswith("This result is partial: 1 of 6")
    assert whole.is_complete and not partials[0].is_complete
