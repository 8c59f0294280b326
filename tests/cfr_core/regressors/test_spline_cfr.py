import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import BSpline
from scipy.linalg import block_diag
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from cfr_app.views.fit.settings import LAMBDAS, MAX_DEPTH, NORMS
from cfr_core import InputError, SplineCFR
from cfr_core.datasets import build_dataset, load_dataset, suggest_recipe
from cfr_core.parallel import thread_budget
from cfr_core.studies.demos import DEMOS, fit_demo
from cfr_core.studies.holdout import fit_holdout
from cfr_core.studies.protocols import SplitKind, make_split
from cfr_core.tables import open_table


def sample(rows, features, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, features))
    X[:, -1] = X[:, -1].round(1)
    return X, 30 * np.sin(6 * X[:, 0]) + 50 * X[:, -1] ** 2 + rng.normal(size=rows)


def dense_cfr(X, y, new, depth, count, lam, norm):
    """The paper's algorithm, written plainly with scipy's B-splines and dense least squares."""
    X, new = ((values - X.min(0)) / np.ptp(X, axis=0) for values in (X, new))
    target = y / norm
    weights = np.linalg.lstsq(np.c_[np.ones(len(X)), X], target)[0]
    residuals, terms, shifts, rows = (
        target - weights[0] - X @ weights[1:],
        [weights[0] + new @ weights[1:]],
        [],
        [],
    )
    for _ in range(depth):
        chosen = []
        for row in np.argsort(-np.abs(residuals)):
            if (
                len(chosen) < count
                and row not in rows
                and (not chosen or residuals[row] * residuals[chosen[-1]] < 0)
            ):
                chosen.append(row)
        rows += chosen
        knots = [np.r_[[0] * 3, np.unique([0, 1, *column[rows]]), [1] * 3] for column in X.T]
        basis, new_basis = (
            np.hstack(
                [
                    BSpline.design_matrix(x.clip(0, 1), t, 3).toarray()
                    for x, t in zip(values.T, knots, strict=True)
                ]
            )
            for values in (X, new)
        )
        roughness = np.sqrt(lam) * block_diag(*(np.diff(np.eye(len(t) - 4), 2, axis=0) for t in knots))
        shifts.append(abs(residuals.min()) + 1)
        target = 1 / (residuals + shifts[-1])
        weights = np.linalg.lstsq(np.vstack([basis, roughness]), np.r_[target, np.zeros(len(roughness))])[0]
        residuals = target - basis @ weights
        terms.append(new_basis @ weights)
    tail = terms.pop()
    for term, shift in zip(terms[::-1], shifts[::-1], strict=True):
        tail = term - shift + 1 / tail
    return norm * tail


@pytest.mark.parametrize(
    ("features", "depth", "knots", "lam"), [(6, 5, 5, 0.5), (3, 2, 8, 0.01), (2, 1, 1, 10)]
)
def test_matches_a_plain_dense_solve(features, depth, knots, lam):
    X, y = sample(500, features)
    new = 1.1 * sample(50, features, seed=1)[0] - 0.05
    ours = SplineCFR(depth, knots, lam).fit(X, y).predict(new)
    np.testing.assert_allclose(ours, dense_cfr(X, y, new, depth, knots, lam, 1000), atol=1e-3)


def test_is_a_scikit_learn_estimator():
    check_estimator(SplineCFR(), on_skip=None)
    search = GridSearchCV(make_pipeline(StandardScaler(), SplineCFR()), {"splinecfr__depth": [0, 2]}, cv=3)
    assert search.fit(*sample(200, 2)).best_params_ == {"splinecfr__depth": 2}


def test_stages_are_the_shallower_models():
    X, y = sample(300, 3)
    for depth, stage in enumerate(SplineCFR(depth=3).fit(X, y).staged_predict(X)):
        np.testing.assert_allclose(stage, SplineCFR(depth=depth).fit(X, y).predict(X))
    assert depth == 3


def test_threads_and_chunks_do_not_change_the_fit():
    X, y = sample(40_000, 40)
    with thread_budget(1):
        alone = SplineCFR(depth=1).fit(X, y).predict(X[:50])
    with thread_budget(3):
        np.testing.assert_array_equal(SplineCFR(depth=1).fit(X, y).predict(X[:50]), alone)
    np.testing.assert_allclose(alone, dense_cfr(X, y, X[:50], 1, 5, 0.5, 1000), atol=1e-3)


def test_early_stopping_gives_up_on_noise():
    rng = np.random.default_rng(0)
    assert (
        SplineCFR(depth=12, early_stopping=True).fit(rng.random((300, 4)), rng.normal(size=300)).depth_ <= 2
    )


@given(
    st.sampled_from(list(DEMOS)),
    st.sampled_from([20, 100, 2000]),
    st.sampled_from([0, 1, 4]),
    st.integers(1, 15),
    st.sampled_from(LAMBDAS),
    st.sampled_from(NORMS),
)
def test_no_slider_setting_gives_a_spike(name, samples, noise, knots, lam, norm):
    fit = fit_demo(name, samples, noise * DEMOS[name].noise, MAX_DEPTH, knots, lam, norm)
    inside = (fit.grid >= fit.x.min()) & (fit.grid <= fit.x.max())
    curves, slack = np.array(fit.curves), 0.6 * np.ptp(fit.y)
    assert np.isfinite(curves).all()
    assert fit.y.min() - slack < curves[:, inside].min() < curves[:, inside].max() < fit.y.max() + slack


@pytest.mark.parametrize("scale", [1e-12, 1, 1e9])
def test_the_targets_unit_hardly_matters(scale):
    X, y = sample(400, 2)
    assert SplineCFR().fit(X[:300], scale * y[:300]).score(X[300:], scale * y[300:]) > 0.98


def test_a_trace_in_one_training_row_gives_no_spike():
    X, y = sample(300, 3)
    trace = np.r_[1e-6, np.zeros(299)]
    assert (
        np.abs(SplineCFR().fit(np.c_[X, trace], y).predict(np.c_[X, np.ones(300)])).max()
        < 2 * np.abs(y).max()
    )


def test_awkward_features_give_a_sound_fit():
    X, y = sample(260, 40)
    X = np.c_[X, X[:, :3], np.ones(len(X))]
    predicted = SplineCFR().fit(X[:30], y[:30]).predict(X[30:])
    assert np.sqrt(np.mean((predicted - y[30:]) ** 2)) < 1.2 * y.std()


@pytest.mark.parametrize(
    "setting", [{"depth": -1}, {"knots": 0}, {"lam": np.nan}, {"norm": 0}, {"depth": 100, "knots": 1000}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        SplineCFR(**setting).fit(*sample(5000, 4))


def test_uci_errors_with_the_papers_settings(shared_data):
    data = load_dataset("uci")
    for protocol, limit in ((SplitKind.RANDOM, 13.3), (SplitKind.DOMAIN, 38)):
        errors = []
        for seed in range(10):
            split = make_split(data, protocol, seed)
            test = split.test[data.target[split.test] >= (split.threshold or 0)]
            predicted = (
                SplineCFR().fit(data.matrix[split.train], data.target[split.train]).predict(data.matrix[test])
            )
            errors.append(np.sqrt(np.mean((predicted - data.target[test]) ** 2)))
        assert np.median(errors) <= limit


@pytest.mark.parametrize("descriptors", ["hamidieh", "magpie", "hydride"])
def test_few_compounds_at_many_pressures_give_no_wild_prediction(shared_data, descriptors):
    table = open_table(shared_data / "hydrides/tc.csv")
    data = build_dataset(table, suggest_recipe(table, descriptors=descriptors))
    for seed in range(4):
        assert fit_holdout(data, SplineCFR(), seed=seed).scores["rmse"].max() < 2 * data.target.std()
