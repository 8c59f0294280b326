"""The published set-up on the real data. benchmarks/qeg.py reports the same figures in full."""

import numpy as np
import pytest

from cfr_core.qeg import MapSettings, build_map, mix_axes
from cfr_core.qeg.paper import paper_dataset, paper_map


@pytest.fixture(scope="module")
def supercon(shared_data):
    return paper_dataset()


def median(results, rule, merit):
    return np.median([result.performance[rule].merits()[merit] for result in results])


def test_the_papers_two_features_score_as_published(supercon):
    results = [paper_map(supercon, seed=seed) for seed in range(30)]
    assert median(results, "difference", "AUC") == pytest.approx(0.71, abs=0.03)
    assert median(results, "posterior", "AUC") >= 0.80


def test_two_mixed_features_find_the_superconductors(supercon):
    results = [
        build_map(supercon, mix_axes(supercon, [15], seed=seed), MapSettings(15, seed=seed))
        for seed in range(10)
    ]
    assert median(results, "posterior", "AUC") >= 0.97
    assert median(results, "posterior", "F1 max") >= 0.78
