import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from cfr_core.qeg.performance import Performance


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8)), max_size=40), st.integers(0, 9))
def test_figures_of_merit_match_scikit_learn_with_ties(rows, level):
    classes, levels = np.array([*rows, (True, 3), (False, 3)]).T
    classes, scores, cutoff = classes.astype(bool), levels / 8, level / 8
    performance = Performance.of(classes, scores)
    false_rate, true_rate, _ = metrics.roc_curve(classes, scores)
    precision, recall, _ = metrics.precision_recall_curve(classes, scores)
    assert performance.merits() == pytest.approx(
        {
            "AUC": metrics.roc_auc_score(classes, scores),
            "J max": (true_rate - false_rate).max(),
            "F1 max": (2 * precision * recall / (precision + recall + 1e-300)).max(),
            "Average precision": metrics.average_precision_score(classes, scores),
        }
    )
    rejected, false_alarms, missed, found = metrics.confusion_matrix(classes, scores >= cutoff).ravel()
    assert performance.confusion(cutoff) == (found, missed, false_alarms, rejected)
    assert performance.confusion(performance.best_cutoff).f1 == pytest.approx(performance.merits()["F1 max"])


def test_calibration_bands_carry_wilson_intervals():
    scores = np.repeat([0.0, 0.52, 0.6, 1.0], [20, 5, 5, 4])
    classes = np.repeat([False, True, False, True], [20, 7, 3, 4])
    bands = Performance.of(classes, scores).calibration()
    np.testing.assert_allclose(
        bands[["predicted", "observed", "rows"]], [[0, 0, 20], [0.56, 0.7, 10], [1, 1, 4]]
    )
    np.testing.assert_allclose(
        bands.loc[1, ["low", "high"]], binomtest(7, 10).proportion_ci(method="wilson"), atol=1e-4
    )
