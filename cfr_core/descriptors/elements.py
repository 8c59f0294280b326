"""The frozen element tables, rebuilt by the scripts under ``tools/``."""

from functools import cache
from pathlib import Path

import pandas as pd


@cache
def element_table(name: str) -> pd.DataFrame:
    """Properties indexed by atomic number; ``filled`` lists those filled in by rule. Do not modify."""
    path = Path(__file__).parent / "data" / f"{name}_elements.csv"
    return pd.read_csv(path, index_col="Z", keep_default_na=False)
