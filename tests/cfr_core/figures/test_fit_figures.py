import numpy as np
import pandas as pd
import pytest

from cfr_app.words.fit import headline
from cfr_core import SplineCFR
from cfr_core.datasets import load_dataset
from cfr_core.figures import fit
from cfr_core.figures.numbers import figure_numbers
from cfr_core.studies.holdout import fit_holdout
from cfr_core.studies.verdict import LearningCurve, Verdict

SCORES = pd.DataFrame(
    {"rmse": [2.0, 2.25, 3], "spread": 0.25, "mae": 1.0, "r2": 0.5}, ["Blend", "Linear", "Mean"]
)


@pytest.mark.parametrize(
    ("leaders", "skilled", "words", "blue"),
    [
        (("Blend",), ("Blend", "Linear"), "The blend is best: RMSE 2 K, against 3 K", 1),
        (("Blend", "Linear"), ("Blend", "Linear"), "The blend and the linear model tie", 2),
        (
            ("Blend", "Linear"),
            ("Linear",),
            "The linear model is the safest choice in a close field: RMSE 2.25",
            1,
        ),
        (("Blend", "Linear", "Mean"), (), "no better than guessing the mean (RMSE 3 K)", 0),
    ],
)
def test_the_words_and_the_bars_agree(leaders, skilled, words, blue):
    verdict = Verdict(SCORES, leaders, skilled)
    figure = fit.model_errors(verdict, "Tc", "K")
    assert words in headline(verdict, "K")
    assert figure.data[0].marker.color.count(fit.BLUE) == blue
    assert figure_numbers(figure).iloc[0, :4].tolist() == ["Blend", 2, 1.75, 2.25]


def test_curves_and_chances_give_their_numbers():
    curve = LearningCurve("Blend", SCORES.assign(rows=[10, 20, 40]), False)
    assert figure_numbers(fit.learning_curve(curve, "Tc", "K"))["Training rows"].tolist() == [10, 20, 40]
    labels = np.array(["Nb\nSample: 1", "Cu"], object)
    chances = fit.chances(pd.Series([0.9, 0.2], [4, 7]), pd.Series([True, False], [4, 7]), labels)
    assert figure_numbers(chances).to_numpy().tolist() == [["Nb", True, 0.9], ["Cu", False, 0.2]]


def test_the_terms_add_up_to_the_features_effect():
    result = fit_holdout(load_dataset("bundled", with_elements=("Te",)), SplineCFR(depth=2))
    model, values = result.predictor, np.linspace(2, 5, 9)
    figure = fit.term_curves(
        {"mean_Valence": (values, model.term_effects("mean_Valence", values))}, "Tc", "K"
    )
    numbers, effect = figure_numbers(figure), model.effect("mean_Valence", values)
    np.testing.assert_allclose(numbers[["g₀ (K)", "g₁ (K)", "g₂ (K)"]].sum(axis=1), effect - effect.mean())
    depths = figure_numbers(fit.error_by_depth(result.depth_errors, "K", 2))
    assert depths["RMSE, training rows (K)"].is_monotonic_decreasing
