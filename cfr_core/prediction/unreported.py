"""The ready model's verdicts on compounds that have been made but have no reported Tc."""

from pathlib import Path

import pandas as pd

UNREPORTED_FILE = Path(__file__).parent / "data" / "unreported.parquet"


def unreported_compounds() -> pd.DataFrame:
    """Known compounds with no measurement, each answered by a model that saw none of its chemical system.

    The ready model itself trained on them as assumed failures, so it would only repeat that label.

    Returns
    -------
    DataFrame
        ``formula`` as in ``known_compounds``, the ``chance`` of superconducting, Tc in K if it does
        (``value``, and ``low`` and ``high`` of a 90% interval), and ``support``.

    Examples
    --------
    >>> float(unreported_compounds().set_index("formula").loc["NaCl", "chance"]) < 0.05
    True
    """
    return pd.read_parquet(UNREPORTED_FILE)
