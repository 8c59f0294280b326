"""The few descriptors that materials scientists reason with, each in its own unit."""

import numpy as np

from cfr_core.descriptors.elements import element_table
from cfr_core.formulas import Compositions
from cfr_core.formulas.families import Family, families_of

GAS_CONSTANT = 8.314462618
_COPPER = 29
_DESCRIPTIONS = {
    "valence_electrons_per_atom": (
        "Valence electrons per atom",
        "Electrons outside the core, averaged by atomic fraction: Ti 4, Nb 5, Cu 11, Al 3, lanthanides 3.",
    ),
    "size_mismatch": (
        "Size mismatch (%)",
        "The SD of the atomic radii over their mean. Radii are metallic for metals, else covalent.",
    ),
    "mixing_entropy": (
        "Mixing entropy (J/mol K)",
        "The entropy of an ideal random solution of the atoms: −R Σ c ln c.",
    ),
    "electronegativity_spread": (
        "Electronegativity spread (Pauling)",
        "The SD of Pauling's electronegativity, by atomic fraction.",
    ),
    "holes_per_cu": (
        "Nominal holes per Cu",
        "A cuprate's Cu valence minus 2, from the other ions' usual charges, within ±1. Otherwise 0.",
    ),
    "average_radius": ("Average atomic radius (pm)", "Metallic or covalent radii, by atomic fraction."),
    "average_electronegativity": (
        "Average electronegativity (Pauling)",
        "Pauling's electronegativity, by atomic fraction.",
    ),
    "average_mass": ("Average atomic mass (u)", "The mass of the formula unit over its number of atoms."),
}
COLUMNS = tuple(_DESCRIPTIONS)


def describe(column: str) -> tuple[str, str]:
    return _DESCRIPTIONS[column]


def compute(compositions: Compositions) -> np.ndarray:
    table, fractions = element_table("physical"), compositions.fractions

    def mean_and_sd(name: str) -> tuple[np.ndarray, np.ndarray]:
        # Padding reads the last element, with a fraction of 0.
        values = table[name].to_numpy(float)[compositions.numbers - 1]
        mean = (fractions * values).sum(axis=1)
        return mean, np.sqrt((fractions * (values - mean[:, None]) ** 2).sum(axis=1))

    radius, radius_sd = mean_and_sd("radius")
    electronegativity, electronegativity_sd = mean_and_sd("electronegativity")
    copper = (fractions * (compositions.numbers == _COPPER)).sum(axis=1)
    is_cuprate = copper > 0
    is_cuprate[is_cuprate] = families_of(compositions.take(is_cuprate)) == Family.CUPRATE
    missing_charge = -mean_and_sd("valence_in_cuprates")[0]
    holes = np.divide(missing_charge, copper, out=np.zeros(len(copper)), where=is_cuprate)
    return np.column_stack(
        [
            mean_and_sd("valence_electrons")[0],
            100 * radius_sd / radius,
            GAS_CONSTANT * (fractions * np.log(1 / np.where(fractions > 0, fractions, 1))).sum(axis=1),
            electronegativity_sd,
            np.clip(holes, -1, 1).round(12),
            radius,
            electronegativity,
            mean_and_sd("mass")[0],
        ]
    )
