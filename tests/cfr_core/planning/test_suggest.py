import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.spatial.distance import pdist
from scipy.stats import norm

from cfr_core import InputError, suggest
from cfr_core.formulas import parse_formulas
from cfr_core.planning import Mixtures, Range, Space, Template, guide, replay
from cfr_core.planning.batch import plan
from cfr_core.planning.guide import Basis, Guide, Results
from cfr_core.planning.replays import Replay, Strategy
from cfr_core.planning.ruler import Ruler, raw_features
from cfr_core.regressors import Samples

ELEMENTS = {"Ti": 22, "Zr": 40, "Nb": 41, "Mo": 42, "Hf": 72, "Ta": 73}
SPACE = Space(Mixtures(dict.fromkeys(["Nb", "Ti", "Zr", "Mo"], (0, 100)), 10))
ALLOYS = SPACE.table(SPACE.points(1000))["formula"].to_numpy(object)
MADE = np.random.default_rng(0).permutation(ALLOYS)[:30]


def fractions(formulas):
    return parse_formulas(formulas).element_fractions()[:, [z - 1 for z in ELEMENTS.values()]]


def tc(formulas):
    """Matthias's peak at 4.7 valence electrons per atom, raised by niobium."""
    shares = fractions(formulas)
    return (8 + 4 * shares[:, 2]) * np.exp(-(((shares @ [4, 4, 5, 6, 4, 5] - 4.7) / 0.5) ** 2))


@pytest.fixture(scope="module")
def batch():
    return suggest(MADE, tc(MADE), ALLOYS)


def test_a_batch_is_new_and_good(batch):
    assert batch["formula"].tolist() == ALLOYS[batch.index].tolist()
    assert len(batch) == 5 and not set(batch["formula"]) & set(MADE)
    truth = tc(batch["formula"])
    assert truth.max() > np.quantile(tc(ALLOYS), 0.97)
    assert ((batch["low"] <= truth) & (truth <= batch["high"])).sum() >= 4


def test_a_fine_grid_gives_no_near_copies():
    picks = suggest(MADE, tc(MADE), Space(Mixtures(SPACE.chemistry.ranges, 1)))
    assert pdist(fractions(picks["formula"]), "cityblock").min() / 2 > 0.08


def test_a_batch_fills_the_gap_at_the_top_of_a_dome():
    x = np.array([5, 6, 7, 8, 10, 11, 21, 23, 25, 26, 27]) / 100
    made = [f"La{2 - each:g}Sr{each:g}CuO4" for each in x]
    picks = suggest(
        made, 38 - 2500 * (x - 0.16) ** 2, Space(Template("La2-xSrxCuO4", {"x": Range(0, 0.33, 0.01)}))
    )
    assert picks["formula"].str.extract("Sr([0-9.]+)")[0].astype(float).between(0.12, 0.2).sum() >= 3


def test_seed_and_order_do_not_change_the_picks(batch):
    pd.testing.assert_frame_equal(suggest(MADE, tc(MADE), ALLOYS), batch)
    other = suggest(MADE[::-1], tc(MADE[::-1]), ALLOYS[::-1], random_state=7)
    assert other["formula"].tolist() == batch["formula"].tolist()


@pytest.mark.parametrize(("goal", "wanted"), [("min", 0), (4.0, 4)])
def test_lowering_and_hitting(goal, wanted):
    picks = suggest(MADE, tc(MADE), ALLOYS, goal=goal, explore=0.2)
    assert np.abs(tc(picks["formula"]) - wanted).min() < 0.5
    assert picks["probability"].between(0, 1).all()


def test_the_control_runs_from_safe_to_unknown():
    safe, bold = (suggest(MADE, tc(MADE), ALLOYS, explore=explore) for explore in (0, 1))
    assert safe["value"].mean() > bold["value"].mean() + 1
    assert safe["novelty"].mean() < bold["novelty"].mean()


def test_nothing_measured_or_in_progress_returns_under_another_spelling():
    made = ["Nb", "Nb2Ti", "NbTi", "NbTi2", "NbTi4", "Ti"]
    candidates = ["Ti0.5Nb0.5", "Nb0.667Ti0.333", "Nb9Ti", "Nb90Ti10", "Nb4Ti", "Nb2Ti3"]
    assert sorted(suggest(made, tc(made), candidates, avoid=["Ti20Nb80"]).index) == [2, 5]
    with pytest.raises(InputError, match="Every candidate has been measured"):
        suggest(made, tc(made), made)


def test_rows_beyond_the_limit_still_count_as_measured(monkeypatch):
    monkeypatch.setattr(guide, "MOST_ROWS", 12)
    found = plan(ALLOYS[3:], tc(ALLOYS[3:]), ALLOYS)
    assert sorted(found.batch.index) == [0, 1, 2] and found.rows_used == 12


@pytest.mark.parametrize(
    ("made", "values", "basis"),
    [
        ([], [], Basis.TOO_FEW_ROWS),
        (MADE[:4], [1, 2, 3, 4], Basis.TOO_FEW_ROWS),
        (MADE, np.ones(30), Basis.NO_SKILL),
        (np.tile(MADE, 2), np.tile(np.random.default_rng(0).normal(size=30), 2), Basis.NO_SKILL),
    ],
    ids=["none", "four", "constant", "noise measured twice"],
)
def test_without_a_model_the_batch_is_spread(made, values, basis):
    picks = suggest(made, values, ALLOYS)
    assert picks.attrs["basis"] == basis and picks["value"].isna().all()
    # In shares of atoms. Five picks among 30 measured samples have less room than five alone.
    assert pdist(fractions(picks["formula"]), "cityblock").min() / 2 >= (0.19 if len(made) > 4 else 0.29)


def test_conditions_are_matched_by_name_and_other_columns_carried():
    rng = np.random.default_rng(1)
    made = pd.DataFrame({"alloy": MADE, "anneal": rng.uniform(500, 900, 30)})
    values = 10 - ((made["anneal"] - 800) / 100) ** 2
    listed = pd.DataFrame(
        {"id": list("abcde"), "anneal": [500, 600, 700, 800, 900], "formula": "NbTi"}, [9, 8, 7, 6, 5]
    )
    assert suggest(made, values, listed, n=1, explore=0)["id"].to_dict() == {3: "d"}
    space = Space(Template("Nb1-xTix"), {"anneal": Range(500, 900, 100)})
    assert suggest(made, values, space, n=1, explore=0)["anneal"].item() == 800
    with pytest.raises(InputError, match="anneal, but the candidates do not"):
        suggest(made, values, ALLOYS)


def test_an_upper_limit_is_never_the_best():
    values, below = np.r_[tc(MADE[:-1]), 50], np.arange(30) == 29
    assert plan(MADE, values, ALLOYS, below=below).best == values[:-1].argmax()


def test_refining_a_sample_finds_what_listing_everything_does(monkeypatch):
    space = Space(Mixtures(dict.fromkeys(ELEMENTS, (0, 100)), 10))
    whole = suggest(MADE, tc(MADE), space, n=1, explore=0)
    monkeypatch.setattr("cfr_core.planning.batch._LISTED_WHOLE", 300)
    monkeypatch.setattr("cfr_core.planning.batch._SAMPLED", 300)
    sampled = plan(MADE, tc(MADE), space, n=1, explore=0)
    assert sampled.searched < space.size / 3
    assert np.abs(fractions(whole["formula"]) - fractions(sampled.batch["formula"])).sum() / 2 < 0.11


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"goal": "up"}, "use 'max'"),
        ({"goal": np.nan}, "goal is nan"),
        ({"n": 0}, "n is 0"),
        ({"y": [1, 2]}, "30 rows, but y has 2"),
        ({"y": [np.nan] * 30}, "Row 1"),
        ({"candidates": []}, "No candidate"),
        ({"candidates": np.ones((3, 1))}, "same columns"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        suggest(**{"X": MADE, "y": tc(MADE), "candidates": ALLOYS} | changes)


def test_the_process_and_its_check_match_plain_kriging():
    features = raw_features(Samples.read(ALLOYS))
    ruler = Ruler.of(features)
    points, values = ruler.points(features)[::15], tc(ALLOYS[::15])
    scores = (values - 3) / values.std()
    covariance = np.exp(-np.array([ruler.along(points, point) for point in points]) / guide._LENGTH)

    def kriged(rows, row):
        system = np.pad(
            covariance[np.ix_(rows, rows)] + guide._NOISE * np.eye(len(rows)), (0, 1), constant_values=1
        )
        system[-1, -1] = 0
        return np.linalg.solve(system, [*covariance[row, rows], 1])[:-1] @ scores[rows]

    rows = np.arange(len(points))
    fitted = Guide(ruler, Results(points, values, rows < 0), points, 3.0)
    np.testing.assert_allclose(fitted.rate(points).mean, [kriged(rows, row) for row in rows], atol=5e-3)
    errors = [
        (scores[row] - kriged(np.delete(rows, row), row), scores[row] - np.delete(scores, row).mean())
        for row in rows
    ]
    assert fitted.error_ratio == pytest.approx(np.divide(*np.linalg.norm(errors, axis=0)), rel=1e-3)


@pytest.mark.parametrize("u", [-8, -1, 0, 2])
def test_expected_improvement_matches_its_integral(u):
    expected = quad(lambda gain: gain * norm.pdf(gain - u), 0, 20, epsabs=0)[0]
    assert guide._log_ramp(np.array(u)) == pytest.approx(np.log(expected))


def test_a_replay_saves_experiments_only_where_there_is_a_pattern():
    found = replay(ALLOYS, tc(ALLOYS), runs=10, strategies=["suggested"])
    assert found.is_clear and found.means[Strategy.SUGGESTED] < found.means[Strategy.RANDOM] / 2
    noise = [np.random.default_rng(seed).normal(size=60) for seed in range(25)]
    saved = [replay(ALLOYS[:60], values, runs=2, strategies=["suggested"]).saved for values in noise]
    # A blind search for 2 of 50 samples has an SD of 12 experiments.
    assert abs(np.mean(saved)) < 2 * 12 / np.sqrt(len(saved))
    with pytest.raises(InputError, match="needs 20 different samples"):
        replay(np.tile(MADE[:12], 2), np.arange(24))


def test_the_odds_of_random_picking_are_exact():
    found = Replay(pd.DataFrame({"suggested": [3, 8]}), samples=100, top=2)
    assert found.means == pytest.approx({Strategy.SUGGESTED: 5.5, Strategy.RANDOM: 91 / 3})
