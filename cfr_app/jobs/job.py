"""Starting, watching and cancelling a job. A visitor has at most one job per slot."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

import psutil
from filelock import BaseFileLock, FileLock, Timeout

from cfr_app.processes import start_module
from cfr_app.workspace.store import Store
from cfr_core.errors import StorageError
from cfr_core.files import make_private_folder, patiently
from cfr_core.parallel import Progress
from cfr_core.storage import digest, load, save, write_atomically

_STOP_SECONDS = 20
_launching = threading.RLock()


class JobState(Enum):
    IDLE = auto()
    RUNNING = auto()
    CANCELLED = auto()
    FAILED = auto()
    INTERRUPTED = auto()


def inputs_key(function: Callable[..., Any], arguments: Mapping[str, Any]) -> str:
    """Changes with any byte of the data or any setting. A data set knows its own digest already."""
    values = {name: getattr(value, "digest", value) for name, value in sorted(arguments.items())}
    return digest(
        function.__qualname__, {name: arguments[name] if callable(v) else v for name, v in values.items()}
    )


def end_process_tree(process_id: int) -> None:
    with suppress(psutil.Error):
        root = psutil.Process(process_id)
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.Error):
                process.kill()


@dataclass(frozen=True)
class Job:
    """The worker leaves its result in the store, as item ``result.<slot>``, and removes its request.

    The whole state is on disk, so that all servers on one home folder agree on it. The server that
    starts a worker holds the slot's lock until the worker ends, and ends it when the note ``running``
    goes. Notes change by renaming, which a full disk allows.
    """

    store: Store
    slot: str

    @property
    def folder(self) -> Path:
        return self.store.jobs / self.slot

    @property
    def result_name(self) -> str:
        return f"result.{self.slot}"

    def start(
        self, function: Callable[..., Any], arguments: Mapping[str, Any], *, is_awaited: bool = False
    ) -> None:
        """Run ``function(**arguments, runner=...)`` in place of whatever else this slot was running.

        A job that a page awaits has its own queue, so that hours of studies cannot hold a page up.
        """
        key = inputs_key(function, arguments)
        request = {
            "module": function.__module__,
            "function": function.__qualname__,
            "key": key,
            "arguments": dict(arguments),
        }
        with self._turn():
            if self.key != key or self.state != JobState.RUNNING:
                self.discard()
                self.write_note("key", key)
                if is_awaited:
                    self.write_note("awaited", "")
                save(request, self.folder / "request", "job", compress=False, private=True)
                self.resume()

    def resume(self) -> None:
        with self._turn():
            if self.state in (JobState.RUNNING, JobState.IDLE):
                return
            self._stop()
            for stale in ("error", "cancelled", "progress"):
                (self.folder / stale).unlink(missing_ok=True)
            self.write_note("running", "")
            (lock := self._worker_lock()).acquire()
            try:
                worker = start_module(
                    "cfr_app.jobs.worker", str(self.store.folder), self.slot, str(os.getpid())
                )
            except OSError:
                lock.release()
                raise
            threading.Thread(target=self._supervise, args=(worker, lock), daemon=True).start()

    def cancel(self) -> None:
        """Stop now. Finished pieces and the partial result are kept."""
        with self._turn():
            self._end_as("cancelled")
            self._stop()

    def discard(self) -> None:
        with self._turn():
            self._stop()
            shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def state(self) -> JobState:
        if not self.folder.exists():
            return JobState.IDLE
        with self._turn():
            # Question first: a worker that has exited has also written all it will.
            alive = not self._has_ended_within(0)
            if not (self.folder / "request").exists():
                return JobState.IDLE
            if (self.folder / "cancelled").exists():
                return JobState.CANCELLED
            if (self.folder / "error").exists():
                return JobState.FAILED
            return JobState.RUNNING if alive else JobState.INTERRUPTED

    @property
    def key(self) -> str | None:
        return self._read_note("key")

    @property
    def queue(self) -> str:
        return "awaited-jobs" if (self.folder / "awaited").exists() else "jobs"

    @property
    def error(self) -> str:
        return self._read_note("error") or (
            "The background worker stopped unexpectedly, perhaps for lack of memory or disk space. "
            "Finished pieces are kept, so starting again continues from there."
        )

    @property
    def progress(self) -> Progress | None:
        with suppress(ValueError, TypeError):
            return Progress(**json.loads(self._read_note("progress") or ""))
        return None

    @property
    def partial_version(self) -> int:
        with suppress(OSError):
            return (self.folder / "partial").stat().st_mtime_ns
        return 0

    def partial(self) -> Any:
        with suppress(StorageError):
            return load(self.folder / "partial", "item")

    def write_note(self, name: str, text: str) -> None:
        write_atomically(self.folder / name, text.encode(), private=True)

    def _read_note(self, name: str) -> str | None:
        with suppress(OSError):
            return (self.folder / name).read_text("utf-8", "replace")
        return None

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One thread of one server at a time looks at a visitor's jobs or changes them."""
        with ExitStack() as held:
            held.enter_context(_launching)
            try:
                make_private_folder(self.store.jobs)
                held.enter_context(FileLock(self.store.jobs / "turn", mode=0o600, is_singleton=True))
            except OSError as error:
                raise StorageError(f"Background work needs the disk: {error.strerror}.") from error
            yield

    def _worker_lock(self) -> BaseFileLock:
        return FileLock(self.store.jobs / f"{self.slot}.lock", mode=0o600, thread_local=False)

    def _has_ended_within(self, seconds: float) -> bool:
        with suppress(Timeout), self._worker_lock().acquire(seconds, poll_interval=0.01):
            return True
        return False

    def _end_as(self, note: str) -> None:
        with suppress(FileNotFoundError):
            patiently((self.folder / "running").replace, self.folder / note)

    def _stop(self) -> None:
        (self.folder / "running").unlink(missing_ok=True)
        if not self._has_ended_within(_STOP_SECONDS):
            raise StorageError("Another server runs this job and does not answer. Stop that server first.")

    def _supervise(self, worker: subprocess.Popen[bytes], lock: BaseFileLock) -> None:
        try:
            while worker.poll() is None and (self.folder / "running").exists():
                time.sleep(0.05)
            if worker.poll() is None:
                end_process_tree(worker.pid)
            # A worker that is asked to end, as at a shutdown, is resumed like one whose server stopped.
            if worker.wait() not in (0, -signal.SIGTERM) and not (self.folder / "error").exists():
                self._end_as("error")
            if sys.platform != "win32":
                with suppress(OSError):  # a killed worker's helpers would keep their cores
                    os.killpg(worker.pid, signal.SIGKILL)
        finally:
            lock.release()


def jobs_of(store: Store) -> list[Job]:
    return [Job(store, request.parent.name) for request in sorted(store.jobs.glob("*/request"))]
