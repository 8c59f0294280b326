import ast
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import BSpline

from cfr_core import CompactCFR, Equation, HybridCFR, InputError, SplineCFR, SplineCFRCV
from cfr_core.datasets import load_dataset


def sample(seed=0, rows=120):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 5)) * [1, 1e4, 1e-3, 0, 1]
    X[:, 4] = X[:, 4].round(1)
    new = rng.uniform(-1, 2, (200, 5)) * [1, 1e4, 1e-3, 1, 1]
    return X, 30 * np.sin(6 * X[:, 0]) + X[:, 1] / 200 + rng.normal(size=rows), np.r_[X, new]


def exported(equation):
    names = {}
    exec(equation.file("fit.py"), names)
    return names


@settings(max_examples=20)
@given(
    st.integers(0, 8),
    st.integers(1, 8),
    st.sampled_from([0.001, 0.5, 100]),
    st.sampled_from([1, 1000]),
    st.sampled_from([None, 0, 12.5]),
    st.booleans(),
)
def test_the_python_function_matches_the_model(depth, knots, lam, norm, floor, shrinkage):
    X, y, new = sample(depth)
    model = SplineCFR(depth, knots, lam, norm, shrinkage=shrinkage, floor=floor).fit(X, y)
    np.testing.assert_allclose(exported(Equation.of(model))["predict"](new), model.predict(new), 0, 1e-9)


@pytest.mark.parametrize("model", [SplineCFR(floor=0), SplineCFRCV(floor=0), CompactCFR(floor=0)], ids=repr)
def test_it_matches_on_real_descriptors_and_needs_only_numpy(model):
    data = load_dataset("bundled")
    equation = Equation.of(model.fit(data.features[::15], data.target[::15]))
    predict, expected = exported(equation)["predict"], model.predict(data.features)
    np.testing.assert_allclose(predict(data.matrix), expected, 0, 1e-9)
    np.testing.assert_allclose(predict(data.features.iloc[:9, ::-1]), expected[:9], 0, 1e-9)
    assert set(re.findall(r"^\s*(?:import|from) (\w+)", equation.python(), re.MULTILINE)) == {"numpy"}
    with pytest.raises(ValueError, match="81 columns"):
        predict(data.matrix[:, :5])


def test_the_table_alone_rebuilds_the_model():
    X, y, _ = sample()
    rows = pd.DataFrame(X[:, [0, 1, 4]], columns=list("abc"))
    model = SplineCFR(depth=1).fit(rows, y)
    numbers = Equation.of(model).table().groupby(["Term", "Feature", "Quantity"])["Value"].agg(list)
    g0, g1 = numbers["g0", "", "intercept"], numbers["g1", "", "intercept"]
    for name, x in rows.items():
        x = x.to_numpy()
        g0 += (x - numbers["u", name, "origin"]) / numbers["u", name, "span"] * numbers["g0", name, "slope"]
        g1 += BSpline(numbers["g1", name, "knot"], numbers["g1", name, "coefficient"], 3)(x)
    g1 = np.clip(g1, numbers["g1", "", "lower bound"], numbers["g1", "", "upper bound"])
    rebuilt = (g0 - numbers["g0", "", "shift C"] + 1 / g1) * numbers["f", "", "norm"]
    np.testing.assert_allclose(rebuilt, model.predict(rows), atol=1e-8)


def test_names_stay_text_in_every_form():
    X, y, _ = sample()
    names = ['"""\nraise SystemExit', r"\input{x} 5% & $", "=1+1", "λ (Å)", "a_b"]
    equation = Equation.of(SplineCFR(depth=1).fit(X, y), names, "'); 1/0 #")
    assert exported(equation)["FEATURES"] == names
    assert "raise SystemExit" not in ast.get_docstring(ast.parse(equation.python()))
    assert r"\textbackslash{}input\{x\} 5\% \& \$" in equation.latex()
    assert not re.search(rb"[,\n]=1\+1", equation.file("fit.csv"))


def test_other_models_and_file_types_are_refused():
    X, y, _ = sample()
    with pytest.raises(InputError, match="Only a fitted Spln-CFR"):
        Equation.of(HybridCFR())
    with pytest.raises(InputError, match=r"\.py, \.tex or \.csv"):
        Equation.of(SplineCFR(depth=0).fit(X, y)).file("fit.docx")
