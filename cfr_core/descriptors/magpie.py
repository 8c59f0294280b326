"""The 145 Magpie descriptors of Ward et al. (2016), with matminer's names and conventions."""

import numpy as np

from cfr_core.descriptors.elements import element_table
from cfr_core.formulas import Compositions

PROPERTIES = {
    "Number": "atomic number",
    "MendeleevNumber": "Mendeleev number",
    "AtomicWeight": "atomic mass",
    "MeltingT": "melting point",
    "Column": "group number",
    "Row": "period number",
    "CovalentRadius": "covalent radius",
    "Electronegativity": "electronegativity",
    **{f"N{shell}Valence": f"valence {shell} electrons" for shell in "spdf"},
    "NValence": "valence electrons",
    **{f"N{shell}Unfilled": f"unfilled {shell} states" for shell in "spdf"},
    "NUnfilled": "unfilled valence states",
    "GSvolume_pa": "volume per atom",
    "GSbandgap": "band gap",
    "GSmagmom": "magnetic moment",
    "SpaceGroupNumber": "space group number",
}
_UNITS = {
    "AtomicWeight": " (u)",
    "MeltingT": " (K)",
    "CovalentRadius": " (pm)",
    "Electronegativity": " (Pauling)",
    "GSvolume_pa": " (Å³)",
    "GSbandgap": " (eV)",
    "GSmagmom": " (μB)",
}
_STATISTICS = {
    "minimum": ("minimum", "The lowest {} among the elements."),
    "maximum": ("maximum", "The highest {} among the elements."),
    "range": ("range", "The highest minus the lowest {} among the elements."),
    "mean": ("mean", "The elements' {}, averaged by atomic fraction."),
    "avg_dev": ("spread", "The mean absolute deviation of the elements' {}, by atomic fraction."),
    "mode": ("main element", "The {} of the most abundant element."),
}
_NORMS = (2, 3, 5, 7, 10)
_DESCRIPTIONS = {
    "0-norm": ("Number of elements", "How many different elements the compound holds."),
    **{
        f"{p}-norm": (
            f"Stoichiometry, {p}-norm",
            "Near 1 when one element dominates, lower for even mixtures.",
        )
        for p in _NORMS
    },
    **{
        f"MagpieData {statistic} {name}": (
            f"{words[0].upper()}{words[1:]}, {label}{_UNITS.get(name, '')}",
            meaning.format(words),
        )
        for name, words in PROPERTIES.items()
        for statistic, (label, meaning) in _STATISTICS.items()
    },
    **{
        f"frac {shell} valence electrons": (
            f"Share of {shell} valence electrons",
            f"The fraction of all valence electrons that are in {shell} states.",
        )
        for shell in "spdf"
    },
    "compound possible": (
        "Charge balance possible",
        "1 if one common oxidation state per element is neutral.",
    ),
    "max ionic char": (
        "Ionic character, maximum",
        "Pauling's ionic character of the most ionic element pair.",
    ),
    "avg ionic char": ("Ionic character, mean", "Pauling's ionic character of element pairs, by fraction."),
}
COLUMNS = tuple(_DESCRIPTIONS)
_SHELLS = [list(PROPERTIES).index(f"N{shell}Valence") for shell in "spdf"]
_ALL_SHELLS = [list(PROPERTIES).index("NValence")]


def describe(column: str) -> tuple[str, str]:
    return _DESCRIPTIONS[column]


def compute(compositions: Compositions) -> np.ndarray:
    from cfr_core.descriptors.charge_balance import can_be_neutral

    elements = element_table("magpie")
    table = elements[list(PROPERTIES)].to_numpy(float)
    pauling = elements["pauling"].to_numpy(float)
    ionic_character = 1 - np.exp(-0.25 * np.subtract.outer(pauling, pauling) ** 2)
    neutral = can_be_neutral(compositions, elements["oxidation_states"])
    features = np.empty((len(compositions), len(COLUMNS)))
    for rows, numbers, fractions in compositions.batches():
        values, shares = table[numbers - 1], fractions[:, :, None]
        lowest, highest, mean = values.min(axis=0), values.max(axis=0), (shares * values).sum(axis=0)
        # As in matminer, the lowest value wins when several elements are equally abundant.
        most_abundant = np.isclose(shares, shares.max(axis=0))
        mode = np.where(most_abundant, values, np.inf).min(axis=0)
        spread = (shares * np.abs(values - mean)).sum(axis=0)
        pairs = ionic_character[numbers[:, None] - 1, numbers[None, :] - 1]
        features[rows] = np.column_stack(
            [
                np.full(len(rows), len(numbers)),
                *[(fractions**p).sum(axis=0) ** (1 / p) for p in _NORMS],
                np.stack([lowest, highest, highest - lowest, mean, spread, mode], -1).reshape(len(rows), -1),
                mean[:, _SHELLS] / mean[:, _ALL_SHELLS],
                neutral[rows],
                pairs.max(axis=(0, 1)),
                (fractions[:, None] * fractions[None, :] * pairs).sum(axis=(0, 1)) / 2,
            ]
        )
    return features
