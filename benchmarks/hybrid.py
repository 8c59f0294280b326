"""The hybrid against Hamidieh's XGBoost, both on all cores: ``python benchmarks/hybrid.py``.

Needs the UCI data.
"""

import numpy as np
from measuring import best_seconds, in_own_process, seconds
from spline_cfr import rows

from cfr_core import HybridCFR
from cfr_core.evaluation.rivals import HAMIDIEH_XGBOOST


def hybrid(count: int) -> float:
    X, y = rows(count)
    HybridCFR().fit(X[:50], y[:50])
    return best_seconds(lambda: HybridCFR().fit(X, y), 2 if count < 10**5 else 1)


def wide() -> float:
    X = np.random.default_rng(0).random((60, 1000))
    return best_seconds(lambda: HybridCFR().fit(X, X[:, 0] + X[:, 1] ** 2), 2)


def xgboost(count: int) -> float:
    from xgboost import XGBRegressor

    X, y = rows(count)
    return seconds(lambda: XGBRegressor(**HAMIDIEH_XGBOOST).fit(X, y))


if __name__ == "__main__":
    own = in_own_process("Hybrid with calibration, 14,175 x 81", hybrid, 14_175)
    print(f"Ratio: {in_own_process('XGBoost', xgboost, 14_175) / own:.1f}x")
    for count in (1_418, 141_750):
        in_own_process(f"Hybrid, {count:,} x 81", hybrid, count)
    in_own_process("Hybrid, 60 x 1,000", wide)
