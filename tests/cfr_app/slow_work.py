"""Jobs for tests. They wait on files, so a test decides when they finish."""

import os
import time
from pathlib import Path

from cfr_core import InputError


def gated_square(folder, number):
    (Path(folder) / f"started-{number}-{os.getpid()}").touch()
    deadline = time.monotonic() + 120
    while number > 0 and not (Path(folder) / "go").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    return number**2


def squares(folder, count, runner):
    done = {}
    for index, square in runner.stream(
        "Squaring", gated_square, [(folder, n) for n in range(count)], threads=True
    ):
        done[index] = square
        runner.publish(lambda: sorted(done.values()))
    return sorted(done.values())


def refuse(runner):
    raise InputError("Too few rows.")


def busy_interval(_):
    started = time.time()
    time.sleep(0.05)
    return started, time.time()
