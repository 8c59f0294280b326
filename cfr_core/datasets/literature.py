"""Published reports of superconductivity, curated from the NIMS SuperCon table by ``tools/``."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from cfr_core.errors import InputError
from cfr_core.formulas import (
    ATOMIC_NUMBERS,
    SYMBOLS,
    Compositions,
    nominal_formula,
    parse_formula,
    parse_formulas,
)

REPORTS_FILE = Path(__file__).parent / "data/literature_reports.parquet"
TRAINING_FILE = REPORTS_FILE.with_name("literature.csv")
SOURCE = "NIMS MDR SuperCon Datasheet, doi:10.48505/nims.3837, CC BY 4.0"
CAVEAT = (
    "The table records neither pressure nor form: a report means that the compound was made to superconduct "
    "in some form. It ends in 2021, and a compound that is not in it may still superconduct."
)
COLUMNS = ["formula", "tc", "year", "reference", "structure", "mark", "oxygen", "reason"]

_UNKNOWN_OXYGEN = re.compile(r"(?<=O)[xyz]$")
# O7-δ is used down to about O6.4.
_NOMINAL_OXYGEN_RANGE = 0.09


class Mark(StrEnum):
    """Why a report is kept out of training. ``NONE`` is false."""

    NONE = ""
    PRESSURE_ONLY = "pressure only"
    DOPED_ONLY = "doped only"
    OTHER_FORM = "other form"
    DOUBTFUL = "doubtful"
    MISTYPED = "mistyped"
    UNREADABLE = "unreadable"
    NO_TC = "no Tc"


class Oxygen(StrEnum):
    """How well a report gives its oxygen content: ``O6.9`` (or no oxygen), ``O7-δ`` or ``Ox``."""

    STATED = "stated"
    NOMINAL = "nominal"
    UNKNOWN = "unknown"


_TRUE_REPORTS = [Mark.NONE, Mark.PRESSURE_ONLY, Mark.DOPED_ONLY, Mark.OTHER_FORM]


def measured(formula: str | None = None, *, system: str | None = None, within: bool = False) -> pd.DataFrame:
    """Published reports of superconductivity in a compound or a chemical system.

    The source records neither pressure nor form, and lacks much that superconducts. Wrong and withdrawn
    reports are not returned; ``excluded_reports`` lists them.

    Parameters
    ----------
    formula : str, optional
        Any spelling of a compound. Reports with the same other elements and an oxygen content that is
        unknown, or nominal and near, follow the exact ones. ``O7-δ`` or ``Ox`` finds every oxygen content.
    system : str, optional
        Elements in any order, such as ``"La-Sr-Cu-O"``. Give this or ``formula``.
    within : bool
        With ``system``, also find compounds of only some of its elements.

    Returns
    -------
    DataFrame
        A row for each report, oldest first: ``formula``, ``tc`` (K), ``year``, ``reference``, ``structure``,
        ``mark`` (a Mark), ``oxygen`` (an Oxygen), the ``reason`` for a mark, ``nominal`` (a formula that
        parses; empty if oxygen is unknown) and ``exact`` (whether ``nominal`` is what was asked for).

    Examples
    --------
    >>> float(measured("MgB2")["tc"].median().round())
    39.0
    """
    if formula is not None and system is None:
        found = _of_compound(formula)
    elif system is not None and formula is None:
        found = _of_elements(system_elements(system), within).assign(exact=True)
    else:
        raise InputError('Give a formula or a system: measured("Nb3Sn") or measured(system="La-Sr-Cu-O").')
    return _with_enums(found[[*COLUMNS, "nominal", "exact"]])


def measured_summary(formulas: Iterable[str] | Compositions) -> pd.DataFrame:
    """What the literature holds on each of many compounds, matched exactly or at the nominal oxygen amount.

    Parameters
    ----------
    formulas : iterable of str, or Compositions

    Returns
    -------
    DataFrame
        A row for each formula, in order: the number of ``reports``, their median ``tc``, and the ``year``,
        ``reference`` and ``mark`` of the first. Marked reports count only where there are no others.

    Examples
    --------
    >>> (measured_summary(["Nb3Sn", "NaCl"])["reports"] > 0).tolist()
    [True, False]
    """
    summary = _by_compound().reindex(parse_formulas(formulas).keys).reset_index(drop=True)
    filled = summary.fillna({"reports": 0, "reference": "", "mark": ""})
    return _with_enums(filled.astype({"reports": int}))


def excluded_reports() -> pd.DataFrame:
    """Every report of the source that the ``literature`` data set leaves out, with its reason.

    Returns
    -------
    DataFrame
        The columns of ``measured``, and ``entry``, the source's own number.

    Examples
    --------
    >>> bool((excluded_reports()["mark"] == Mark.PRESSURE_ONLY).any())
    True
    """
    reports = _reports()
    return _with_enums(reports.loc[reports["reason"] != "", ["entry", *COLUMNS, "nominal"]])


def system_elements(system: str) -> tuple[str, ...]:
    """The symbols in a text such as ``La-Sr-Cu-O``. Raises InputError."""
    symbols = tuple(dict.fromkeys(part.capitalize() for part in re.split(r"[-–—−,;/\s]+", system) if part))
    unknown = [symbol for symbol in symbols if symbol not in ATOMIC_NUMBERS]
    if unknown or not symbols:
        cause = f"{unknown[0][:20]} is not an element symbol" if unknown else "The system is empty"
        raise InputError(f"{cause}. Write a system as symbols with hyphens, such as La-Sr-Cu-O.")
    return symbols


def summarise(reports: pd.DataFrame) -> pd.DataFrame:
    """A row per compound, indexed by its key, from reports that have a ``nominal`` formula, oldest first."""
    codes, spellings = pd.factorize(reports["nominal"])
    reports = reports.assign(key=parse_formulas(spellings).keys[codes], plain=reports["mark"] == Mark.NONE)
    reports = reports[reports["plain"] == reports.groupby("key")["plain"].transform("max")]
    tc = reports.groupby("key")["tc"]
    first = reports.drop_duplicates("key").set_index("key")
    return first.assign(reports=tc.size(), tc=tc.median().round(6))


@cache
def _reports() -> pd.DataFrame:
    return pd.read_parquet(REPORTS_FILE)


@cache
def _by_compound() -> pd.DataFrame:
    reports = _reports()
    usable = reports[reports["mark"].isin(_TRUE_REPORTS) & (reports["nominal"] != "")]
    return summarise(usable)[["reports", "tc", "year", "reference", "mark"]]


def _of_elements(symbols: Iterable[str], within: bool = False) -> pd.DataFrame:
    reports = _reports()
    names = [SYMBOLS[number] for number in sorted({ATOMIC_NUMBERS[symbol] for symbol in symbols})]
    systems = ["-".join(names)]
    if within:
        allowed = set(names)
        systems = [name for name in reports["system"].unique() if allowed.issuperset(name.split("-"))]
    found = reports[reports["system"].isin(systems)]
    return found[found["mark"].isin(_TRUE_REPORTS)]


def _of_compound(formula: str) -> pd.DataFrame:
    definite = _UNKNOWN_OXYGEN.sub("", nominal_formula(formula)) if isinstance(formula, str) else formula
    amounts = parse_formula(definite)
    found = _of_elements(amounts)
    codes, spellings = pd.factorize(found["nominal"].where(found["nominal"] != "", found["formula"].str[:-1]))
    symbols = sorted({*amounts, "H", "D", "O"}, key="O".__eq__)
    table = np.array(
        [[each.get(s, 0) for s in symbols] for each in (amounts, *map(parse_formula, spellings))]
    )
    # Amounts per atom other than oxygen, which is the last column.
    others = table[:, :-1].sum(axis=1, keepdims=True)
    table = table / np.where(others > 0, others, table[:, -1:])
    asked, reported = table[0], table[1:][codes]
    same = np.isclose(reported, asked, rtol=1e-7, atol=0)
    unknown, nominal = (found["oxygen"].to_numpy() == kind for kind in (Oxygen.UNKNOWN, Oxygen.NOMINAL))
    near = np.isclose(asked[-1], reported[:, -1], rtol=_NOMINAL_OXYGEN_RANGE, atol=0)
    matches = same[:, :-1].all(axis=1) & (same[:, -1] | unknown | (nominal & near) | (definite != formula))
    found = found.assign(exact=same.all(axis=1) & ~unknown)[matches]
    return found.sort_values("exact", ascending=False, kind="stable")


def _with_enums(reports: pd.DataFrame) -> pd.DataFrame:
    kinds: dict[str, type[StrEnum]] = {"mark": Mark, "oxygen": Oxygen}
    reports = reports.reset_index(drop=True)
    for column in kinds.keys() & set(reports):
        codes, values = pd.factorize(reports[column])
        members = np.array([kinds[column](value) for value in values], object)
        reports[column] = pd.Series(members[codes], dtype=object)
    return reports
