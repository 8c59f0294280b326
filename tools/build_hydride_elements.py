"""Freeze the 22 element properties behind the hydride descriptors (needs mendeleev and pymatgen).

python tools/build_hydride_elements.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from mendeleev import element
from pymatgen.core import Element

TABLE = Path(__file__).parents[1] / "cfr_core" / "descriptors" / "data" / "hydride_elements.csv"
LAST_ELEMENT = 103

# Property with gaps -> (the complete property that it is extrapolated from, first Z of the fit).
# Clementi's charges jump between shells, so only the period before the gap is a fair guide.
GAP_RULES = {
    "atomic_radius": ("covalent_radius", 1),
    "clementi_charge": ("slater_charge", 55),
}


def published_properties(number: int) -> dict[str, object]:
    atom = element(number)
    shells = atom.ec.conf
    ionization_energy = atom.ionenergies[1]
    # mendeleev lacks 27 affinities and gives helium -19.7 eV, so all come from pymatgen.
    affinity = Element.from_Z(number).electron_affinity
    return {
        "element": atom.symbol,
        "Z": number,
        "atomic_number": number,
        "atomic_mass": atom.atomic_weight,
        "electron_affinity": affinity,
        "ionization_energy": ionization_energy,
        "atomic_radius": atom.atomic_radius,
        "vdw_radius": atom.vdw_radius,
        "covalent_radius": atom.covalent_radius_pyykko,
        "mendeleev_number": atom.mendeleev_number,
        "valence_electrons": atom.nvalence(),
        "outer_shell_electrons": sum(n for (shell, _), n in shells.items() if shell == atom.ec.max_n()),
        "polarizability": atom.dipole_polarizability,
        "clementi_charge": atom.zeff(method="clementi"),
        **{
            f"{orbital}_electrons": sum(n for (_, kind), n in shells.items() if kind == orbital)
            for orbital in "spdf"
        },
        "en_allred_rochow": atom.electronegativity("allred-rochow"),
        "en_gordy": atom.electronegativity("gordy"),
        "en_mulliken": (ionization_energy + affinity) / 2,
        "en_martynov_batsanov": atom.electronegativity("martynov-batsanov"),
        "en_sanderson": np.ravel(atom.electronegativity("sanderson"))[0],
        "en_nagle": atom.electronegativity("nagle"),
        "slater_charge": atom.zeff(method="slater"),
    }


def fill_gaps(table: pd.DataFrame) -> pd.DataFrame:
    gaps = table[list(GAP_RULES)].isna()
    for name, (guide, first) in GAP_RULES.items():
        known = table[~gaps[name] & (table["Z"] >= first)]
        line = np.polyfit(known[guide], known[name], 1)
        table.loc[gaps[name], name] = np.polyval(line, table.loc[gaps[name], guide])
    table["filled"] = [" ".join(gaps.columns[row]) for row in gaps.to_numpy()]
    return table.drop(columns="slater_charge")


def main() -> None:
    table = fill_gaps(pd.DataFrame([published_properties(z) for z in range(1, LAST_ELEMENT + 1)]))
    if table.isna().any(axis=None):
        raise SystemExit(f"No rule fills the gaps in {list(table.columns[table.isna().any()])}.")
    table.to_csv(TABLE, index=False, float_format="%.7g", lineterminator="\n")


if __name__ == "__main__":
    main()
