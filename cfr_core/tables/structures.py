"""CIF and POSCAR files as a table of their compositions."""

import re
import warnings
from collections.abc import Iterable
from typing import Any

import pandas as pd

from cfr_core.errors import TableError

MAX_STRUCTURE_BYTES = 5 * 2**20
_NAME = re.compile(
    r"\.(?:m?cif|vasp|poscar)$|^(?!.*\.(?:csv|tsv|xlsx|parquet)$).*(?:POS|CONT)CAR", re.IGNORECASE
)


def is_structure(name: str) -> bool:
    """Whether a file's name is that of a CIF or POSCAR file."""
    return bool(_NAME.search(name))


def structures_as_csv(files: Iterable[tuple[str, bytes]]) -> bytes:
    """A row for each structure in these ``(name, content)`` files. An unreadable one has a ``problem``."""
    rows = []
    for name, content in files:
        try:
            rows += [(formula, name, "") for formula in _formulas(name, content)]
        except TableError as error:
            rows.append(("", name, str(error)))
    if not any(formula for formula, *_ in rows):
        raise TableError(
            "".join(f"{name}: {problem}" for _, name, problem in rows[:1]) or "No file is given."
        )
    table = pd.DataFrame(rows, columns=["formula", "file", "problem"])
    return table.loc[:, (table != "").any()].to_csv(index=False).encode()


def _formulas(name: str, content: bytes) -> list[str]:
    from pymatgen.io.cif import CifParser
    from pymatgen.io.vasp import Poscar

    if not is_structure(name):
        raise TableError("Several files must each be a CIF or POSCAR file. Give a table on its own.")
    if len(content) > MAX_STRUCTURE_BYTES:
        raise TableError("A structure file may have at most 5 MB.")
    text, is_cif = content.decode("utf-8-sig", "replace"), name.lower().endswith("cif")
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed: Any = CifParser.from_str(text) if is_cif else Poscar.from_str(text, read_velocities=False)
            structures = (
                parsed.parse_structures(primitive=False, on_error="raise") if is_cif else [parsed.structure]
            )
    except MemoryError:
        raise
    except Exception as error:  # pymatgen raises whatever its parsing runs into
        raise TableError(f"It cannot be read as a {'CIF' if is_cif else 'POSCAR'} file.") from error
    if not is_cif and not parsed.true_names:
        raise TableError("It names no elements. Add their symbols on the line above their counts.")
    if is_cif and any(
        re.search("Missing elements|Incorrect stoichiometry", said) for said in parsed.warnings
    ):
        raise TableError("Its atom sites do not add up to its stated formula. Type the formula instead.")
    return [
        _written(structure.composition.element_composition.reduced_composition) for structure in structures
    ]


def _written(composition: Any) -> str:
    amounts = ((element.name, round(composition[element], 4)) for element in sorted(composition))
    return "".join(symbol + ("" if amount == 1 else f"{amount:g}") for symbol, amount in amounts)
