"""Where to start without a table: known compounds that look like superconductors and have no report."""

from collections.abc import Sequence

import pandas as pd

from cfr_core.checks import require_number, require_whole
from cfr_core.errors import InputError
from cfr_core.formulas import parse_formulas
from cfr_core.planning.defaults import STABLE_EV, known_candidates
from cfr_core.planning.published import nearest_published
from cfr_core.prediction.unreported import unreported_compounds
from cfr_core.regressors.domain import LIKE_TRAINING

MOST_LEADS = 200
# Closer than this share of atoms to a published superconductor, a compound is likely a variant of it.
SAME_PHASE = 0.1
_CONSIDERED = 3000


def leads(
    n: int = 20,
    *,
    min_tc: float = 0.0,
    elements: Sequence[str] = (),
    without: Sequence[str] = (),
    max_hull_ev: float | None = STABLE_EV,
) -> pd.DataFrame:
    """Metals that have been made, are not in the literature table, and are likeliest to superconduct.

    The ready model scored each without any compound of its chemical system. Variants of published
    superconductors, and compounds that the data cannot speak for, are left out. These are leads: the table
    is incomplete, so some have been tested.

    Parameters
    ----------
    n : int
    min_tc : float
        The least predicted Tc, in K.
    elements, without : sequence of str
        A lead holds only ``elements``, if any are given, and none of ``without``.
    max_hull_ev : float or None
        The most computed energy above the hull, per atom. A compound without a value stays.

    Returns
    -------
    DataFrame
        Likeliest first, one per system: ``formula``, ``mp_id``, ``e_above_hull_ev``, ``band_gap_ev``, the
        ``chance`` of superconducting, and Tc if it does (``value``, and ``low`` and ``high`` at 90%).

    Examples
    --------
    >>> bool((leads(5, min_tc=10)["value"] >= 10).all())
    True
    """
    require_whole("n", n, 1, MOST_LEADS)
    require_number("min_tc", min_tc, 0, 1000)
    rows = known_candidates(elements, max_hull_ev, metals_only=True).rows.merge(unreported_compounds())
    rows = rows[(rows["support"] == LIKE_TRAINING) & (rows["value"] >= min_tc)].nlargest(
        _CONSIDERED, "chance"
    )
    compositions = parse_formulas(rows["formula"])
    is_new = nearest_published(compositions)["distance"].to_numpy() >= SAME_PHASE
    rows = rows.assign(system=compositions.systems)[is_new & ~compositions.contains(without)]
    if rows.empty:
        raise InputError("No known compound meets these limits. Allow more elements, or a lower Tc.")
    return rows.drop_duplicates("system").head(n).drop(columns=["system", "support"]).reset_index(drop=True)
