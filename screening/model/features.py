"""The ensemble's inputs: the paper's 220 descriptors, pressure, then our physical features."""

import numpy as np
from numpy.typing import ArrayLike

from cfr_core.descriptors import hydride
from cfr_core.errors import InputError
from cfr_core.formulas import Compositions
from screening.curation.rows import MAX_PRESSURE_GPA
from screening.model.physical import PHYSICAL_LABELS, physical_features

FEATURE_NAMES = (*hydride.COLUMNS, "pressure_gpa", *PHYSICAL_LABELS)
PRESSURE_COLUMN = len(hydride.COLUMNS)
PHYSICAL_COLUMNS = np.arange(PRESSURE_COLUMN + 1, len(FEATURE_NAMES))


def feature_label(name: str) -> str:
    if described := hydride.describe(name):
        return described[0]
    return PHYSICAL_LABELS.get(name, "Pressure (GPa)")


def feature_subject(name: str) -> str:
    """The element property behind a feature, so that all its statistics and its host mean count as one."""
    for subject, (words, _) in hydride.PROPERTIES.items():
        if name.removeprefix("host_").startswith(subject):
            return words[0].upper() + words[1:]
    return feature_label(name)


def checked_pressures(pressures: ArrayLike, count: int | None = None) -> np.ndarray:
    """Pressures in GPa as a flat array; with ``count``, one pressure stands for that many."""
    try:
        values = np.ravel(np.asarray(pressures, dtype=float))
    except (TypeError, ValueError) as error:
        raise InputError("Pressures must be numbers in GPa, such as 200.") from error
    for value in values[~((values >= 0) & (values <= MAX_PRESSURE_GPA))]:
        raise InputError(f"A pressure of {value:g} GPa cannot be used. Give 0 to {MAX_PRESSURE_GPA:g} GPa.")
    if count is not None and len(values) not in (1, count):
        raise InputError(f"There are {count} formulas but {len(values)} pressures. Give one, or one each.")
    return values if count is None else np.broadcast_to(values, count).copy()


def feature_matrix(compositions: Compositions, pressures: np.ndarray) -> np.ndarray:
    """Unscaled float32 features, a column per entry of FEATURE_NAMES."""
    features = np.empty((len(compositions), len(FEATURE_NAMES)), np.float32)
    features[:, :PRESSURE_COLUMN] = hydride.compute(compositions)
    features[:, PRESSURE_COLUMN] = pressures
    features[:, PRESSURE_COLUMN + 1 :] = np.transpose(
        physical_features(compositions.numbers.T, compositions.fractions.T)
    )
    return features
