import re

import pandas as pd
import psutil
import pytest
from driving import ROOT, run_command

from cfr_core.datasets import load_dataset
from cfr_core.parallel import Runner
from cfr_core.studies.settings import StudySettings
from cfr_core.studies.study import run_study
from screening import HydrideEnsemble, compare_models, curate, example_reports, screen

distributed = pytest.importorskip("distributed")


def test_a_study_gives_the_same_numbers_when_a_worker_is_killed(cluster):
    killed = []

    def kill_a_worker(progress):
        if progress.done == 2:
            killed.append(next(iter(cluster.workers.values())).pid)
            psutil.Process(killed[0]).kill()

    data = load_dataset(with_elements=("Fe",))
    settings = StudySettings(("spline-cfr", "linear", "extra-trees-upper"), runs=6)
    remote = run_study(data, settings, Runner(scheduler=cluster.scheduler_address, on_progress=kill_a_worker))
    local = run_study(data, settings, Runner(workers=1))
    assert killed
    pd.testing.assert_frame_equal(
        remote.scores.drop(columns="seconds"), local.scores.drop(columns="seconds"), check_exact=True
    )


def test_hydride_work_gives_the_same_numbers(cluster):
    rows = curate(example_reports()).rows.iloc[::2]
    columns = rows["formula"], rows["pressure_gpa"], rows["tc_k"]
    results = []
    for runner in (Runner(scheduler=cluster.scheduler_address), Runner(workers=1)):
        ensemble = HydrideEnsemble(n_members=2).fit(*columns, runner=runner)
        results.append(
            (
                screen(ensemble, (200,), ["Ca", "Y", "La"], runner=runner),
                compare_models(*columns, trials=0, runner=runner),
            )
        )
    for remote, local in zip(*results, strict=True):
        pd.testing.assert_frame_equal(remote, local, check_exact=True)


def test_the_command_takes_a_scheduler(cluster):
    done = run_command(
        "compare", "bundled", "--model", "linear", "--runs", 2, "--scheduler", cluster.scheduler_address
    )
    assert done.stdout == run_command("compare", "bundled", "--model", "linear", "--runs", 2).stdout
    assert "Median RMSE" in done.stdout


def test_the_manuals_cluster_listens_on_loopback_alone():
    """Dask serves HTTP on every interface unless told where, whatever ``--host`` says."""
    recipe = re.findall(r"^dask .*", (ROOT / "docs/hosting.md").read_text("utf-8"), re.MULTILINE)
    assert len(recipe) == 2
    assert all("--host 127.0.0.1 --dashboard-address 127.0.0.1:" in line for line in recipe)
