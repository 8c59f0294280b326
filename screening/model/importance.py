"""Which features the members rely on, by XGBoost's gain, weight and cover."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from screening.model.features import FEATURE_NAMES
from screening.model.members import Member

MEASURES = {
    "gain": "how much a split on it lowers the loss",
    "weight": "how often it is split on",
    "cover": "how many rows its splits affect",
}


def feature_importance(members: Sequence[Member]) -> pd.DataFrame:
    """For each feature that any member kept: ``members`` that did, and each measure's mean share and SD."""
    kept = np.concatenate([member.columns for member in members])
    table = pd.DataFrame(
        {"feature": FEATURE_NAMES, "members": np.bincount(kept, minlength=len(FEATURE_NAMES))}
    )
    for measure in MEASURES:
        shares = np.zeros((len(members), len(FEATURE_NAMES)))
        for row, member in zip(shares, members, strict=True):
            scores = pd.Series(member.booster.get_score(importance_type=measure), dtype=float)
            row[member.columns[[int(name.removeprefix("f")) for name in scores.index]]] = (
                scores / scores.sum()
            )
        table[measure], table[f"{measure}_sd"] = shares.mean(axis=0), shares.std(axis=0, ddof=1)
    return table[table["members"] > 0].sort_values("gain", ascending=False, ignore_index=True)
