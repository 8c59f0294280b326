"""Made-up data sets for the probability-map tests."""

import numpy as np
import pandas as pd

from cfr_core.datasets import Recipe, build_dataset
from cfr_core.tables import open_table

HOSTILE = "<b>sand</b> %{x} $1$ **y**"


def concrete_frame(rows=400):
    """Strength rises with cement, falls with water and hardly depends on the rest."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(1, 3, (rows, 4)).round(4), columns=["idle", "water", "cement", HOSTILE])
    frame["layers"] = rng.integers(1, 5, rows)
    frame["strength"] = (
        30 + 10 * frame.cement - 6 * frame.water + 2 * frame[HOSTILE] + rng.normal(0, 0.5, rows)
    )
    return frame


def numeric_dataset(frame):
    recipe = Recipe("strength", columns=tuple(frame.columns.drop("strength")))
    return build_dataset(open_table(frame.to_csv(index=False).encode()), recipe)
