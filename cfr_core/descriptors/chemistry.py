"""Doping, magnetism and kinds of element: what sets a compound apart from its close relatives.

The elements' charges and Tc are usual textbook values, model-labelled: a language model listed them.
"""

from collections.abc import Mapping

import numpy as np

from cfr_core.descriptors.elements import element_table
from cfr_core.formulas import ATOMIC_NUMBERS, SYMBOLS, Compositions

_TRANSITION_METALS = "Ti V Cr Mn Fe Co Ni Cu Zn Zr Nb Mo Tc Ru Rh Pd Ag Hf Ta W Re Os Ir Pt Au"
_RARE_EARTHS = "Sc Y La Ce Pr Nd Pm Sm Gd Tb Dy Ho Er Tm Yb Lu"
_KINDS = {
    "transition_metals": ("Transition metals", _TRANSITION_METALS),
    "magnetic_3d_metals": ("Magnetic 3d metals", "Cr Mn Fe Co Ni"),
    "rare_earths": ("Rare earths", f"{_RARE_EARTHS} Eu"),
    "mixed_valent_f_metals": ("Mixed-valent f metals", "Ce Pr Yb U"),
    "alkaline_earths": ("Alkaline earths", "Ca Sr Ba"),
    "alkali_metals": ("Alkali metals", "Li Na K Rb Cs"),
}
_ON_COPPER_SITES = "Li Mg Al Ti V Cr Mn Fe Co Ni Zn Ga"
_CHARGES = {
    "N P As Sb": -3,
    "O S Se Te": -2,
    "H F Cl Br I": -1,
    "Li Na K Rb Cs": 1,
    "Be Mg Ca Sr Ba Eu Cd Hg Pb": 2,
    f"{_RARE_EARTHS} Al Ga In Tl Bi": 3,
    "Th U": 4,
}
# (g - 1)² J (J + 1) of the 3+ ion, and of Eu²⁺.
_DE_GENNES = {
    **{"Ce": 0.18, "Pr": 0.8, "Nd": 1.84, "Pm": 3.2, "Sm": 4.46, "Eu Gd": 15.75},
    **{"Tb": 10.5, "Dy": 7.08, "Ho": 4.5, "Er": 2.55, "Tm": 1.17, "Yb": 0.32},
}
_ELEMENT_TC_K = {
    **{"Nb": 9.25, "Tc": 7.8, "Pb": 7.2, "La": 6.0, "V": 5.4, "Ta": 4.47, "Hg": 4.15, "Sn": 3.72},
    **{"In": 3.41, "Tl": 2.38, "Re": 1.7, "Pa": 1.4, "Th": 1.38, "Al": 1.18, "Ga": 1.08, "Mo": 0.92},
    **{"Zn": 0.85, "Os": 0.66, "Zr": 0.61, "Cd": 0.52, "Ru": 0.49, "Ti": 0.4, "Hf": 0.13, "Ir": 0.11},
}
_MINOR_SHARE = 0.05
_DESCRIPTIONS = {
    **{name: (f"{label} (at.%)", f"The share of {kind}.") for name, (label, kind) in _KINDS.items()},
    "minor_elements": ("Minor elements (at.%)", "The share of elements that are each under 5% of the atoms."),
    "transition_metal_mixing": (
        "Other transition metals (%)",
        "The share of the transition-metal atoms that are not of the main one.",
    ),
    "copper_site_impurities": (
        "Impurities per Cu",
        f"In a copper oxide, the atoms of {_ON_COPPER_SITES} per Cu. Otherwise 0.",
    ),
    "ionic_charge": ("Ionic charge per atom (e)", "The usual charges of all but the transition metals."),
    "transition_metal_group": ("Transition-metal group", "Their mean group number, or 0 if there are none."),
    "d_electrons": (
        "d electrons per transition metal",
        "What the other ions' usual charges leave on it, from 0 to 14: 6 in BaFe2As2, 9 in La2CuO4.",
    ),
    "de_gennes_factor": ("de Gennes factor per atom", "The rare earths' power to break Cooper pairs."),
    "elemental_tc": ("Mean Tc of the elements (K)", "At ambient pressure, by atomic fraction."),
    "lightness": ("Mean inverse root mass (1/√u)", "Rises with the phonon frequencies."),
}
COLUMNS = tuple(_DESCRIPTIONS)


def describe(column: str) -> tuple[str, str]:
    return _DESCRIPTIONS[column]


def _by_number(values: Mapping[str, float]) -> np.ndarray:
    table = np.zeros(len(SYMBOLS))
    for symbols, value in values.items():
        table[[ATOMIC_NUMBERS[symbol] for symbol in symbols.split()]] = value
    return table


def compute(compositions: Compositions) -> np.ndarray:
    numbers, fractions, elements = compositions.numbers, compositions.fractions, element_table("physical")

    def mean(table: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", fractions, table[numbers])

    def share(symbols: str) -> np.ndarray:
        return mean(_by_number({symbols: 1}))

    def ratio(amount: np.ndarray, per: np.ndarray, applies: np.ndarray) -> np.ndarray:
        return np.divide(amount, per, out=np.zeros(len(per)), where=applies)

    is_metal = _by_number({_TRANSITION_METALS: 1})
    metals, copper, charge = mean(is_metal), share("Cu"), mean(_by_number(_CHARGES))
    electrons = mean(is_metal * np.r_[0, elements["valence_electrons"]])
    main_metal = (fractions * is_metal[numbers]).max(axis=1)
    return np.column_stack(
        [
            *[100 * share(kind) for _, kind in _KINDS.values()],
            100 * (fractions * (fractions < _MINOR_SHARE)).sum(axis=1),
            100 * ratio(metals - main_metal, metals, metals > 0),
            ratio(share(_ON_COPPER_SITES), copper, (copper > 0.04) & (share("O") > 0.4)),
            charge,
            ratio(electrons, metals, metals > 0),
            np.clip(ratio(electrons + charge, metals, metals > 0.02), 0, 14),
            mean(_by_number(_DE_GENNES)),
            mean(_by_number(_ELEMENT_TC_K)),
            mean(np.r_[0, elements["mass"].to_numpy() ** -0.5]),
        ]
    ).round(12)
