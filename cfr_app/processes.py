"""Running one of the app's modules in a process of its own, behind the pages."""

import os
import subprocess
import sys

import psutil

from cfr_app.locations import PACKAGE_PARENT

# This keeps a quarter of a contested core. At 19 it would be a seventieth.
_NICENESS = 5


def start_module(name: str, *arguments: str) -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(filter(None, [str(PACKAGE_PARENT), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name, *arguments],
        stdin=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": search_path},
        # Not a new session: Linux would then give it a full share of the CPU despite its priority.
        process_group=0,
    )


def lower_priority(*, only_when_idle: bool = False) -> None:
    if sys.platform == "win32":
        psutil.Process().nice(
            psutil.IDLE_PRIORITY_CLASS if only_when_idle else psutil.BELOW_NORMAL_PRIORITY_CLASS
        )
    else:
        os.nice(19 if only_when_idle else _NICENESS)
