"""The blend's accuracy, on families and seeds that no setting was chosen on.

``python benchmarks/blend.py [small] [uci] [families] [matbench FOLDER]``. Needs the UCI and SuperCon data.
FOLDER holds Matbench's ``steels_yield.csv`` and ``expt_gap.csv``, as the crabnet package ships them.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.model_selection import KFold

from cfr_core import BlendRegressor
from cfr_core.datasets import load_dataset
from cfr_core.descriptors import describe_compositions
from cfr_core.formulas.families import REPORTING_FAMILIES, Family, families_of, holds_all
from cfr_core.regressors import Samples
from cfr_core.studies.protocols import SplitKind, make_split

SEEDS = range(5)
HELD_OUT = [Family.FE_AS, Family.FE_SE, Family.MG_B, Family.BI_S, Family.BOROCARBIDE, Family.CHEVREL]
HELD_OUT += [Family.A15, Family.BISMUTHATE, Family.CARBON, Family.NITRIDE_HALIDE, Family.CUPRATE]


def covered(model: BlendRegressor, X: object, y: np.ndarray) -> np.ndarray:
    low, high = model.predict_interval(X)
    return (low <= y) & (y <= high)


def small_tables(size: int = 40) -> Iterator[dict[str, object]]:
    data = load_dataset("supercon", descriptors="magpie", target_min=1e-3)
    samples, y = Samples.read(data.compositions), data.target
    for family in REPORTING_FAMILIES:
        for seed in SEEDS:
            rows = np.random.default_rng(seed).permutation(
                np.flatnonzero(holds_all(data.compositions, family))
            )
            train, test = rows[:size], rows[size : size + 300]
            blend = BlendRegressor().fit(samples.take(train), y[train])
            forest = RandomForestRegressor(random_state=0).fit(data.matrix[train], y[train])
            error = rmse(y[test], blend.predict(samples.take(test)))
            yield {
                "family": family,
                "RMSE / forest's": error / rmse(y[test], forest.predict(data.matrix[test])),
                "RMSE / mean's": error / rmse(y[test], np.full(len(test), y[train].mean())),
                "covered": covered(blend, samples.take(test), y[test]).mean(),
            }


def small() -> None:
    scores = pd.DataFrame(small_tables()).groupby("family", sort=False).mean()
    scores.loc["mean"] = scores.mean()
    print("40 rows of one family", scores.round(3), sep="\n")


def uci(seeds: Iterable[int] = range(10)) -> None:
    """On the splits of the saved study, which has the rivals' scores."""
    data, scores = load_dataset("uci"), {}
    samples, y = Samples.read(data.compositions), data.target
    for seed in seeds:
        split = make_split(data, SplitKind.RANDOM, seed)
        blend = BlendRegressor().fit(samples.take(split.train), y[split.train])
        new, measured = samples.take(split.test), y[split.test]
        scores[seed] = rmse(measured, blend.predict(new)), covered(blend, new, measured).mean()
    table = pd.DataFrame(scores, ["RMSE (K)", "covered"])
    print("UCI, random third", table.assign(median=table.median(axis=1)).round(3).to_string(), sep="\n")
    beyond = y >= 89
    blend = BlendRegressor().fit(samples.take(~beyond), y[~beyond])
    print(f"Trained below 89 K, covered beyond: {covered(blend, samples.take(beyond), y[beyond]).mean():.1%}")


def families() -> None:
    data = load_dataset("literature")
    samples, y, family_of = Samples.read(data.compositions), data.target, families_of(data.compositions)
    tests = {str(family): family_of == family for family in HELD_OUT}
    for kind in (SplitKind.COMPOUND, SplitKind.SYSTEM):
        tests[kind.label] = np.isin(np.arange(len(y)), make_split(data, kind, 0).test)
    scores = {}
    for name, test in tests.items():
        blend = BlendRegressor().fit(samples.take(~test), y[~test])
        inside, marked = covered(blend, samples.take(test), y[test]), ~blend.supported(samples.take(test))
        scores[name] = {"covered": inside.mean(), "marked": marked.mean(), "either": (inside | marked).mean()}
    print("Held out of the literature", pd.DataFrame(scores).T.round(3), sep="\n")


def matbench(folder: Path) -> None:
    for task in ("steels_yield", "expt_gap"):
        table = pd.read_csv(folder / f"{task}.csv", keep_default_na=False)
        samples, y, errors = Samples.read(table["formula"]), table["target"].to_numpy(), []
        magpie = describe_compositions(samples.compositions, "magpie").to_numpy()
        for train, test in KFold(5, shuffle=True, random_state=18012019).split(y):
            blend = BlendRegressor().fit(samples.take(train), y[train]).predict(samples.take(test))
            forest = RandomForestRegressor(random_state=0, n_jobs=-1).fit(magpie[train], y[train])
            errors.append(np.abs([blend - y[test], forest.predict(magpie[test]) - y[test]]).mean(axis=1))
        print("Matbench {}: MAE {:.4g}, random forest {:.4g}".format(task, *np.mean(errors, axis=0)))


if __name__ == "__main__":
    words = sys.argv[1:] or ["small", "uci", "families"]
    for part in (small, uci, families):
        if part.__name__ in words:
            part()
    if "matbench" in words:
        matbench(Path(words[-1]))
