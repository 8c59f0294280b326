"""The 220 composition descriptors of Tokuyama et al. (arXiv:2512.20228).

Each of 22 element properties is taken raw and times the atomic fraction, and each form is
summarised over the elements of the compound by five statistics.
"""

from functools import cache

import numpy as np

from cfr_core.descriptors.elements import element_table
from cfr_core.formulas import Compositions

# Column of the element table -> (name in a sentence, unit).
PROPERTIES = {
    "atomic_number": ("atomic number", ""),
    "atomic_mass": ("atomic mass", "u"),
    "electron_affinity": ("electron affinity", "eV"),
    "ionization_energy": ("ionization energy", "eV"),
    "atomic_radius": ("atomic radius", "pm"),
    "vdw_radius": ("van der Waals radius", "pm"),
    "covalent_radius": ("covalent radius", "pm"),
    "mendeleev_number": ("Mendeleev number", ""),
    "valence_electrons": ("valence electrons", ""),
    "outer_shell_electrons": ("outer-shell electrons", ""),
    "polarizability": ("polarizability", "bohr³"),
    "clementi_charge": ("Clementi effective nuclear charge", ""),
    "s_electrons": ("s electrons", ""),
    "p_electrons": ("p electrons", ""),
    "d_electrons": ("d electrons", ""),
    "f_electrons": ("f electrons", ""),
    "en_allred_rochow": ("Allred–Rochow electronegativity", "e²/pm²"),
    "en_gordy": ("Gordy electronegativity", "e/pm"),
    "en_mulliken": ("Mulliken electronegativity", "eV"),
    "en_martynov_batsanov": ("Martynov–Batsanov electronegativity", "√eV"),
    "en_sanderson": ("Sanderson electronegativity", ""),
    "en_nagle": ("Nagle electronegativity", "1/bohr"),
}
FORMS = ("raw", "weighted")
STATISTICS = {"sum": "Sum", "mean": "Mean", "range": "Range", "max": "Maximum", "min": "Minimum"}

_PARTS = {
    f"{name}_{form}_{statistic}": (name, form, statistic)
    for name in PROPERTIES
    for form in FORMS
    for statistic in STATISTICS
}
COLUMNS = tuple(_PARTS)

_ROWS_PER_BLOCK = 1024  # keeps the temporaries in the processor's cache


@cache
def property_matrix() -> np.ndarray:
    """The 22 properties with row Z for element Z; row 0, for padding, is zero."""
    values = element_table("hydride")[list(PROPERTIES)].to_numpy(dtype=np.float64)
    return np.vstack([np.zeros(len(PROPERTIES)), values])


def compute(compositions: Compositions) -> np.ndarray:
    """The descriptors of each composition, in the order of `COLUMNS`."""
    return from_fractions(compositions.numbers, compositions.fractions)


def from_fractions(numbers: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """The descriptors of rows of ascending atomic numbers (0 pads the end) and their fractions."""
    result = np.empty((len(numbers), len(PROPERTIES), len(FORMS), len(STATISTICS)))
    for start in range(0, len(numbers), _ROWS_PER_BLOCK):
        rows = slice(start, start + _ROWS_PER_BLOCK)
        present = numbers[rows] > 0
        raw = property_matrix()[numbers[rows]]
        _summarise(raw, present, result[rows, :, 0])
        _summarise(raw * fractions[rows, :, None], present, result[rows, :, 1])
    return result.reshape(len(numbers), len(COLUMNS))


def _summarise(values: np.ndarray, present: np.ndarray, out: np.ndarray) -> None:
    counts = present.sum(axis=1)
    total, largest, smallest = values[:, 0].copy(), values[:, 0].copy(), values[:, 0].copy()
    # Summed strictly by rising atomic number: the screening kernel must get the same bits.
    for slot in range(1, counts.max()):
        total += values[:, slot]
        np.maximum(largest, values[:, slot], out=largest, where=present[:, slot, None])
        np.minimum(smallest, values[:, slot], out=smallest, where=present[:, slot, None])
    for index, statistic in enumerate(
        (total, total / counts[:, None], largest - smallest, largest, smallest)
    ):
        out[..., index] = statistic


def describe(column: str) -> tuple[str, str] | None:
    """A short label and a sentence for one of `COLUMNS`; None for any other name."""
    if column not in _PARTS:
        return None
    name, form, statistic = _PARTS[column]
    words, unit = PROPERTIES[name]
    weighted = form == "weighted"
    label = f"{words[0].upper()}{words[1:]}, {'weighted ' if weighted else ''}{STATISTICS[statistic].lower()}"
    meaning = (
        f"{STATISTICS[statistic]} over the compound's elements of {words}"
        f"{' times atomic fraction' if weighted else ', whatever their amounts'}."
    )
    return (f"{label} ({unit})" if unit else label), meaning
