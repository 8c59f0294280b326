"""Features of the host lattice and its bonding to hydrogen, added to the paper's.

The paper's statistics run over all elements, hydrogen included, and mostly identify the compound.
These average over the host (every element but H) and so carry over to unseen systems.
"""

from functools import cache

import numpy as np

from cfr_core.descriptors.hydride import PROPERTIES, property_matrix

# Averaged over the host, by atomic fraction.
_HOST_LABELS = {
    "ionization_energy": "Host ionization energy (eV)",
    "en_mulliken": "Host Mulliken electronegativity (eV)",
    "en_nagle": "Host Nagle electronegativity (1/bohr)",
    "covalent_radius": "Host covalent radius (pm)",
    "vdw_radius": "Host van der Waals radius (pm)",
    "polarizability": "Host polarizability (bohr³)",
    "mendeleev_number": "Host Mendeleev number",
    "atomic_mass": "Host atomic mass (u)",
    "bonding_electrons": "Host bonding electrons",
    "outer_electrons": "Host bonding and open-shell f electrons",
    "open_d": "Host open-shell d electrons",
    "unpaired_f": "Host unpaired f electrons",
    "open_df": "Host open-shell d and unpaired f electrons",
}
PHYSICAL_LABELS = {f"host_{name}": label for name, label in _HOST_LABELS.items()} | {
    "hydrogen_ratio": "H atoms per host atom",
    "hydrogen_mass_fraction": "H share of the mass",
    "hydrogen_excess": "H atoms beyond the host's valence",
    "hydrogen_per_electron": "H atoms per outer electron of the host",
    "hydrogen_over_electronegativity": "H fraction² over host Nagle electronegativity",
    "electrons_per_hydrogen": "Bonding electrons per H",
    "charge_transfer": "Drive to give electrons to H, per H (eV)",
    "minority_share": "Share of the host outside its main element",
}

_NOBLE_CORES = np.array([0, 2, 10, 18, 36, 54, 86])
_TRACE = 1e-3  # stands in for a zero fraction, so that pure H and non-hydrides stay finite


@cache
def _element_values() -> dict[str, np.ndarray]:
    values = dict(zip(PROPERTIES, property_matrix().T, strict=True))
    numbers = np.arange(len(property_matrix()))
    cores = _NOBLE_CORES[np.maximum(np.searchsorted(_NOBLE_CORES, numbers) - 1, 0)]
    s, p, d, f = (
        values[f"{orbital}_electrons"] - values[f"{orbital}_electrons"][cores] for orbital in "spdf"
    )
    open_d, open_f = d % 10, f % 14
    # A full d shell under a full s shell is core; an open f shell makes its atom trivalent.
    bonding = s + p + np.where((d == 10) & (s == 2), 0, d)
    bonding = np.where(open_f > 0, np.maximum(bonding, 3), bonding)
    unpaired_f = np.minimum(open_f, 14 - open_f)
    return values | {
        "bonding_electrons": bonding,
        "outer_electrons": bonding + open_f,
        "open_d": open_d,
        "unpaired_f": unpaired_f,
        "open_df": open_d + unpaired_f,
        "donation": bonding * (values["en_mulliken"][1] - values["en_mulliken"]),
    }


def physical_features(numbers: np.ndarray, fractions: np.ndarray) -> list[np.ndarray]:
    """One array per entry of PHYSICAL_LABELS. Both arguments have a row per element slot.

    ``numbers`` may have one column for all compounds. Only +, -, × and ÷ are used, slot by slot,
    so a compound gets the same bits on the grid as in a training table.
    """
    values = _element_values()
    hydrogen = np.where(numbers[0] == 1, fractions[0], 0.0)
    host = [
        (z, np.where(z > 1, part, 0.0)) for z, part in zip(numbers, fractions, strict=True) if (z > 1).any()
    ]
    host_fraction = np.maximum(sum((part for _, part in host), np.zeros_like(hydrogen)), _TRACE)
    shares = [(z, part / host_fraction) for z, part in host]

    def host_mean(name: str) -> np.ndarray:
        return sum((values[name][z] * share for z, share in shares), np.zeros_like(hydrogen))

    means = {name: host_mean(name) for name in _HOST_LABELS}
    ratio = np.maximum(hydrogen, _TRACE) / host_fraction
    hydrogen_mass = hydrogen * values["atomic_mass"][1]
    return [
        *means.values(),
        ratio,
        hydrogen_mass / (hydrogen_mass + host_fraction * means["atomic_mass"]),
        ratio - means["bonding_electrons"],
        ratio / np.maximum(means["outer_electrons"], _TRACE),
        hydrogen * hydrogen / np.maximum(means["en_nagle"], _TRACE),
        means["bonding_electrons"] / ratio,
        host_mean("donation") / ratio,
        1 - np.max([np.zeros_like(hydrogen), *(share for _, share in shares)], axis=0),
    ]
