import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from driving import run_python, wait_until
from slow_work import busy_interval, refuse, squares

from cfr_app.jobs import Job, JobState
from cfr_app.jobs.worker import JOBS_AT_ONCE
from cfr_app.workspace.disk_usage import folder_size, trim_cache
from cfr_app.workspace.store import Store
from cfr_core import __version__
from cfr_core.parallel import Runner
from cfr_core.parallel.cores import hold_slots


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    monkeypatch.setenv("TC_EXPLORER_HOME", str(tmp_path))
    job = Job(Store(tmp_path / "visitors/one"), "squares")
    yield job
    job.discard()


def start_and_reach_first_piece(job, folder):
    job.start(squares, {"folder": str(folder), "count": 2})
    wait_until(lambda: job.partial() == [0])
    return int(wait_until(lambda: list(folder.glob("started-0-*")))[0].name.split("-")[-1])


def finish(job, folder):
    (folder / "go").touch()
    job.resume()
    wait_until(lambda: job.state != JobState.RUNNING)
    return job.store.get(job.result_name)["value"]


def test_a_cancelled_job_stops_and_resumes_from_its_pieces(job, tmp_path):
    worker = start_and_reach_first_piece(job, tmp_path)
    assert (job.state, job.progress.done, job.progress.total) == (JobState.RUNNING, 1, 2)
    job.cancel()
    assert job.state == JobState.CANCELLED
    assert not psutil.pid_exists(worker)
    assert finish(job, tmp_path) == [0, 1]
    assert len(list(tmp_path.glob("started-0-*"))) == 1


def test_a_killed_worker_gives_a_message_and_a_corrupt_piece_is_redone(job, tmp_path):
    psutil.Process(start_and_reach_first_piece(job, tmp_path)).kill()
    wait_until(lambda: job.state == JobState.FAILED)
    assert "stopped unexpectedly" in job.error
    (piece,) = job.store.pieces.rglob("*.piece")
    piece.write_bytes(piece.read_bytes()[:40])
    assert finish(job, tmp_path) == [0, 1]
    assert len(list(tmp_path.glob("started-0-*"))) == 2


def test_a_refusal_reaches_the_user_in_its_own_words(job):
    job.start(refuse, {})
    wait_until(lambda: job.state == JobState.FAILED)
    assert job.error == "Too few rows."


def test_a_job_that_a_page_awaits_does_not_wait_behind_studies(job, tmp_path):
    with hold_slots(tmp_path / "locks/jobs", JOBS_AT_ONCE, JOBS_AT_ONCE):
        job.start(squares, {"folder": str(tmp_path), "count": 1})
        wait_until(lambda: job.progress and job.progress.stage.startswith("Waiting"))
        job.start(refuse, {}, is_awaited=True)
        wait_until(lambda: job.state == JobState.FAILED)


def test_runners_together_never_exceed_the_cores(tmp_path):
    def run(_):
        return Runner(workers=2, core_locks=tmp_path).map(
            "Working", busy_interval, [(i,) for i in range(4)], threads=True
        )

    with ThreadPoolExecutor(3) as pool:
        intervals = [interval for result in pool.map(run, range(3)) for interval in result]
    assert max(sum(start <= moment < stop for start, stop in intervals) for moment, _ in intervals) <= 2


def test_the_cache_is_bounded_and_saved_work_is_not_part_of_it(job, monkeypatch):
    monkeypatch.setenv("TC_EXPLORER_CACHE_MB", "1")
    job.store.put("table.upload", bytes(2**21))
    (folder := job.store.pieces / "code").mkdir(parents=True)
    for age in range(5):
        (folder / f"{age}.piece").write_bytes(bytes(400_000))
        os.utime(folder / f"{age}.piece", (10**9 - age, 10**9 - age))
    trim_cache()
    assert sorted(path.stem for path in folder.iterdir()) == ["0", "1"]
    assert folder_size(job.store.work) > 2**21


def test_a_second_server_sees_the_job_and_cancels_it_instead_of_running_it_again(job, tmp_path):
    worker = start_and_reach_first_piece(job, tmp_path)
    assert psutil.Process(worker).nice() - psutil.Process().nice() <= 5 or os.name == "nt"
    run_python(
        "from pathlib import Path; import psutil\n"
        "from cfr_app.jobs import Job, JobState; from cfr_app.workspace.store import Store\n"
        "job = Job(Store(Path('visitors/one')), 'squares')\n"
        "assert job.state == JobState.RUNNING\n"
        "job.resume()\n"
        "assert not psutil.Process().children()\n"
        "job.cancel()",
        cwd=tmp_path,
    )
    assert job.state == JobState.CANCELLED
    assert not psutil.pid_exists(worker)
    assert finish(job, tmp_path) == [0, 1]
    assert job.store.get(job.result_name)["made_by"] == __version__
    if os.name == "posix":
        assert [path for path in (tmp_path / "visitors").rglob("*") if path.stat().st_mode & 0o077] == []
