"""The 81 descriptors of Hamidieh (2018), under the column names of the UCI data set."""

import numpy as np

from cfr_core.descriptors.elements import element_table
from cfr_core.formulas import Compositions

PROPERTIES = {
    "atomic_mass": "atomic mass",
    "fie": "first ionisation energy",
    "atomic_radius": "atomic radius",
    "Density": "density",
    "ElectronAffinity": "electron affinity",
    "FusionHeat": "heat of fusion",
    "ThermalConductivity": "thermal conductivity",
    "Valence": "valence",
}
_UNITS = {
    "atomic_mass": "u",
    "fie": "kJ/mol",
    "atomic_radius": "pm",
    "Density": "kg/m³",
    "ElectronAffinity": "kJ/mol",
    "FusionHeat": "kJ/mol",
    "ThermalConductivity": "W/m K",
}
_STATISTICS = {
    "mean": "mean",
    "wtd_mean": "weighted mean",
    "gmean": "geometric mean",
    "wtd_gmean": "weighted geometric mean",
    "entropy": "entropy",
    "wtd_entropy": "weighted entropy",
    "range": "range",
    "wtd_range": "weighted range",
    "std": "SD",
    "wtd_std": "weighted SD",
}
_PARTS = {f"{statistic}_{name}": (statistic, name) for name in PROPERTIES for statistic in _STATISTICS}
COLUMNS = ("number_of_elements", *_PARTS)


def describe(column: str) -> tuple[str, str]:
    if column not in _PARTS:
        return "Number of elements", "How many different elements the compound holds."
    statistic, name = _PARTS[column]
    weighting = "weighted by atomic fraction" if statistic.startswith("wtd") else "each counted once"
    unit = f" ({_UNITS[name]})" if name in _UNITS and "entropy" not in statistic else ""
    return (
        f"{PROPERTIES[name].capitalize()}, {_STATISTICS[statistic]}{unit}",
        f"The {_STATISTICS[statistic.removeprefix('wtd_')]} of the elements' "
        f"{PROPERTIES[name]}, {weighting}.",
    )


def compute(compositions: Compositions) -> np.ndarray:
    table = element_table("hamidieh")[list(PROPERTIES)].to_numpy(float)
    features = np.empty((len(compositions), len(COLUMNS)))
    for rows, numbers, fractions in compositions.batches():
        values, shares = table[numbers - 1], fractions[:, :, None]
        weighted, logs = shares * values, np.log(values)
        weighted_mean = weighted.sum(axis=0)
        statistics = (
            values.mean(axis=0),
            weighted_mean,
            np.exp(logs.mean(axis=0)),
            np.exp((shares * logs).sum(axis=0)),
            _entropy(values),
            _entropy(weighted),
            np.ptp(values, axis=0),
            np.ptp(weighted, axis=0),
            values.std(axis=0),
            np.sqrt((shares * (values - weighted_mean) ** 2).sum(axis=0)),
        )
        features[rows, 0] = len(numbers)
        features[rows, 1:] = np.stack(statistics, axis=-1).reshape(len(rows), -1)
    return features


def _entropy(values: np.ndarray) -> np.ndarray:
    shares = np.maximum(values / values.sum(axis=0), np.finfo(float).tiny)
    return -(shares * np.log(shares)).sum(axis=0)
