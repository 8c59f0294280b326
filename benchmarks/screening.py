"""Speed and accuracy of hydride screening.

python benchmarks/screening.py              the kernel beside XGBoost, then the whole screen
python benchmarks/screening.py --training   from the public tables to a finished screen, quick preset
python benchmarks/screening.py --accuracy   refits without each fifth of the systems (a few minutes)
"""

# ruff: noqa: E402
import sys
from pathlib import Path

# Run as a script, this file would stand in for the package of the same name.
sys.path[0] = str(Path(__file__).parents[1])

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import psutil

from cfr_core.evaluation.scores import rmse
from cfr_core.evaluation.splits import grouped_folds
from cfr_core.parallel import thread_count
from screening import HydrideEnsemble, curate, download_public_reports, run_campaign, screen, triangle
from screening.search.grid import PAPER_PRESSURES, PERCENTS, element_pairs, written
from screening.search.rules import Rules
from screening.search.screen import screen_pairs

KERNEL_PAIRS, XGBOOST_PAIRS = 512, 4


def timed(label: str, work: Callable[[], Any]) -> tuple[Any, np.ndarray]:
    """The result, and the wall and CPU seconds."""
    started = np.array([time.perf_counter(), time.process_time()])
    result = work()
    seconds = np.array([time.perf_counter(), time.process_time()]) - started
    print(f"{label:<64}{seconds[0]:9.3f} s{seconds[1]:9.3f} s CPU", flush=True)
    return result, seconds


def speed() -> None:
    ensemble, _ = timed("Open the bundled ensemble and screen", HydrideEnsemble.bundled)
    timed("First triangle: load XGBoost and the kernel", lambda: triangle(ensemble, "Ca", "Ti", 200))
    timed("Another triangle", lambda: triangle(ensemble, "Li", "Mg", 175))
    pairs = np.random.default_rng(0).permutation(element_pairs())[:KERNEL_PAIRS]
    ours, our_time = timed(
        f"Kernel with features and ranking, {KERNEL_PAIRS} pairs x 3 pressures, {thread_count()} threads",
        lambda: screen_pairs(ensemble, PAPER_PRESSURES, pairs, (Rules(),)),
    )

    # XGBoost is timed on ready inputs: its features and column selection are not counted.
    their_time, largest_gap = np.zeros(2), 0.0
    for index, pair in enumerate(pairs[:XGBOOST_PAIRS]):
        formulas = written(np.tile(pair, (len(PERCENTS), 1)), PERCENTS)
        features = ensemble.features(formulas * 3, np.repeat(PAPER_PRESSURES, len(PERCENTS)))
        inputs = [(member.booster, features.take(member.columns, axis=1)) for member in ensemble.members]
        predictions, seconds = timed(
            "XGBoost's inplace_predict, 1 pair x 3 pressures",
            lambda inputs=inputs: [booster.inplace_predict(matrix) for booster, matrix in inputs],
        )
        their_time += seconds
        won = ours.winners[ours.winners["pair"] == index]
        expected = np.mean(predictions, axis=0).reshape(3, -1)[won["pressure"], won["point"]]
        largest_gap = max(largest_gap, np.abs(expected - won["mean"]).max())
    wall, cpu = (their_time / XGBOOST_PAIRS) / (our_time / KERNEL_PAIRS)
    print(f"Speed-up: {wall:.0f}x by wall time, {cpu:.0f}x by CPU; best points agree to {largest_gap:.5f} K")

    table, _ = timed("The whole screen, 57 million points", lambda: screen(ensemble))
    print(f"{len(table):,} rows; peak memory of this process {peak_megabytes():.0f} MB")


def peak_megabytes() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def training() -> None:
    timed(
        "Curate, train 30 members, cross-validate and screen",
        lambda: run_campaign(curate(download_public_reports()).rows, "public", HydrideEnsemble()),
    )


def accuracy(seed: int) -> None:
    """The held-out systems play no part in filtering, training or calibration."""
    rows = curate(download_public_reports()).rows
    predicted, low, high = np.empty((3, len(rows)))
    for held in grouped_folds(rows["system"].to_numpy(), seed, even=True):
        seen, unseen = rows[~held], rows[held]
        ensemble = HydrideEnsemble(3, random_state=seed).fit(
            seen["formula"], seen["pressure_gpa"], seen["tc_k"]
        )
        estimates = ensemble.estimate(unseen["formula"], unseen["pressure_gpa"])
        predicted[held], low[held], high[held] = estimates[["mean", "low", "high"]].to_numpy().T
    error, covered = rmse(rows["tc_k"], predicted), rows["tc_k"].between(low, high).mean()
    print(
        f"RMSE {error:.1f} K; 90% intervals cover {covered:.1%}, median width {np.median(high - low):.0f} K"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--training", action="store_true")
    parser.add_argument("--accuracy", action="store_true")
    parser.add_argument("--seed", type=int, default=1, help="of the folds and members, with --accuracy")
    chosen = parser.parse_args()
    if chosen.accuracy:
        accuracy(chosen.seed)
    elif chosen.training:
        training()
    else:
        speed()
