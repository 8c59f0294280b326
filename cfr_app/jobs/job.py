"""Starting, watching and cancelling a job. A visitor has at most one job per slot."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

import psutil

from cfr_app.locations import PACKAGE_PARENT
from cfr_app.workspace.store import Store
from cfr_core.errors import StorageError
from cfr_core.parallel import Progress
from cfr_core.storage import digest, load, save, write_atomically

_workers: dict[Path, subprocess.Popen[bytes]] = {}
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
    """The worker leaves its result in the store, as item ``result.<slot>``, and removes its request."""

    store: Store
    slot: str

    @property
    def folder(self) -> Path:
        return self.store.jobs / self.slot

    @property
    def result_name(self) -> str:
        return f"result.{self.slot}"

    def start(self, function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
        """Run ``function(**arguments, runner=...)`` in place of whatever this slot was running."""
        key = inputs_key(function, arguments)
        request = {"module": function.__module__, "function": function.__qualname__, "key": key}
        with _launching:
            self.discard()
            self.write_note("key", key)
            save({**request, "arguments": dict(arguments)}, self.folder / "request", "job", compress=False)
            self.resume()

    def resume(self) -> None:
        with _launching:
            if self.state == JobState.RUNNING:
                return
            for stale in ("error", "cancelled", "progress"):
                (self.folder / stale).unlink(missing_ok=True)
            search_path = os.pathsep.join(filter(None, [str(PACKAGE_PARENT), os.environ.get("PYTHONPATH")]))
            worker = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "cfr_app.jobs.worker",
                    self.store.folder,
                    self.slot,
                    str(os.getpid()),
                ],
                stdin=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": search_path},
                # Not a new session: Linux would then give it a full share of the CPU despite its priority.
                process_group=0,
            )
            _workers[self.folder] = worker
            threading.Thread(target=_clean_up_after, args=(worker,), daemon=True).start()

    def cancel(self) -> None:
        """Stop now. Finished pieces and the partial result are kept."""
        with _launching:
            self._stop()
            self.write_note("cancelled", "")

    def discard(self) -> None:
        with _launching:
            self._stop()
            shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def state(self) -> JobState:
        with _launching:
            worker = _workers.get(self.folder)
            # Question first: a worker that has exited has also written all it will.
            alive = worker is not None and worker.poll() is None
            if not (self.folder / "request").exists():
                return JobState.IDLE
            if (self.folder / "cancelled").exists():
                return JobState.CANCELLED
            if (self.folder / "error").exists():
                return JobState.FAILED
            return JobState.RUNNING if alive else JobState.FAILED if worker else JobState.INTERRUPTED

    @property
    def key(self) -> str | None:
        return self._read_note("key")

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
        write_atomically(self.folder / name, text.encode())

    def _read_note(self, name: str) -> str | None:
        with suppress(OSError):
            return (self.folder / name).read_text("utf-8", "replace")
        return None

    def _stop(self) -> None:
        worker = _workers.pop(self.folder, None)
        if worker and worker.poll() is None:
            end_process_tree(worker.pid)
            worker.wait()


def _clean_up_after(worker: subprocess.Popen[bytes]) -> None:
    """A killed worker's helpers would keep their cores; they share its process group."""
    worker.wait()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(worker.pid, signal.SIGKILL)


def jobs_of(store: Store) -> list[Job]:
    return [Job(store, request.parent.name) for request in sorted(store.jobs.glob("*/request"))]
