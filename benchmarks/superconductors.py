"""The ready model on unseen chemical systems, and its speed: ``python benchmarks/superconductors.py``.

Needs the SuperCon data. Add ``speed`` to skip the five fits.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import best_seconds, seconds

from cfr_core import load_model
from cfr_core.datasets.known_compounds import known_compounds
from cfr_core.prediction.loading import READY_SUPERCONDUCTORS

sys.path.insert(0, str(Path(__file__).parents[1] / "tools"))

from build_ready_model import NEAR_MISS, called_superconducting, held_out_answers, training_rows


def accuracy() -> None:
    answers = held_out_answers(training_rows())
    print("Called superconducting", called_superconducting(answers).round(4).to_string(), sep="\n")
    does = answers[answers["tc"] > 0]
    print(
        f"Tc RMSE: {np.sqrt(np.mean((does['value'] - does['tc']) ** 2)):.2f} K; SD {does['tc'].std():.1f} K"
    )
    print(f"Covered by the 90% interval: {does['tc'].between(does['low'], does['high']).mean():.1%}")
    print(f"Marked unsupported: {1 - answers['supported'].mean():.1%}")
    tenths = answers.assign(observed=answers["tc"] > 0).groupby(
        pd.cut(answers["chance"], np.linspace(0, 1, 11))
    )
    plot = tenths[["chance", "observed"]].mean()
    print(plot.round(3), f"Largest gap: {(plot['chance'] - plot['observed']).abs().max():.3f}", sep="\n")
    limit = answers.loc[answers["kind"] == NEAR_MISS, "chance"].quantile(0.7)
    found = (does["chance"] > limit).mean()
    print(f"A limit of {limit:.2f} passes 30% of near misses and {found:.1%} of superconductors")


def speed() -> None:
    model, formulas = load_model("superconductors"), np.resize(known_compounds()["formula"], 100_000).tolist()
    print(f"File: {READY_SUPERCONDUCTORS.stat().st_size / 1e6:.1f} MB")
    print(f"First answer: {seconds(lambda: model.answer(['Nb3Ge', 'KBr'])):.3g} s")
    print(f"One formula: {seconds(lambda: model.answer('La1.84Sr0.16CuO4')):.3g} s")
    print(f"100,000 formulas: {best_seconds(lambda: model.answer(formulas), 2):.3g} s")


if __name__ == "__main__":
    speed()
    if "speed" not in sys.argv:
        accuracy()
