import threading
import time
from types import SimpleNamespace

import psutil
import pytest

from cfr_core.datasets import load_dataset
from cfr_core.parallel import Runner, memory
from cfr_core.studies import roster
from cfr_core.studies.settings import StudySettings
from cfr_core.studies.study import run_study

GB = 2**30


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """``machine(16 * GB, ...)`` acts out a machine and its control groups."""
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)

    def become(total, files=None):
        monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=total))
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return become


@pytest.mark.parametrize(
    ("files", "gigabytes"),
    [
        ({}, 64),
        ({"cgroup": "0::/", "memory.max": "max"}, 64),
        ({"cgroup": "0::/", "memory.max": 2 * GB}, 2),
        ({"cgroup": "0::/job/step", "job/memory.max": 4 * GB, "job/step/memory.max": "max"}, 4),
        ({"cgroup": "3:cpu:/\n4:memory:/docker/abc", "memory/memory.limit_in_bytes": 3 * GB}, 3),
        ({"cgroup": "4:memory:/", "memory/memory.limit_in_bytes": 2**63 - 4096}, 64),
    ],
)
def test_the_limit_is_the_lowest_that_binds(machine, files, gigabytes):
    machine(64 * GB, files)
    assert memory.memory_limit() == gigabytes * GB


def test_large_pieces_run_fewer_at_once(machine):
    def thread(_):
        time.sleep(0.02)
        return threading.get_ident()

    machine(16 * GB)
    pieces = Runner(workers=16).stream("Fitting", thread, [(0,)] * 16, threads=True, piece_bytes=3 * GB)
    assert len({ident for _, ident in pieces}) == 2


def test_a_refusal_is_not_kept_and_many_cores_cause_none(machine, tmp_path, monkeypatch):
    data = load_dataset(with_elements=("Fe",))
    needed = roster.memory_needed("linear", len(data), data.features.shape[1])

    def failures():
        runner = Runner(workers=1, store=tmp_path / "pieces")
        return set(run_study(data, StudySettings(("linear",), runs=1), runner).scores["failure"])

    monkeypatch.setattr("cfr_core.parallel.threads.core_count", lambda: 16)
    machine(needed / 10)
    assert all("GB of memory" in failure for failure in failures())
    machine(needed * 2)
    assert failures() == {""}
