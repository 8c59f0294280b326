"""The blend from formulas, beside Hamidieh's XGBoost, on all cores: ``python benchmarks/blend_speed.py``.

Needs the UCI data. Give numbers of rows, such as 500000, to time only the blend at those sizes.
"""

import sys

import numpy as np
from measuring import best_seconds, in_own_process, seconds

from cfr_core import BlendRegressor, featurize
from cfr_core.datasets import load_dataset
from cfr_core.evaluation.rivals import HAMIDIEH_XGBOOST
from cfr_core.formulas import SYMBOLS

UCI_TRAINING_ROWS = 14_175


def rows(count: int) -> tuple[list[str], np.ndarray]:
    """Beyond the data's size, rows repeat with 2% noise on each amount and on Tc."""
    data, rng = load_dataset("uci"), np.random.default_rng(0)
    chosen = rng.permutation(max(count, len(data)))[:count] % len(data)
    if count <= len(data):
        return data.formulas[chosen].tolist(), data.target[chosen]
    compositions = data.compositions.take(chosen)
    amounts = compositions.fractions * rng.normal(1, 0.02, compositions.fractions.shape)
    formulas = [
        "".join(f"{SYMBOLS[z]}{amount:.7f}" for z, amount in zip(*row, strict=True) if z)
        for row in zip(compositions.numbers.tolist(), amounts.tolist(), strict=True)
    ]
    return formulas, data.target[chosen] * rng.normal(1, 0.02, count)


def blend(count: int) -> float:
    formulas, tc = rows(count)
    BlendRegressor().fit(formulas[:50], tc[:50])
    return best_seconds(lambda: BlendRegressor().fit(formulas, tc), 2 if count < 10**5 else 1)


def xgboost(count: int) -> float:
    from xgboost import XGBRegressor

    formulas, tc = rows(count)
    return seconds(lambda: XGBRegressor(**HAMIDIEH_XGBOOST).fit(featurize(formulas), tc))


if __name__ == "__main__":
    counts = list(map(int, sys.argv[1:])) or [40, UCI_TRAINING_ROWS, 10 * UCI_TRAINING_ROWS]
    taken = [in_own_process(f"Blend with calibration, {count:,} rows", blend, count) for count in counts]
    if not sys.argv[1:]:
        print(f"Ten times the rows: {taken[2] / taken[1]:.1f}x the time")
        print(f"Ratio: {in_own_process('XGBoost', xgboost, UCI_TRAINING_ROWS) / taken[1]:.1f}x")
