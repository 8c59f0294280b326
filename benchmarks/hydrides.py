"""Speed and accuracy of hydride screening.

python benchmarks/hydrides.py              the kernel beside XGBoost, then the whole screen
python benchmarks/hydrides.py --formulas   the whole-number search at five pressures, and a new limit
python benchmarks/hydrides.py --training   from the public tables to a finished screen, quick preset
python benchmarks/hydrides.py --accuracy   refits without each fifth of the systems (a few minutes)
"""

import argparse
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import psutil

from cfr_core.evaluation.splits import grouped_folds
from cfr_core.formulas import ATOMIC_NUMBERS, parse_formulas
from cfr_core.parallel import thread_count
from screening import (
    HydrideEnsemble,
    candidates,
    curate,
    download_public_reports,
    run_campaign,
    screen,
    triangle,
)
from screening.model.validation import TopScores
from screening.search.formulas import formula_score, search_formulas
from screening.search.grid import PAPER_PRESSURES, PERCENTS, WHOLE_NUMBERS, element_pairs, written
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


def formulas() -> None:
    ensemble, pressures = HydrideEnsemble.bundled(), (0, 50, 100, 200, 300)
    for limit in (100, 200):
        timed(f"The saved shortlist up to {limit} GPa", lambda limit=limit: candidates(ensemble, limit))
    timed(
        "Load XGBoost and the kernel",
        lambda: search_formulas(ensemble, pressures, element_pairs(["Ca", "Y"])),
    )
    found, _ = timed(
        "3,916 pairs x 474 formulas x 5 pressures",
        lambda: search_formulas(ensemble, pressures, element_pairs()),
    )
    won = found.winners.sample(2000, random_state=0)
    names = written(found.pairs[won["pair"]], WHOLE_NUMBERS.reduced[won["point"]])
    expected = ensemble.estimate(names, found.pressures[won["pressure"]])["raw_mean"].to_numpy()
    print(f"2,000 winners agree with XGBoost to {np.abs(expected - won['mean']).max():.4f} K")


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
    predicted, low, high, raw = np.empty((4, len(rows)))
    ranks = []
    for held in grouped_folds(rows["system"].to_numpy(), seed, even=True):
        seen, unseen = rows[~held], rows[held]
        ensemble = HydrideEnsemble(5, random_state=seed).fit(
            seen["formula"], seen["pressure_gpa"], seen["tc_k"]
        )
        estimates = ensemble.estimate(unseen["formula"], unseen["pressure_gpa"])
        predicted[held], low[held], high[held], raw[held] = (
            estimates[["mean", "low", "high", "raw_mean"]].to_numpy().T
        )
        ternaries = unseen[unseen["system"].str.contains("-")]
        best = ternaries.loc[ternaries.groupby("system")["tc_k"].idxmax()]
        ranks += [ranks_in_system(ensemble, row) for _, row in best.iterrows()]
    tc = rows["tc_k"].to_numpy()
    print(
        f"90% intervals cover {rows['tc_k'].between(low, high).mean():.1%}, median width "
        f"{np.median(high - low):.0f} K"
    )
    print("Corrected:", TopScores.of(tc, predicted, low, high))
    print("Uncorrected:", TopScores.of(tc, np.maximum(raw, 0), low, high))
    table = pd.DataFrame(filter(None, ranks))
    print(
        f"The best reported compound of {len(table)} of {len(ranks)} systems is among the 474 "
        "formulas. Its rank:"
    )
    for is_ambient, group in table.drop(columns="pressure").groupby(table["pressure"] == 0):
        print(f"{len(group)} systems {'at 0 GPa' if is_ambient else 'under pressure'}")
        print(pd.DataFrame({"median": group.median(), "in the top 10": (group <= 10).mean()}).round(2))


def ranks_in_system(ensemble: HydrideEnsemble, report: pd.Series) -> dict[str, float]:
    """Where a reported compound ranks among its system's formulas at its pressure. Ties share their ranks."""
    grid, pair = WHOLE_NUMBERS, sorted(ATOMIC_NUMBERS[symbol] for symbol in report["system"].split("-"))
    compounds = parse_formulas(written(np.tile(pair, (len(grid), 1)), grid.reduced))
    is_reported = compounds.keys == parse_formulas(report["formula"]).keys[0]
    if not is_reported.any():
        return {}
    found = ensemble.estimate(compounds, report["pressure_gpa"])
    first = np.where(found["plausible"], 1e4, 0)
    orders = {
        "Shortlist's order": first + formula_score(found["mean"].to_numpy(), grid.host_atoms),
        "Predicted Tc alone": found["mean"],
        "Hydrogen content alone": grid.hydrogen_ratios,
        "Hydrogen content, plausible first": first + grid.hydrogen_ratios,
        "Fewest atoms, plausible first": first - grid.reduced.sum(axis=1),
    }
    ranks = pd.DataFrame(orders).rank(ascending=False)[is_reported].iloc[0]
    return {"pressure": report["pressure_gpa"], **ranks}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--formulas", action="store_true")
    parser.add_argument("--training", action="store_true")
    parser.add_argument("--accuracy", action="store_true")
    parser.add_argument("--seed", type=int, default=1, help="of the folds and members, with --accuracy")
    chosen = parser.parse_args()
    if chosen.accuracy:
        accuracy(chosen.seed)
    elif chosen.formulas:
        formulas()
    elif chosen.training:
        training()
    else:
        speed()
