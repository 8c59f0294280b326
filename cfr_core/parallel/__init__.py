"""Spreading work over threads, processes or a Dask cluster."""

from cfr_core.parallel.runner import Progress, Runner
from cfr_core.parallel.threads import core_count, thread_budget, thread_count, thread_map

__all__ = ["Progress", "Runner", "core_count", "thread_budget", "thread_count", "thread_map"]
