"""File locks through which separate jobs share one machine's cores."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cfr_core.files import make_private_folder

_POLL_SECONDS = 0.01


@contextmanager
def hold_slots(folder: Path, wanted: int, total: int) -> Iterator[None]:
    """Wait for ``wanted`` of ``total`` slots. The system frees them if the holder dies."""
    make_private_folder(folder)
    with ExitStack() as held:
        # One waiter collects at a time, so two cannot each hold half of what they need, and a
        # busy job cannot take back the slot it just freed ahead of a waiting one.
        with FileLock(folder / "turn.lock").acquire(poll_interval=_POLL_SECONDS):
            free = list(range(total))
            while total - len(free) < wanted:
                for slot in list(free):
                    if total - len(free) < wanted:
                        with suppress(Timeout):
                            held.enter_context(FileLock(folder / f"{slot}.lock").acquire(timeout=0))
                            free.remove(slot)
                if total - len(free) < wanted:
                    time.sleep(_POLL_SECONDS)
        yield
