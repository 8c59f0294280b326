"""Timing and peak memory for the benchmarks. Memory is read from Linux's /proc."""

import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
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
