"""Plain threads over GIL-free kernels: numba's own threading layer is unsafe across Streamlit's threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_budget: ContextVar[int | None] = ContextVar("thread_budget", default=None)


@cache
def core_count() -> int:
    """Cores this process may use; joblib honours affinity, container quotas and LOKY_MAX_CPU_COUNT."""
    import joblib

    return joblib.cpu_count()


def thread_count() -> int:
    """Threads that the calling code may start: every core, or its share inside a parallel piece."""
    return _budget.get() or core_count()


@contextmanager
def thread_budget(threads: int) -> Iterator[None]:
    token = _budget.set(threads)
    try:
        yield
    finally:
        _budget.reset(token)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    items = list(items)
    workers = min(thread_count(), len(items))
    if workers <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(workers, initializer=_budget.set, initargs=(1,)) as pool:
        return list(pool.map(function, items))
