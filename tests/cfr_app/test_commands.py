import subprocess
import sys

import pandas as pd
import pytest
from driving import ROOT, run_command

from cfr_core.datasets import PUBLIC_DATA


def test_fit_then_predict(tmp_path):
    model, answers, fitted = (tmp_path / name for name in ("m.tcmodel", "answers.csv", "fitted.csv"))
    done = run_command(
        "fit", PUBLIC_DATA["bundled"].path, "--depth", 2, "--save", model, "--predictions", fitted
    )
    assert "6,184 rows used" in done.stderr
    assert "Spln-CFR" in done.stdout
    run_command("predict", PUBLIC_DATA["bundled"].path, "--model", model, "--output", answers)
    expected = pd.read_csv(fitted)["predicted"].clip(lower=0)
    assert pd.read_csv(answers)["Predicted Tc (K)"].tolist() == pytest.approx(expected.tolist())


def test_compare_ranks_across_data_sets(shared_data, tmp_path):
    files = [shared_data / f"extrapolation/{name}.csv" for name in ("yacht", "concrete")]
    done = run_command(
        "compare",
        *files,
        "--model",
        "linear",
        "--model",
        "mars",
        "--runs",
        2,
        "--workers",
        1,
        "--output",
        tmp_path / "scores.csv",
    )
    assert "ranks across the data sets" in done.stdout
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 8


def test_hydrides_take_a_pressure():
    assert "LaH10" in run_command("predict", "LaH10", "--model", "hydrides", "--pressure", 170).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "missing.csv"], "Cannot open missing.csv"),
        (["fit", "bundled", "--target", "Tcc"], "no column Tcc"),
        (["predict", "YBCO"], "nickname"),
        (["predict", "MgB2", "--model", "README.md"], "not a Tc Explorer model"),
        (["report", "README.md", "out.html"], "not a Tc Explorer workspace"),
    ],
)
def test_mistakes_get_a_message(arguments, cause):
    done = run_command(*arguments, check=False)
    assert done.returncode == 1
    assert cause in done.stderr


def test_help_loads_no_heavy_library():
    code = "import sys, cfr_app.cli; print({'numpy', 'pandas', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"
