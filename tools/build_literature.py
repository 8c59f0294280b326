"""Curate the literature and the known compounds: ``python tools/build_literature.py FOLDER``.

FOLDER holds ``mdr_primary.csv`` (NIMS MDR SuperCon) and ``known_compounds.csv`` (Materials Project). The
rules here and the list in ``literature_marks.csv`` are model-labelled: a language model wrote them from
general knowledge, and no entry was checked against its paper.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from pymatgen.core import Element

from cfr_core.datasets.known_compounds import KNOWN_COMPOUNDS_FILE
from cfr_core.datasets.literature import (
    COLUMNS,
    REPORTS_FILE,
    TRAINING_FILE,
    Mark,
    Oxygen,
    measured_summary,
    summarise,
)
from cfr_core.formulas import parse_each, parse_formulas
from cfr_core.formulas.families import Family, families_of

MARKS = Path(__file__).with_name("literature_marks.csv")
LAST_YEAR = 2021
# A citation dated before its family was discovered is mistyped.
DISCOVERED = {Family.CUPRATE: 1986, Family.BOROCARBIDE: 1993, Family.MG_B: 2001, Family.FE_AS: 2008}
HIGHEST_TC_OUTSIDE_CUPRATES = 57
CUPRATE_STRUCTURES = r"T['*]?|Y\d{3}|(?:Bi|Tl|Hg|Cu|Pb|Ru|Ga|M)\d{4}"
UNDOPED_123 = r"(?:Y|La|Nd|Sm|Eu|Gd|Dy|Ho|Er|Tm|Yb|Lu)Ba2Cu3O6(?:\.[01]\d*|\.2[0-4]?)?"


def respelled(formula: str) -> str:
    """``B2Mg1`` as ``MgB2``: no amounts of 1, and IUPAC's order where the source's is alphabetical."""
    parts = re.findall(r"([A-Z][a-z]?)([\d.]*)", formula)
    symbols = [symbol for symbol, _ in parts]
    if symbols == sorted(symbols) and "O" not in symbols:
        parts.sort(key=lambda part: Element("H" if part[0] == "D" else part[0]).iupac_ordering)
    shorter = "".join(symbol + ("" if amount == "1" else amount) for symbol, amount in parts)
    return formula if parse_each([shorter])[1] else shorter


def year_of(citation: str) -> float:
    if dated := re.search(r"\(\s*(\d{4})\s*\)", citation):
        year = int(dated[1])
    elif preprint := re.search(r"(?i)(?:cond-mat|arxiv)\W*(\d\d)[01]\d\.?\d{3}", citation):
        year = int(preprint[1]) + (1900 if preprint[1] > "90" else 2000)
    elif loose := re.search(r"(?<![\d)p=-])(?:19|20)\d\d(?![\d-])", citation):
        year = int(loose[0])
    else:
        return np.nan
    return year if 1911 <= year <= LAST_YEAR else np.nan


def read_reports(path: Path) -> pd.DataFrame:
    """The source's rows with their oxygen content sorted out. ``definite`` has an unknown amount as O1."""
    source = pd.read_csv(path, keep_default_na=False)
    offset = source["formula"].str.extract(r"O[\d.]+([-+])[XYZDxyzd]$")[0]
    unknown = source["formula"].str.contains(r"(?:O[XYZxyz]|Cu[\d.]+(?:[A-Z][a-z]?[\d.]+)*O)$")
    definite = source["formula"].where(offset.isna(), source["formula"].str[:-2])
    definite = definite.where(~unknown, definite.str.replace(r"O[XYZxyz]?$", "O", regex=True))
    # T stands for tritium or a mistyped Ti, and M for any intercalated molecule.
    readable = definite.str.fullmatch(r"(?:[A-Z][a-z]?[\d.]*)+") & ~source.index.isin(parse_each(definite)[1])
    definite = definite[readable].map(respelled).reindex(source.index, fill_value="")
    unknown &= readable
    endings = (offset + "δ").fillna("").mask(unknown, "x")
    # "O1-δ" keeps its 1, so that the offset follows an amount.
    endings = endings.mask(offset.notna() & definite.str.endswith("O"), "1" + endings)
    return pd.DataFrame(
        {
            "entry": source["num"],
            "formula": (definite + endings).where(readable, source["formula"]),
            "tc": source["critical_temp"],
            "year": source["journal"].map(year_of),
            "reference": source["journal"].str.strip().replace("PRENUM PRESS 1973", "Plenum Press, 1973"),
            "structure": source["str3"].str.strip().replace("AMOR", "amorphous"),
            "oxygen": np.select([unknown, offset.notna()], [Oxygen.UNKNOWN, Oxygen.NOMINAL], Oxygen.STATED),
            "definite": definite,
            "nominal": definite.mask(unknown, ""),
        }
    )


def marked(reports: pd.DataFrame) -> pd.DataFrame:
    """Add ``system``, ``mark`` and ``reason``. A report keeps the first reason that applies."""
    readable, has_amounts = reports["definite"] != "", reports["nominal"] != ""
    compositions = parse_formulas(reports["definite"].where(readable, "H"))
    family, tc = families_of(compositions), reports["tc"]
    is_cuprate = family == Family.CUPRATE
    has_cuprate_structure = reports["structure"].str.fullmatch(CUPRATE_STRUCTURES)
    anions = compositions.element_fractions()[:, [7, 8, 16, 34, 52]].sum(axis=1)  # O, F, Cl, Br and I
    rules = [
        (tc <= 0, Mark.NO_TC, "Tc is 0: the sample did not superconduct."),
        (~readable, Mark.UNREADABLE, "The formula has an unnamed molecule (M), tritium or a slip."),
    ]
    listed = pd.read_csv(MARKS).fillna({"above_k": 0})
    for entry in listed.sort_values("above_k", ascending=False, kind="stable").itertuples():
        named = np.isin(compositions.keys, parse_formulas(entry.formulas.split()).keys)
        rules.append((named & has_amounts & (tc > entry.above_k), Mark(entry.mark), entry.reason))
    rules += [
        (
            reports["nominal"].str.fullmatch(UNDOPED_123),
            Mark.DOPED_ONLY,
            "With so little oxygen it is an insulator; the sample held more than its nominal amount.",
        ),
        (
            reports["definite"].str.contains("Cu24O41"),
            Mark.PRESSURE_ONLY,
            "The ladder cuprates superconduct only under pressure.",
        ),
        (
            is_cuprate & has_amounts & ((anions < 0.42) | (anions > 0.66)),
            Mark.MISTYPED,
            "No cuprate has this share of oxygen: an amount is mistyped.",
        ),
        (
            ~is_cuprate & (family != Family.BISMUTHATE) & has_amounts & has_cuprate_structure & (tc > 10),
            Mark.MISTYPED,
            "The structure is a cuprate's, but the formula is not.",
        ),
        (
            ~is_cuprate & has_amounts & (tc > HIGHEST_TC_OUTSIDE_CUPRATES),
            Mark.DOUBTFUL,
            "Only cuprates are confirmed at this Tc at ambient pressure, and the formula is not one.",
        ),
        (~has_amounts, Mark.NONE, "The oxygen content is unknown."),
    ]
    conditions, marks, reasons = zip(*rules, strict=True)
    too_early = reports["year"] < pd.Series(family).map(DISCOVERED)
    return reports.assign(
        year=reports["year"].mask(too_early).astype("Int16"),
        system=np.where(readable, compositions.systems, ""),
        mark=np.select(conditions, marks, ""),
        reason=np.select(conditions, reasons, ""),
    )


def training_table(reports: pd.DataFrame) -> pd.DataFrame:
    """A row per compound: its median Tc, its first report, and its most often named structure type."""
    usable = reports[reports["reason"] == ""]
    usable = usable.assign(compound=parse_formulas(usable["nominal"]).keys)
    compounds = summarise(usable)

    def commonest(column: str, rows: pd.DataFrame) -> pd.Series:
        counts = (
            rows[["compound", column]].value_counts(sort=False).sort_values(ascending=False, kind="stable")
        )
        return counts.reset_index().drop_duplicates("compound").set_index("compound")[column]

    columns = {
        "formula": commonest("nominal", usable),
        "Tc (K)": compounds["tc"],
        "family": pd.Series(families_of(compounds["nominal"]), compounds.index),
        "year": compounds["year"],
        "reports": compounds["reports"],
        "structure": commonest("structure", usable[usable["structure"] != ""]),
        "oxygen": usable.groupby("compound")["oxygen"].max(),
        "reference": compounds["reference"],
    }
    return pd.DataFrame(columns, compounds.index).sort_values(
        ["reports", "Tc (K)"], ascending=False, kind="stable"
    )


def known_table(path: Path) -> pd.DataFrame:
    source = pd.read_csv(path, keep_default_na=False, na_values=[""])
    compositions = parse_formulas(source["formula"])
    return source[["formula", "mp_id", "e_above_hull_ev", "band_gap_ev"]].assign(
        system=compositions.systems,
        family=families_of(compositions).astype(str),
        reported=measured_summary(compositions)["reports"] > 0,
    )


def main(folder: Path) -> None:
    reports = marked(read_reports(folder / "mdr_primary.csv")).sort_values("year", kind="stable")
    reports[["entry", *COLUMNS, "nominal", "system"]].to_parquet(
        REPORTS_FILE, index=False, compression="zstd"
    )
    table = training_table(reports)
    table.to_csv(TRAINING_FILE, index=False, lineterminator="\n", float_format="%g")
    known_table(folder / "known_compounds.csv").to_parquet(
        KNOWN_COMPOUNDS_FILE, index=False, compression="zstd"
    )
    print(f"{len(table):,} compounds from {len(reports):,} reports. Left out:")
    print(
        reports.loc[reports["reason"] != "", "mark"].replace("", "unknown oxygen").value_counts().to_string()
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
