"""What the reports say of a compound: its nearest neighbours, and whether it is known or new."""

from enum import StrEnum
from functools import cache
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd

from cfr_core.formulas import Compositions, parse_formulas, subscripted
from cfr_core.formulas.nearest import nearest_compositions
from screening.curation.public import curated_hydrides
from screening.curation.rows import EXPERIMENT, METHODS

NEIGHBOURS = 3
_REPORT_COLUMNS = {
    "formula": "reported_formula",
    "tc_k": "reported_tc_k",
    "pressure_gpa": "reported_pressure_gpa",
    "method": "method",
    "reference": "reference",
}


class Status(StrEnum):
    """Whether a compound is known: the first that applies. Nothing is new without the public tables.

    Examples
    --------
    >>> from screening import HydrideEnsemble, Status, candidates
    >>> is_new = candidates(HydrideEnsemble.bundled())["status"] == Status.NEW
    """

    REPORTED = "reported"
    SYSTEM_REPORTED = "in a reported system"
    NOT_LOADED = "literature not loaded"
    PAPER = "in the paper's list"
    NEW = "new to our data"


@cache
def paper_candidates() -> pd.DataFrame:
    """Tables 3 and 4 of Tokuyama et al. (arXiv:2512.20228). Do not modify."""
    path = Path(__file__).parents[1] / "data" / "paper_candidates.csv"
    return pd.read_csv(path, dtype={"pressure_gpa": float})


def method_in_words(method: str) -> str:
    """Measured or calculated; only "reported" for rows that were given without a method."""
    return "measured" if method == EXPERIMENT else "calculated" if method in METHODS else "reported"


def report_in_words(tc: float, pressure: float, method: str) -> str:
    return f"{tc:.{0 if tc >= 10 else 1}f} K at {pressure:.0f} GPa, {method_in_words(method)}"


def reference_link(reference: str) -> str:
    """The address of the first of a report's DOIs or arXiv ids, or "" if it has none."""
    first = reference.partition(";")[0]
    if first.startswith("arXiv:"):
        return f"https://arxiv.org/abs/{quote(first.removeprefix('arXiv:'))}"
    return f"https://doi.org/{quote(first)}" if first.startswith("10.") else ""


def known_reports(own_rows: pd.DataFrame | None) -> pd.DataFrame | None:
    """An ensemble's training rows and the public ones, as far as they are on this machine."""
    tables = [rows for rows in (own_rows, curated_hydrides()) if rows is not None]
    if not tables:
        return None
    rows = pd.concat([table[list(_REPORT_COLUMNS)] for table in tables], ignore_index=True)
    # Of two copies the public one stays, since it has the reference.
    copies = rows.assign(formula=parse_formulas(rows["formula"]).keys)[["formula", "pressure_gpa", "tc_k"]]
    return rows[~copies.duplicated(keep="last")].reset_index(drop=True)


def with_status(table: pd.DataFrame, reports: pd.DataFrame | None) -> pd.DataFrame:
    """Add each row's `Status` and its report: the compound's nearest in pressure, or its system's best."""
    asked, pressures = parse_formulas(table["formula"]), table["pressure_gpa"].to_numpy()
    paper = parse_formulas(paper_candidates()["paper_formula"]).systems
    unreported = [Status.PAPER, Status.NEW] if curated_hydrides() is not None else [Status.NOT_LOADED] * 2
    status = np.array(unreported, object)[np.where(pd.Index(asked.systems).isin(paper), 0, 1)]
    rows = np.full(len(table), -1)
    if reports is None:
        reports = pd.DataFrame(
            {"formula": [""], "tc_k": 0.0, "pressure_gpa": 0.0, "method": "", "reference": ""}
        )
    else:
        known = parse_formulas(reports["formula"])
        of_system = reports["tc_k"].groupby(known.systems).idxmax().reindex(asked.systems, fill_value=-1)
        of_compound = _nearest_in_pressure(asked.keys, pressures, known.keys, reports)
        status[of_system.to_numpy() >= 0], status[of_compound >= 0] = Status.SYSTEM_REPORTED, Status.REPORTED
        rows = np.where(of_compound >= 0, of_compound, of_system)
    found = reports.reindex(rows).set_axis(table.index).rename(columns=_REPORT_COLUMNS)
    found = found.fillna({"reported_formula": "", "method": "", "reference": ""})
    return table.assign(status=status, **found, link=found["reference"].map(reference_link))


def neighbours_in_words(asked: Compositions, pressures: np.ndarray, reports: pd.DataFrame) -> list[str]:
    """For each compound, the closest reported ones, each by its report nearest in pressure."""
    reports = reports.reset_index(drop=True)
    known = parse_formulas(reports["formula"])
    keys, first = np.unique(known.keys, return_index=True)
    closest = nearest_compositions(asked, known.take(first), NEIGHBOURS)[0]
    rows = _nearest_in_pressure(
        keys[closest].ravel(), pressures.repeat(closest.shape[1]), known.keys, reports
    )
    words = {
        row.Index: f"{subscripted(row.formula)}: {report_in_words(row.tc_k, row.pressure_gpa, row.method)}"
        for row in reports.loc[np.unique(rows)].itertuples()
    }
    return ["; ".join(words[row] for row in own) for own in rows.reshape(closest.shape).tolist()]


def _nearest_in_pressure(
    keys: np.ndarray, pressures: np.ndarray, known_keys: np.ndarray, reports: pd.DataFrame
) -> np.ndarray:
    """For each compound, the row of its report at the nearest pressure, or -1."""
    asked = (
        pd.DataFrame({"key": keys, "at": pressures.astype(float)}).astype({"key": object}).sort_values("at")
    )
    known = pd.DataFrame(
        {"key": known_keys, "at": reports["pressure_gpa"].astype(float), "row": reports.index}
    )
    known = known.astype({"key": object}).sort_values("at", kind="stable")
    found = pd.merge_asof(asked, known, on="at", by="key", direction="nearest")
    return found["row"].set_axis(asked.index).sort_index().fillna(-1).to_numpy(int)
