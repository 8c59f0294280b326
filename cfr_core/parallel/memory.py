"""How much memory this process may count on."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# By controller, in Linux's control groups of versions 2 and 1.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def memory_limit() -> int:
    """Bytes: the machine's memory, or less inside a container or a batch job."""
    return min([psutil.virtual_memory().total, *_group_limits()])


def working_memory() -> int:
    """Bytes that a computation may take, with all its workers."""
    return memory_limit() // 2


def _group_limits() -> Iterator[int]:
    """The limit of each control group that this process is in, and of every group above it."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, place = line.split(":", 2)
        group = PurePosixPath(place.lstrip("/"))
        for level in (group, *group.parents) if controller in _LIMIT_FILES else ():
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((_GROUPS / controller / level / _LIMIT_FILES[controller]).read_text())
