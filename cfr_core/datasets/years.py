"""When each row was reported, from a column of years or dates."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from cfr_core.tables.names import words

_NAME = re.compile(r"\b(?:year|yr|date|published|jahr|datum|année|año)\b")
_YEAR = r"(?<!\d)((?:1[89]|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)"


def year_column(names: Iterable[str]) -> str | None:
    return next((name for name in names if _NAME.search(words(name))), None)


def years_in(cells: pd.Series) -> np.ndarray:
    """The four-digit year of each cell, or NaN."""
    codes, texts = pd.factorize(cells.astype("str").fillna(""))
    return pd.Series(texts).str.extract(_YEAR)[0].to_numpy(float)[codes]
