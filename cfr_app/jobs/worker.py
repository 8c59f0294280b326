"""The process that runs one job: ``python -m cfr_app.jobs.worker STORE SLOT SERVER_PID``."""

import json
import logging
import os
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import psutil
from joblib.externals.loky import BrokenProcessPool

from cfr_app.jobs.job import Job, end_process_tree
from cfr_app.locations import home_folder
from cfr_app.processes import lower_priority
from cfr_app.workspace.disk_usage import pieces_folder, trim_cache
from cfr_app.workspace.store import Store
from cfr_core.errors import InputError, StorageError
from cfr_core.files import patiently
from cfr_core.parallel import Progress, Runner
from cfr_core.parallel.cores import hold_slots
from cfr_core.storage import load, save
from cfr_core.version import __version__

# In each queue. More jobs wait their turn, which bounds the memory that workers take.
JOBS_AT_ONCE = 3
_TRIM_SECONDS = 30


def run(job: Job) -> None:
    def note_progress(progress: Progress) -> None:
        with suppress(StorageError):
            job.write_note("progress", json.dumps(asdict(progress)))

    def note_partial(value: Any) -> None:
        with suppress(StorageError):
            save(value, job.folder / "partial", "item", compress=False, private=True)

    note_progress(Progress("Waiting for other jobs to finish", 0, 1, None))
    with hold_slots(home_folder() / "locks" / job.queue, 1, JOBS_AT_ONCE):
        note_progress(Progress("Starting", 0, 1, None))
        request = load(job.folder / "request", "job")
        runner = Runner(
            scheduler=os.environ.get("TC_EXPLORER_SCHEDULER"),
            store=pieces_folder(job.store),
            core_locks=home_folder() / "locks/cores",
            on_progress=note_progress,
            on_partial=note_partial,
        )
        function = resolve_name(f"{request['module']}:{request['function']}")
        value = function(**request["arguments"], runner=runner)
        job.store.write(job.result_name, {"key": request["key"], "value": value, "made_by": __version__})
    trim_cache()
    for finished in ("partial", "request"):
        with suppress(FileNotFoundError):
            patiently((job.folder / finished).unlink)


def _watch_server(server_id: int) -> None:
    """Stop with the server, whose successor resumes the job, and keep the cache in bounds meanwhile."""
    with suppress(psutil.Error):
        server, trimmed_at = psutil.Process(server_id), time.monotonic()
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.3)
            if time.monotonic() - trimmed_at > _TRIM_SECONDS:
                trim_cache()
                trimmed_at = time.monotonic()
    end_process_tree(os.getpid())


def main(folder: str, slot: str, server_id: str) -> None:
    lower_priority()
    threading.Thread(target=_watch_server, args=(int(server_id),), daemon=True).start()
    job = Job(Store(Path(folder)), slot)
    try:
        run(job)
    except InputError as error:
        job.write_note("error", str(error))
    except (MemoryError, BrokenProcessPool):
        job.write_note("error", "")
    except Exception as error:
        logging.exception("Job %s failed", slot)
        job.write_note(
            "error", f"The job failed with {type(error).__name__}. The server's log has the details."
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
