"""Next samples: experiments saved in replays, stability across seeds, and speed.

    python benchmarks/planning.py replay [--matbench FOLDER] [--tuning] [--with-prediction]
    python benchmarks/planning.py speed

FOLDER holds Matbench's steels_yield.csv and expt_gap.csv, each with the columns formula and target.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import best_seconds

from cfr_core import suggest
from cfr_core.datasets import load_dataset
from cfr_core.datasets.known_compounds import known_compounds
from cfr_core.formulas.families import REPORTING_FAMILIES, TUNING_FAMILIES, holds_all
from cfr_core.planning import Mixtures, Space, replay
from cfr_core.planning.goal import Goal
from cfr_core.planning.replays import Strategy

Task = tuple[str, np.ndarray, np.ndarray, Goal]


def families(names: tuple[str, ...]) -> Iterator[Task]:
    data = load_dataset("supercon", target_min=1e-6)
    for name in names:
        rows = holds_all(data.compositions, name)
        yield name, data.formulas[rows], data.target[rows], "max"


def other_targets(folder: Path) -> Iterator[Task]:
    steels, gaps = (
        pd.read_csv(folder / f"{name}.csv", keep_default_na=False) for name in ("steels_yield", "expt_gap")
    )
    yield "steel yield strength", steels["formula"], steels["target"], "max"
    yield "band gap", gaps["formula"], gaps["target"], "max"
    yield "steel yield strength, lowest", steels["formula"], steels["target"], "min"
    yield "band gap of 1.34 eV", gaps["formula"], gaps["target"], 1.34


def replays(tasks: Iterator[Task], with_prediction: bool) -> None:
    means = {}
    for name, X, y, goal in tasks:
        means[name] = replay(X, y, goal=goal, runs=30, strategies=[Strategy.SUGGESTED]).means
        if with_prediction:
            means[name] |= replay(X, y, goal=goal, runs=8, strategies=[Strategy.PREDICTED]).means
    table = pd.DataFrame(means).T.rename(columns=str)
    table.loc["mean"] = table.mean()
    print(table.assign(share=table["suggested"] / table["random"]).round(2).to_string(), flush=True)


def speed() -> None:
    _, formulas, tc, _ = next(families(("Ti",)))
    rows = np.random.default_rng(0).permutation(len(tc))[:300]
    space = Space(Mixtures(dict.fromkeys(["Ti", "V", "Zr", "Nb", "Mo", "Ta"], (0, 100)), 2))
    alloys = space.table(space.points(120_000))["formula"].sample(100_000, random_state=0).tolist()
    cases = {
        "600 candidates": alloys[:600],
        "100,000 candidates": alloys,
        f"{space.size:,.0f}, sampled and refined": space,
        "41,596 known compounds": known_compounds()["formula"],
    }
    for label, candidates in cases.items():
        taken = best_seconds(lambda own=candidates: suggest(formulas[rows], tc[rows], own))
        print(f"300 measured, {label}: {taken:.2f} s", flush=True)
    picks = [set(suggest(formulas[rows], tc[rows], space, random_state=seed)["formula"]) for seed in range(4)]
    print(f"Picks shared by four seeds: {len(set.intersection(*picks))} of 5")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["replay", "speed"])
    parser.add_argument("--matbench", type=Path)
    parser.add_argument("--tuning", action="store_true", help="The families that the rule was tuned on.")
    parser.add_argument("--with-prediction", action="store_true", help="Also rank by prediction; slow.")
    given = parser.parse_args()
    if given.part == "speed":
        speed()
    else:
        replays(families(TUNING_FAMILIES if given.tuning else REPORTING_FAMILIES), given.with_prediction)
        if given.matbench:
            replays(other_targets(given.matbench), given.with_prediction)
