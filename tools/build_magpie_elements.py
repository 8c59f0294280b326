"""Freeze the Magpie element table. Run in an environment with matminer, which conflicts with pandas 3."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matminer.utils.data import MagpieData, PymatgenData
from pymatgen.core import Element

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from cfr_core.descriptors.magpie import PROPERTIES  # noqa: E402


def main() -> None:
    raw, imputed, pymatgen = MagpieData(impute_nan=False), MagpieData(), PymatgenData()
    rows = []
    for element in map(Element.from_Z, range(1, 104)):
        filled = [name for name in PROPERTIES if np.isnan(raw.get_elemental_property(element, name))]
        rows.append(
            {
                "element": element.symbol,
                "Z": element.Z,
                **{name: imputed.get_elemental_property(element, name) for name in PROPERTIES},
                "pauling": pymatgen.get_elemental_property(element, "X"),
                # An element with no common state can never balance; a charge out of reach says so.
                "oxidation_states": " ".join(map(str, pymatgen.get_oxidation_states(element) or [10**12])),
                "filled": " ".join([*filled, "pauling"] if np.isnan(element.X) else filled),
            }
        )
    pd.DataFrame(rows).to_csv(ROOT / "cfr_core/descriptors/data/magpie_elements.csv", index=False)


if __name__ == "__main__":
    main()
