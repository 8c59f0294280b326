"""Values kept in memory for all visitors, within a number of bytes."""

import ctypes
import gc
import os
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pyarrow

from cfr_core.parallel.memory import memory_limit

T = TypeVar("T")

_SAMPLE = 200
_IDLE_SECONDS = 3600
_LARGE_BYTES = 2**25
_MISSING = object()


def bytes_held(value: Any) -> int:
    """The memory that a value keeps alive. Long collections are judged by an even sample."""
    total, seen, queue = 0.0, set(), [(value, 1.0)]
    while queue:
        part, weight = queue.pop()
        if id(part) in seen or isinstance(part, type | ModuleType | FunctionType):
            continue
        seen.add(id(part))
        # pandas' own figure is slow, and includes the arrays that are counted next.
        total += 0 if hasattr(type(part), "memory_usage") else weight * sys.getsizeof(part)
        inner: Any = gc.get_referents(part)
        if isinstance(part, np.ndarray):
            # A view keeps its whole base alive.
            inner = [part.base] if part.base is not None else part.ravel() if part.dtype == object else []
        step = len(inner) // _SAMPLE | 1  # odd, to meet both the keys and the values of a dict
        queue.extend((item, weight * step) for item in inner[::step])
    return int(total)


def _return_freed_memory() -> None:
    """Every redraw has a thread of its own, and the allocators keep what each thread has freed."""
    pyarrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@dataclass
class _Entry:
    value: Any = _MISSING
    size: int = 0
    used_at: float = 0.0
    measured_at: float = 0.0
    computing: threading.RLock = field(default_factory=threading.RLock)


class Pool:
    """Drops the values that were used longest ago.

    The largest value is not counted, or a table above the budget would be rebuilt at every click.
    """

    def __init__(self, budget: float) -> None:
        self.budget = budget
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = threading.Lock()
        # A dropped value that an open page still holds costs nothing to hand out again.
        self._still_alive: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The value under this key. Of several threads that miss it together, one computes it."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            entry.used_at = time.monotonic()
            self._entries.move_to_end(key)
        with entry.computing:
            if entry.value is _MISSING:
                alive = self._still_alive.get(key)
                entry.value = compute() if alive is None else alive
                with self._lock:
                    with suppress(TypeError):  # not every type can be held weakly
                        self._still_alive[key] = entry.value
                    entry.used_at = time.monotonic()
                    self._entries[key] = entry
                    self._entries.move_to_end(key)
                    self._trim()
                if entry.size > _LARGE_BYTES:
                    _return_freed_memory()
            return entry.value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._still_alive.clear()

    def _trim(self) -> None:
        now = time.monotonic()
        for entry in self._entries.values():
            # A value grows as it is used, by its cached properties, for a while after it was handed out.
            if entry.measured_at < entry.used_at + 2:
                entry.size, entry.measured_at = bytes_held(entry.value), now
        sizes = [entry.size for entry in self._entries.values()]
        for key, entry in list(self._entries.items()):
            if sum(sizes) - max(sizes) <= self.budget and now - entry.used_at < _IDLE_SECONDS:
                break
            del self._entries[key], sizes[0]


_BUDGET = float(os.environ.get("TC_EXPLORER_MEMORY_MB") or min(640, memory_limit() / 2**20 / 6)) * 2**20
# Tables have their own pool, so that moving a slider never pushes them out.
TABLES, RESULTS = Pool(0.7 * _BUDGET), Pool(0.3 * _BUDGET)
