"""Independent pieces of work, run through joblib, stored as they finish and reused when asked again."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from cfr_core.errors import InputError, StorageError
from cfr_core.parallel.memory import working_memory
from cfr_core.parallel.threads import thread_budget, thread_count
from cfr_core.storage import digests, load, save

Result = TypeVar("Result")

_PUBLISH_SECONDS = 2.0


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    seconds_left: float | None


@dataclass
class Runner:
    """How a long computation runs. ``Runner()`` uses every local core and stores nothing.

    Parameters
    ----------
    workers : int, optional
        Local workers.
    scheduler : str, optional
        The address of a Dask scheduler to use instead.
    store : Path, optional
        A folder of finished pieces, from which interrupted work resumes.
    core_locks : Path, optional
        A folder through which runners share the cores.
    on_progress, on_partial : callable, optional
        Told of the progress, and of results so far.
    """

    workers: int | None = None
    scheduler: str | None = None
    store: Path | None = None
    core_locks: Path | None = None
    on_progress: Callable[[Progress], None] | None = None
    on_partial: Callable[[Any], None] | None = None
    _published_at: float = float("-inf")

    def map(
        self, stage: str, function: Callable[..., Result], items: Sequence[tuple], *, threads: bool = False
    ) -> list[Result]:
        """``[function(*item) for item in items]``. ``threads`` suits pieces that release the GIL."""
        results = dict(self.stream(stage, function, items, threads=threads))
        return [results[index] for index in range(len(items))]

    def stream(
        self,
        stage: str,
        function: Callable[..., Result],
        items: Sequence[tuple],
        *,
        threads: bool = False,
        piece_bytes: float = 1,
        is_final: Callable[[Result], bool] = lambda _: True,
    ) -> Iterator[tuple[int, Result]]:
        """Yield ``(index, result)`` as pieces finish, stored ones first.

        No more pieces run at once than fit in memory at ``piece_bytes`` each. A result is stored only
        if it ``is_final``: a failure may be due to this machine or this moment.
        """
        paths = self._piece_paths(function, items)
        pending = []
        for index in range(len(items)):
            try:
                stored = [load(paths[index], "piece")] if paths else []
            except StorageError:  # absent or damaged: either way it is computed again
                stored = []
            if stored:
                yield index, stored[0]
            else:
                pending.append(index)

        reused = len(items) - len(pending)
        self._report(Progress(stage, reused, len(items), None))
        started = time.monotonic()
        computed = self._compute(function, items, pending, threads, piece_bytes)
        for count, (index, result) in enumerate(computed, start=1):
            if paths and is_final(result):
                # On a full disk the result in memory is still good; only resuming is lost.
                with suppress(StorageError):
                    save(result, paths[index], "piece", compress=False, private=True)
            seconds_left = (time.monotonic() - started) / count * (len(pending) - count)
            self._report(Progress(stage, reused + count, len(items), seconds_left))
            yield index, result

    def publish(self, make_partial: Callable[[], Any]) -> None:
        """Offer a partial result; it is built only if someone is watching, and not too often."""
        if self.on_partial and time.monotonic() - self._published_at > _PUBLISH_SECONDS:
            self.on_partial(make_partial())
            self._published_at = time.monotonic()

    def _report(self, progress: Progress) -> None:
        if self.on_progress:
            self.on_progress(progress)

    def _piece_paths(self, function: Callable[..., Any], items: Sequence[tuple]) -> list[Path]:
        if self.store is None:
            return []
        name = f"{function.__module__}.{function.__qualname__}"
        return [self.store / f"{key}.piece" for key in digests((name, item) for item in items)]

    def _compute(
        self,
        function: Callable[..., Result],
        items: Sequence[tuple],
        pending: list[int],
        threads: bool,
        piece_bytes: float,
    ) -> Iterator[tuple[int, Result]]:
        if not pending:
            return
        from joblib import Parallel, delayed, parallel_config

        cores = self.workers or thread_count()
        workers = max(min(cores, len(pending), int(working_memory() / piece_bytes)), 1)
        share, locks = cores // workers, self.core_locks
        with _dask_client(self.scheduler) if self.scheduler else nullcontext():
            if self.scheduler:
                backend, workers, share, locks = "dask", -1, 1, None
            else:
                backend = "threading" if threads or workers == 1 else "loky"
            # No memory maps: they are read-only, which would make numba compile every kernel twice.
            with parallel_config(backend, n_jobs=workers):
                pool = Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
            yield from pool(
                delayed(_run_piece)(index, function, items[index], share, locks, cores) for index in pending
            )


def _run_piece(
    index: int, function: Callable[..., Result], arguments: tuple, share: int, locks: Path | None, cores: int
) -> tuple[int, Result]:
    from joblib import parallel_config

    with ExitStack() as stack:
        # Otherwise scikit-learn, inside a piece, would spread itself over the same workers again.
        stack.enter_context(parallel_config("threading", n_jobs=1))
        if locks:
            from cfr_core.parallel.cores import hold_slots

            stack.enter_context(hold_slots(locks, share, cores))
        stack.enter_context(thread_budget(share))
        return index, function(*arguments)


@contextmanager
def _dask_client(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            'A scheduler needs the Dask extra: run pip install ".[dask]" in the project.'
        ) from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Check the address and port.") from error
    with client:
        yield
