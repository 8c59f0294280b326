"""From reports of Tc to one training row per compound and pressure, under the paper's priority rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import gcd, lcm

import numpy as np
import pandas as pd

from cfr_core.descriptors.elements import element_table
from cfr_core.errors import FormulaError, InputError
from cfr_core.formulas import ATOMIC_NUMBERS, parse_formula

EXPERIMENT = "experiment"
# Best first. A calculation that does not name its theory ranks last.
METHODS = (EXPERIMENT, "Eliashberg", "Allen-Dynes", "calculated")
MAX_PRESSURE_GPA = 1000.0
MAX_TC_K = 1000.0
HYDROGENS = ("H", "D")
# Their binary hydrides are written with hydrogen first: H3S, H2I.
_AFTER_HYDROGEN = {"O", "S", "Se", "Te", "F", "Cl", "Br", "I"}
_NOBLE_GROUP = 18

# What `curate` takes. `reason` is empty unless the reader already knows why the report is unusable.
RECORD_COLUMNS = ["formula", "pressure_gpa", "tc_k", "method", "reference", "source", "line", "reason"]


@dataclass(frozen=True)
class HydrideData:
    """What `curate` makes of some reports.

    Attributes
    ----------
    rows : DataFrame
        ``formula``, ``pressure_gpa``, ``tc_k``, ``method``, ``reference``, ``source``, ``system`` and
        ``hydrogen_ratio``.
    left_out : DataFrame
        Every other report, with its source, line and reason.

    Examples
    --------
    >>> from screening import curate, example_reports
    >>> rows = curate(example_reports()).rows
    """

    rows: pd.DataFrame
    left_out: pd.DataFrame


@cache
def writing_order() -> np.ndarray:
    """By atomic number, an element's place in a formula: by rising electronegativity, noble gases last."""
    table = element_table("magpie")
    order = np.lexsort([table["Electronegativity"], table["Column"] == _NOBLE_GROUP])
    return np.r_[0, np.argsort(order)]


def reduced_formula(amounts: Mapping[str, float]) -> str:
    """Smallest whole numbers, in the literature's order: LaBH8, Mg2IrH6, H3S."""
    hydrogens = sorted(symbol for symbol in amounts if symbol in HYDROGENS)
    hosts = sorted(set(amounts) - set(hydrogens), key=lambda symbol: writing_order()[ATOMIC_NUMBERS[symbol]])
    order = hydrogens + hosts if len(hosts) == 1 and hosts[0] in _AFTER_HYDROGEN else hosts + hydrogens
    return _spelled({symbol: amounts[symbol] for symbol in order})


def _spelled(amounts: Mapping[str, float]) -> str:
    exact = [Fraction(amount).limit_denominator(10**6) for amount in amounts.values()]
    scale = Fraction(lcm(*(part.denominator for part in exact)), gcd(*(part.numerator for part in exact)))
    parts = zip(amounts, exact, strict=True)
    return "".join(f"{symbol}{'' if amount * scale == 1 else amount * scale}" for symbol, amount in parts)


def curate(*reports: pd.DataFrame) -> HydrideData:
    """Keep one report per compound and pressure: an experiment before a calculation, then the highest Tc.

    Parameters
    ----------
    *reports : DataFrame
        From `read_reports`, `download_public_reports` or `example_reports`.

    Returns
    -------
    HydrideData

    Examples
    --------
    >>> from screening import curate, example_reports
    >>> data = curate(example_reports())
    """
    merged = pd.concat([table[RECORD_COLUMNS] for table in reports], ignore_index=True)
    merged["pressure_gpa"] = [round(pressure, 1) + 0.0 for pressure in merged["pressure_gpa"]]
    compounds = pd.DataFrame(
        [_compound(formula) for formula in merged["formula"]],
        columns=["formula", "alphabetical", "system", "hydrogen_ratio", "reason"],
    )
    reasons = merged["reason"].mask(merged["reason"] == "", compounds["reason"])
    for column, name, limit, unit in (
        ("pressure_gpa", "pressure", MAX_PRESSURE_GPA, "GPa"),
        ("tc_k", "Tc", MAX_TC_K, "K"),
    ):
        outside = (reasons == "") & ~merged[column].between(0, limit)
        reasons[outside] = f"The {name} is outside 0–{limit:g} {unit}; check its unit."

    usable = merged.assign(**compounds.drop(columns="reason"))[reasons == ""]
    ranked = usable.assign(rank=usable["method"].map(METHODS.index)).sort_values(
        ["rank", "tc_k"], ascending=[True, False], kind="stable"
    )
    winners = ranked.groupby(["formula", "pressure_gpa"])[["source", "line"]].transform("first")
    outranked = ranked.duplicated(["formula", "pressure_gpa"])
    reasons[winners.index[outranked]] = [
        f"Same compound and pressure as line {line} of {source}, which ranks first."
        for source, line in winners[outranked].to_numpy()
    ]
    left_out = merged.assign(reason=reasons)[reasons != ""]
    left_out = left_out[["source", "line", "reason", "formula", "pressure_gpa", "tc_k"]].reset_index(
        drop=True
    )
    if usable.empty:
        examples = [f" For example, line {row.line}: {row.reason}" for row in left_out.head(1).itertuples()]
        raise InputError(
            "No row is a binary or ternary hydride with a pressure and a Tc." + "".join(examples)
        )
    # A saved ensemble recognises its training rows by their order.
    rows = ranked[~outranked].sort_values(["alphabetical", "pressure_gpa"], ignore_index=True)
    return HydrideData(rows.drop(columns=["line", "reason", "rank", "alphabetical"]), left_out)


def _compound(formula: str) -> tuple[str, str, str, float, str]:
    """Reduced formula, its alphabetical spelling, system, hydrogen ratio, and any reason to refuse it."""
    try:
        amounts = dict(sorted(parse_formula(formula).items()))
    except FormulaError as error:
        return "", "", "", np.nan, str(error)
    others = [symbol for symbol in amounts if symbol not in HYDROGENS]
    if len(others) == len(amounts):
        return "", "", "", np.nan, "Not a hydride: it has no H."
    if not 1 <= len(others) <= 2:
        return "", "", "", np.nan, "Not a binary or ternary hydride: it needs one or two elements besides H."
    ratio = sum(amounts.get(symbol, 0) for symbol in HYDROGENS) / sum(amounts[symbol] for symbol in others)
    alphabetical = _spelled(dict(sorted(amounts.items(), key=lambda part: part[0] in HYDROGENS)))
    return reduced_formula(amounts), alphabetical, "-".join(others), ratio, ""
