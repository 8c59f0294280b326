"""Speed and accuracy of the probability maps on the classical subset of SuperCon.

python benchmarks/qeg.py              times each step beside a peer
python benchmarks/qeg.py --accuracy   medians over 85/15 splits (a few minutes)
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import xlogy

from cfr_core.datasets import Dataset
from cfr_core.parallel.blas import one_blas_thread
from cfr_core.qeg import (
    MapSettings,
    MixedFeatures,
    build_map,
    compare_classifiers,
    mix_axes,
    rank_features,
    suggest_axes,
)
from cfr_core.qeg.classes import PAPER_THRESHOLD
from cfr_core.qeg.importance.tree_shap import tree_shap_values
from cfr_core.qeg.maxent import max_entropy_log_grid, moment_basis
from cfr_core.qeg.paper import paper_dataset, paper_map

# One split holds about 83 compounds above 15 K, so its AUC is uncertain by 0.01 to 0.02.
MAP_SPLITS, COMPARISON_SPLITS = 30, 10


def timed(label: str, work: Callable[[], Any]) -> Any:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    print(f"{label:<62}{time.perf_counter() - wall:9.4f} s{time.process_time() - cpu:9.3f} s CPU", flush=True)
    return result


@one_blas_thread()
def general_optimiser(counts: np.ndarray) -> np.ndarray:
    constraints = np.vstack([moment_basis(counts.shape, 2), np.ones(counts.size)])
    wanted = constraints @ counts.ravel() / counts.sum()
    return minimize(
        lambda p: xlogy(p, p).sum(),
        np.full(counts.size, 1 / counts.size),
        jac=lambda p: np.log(p) + 1,
        method="SLSQP",
        bounds=[(1e-14, 1)] * counts.size,
        constraints={"type": "eq", "fun": lambda p: constraints @ p - wanted, "jac": lambda p: constraints},
        options={"ftol": 1e-14, "maxiter": 1000},
    ).x


def tenfold(dataset: Dataset) -> Dataset:
    """Ten jittered copies of every row."""
    rows = np.tile(np.arange(len(dataset)), 10)
    jitter = np.random.default_rng(0).normal(1, 0.01, (len(rows), dataset.features.shape[1]))
    repeated = {
        name: getattr(dataset, name)[rows] for name in ("target", "formulas", "groups", "systems", "lines")
    }
    return replace(dataset, features=dataset.features.iloc[rows].reset_index(drop=True) * jitter, **repeated)


def time_steps(dataset: Dataset) -> tuple[str, ...]:
    size, settings = f"{len(dataset):,} rows", MapSettings(PAPER_THRESHOLD)
    timed(f"First choice of axes, {size}", lambda: suggest_axes(dataset, PAPER_THRESHOLD))
    mixed = timed(f"Default mixing of 145 features, {size}", lambda: mix_axes(dataset, [PAPER_THRESHOLD]))
    timed(f"100-bag map, 40 x 40 bins, {size}", lambda: build_map(dataset, mixed, settings))
    return timed(f"Default SHAP ranking, {size}", lambda: rank_features(dataset)).columns


def speed(dataset: Dataset) -> None:
    import shap
    from sklearn.ensemble import ExtraTreesRegressor

    forest = ExtraTreesRegressor(10, max_features=0.33, random_state=0).fit(dataset.matrix, dataset.target)
    rows = dataset.matrix[:64]
    tree_shap_values(forest, rows[:1])  # compiles the kernel, or loads it
    ours = timed("Tree SHAP, 10 deep trees, 64 rows", lambda: tree_shap_values(forest, rows))
    theirs = timed("  the shap package", lambda: shap.TreeExplainer(forest).shap_values(rows))
    print(f"  largest difference {np.abs(ours - theirs).max():.1e}")

    counts = timed("100-bag map, the paper's 10 x 6 bins", lambda: paper_map(dataset)).map.classifier.counts_[
        0
    ]
    timed("100-bag map, the paper's 10 x 6 x 10 bins", lambda: paper_map(dataset, 3))
    ours = timed("One 10 x 6 grid", lambda: np.exp(max_entropy_log_grid(counts)))
    theirs = timed("  SciPy's SLSQP", lambda: general_optimiser(counts))
    print(f"  largest difference {np.abs(ours.ravel() - theirs).max():.1e}")

    top = time_steps(dataset)[:30]
    genetic = MixedFeatures(search="genetic", objective="pareto")
    timed(
        "Genetic Pareto mixing of the top 30 features",
        lambda: mix_axes(dataset, [PAPER_THRESHOLD], genetic, top),
    )
    time_steps(tenfold(dataset))


def accuracy(dataset: Dataset) -> None:
    genetic = MixedFeatures(search="genetic", objective="pareto")
    merits = []
    for seed in range(MAP_SPLITS):
        settings, mixed = (
            MapSettings(PAPER_THRESHOLD, seed=seed),
            mix_axes(dataset, [PAPER_THRESHOLD], seed=seed),
        )
        maps = {f"The paper's {count} features": paper_map(dataset, count, seed) for count in (2, 3)}
        maps["Default mixing"] = build_map(dataset, mixed, settings)
        performances = {}
        if seed < COMPARISON_SPLITS:
            ranking = rank_features(dataset, seed=seed)
            performances = compare_classifiers(dataset, ranking, mixed, settings).performance
            for name, mixing in (("Gradient", None), ("Genetic", genetic)):
                axes = mix_axes(dataset, [PAPER_THRESHOLD], mixing, ranking.columns[:30], seed)
                maps[f"{name} mixing of the top 30"] = build_map(dataset, axes, settings)
        for name, result in maps.items():
            performances |= {f"{name}, {rule}": judged for rule, judged in result.performance.items()}
        merits += [{"Classifier": name, **judged.merits()} for name, judged in performances.items()]
    by_classifier = pd.DataFrame(merits).groupby("Classifier", sort=False)
    spread = by_classifier.AUC.agg(lowest_auc="min", highest_auc="max", splits="count")
    print(f"{len(dataset):,} rows, medians\n{by_classifier.median().join(spread).round(3).to_string()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--accuracy", action="store_true")
    (accuracy if parser.parse_args().accuracy else speed)(paper_dataset())
