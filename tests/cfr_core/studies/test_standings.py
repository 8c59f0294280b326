from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cfr_app.words.studies import headline
from cfr_core.datasets import load_dataset
from cfr_core.parallel import Runner
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.settings import StudySettings
from cfr_core.studies.standings import Lead, effect_sizes, errors_across, passes_noise, standing
from cfr_core.studies.study import run_study

RANDOM = StudySettings(("linear", "nearest"), (SplitKind.RANDOM,), runs=5)


@pytest.fixture
def study(tmp_path):
    def run(rows, signal, settings=RANDOM, **runner):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(rng.random((rows, 4)), columns=list("abcd"))
        frame.assign(target=signal * frame.a + rng.normal(size=rows)).to_csv(
            path := tmp_path / "t.csv", index=False
        )
        return run_study(load_dataset(path), settings, Runner(workers=1, **runner))

    return run


def test_a_winner_is_named_only_past_the_noise(study):
    def lead(*arguments):
        return standing(study(*arguments), SplitKind.RANDOM).lead

    assert lead(300, 30) == Lead.CLEAR
    assert lead(300, 0) == Lead.NO_SKILL
    assert lead(300, 30, replace(RANDOM, models=("linear", "sgd"))) == Lead.WITHIN_NOISE
    assert lead(300, 30, replace(RANDOM, models=("linear",))) == Lead.UNOPPOSED
    assert lead(300, 30, replace(RANDOM, runs=2)) == Lead.TOO_FEW_RUNS


def test_two_test_rows_or_an_unfinished_study_name_no_winner(study):
    small = study(40, 300, replace(RANDOM, protocols=(SplitKind.DOMAIN,)))
    assert headline(small, SplitKind.DOMAIN) == "Out of domain. Too few test rows (2) to name a winner."
    partials = []
    study(300, 30, on_partial=partials.append)
    assert standing(partials[0], SplitKind.RANDOM).lead == Lead.UNFINISHED


def test_independent_runs_get_students_test():
    for seed in range(40):
        gains = np.random.default_rng(seed).normal(1, 1, 6)
        assert passes_noise(gains, 0) == (stats.ttest_1samp(gains, 0).pvalue < 0.05)
        assert passes_noise(gains, 0.5) <= passes_noise(gains, 0)


def test_effect_sizes():
    losses = pd.DataFrame({"b": [2, 2, 0, 5], "a": [1, 1, 1, 1]})
    assert effect_sizes(losses, pd.Index(["a", "b"])).loc["b"].tolist() == [1, 0.75]


def test_seek_low_and_seek_high_are_never_ranked_together(study):
    high = replace(RANDOM, protocols=(SplitKind.DOMAIN,), runs=1)
    studies = {"high": study(100, 30, high), "low": study(100, 30, replace(high, low=True))}
    assert list(errors_across(studies, SplitKind.DOMAIN).index) == ["high"]
    assert list(errors_across(studies, SplitKind.DOMAIN, low=True).index) == ["low"]
