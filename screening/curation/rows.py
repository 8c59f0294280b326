"""From reports of Tc to one training row per compound and pressure, under the paper's priority rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm

import numpy as np
import pandas as pd

from cfr_core.errors import FormulaError, InputError
from cfr_core.formulas import parse_formula

# Best first. A calculation that does not name its theory ranks last.
METHODS = ("experiment", "Eliashberg", "Allen-Dynes", "calculated")
MAX_PRESSURE_GPA = 1000.0
MAX_TC_K = 1000.0
HYDROGENS = ("H", "D")

# What `curate` takes. `reason` is empty unless the reader already knows why the report is unusable.
RECORD_COLUMNS = ["formula", "pressure_gpa", "tc_k", "method", "reference", "source", "line", "reason"]


@dataclass(frozen=True)
class HydrideData:
    """``rows``: formula, pressure_gpa, tc_k, method, reference, source, system, hydrogen_ratio.

    ``left_out``: every other report, with its source, line and reason.
    """

    rows: pd.DataFrame
    left_out: pd.DataFrame


def reduced_formula(amounts: Mapping[str, float]) -> str:
    """Smallest whole numbers, hydrogen last, the other elements in the order given."""
    exact = [Fraction(amount).limit_denominator(10**6) for amount in amounts.values()]
    scale = Fraction(lcm(*(part.denominator for part in exact)), gcd(*(part.numerator for part in exact)))
    parts = sorted(zip(amounts, exact, strict=True), key=lambda part: part[0] in HYDROGENS)
    return "".join(f"{symbol}{'' if amount * scale == 1 else amount * scale}" for symbol, amount in parts)


def curate(*reports: pd.DataFrame) -> HydrideData:
    """Merge tables of reports: an experiment wins over a calculation, then the highest Tc."""
    merged = pd.concat([table[RECORD_COLUMNS] for table in reports], ignore_index=True)
    merged["pressure_gpa"] = [round(pressure, 1) + 0.0 for pressure in merged["pressure_gpa"]]
    compounds = pd.DataFrame(
        [_compound(formula) for formula in merged["formula"]],
        columns=["formula", "system", "hydrogen_ratio", "reason"],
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
    rows = ranked[~outranked].sort_values(["formula", "pressure_gpa"], ignore_index=True)
    return HydrideData(rows.drop(columns=["line", "reason", "rank"]), left_out)


def _compound(formula: str) -> tuple[str, str, float, str]:
    """Reduced formula, system, hydrogen ratio, and why the compound is unusable if it is."""
    try:
        amounts = dict(sorted(parse_formula(formula).items()))
    except FormulaError as error:
        return "", "", np.nan, str(error)
    others = [symbol for symbol in amounts if symbol not in HYDROGENS]
    if len(others) == len(amounts):
        return "", "", np.nan, "Not a hydride: it has no H."
    if not 1 <= len(others) <= 2:
        return "", "", np.nan, "Not a binary or ternary hydride: it needs one or two elements besides H."
    ratio = sum(amounts.get(symbol, 0) for symbol in HYDROGENS) / sum(amounts[symbol] for symbol in others)
    return reduced_formula(amounts), "-".join(others), ratio, ""
