"""Compounds that have been made, whether or not anyone measured their Tc."""

from functools import cache
from pathlib import Path

import pandas as pd

KNOWN_COMPOUNDS_FILE = Path(__file__).parent / "data/known_compounds.parquet"


def known_compounds() -> pd.DataFrame:
    """Inorganic compounds that have been made, from the Materials Project (CC BY 4.0).

    Returns
    -------
    DataFrame
        A row for each composition: ``formula``, ``mp_id``, the lowest computed ``e_above_hull_ev`` (per atom)
        and ``band_gap_ev``, each NaN if unknown, ``system`` as in ``Compositions.systems``, ``family``, and
        ``reported``: whether the literature table has a report of superconductivity, marked ones included.

    Examples
    --------
    >>> bool(known_compounds().set_index("formula").loc["NaCl", "band_gap_ev"] > 4)
    True
    """
    return _table().copy()


@cache
def _table() -> pd.DataFrame:
    return pd.read_parquet(KNOWN_COMPOUNDS_FILE)
