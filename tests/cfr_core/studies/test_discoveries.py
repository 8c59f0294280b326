from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cfr_app.views.extrapolation.studies import saved_studies
from cfr_core import InputError
from cfr_core.datasets import literature_rows, load_dataset
from cfr_core.figures.discoveries import group_ranks, group_values
from cfr_core.figures.numbers import figure_numbers
from cfr_core.parallel import Runner
from cfr_core.storage import dumps, loads
from cfr_core.studies.discoveries import Judgement, family_splits, groups_of, year_split, years_of
from cfr_core.studies.protocols import SplitKind, make_split
from cfr_core.studies.settings import StudySettings
from cfr_core.studies.study import run_study

BOTH = StudySettings(("linear", "hybrid"), ("family", "year"))


def saved(tmp_path, frame, **choices):
    frame.to_csv(path := tmp_path / "lab.csv", index=False)
    return load_dataset(path, **choices)


@pytest.fixture
def batches(tmp_path):
    """The last batch, of the last year, is far better than its inputs suggest."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(200), "Batch": np.repeat(list("abcdefghij"), 20)})
    frame["Date"] = [f"{2010 + row // 20}-05-01" for row in range(200)]
    return saved(tmp_path, frame.assign(target=frame.x + rng.normal(size=200) / 50 + (frame.Batch == "j")))


def test_a_family_that_breaks_the_rule_is_shown_as_missed(batches):
    result = run_study(batches, BOTH, Runner(workers=1))
    found = loads(dumps(result, "result"), "result").discoveries
    summary = found["family"].of_model("linear")
    assert summary["group"][0] == "j" and summary["judgement"][0] == Judgement.UNDERRATED
    assert set(summary["judgement"][1:]) <= {Judgement.RANKED_RIGHT, Judgement.OVERRATED}
    assert found["family"].of_model("hybrid")["covered"][0] == 0

    x, y = batches.matrix[:, 0], batches.target
    predicted = np.polyval(np.polyfit(x[:180], y[:180], 1), x[180:])
    assert summary["rmse"][0] == pytest.approx(np.sqrt(np.mean((predicted - y[180:]) ** 2)))
    assert summary["predicted_rank"][0] == pytest.approx(
        stats.percentileofscore(y[:180], np.median(predicted))
    )
    assert summary["order"][0] == pytest.approx(stats.spearmanr(predicted, y[180:]).statistic)
    assert found["year"].year == 2017 and set(found["year"].rows["group"]) == {"i", "j"}
    for figure in (group_ranks(summary), group_values(summary, "target", "")):
        assert figure_numbers(figure)["Family"].tolist() == summary["group"].tolist()


def test_copies_stay_on_one_side_and_missing_columns_are_named(tmp_path):
    formulas = [f"Nb{x}Ti{100 - x}" for x in range(5, 85, 5)] + ["Nb1Ti19"] + [f"V{x}Si" for x in range(1, 5)]
    frame = pd.DataFrame({"formula": formulas, "Tc": np.arange(21.0) + 1})
    data = saved(tmp_path, frame.assign(year=2000 + np.arange(21) // 8, group=["a"] * 16 + ["b"] * 5))
    for split in [*family_splits(data, groups_of(data)), year_split(data, 2001)]:
        assert not set(data.groups[split.train]) & set(data.groups[split.test])
    assert year_split(data, 2001).test.tolist() == [17, 18, 19, 20]
    with pytest.raises(InputError, match="column named year"):
        run_study(saved(tmp_path, frame), BOTH)
    with pytest.raises(InputError, match="no column lab"):
        run_study(data, replace(BOTH, group="lab"))
    with pytest.raises(InputError, match="0 to test on"):
        run_study(data, replace(BOTH, year=2030))


def test_added_literature_rows_are_trained_on_but_never_tested(tmp_path):
    frame = pd.DataFrame({"formula": [f"Nb{x}.1Ti{100 - x}" for x in range(30)], "Tc": np.arange(30) / 4 + 2})
    data = saved(
        tmp_path, frame.assign(year=2000 + frame.index), literature=literature_rows(system="Nb-Ti-Zr")
    )
    splits = [make_split(data, kind, 0) for kind in (SplitKind.DOMAIN, SplitKind.COMPOUND)]
    for split in [*splits, year_split(data, 2020)]:
        assert data.is_own[split.test].all() and not data.is_own[split.train].all()
    assert np.nanmin(years_of(data)) < 1980


def test_the_saved_study_is_of_todays_literature_and_shows_the_iron_arsenides_missed():
    study = saved_studies()[1]
    assert load_dataset("literature").checksum in study.methods and study.is_complete
    for found in study.discoveries.values():
        summary = found.of_model("blend").set_index("group")
        assert summary.loc["Fe–As compound", "judgement"] == Judgement.UNDERRATED
        assert summary.loc["Fe–As compound", "trained_on"] == 0
