"""The four public hydride tables, as reports ready for curation."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pandas as pd

from cfr_core.datasets.downloads import RemoteFile, fetch, github_url
from screening.curation.rows import RECORD_COLUMNS, curate

_TRAN = ("huantd/matsdata", "ec5411ca41a0726cad01324609ed34940c9e20ab")
PUBLIC_FILES = (
    RemoteFile(
        "hydrides/supercond_data_fig3.csv",
        github_url(*_TRAN, "papers/supercond_2024_01/supercond_data_fig3.csv"),
        "bb419af810eec730768850fbe083cca26ebe87206ac6fc97c7763c3351800f00",
    ),
    RemoteFile(
        "hydrides/supercond_history_fig1.csv",
        github_url(*_TRAN, "papers/supercond_2024_01/supercond_history_fig1.csv"),
        "ca00282583433da3800f4c4d6be2817b45f8129ce5e608c7dec49dee9dd89afd",
    ),
    RemoteFile(
        "hydrides/tc.csv",
        github_url("takuyanin/pred_hydrides_tc_by_ML", "790d5027397c759e0162dd2061cd2fa2c044beff", "tc.csv"),
        "6bbe9185926a035ef2397b014411d21143552815cf18e060a6927d8010e3eddc",
    ),
    RemoteFile(
        "hydrides/HTSC-2025.json",
        github_url("xqh19970407/HTSC-2025", "56586221ccdc9f7ea1c5f02d06e7a90ac8fc4232", "HTSC-2025.json"),
        "fba2681d115fcd131e0e09086bf0a271d6ecb5ef9e46f238be98d3faac0f92a3",
    ),
)

# The record-holder table writes the alloy (A,B)Hn as ABHn.
_ALLOYS = ("LaYH10", "LaCeH10", "YCeH9")
_DOI = re.compile(r"10\.\d{4,}/(?!10\.)[^\s,\]']+")
_ARXIV = re.compile(r"arxiv(?::|\.org/abs/)(\d{4}\.\d{4,5}(?:v\d+)?)", re.IGNORECASE)

# In the order of RECORD_COLUMNS.
Record = tuple[str, float, float, str, str, str, int, str]


def public_files_present() -> bool:
    return all(file.path.exists() for file in PUBLIC_FILES)


def download_public_reports() -> pd.DataFrame:
    """Every report in the four public tables, which are downloaded if they are not in the data folder.

    Returns
    -------
    DataFrame
        Reports for `curate`.

    Examples
    --------
    >>> from screening import curate, download_public_reports
    >>> rows = curate(download_public_reports()).rows  # doctest: +SKIP
    """
    paths = [fetch(file) for file in PUBLIC_FILES]
    readers = (_tran_compilation, _tran_records, _binary_hydrides, _ambient_predictions)
    reports = pd.DataFrame(
        [report for read, path in zip(readers, paths, strict=True) for report in read(path)],
        columns=RECORD_COLUMNS,
    )
    reports.loc[reports["reference"] == "", "reason"] = "It cites no DOI or arXiv id."
    return reports


def curated_hydrides() -> pd.DataFrame | None:
    """The curated public rows. Nothing is downloaded.

    Returns
    -------
    DataFrame or None
        None if the tables are not in the data folder. It is shared, so do not modify it.

    Examples
    --------
    >>> from screening import curated_hydrides
    >>> rows = curated_hydrides()
    """
    return _curated_rows(PUBLIC_FILES[0].path.parent) if public_files_present() else None


@cache
def _curated_rows(folder: Path) -> pd.DataFrame:
    """``folder`` only keys the cache."""
    return curate(download_public_reports()).rows


def _identifiers(citation: str) -> str:
    return ";".join(_DOI.findall(citation) + [f"arXiv:{number}" for number in _ARXIV.findall(citation)])


def _lines(path: Path) -> Iterator[tuple[int, dict]]:
    return enumerate(pd.read_csv(path, skipinitialspace=True).to_dict("records"), start=2)


def _tran_compilation(path: Path) -> Iterator[Record]:
    for line, row in _lines(path):
        method = "experiment" if row["method"] == "expt" else "calculated"
        values = [float(text.strip(" '")) for text in row["Tc_list"].strip("[]").split(",")]
        for tc, citation in zip(values, re.findall("'([^']*)'", row["ref"]), strict=True):
            reference = _identifiers(citation)
            doubt = _doubt(row["formula"], tc, method, reference)
            yield row["formula"], row["pressure"], tc, method, reference, path.name, line, doubt


def _doubt(formula: str, tc: float, method: str, reference: str) -> str:
    """Model-labelled: no row was checked against its primary paper."""
    if formula == "YH9" and method == "experiment":
        return "The pressures of these YH9 experiments disagree with the same authors' other table."
    if formula == "PHS6":
        return "Probably a typo for PSH6."
    if formula == "H2S" and method == "experiment" and tc > 100:
        return "Above 100 K, this phase is attributed to H3S."
    if formula == "CaH6" and reference == "arXiv:2211.03265":
        return "65–71 K, against 150–253 K elsewhere at the same pressure."
    return ""


def _tran_records(path: Path) -> Iterator[Record]:
    for line, row in _lines(path):
        if row["class"] == "hydride":
            formula, reference = row["material"], _identifiers(row["ref"])
            doubt = "An alloy (A,B)Hn written as ABHn." if formula in _ALLOYS else ""
            yield formula, row["pressure"], row["Tc"], "experiment", reference, path.name, line, doubt


def _binary_hydrides(path: Path) -> Iterator[Record]:
    for line, row in _lines(path):
        formula, reference = row["formula"].strip(), _identifiers(row["reference"])
        yield formula, row["P [GPa]"], row["Tc [K]"], "calculated", reference, path.name, line, ""


def _ambient_predictions(path: Path) -> Iterator[Record]:
    for entry, (key, value) in enumerate(json.loads(path.read_text("utf-8")).items(), start=1):
        family, _, formula = key.partition("-")
        if family != "LowTc":
            yield formula, 0.0, value["tc"], "calculated", "arXiv:2506.03837", path.name, entry, ""
