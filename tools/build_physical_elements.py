"""Freeze the element table behind the physical descriptors, from pymatgen, mendeleev and the Magpie table."""

from pathlib import Path

import mendeleev
import pandas as pd
from pymatgen.core import Element

DATA = Path(__file__).parents[1] / "cfr_core/descriptors/data"
# The usual valence in a cuprate, where it is not the group's or 3. Model-labelled.
IN_CUPRATES = {
    -3: "N",
    -2: "O",
    -1: "F Cl Br I",
    0: "He Ne Ar Kr Xe Rn",
    1: "H Li Na K Rb Cs Fr Ag",
    2: "Be Mg Ca Sr Ba Ra Ni Cu Zn Cd Hg Pb Pd",
    4: "C Si Ge Sn Ti Zr Hf Ce Th Pt Ir",
    5: "P As Sb V Nb Ta Ru",
    6: "S Se Te Cr Mo W Re U",
}


def main() -> None:
    magpie = pd.read_csv(DATA / "magpie_elements.csv", index_col="Z", keep_default_na=False)
    valences = {symbol: valence for valence, symbols in IN_CUPRATES.items() for symbol in symbols.split()}
    rows = []
    for z, known in magpie.iterrows():
        element = Element.from_Z(z)
        tabulated = element.data.get("Metallic radius")
        metallic = (
            100 * tabulated if isinstance(tabulated, float) else mendeleev.element(z).metallic_radius_c12
        )
        has_radius = element.is_metal and metallic is not None
        group = int(known["Column"])
        filled = {
            "radius": element.is_metal and not has_radius,
            "electronegativity": "pauling" in known["filled"],
        }
        rows.append(
            {
                "element": element.symbol,
                "Z": z,
                "valence_electrons": min(z, group if group <= 12 else group - 10),
                "radius": round(metallic if has_radius else known["CovalentRadius"], 1),
                "electronegativity": round(known["pauling"], 3),
                "mass": known["AtomicWeight"],
                "valence_in_cuprates": valences.get(element.symbol, 3),
                "filled": " ".join(name for name, is_filled in filled.items() if is_filled),
            }
        )
    pd.DataFrame(rows).to_csv(DATA / "physical_elements.csv", index=False)


if __name__ == "__main__":
    main()
