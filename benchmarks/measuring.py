"""Timing and peak memory for the benchmarks. Memory is read from Linux's /proc."""

import math
import re
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any


def seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def best_seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    return min(seconds(work) for _ in range(repeats))


def _with_peak(function: Callable[..., float], *arguments: Any) -> tuple[float, float]:
    return function(*arguments), int(
        re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    ) / 1024


def in_own_process(label: str, function: Callable[..., float], *arguments: Any) -> float:
    """Print the seconds that ``function`` returns, and the peak memory of its whole process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        taken, megabytes = pool.submit(_with_peak, function, *arguments).result()
    print(f"{label}: {taken:.3g} s, {megabytes:,.0f} MB", flush=True)
    return taken


class _TimeIsUp(BaseException):
    """Not an Exception, which a study would take for one model's failure."""


def _give_up(*_: Any) -> None:
    raise _TimeIsUp


@dataclass(frozen=True)
class Plan:
    """Which rows of a table of timings to fill, at which sizes, and how many seconds a cell may take."""

    sizes: Sequence[int]
    only: str
    limit: float

    def wants(self, label: str) -> bool:
        return self.only.lower() in label.lower()

    def header(self, title: str) -> str:
        names = [title, *(f"{rows:,} rows" for rows in self.sizes), "Growth"]
        return f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|"

    def row(self, label: str, times: Sequence[float | None], with_growth: bool = False) -> str:
        cells = [f"> {self.limit:g}" if taken is None else f"{taken:.2f}" for taken in times]
        return f"| {' | '.join([label, *cells, *([self._growth(times)] if with_growth else [])])} |"

    def once(self, label: str, work: Callable[[], Any]) -> Iterator[str]:
        if self.wants(label):
            yield self.row(label, [self._timed(work)])

    def by_size(self, label: str, work_for: Callable[[int], Callable[[], Any]]) -> Iterator[str]:
        if self.wants(label):
            yield self.row(label, [self._timed(work_for(rows)) for rows in self.sizes], with_growth=True)

    def _timed(self, work: Callable[[], Any]) -> float | None:
        """Quick work is repeated, since its first time may include loading a library."""
        signal.signal(signal.SIGALRM, _give_up)
        signal.setitimer(signal.ITIMER_REAL, self.limit)
        try:
            taken = seconds(work)
            return min(taken, seconds(work)) if taken < 0.6 else taken
        except _TimeIsUp:
            return None
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _growth(self, times: Sequence[float | None]) -> str:
        if len(times) < 2 or not (times[-1] and times[-2]):
            return ""
        return f"{(times[-1] / times[-2]) ** (1 / math.log10(self.sizes[-1] / self.sizes[-2])):.1f}×"
