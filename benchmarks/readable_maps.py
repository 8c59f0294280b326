"""The default map of the literature at 77 K, on ten splits: ``python benchmarks/readable_maps.py``."""

import pandas as pd

from cfr_core.datasets import load_dataset
from cfr_core.qeg import MapSettings, build_map, suggest_axes

THRESHOLD = 77

if __name__ == "__main__":
    literature, rows = load_dataset("literature"), []
    for seed in range(10):
        axes = suggest_axes(literature, THRESHOLD, seed=seed)
        result = build_map(literature, axes, MapSettings(THRESHOLD, seed=seed))
        yardsticks = result.yardsticks
        assert yardsticks and yardsticks.within
        performances = {
            "Map": result.performance["posterior"],
            f"Holds {' and '.join(yardsticks.elements)}": yardsticks.rule,
            f"Map within one family ({yardsticks.family})": yardsticks.within,
        }
        rows.append(
            {name: own.merits()["AUC"] for name, own in performances.items()}
            | {"Calibration gap": performances["Map"].calibration_gap, "Axes": axes.methods()}
        )
    table = pd.DataFrame(rows)
    print(
        table.round(3).to_string(),
        table.drop(columns="Axes").agg(["median", "min", "max"]).round(3),
        sep="\n",
    )
