"""Complete Hamidieh's element table up to lawrencium. Needs pymatgen and mendeleev.

The 77 elements of the UCI data were solved by least squares from its published features and stay as
they are. The others come from the two libraries, in Hamidieh's units; what both lack is the median
of the 77.
"""

from pathlib import Path

import mendeleev
import pandas as pd
from pymatgen.core import Element

TABLE = Path(__file__).parents[1] / "cfr_core/descriptors/data/hamidieh_elements.csv"
KJ_PER_MOL_PER_EV = 96.485332
AFFINITY_OFFSET = 1.5  # Hamidieh's shift, which keeps logarithms finite


def scaled(value: float | None, factor: float = 1.0) -> float | None:
    return float(value) * factor if value else None


def looked_up(z: int) -> dict[str, float | None]:
    element, record = Element.from_Z(z), mendeleev.element(z)
    return {
        "atomic_mass": float(element.atomic_mass),
        "fie": scaled(element.ionization_energy, KJ_PER_MOL_PER_EV),
        "atomic_radius": scaled(element.atomic_radius_calculated, 100) or record.atomic_radius,
        "Density": scaled(record.density, 1000),
        "ElectronAffinity": max(element.electron_affinity or 0, 0) * KJ_PER_MOL_PER_EV + AFFINITY_OFFSET,
        "FusionHeat": record.fusion_heat,
        "ThermalConductivity": scaled(element.thermal_conductivity),
        "Valence": max(map(abs, element.common_oxidation_states), default=0) or None,
    }


def main() -> None:
    table = pd.read_csv(TABLE, index_col="Z", keep_default_na=False)
    solved = table[table["filled"] == ""]
    medians = solved.median(numeric_only=True)
    added = {
        z: {
            "element": Element.from_Z(z).symbol,
            **{name: float(f"{value or medians[name]:.6g}") for name, value in looked_up(z).items()},
            "filled": " ".join(medians.index),
        }
        for z in range(1, 104)
        if z not in solved.index
    }
    pd.concat([solved, pd.DataFrame.from_dict(added, orient="index")]).sort_index().to_csv(
        TABLE, index_label="Z"
    )


if __name__ == "__main__":
    main()
