"""A shortlist as one zip file: the list, the cells to search, and starting structures."""

import io
import textwrap
import zipfile

import pandas as pd

from cfr_core.formulas import parse_formula
from cfr_core.tables import to_csv
from screening.figures.labels import CAVEAT
from screening.handover.prototypes import starting_structure

MAX_CELL_ATOMS, MAX_FORMULA_UNITS = 48, 4
_UNRELAXED = "UNRELAXED starting structure"
_GUIDE = (
    "candidates.csv has a row per candidate. mean is the Tc in K predicted at pressure_gpa, and low and "
    "high bound its 90% interval. lowest_pressure_gpa is where such a compound would first be reported, so "
    f"search at both pressures. cell_contents lists the cells of up to {MAX_FORMULA_UNITS} formula units "
    f"and {MAX_CELL_ATOMS} atoms. The model cannot tell which formula of a system is stable, so also "
    "search at variable composition.\n"
    "structures/ holds a CIF and a POSCAR for each formula of a well-known type. They are unrelaxed guesses, "
    f"sized from covalent radii. Relax them, then check the convex hull and the phonons.\n{CAVEAT}."
)


def cell_contents(formula: str) -> str:
    """``Ca1 Y1 H12; Ca2 Y2 H24; Ca3 Y3 H36``."""
    amounts = parse_formula(formula)
    most = min(MAX_FORMULA_UNITS, max(1, int(MAX_CELL_ATOMS // sum(amounts.values()))))
    return "; ".join(
        " ".join(f"{symbol}{units * amount:g}" for symbol, amount in amounts.items())
        for units in range(1, most + 1)
    )


def dft_package(table: pd.DataFrame, notes: str = "") -> bytes:
    """Everything that a structure search needs for some candidates.

    Parameters
    ----------
    table : DataFrame
        Rows from `candidates`.
    notes : str
        How they were chosen, for the README.

    Returns
    -------
    bytes
        A zip file with ``candidates.csv``, ``README.txt`` and, for the well-known types, unrelaxed
        CIF and POSCAR files in ``structures/``.

    Examples
    --------
    >>> from screening import HydrideEnsemble, candidates, dft_package
    >>> content = dft_package(candidates(HydrideEnsemble.bundled(), max_pressure=0, n=3))
    """
    buffer, stems = io.BytesIO(), []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for formula, pressure, kind in table[["formula", "pressure_gpa", "structure_type"]].to_numpy():
            stems.append(f"structures/{formula}-{pressure:g}GPa-unrelaxed" if kind else "")
            for suffix, text in _structure_files(formula, pressure, kind).items() if kind else ():
                archive.writestr(stems[-1] + suffix, text)
        listed = table.assign(cell_contents=table["formula"].map(cell_contents), structure_files=stems)
        archive.writestr("candidates.csv", to_csv(listed))
        paragraphs = [textwrap.fill(line, 100) for line in f"{_GUIDE}\n{notes}".splitlines()]
        archive.writestr("README.txt", "\n\n".join(paragraphs) + "\n")
    return buffer.getvalue()


def _structure_files(formula: str, pressure: float, kind: str) -> dict[str, str]:
    from pymatgen.io.cif import CifWriter
    from pymatgen.io.vasp.inputs import Poscar

    structure = starting_structure(formula, pressure)
    title = f"{formula}, {kind} type, {_UNRELAXED} for {pressure:g} GPa"
    return {
        ".cif": f"# {title}\n{CifWriter(structure, symprec=0.01)}",
        ".POSCAR": Poscar(structure, comment=title).get_str(),
    }
