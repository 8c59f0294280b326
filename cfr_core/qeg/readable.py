"""The features that a chemist can read off an axis. Any table of formulas has them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_compositions, describe_feature, physical
from cfr_core.formulas import SYMBOLS, Compositions

_GROUPS = {
    "Alkali metal": ("Li", "Na", "K", "Rb", "Cs"),
    "Alkaline earth": ("Mg", "Ca", "Sr", "Ba"),
    "Rare earth": ("Sc", "Y", *SYMBOLS[57:72]),
    "Transition metal": (*SYMBOLS[22:31], *SYMBOLS[40:49], *SYMBOLS[72:81]),
}
# By column name, the elements whose shares of the atoms are added up.
_CONTENTS = {
    f"{name} content (at. %)": members
    for name, members in (_GROUPS | {symbol: (symbol,) for symbol in SYMBOLS[1:]}).items()
}
_PLAIN_AVERAGES = ("wtd_mean_", "MagpieData mean ")
# A content is offered if this share of the rows has any.
_COMMON = 0.04


def readable_columns(dataset: Dataset) -> list[str]:
    """Its numeric columns and, for formulas, physical descriptors, common contents and plain averages."""
    if (compositions := dataset.compositions) is None:
        return list(dataset.column_names)
    shares = dict(zip(SYMBOLS, np.bincount(compositions.numbers.ravel()) / len(dataset), strict=False))
    contents = [
        name for name, members in _CONTENTS.items() if sum(shares.get(one, 0) for one in members) >= _COMMON
    ]
    averages = [name for name in dataset.features if name.startswith(_PLAIN_AVERAGES)]
    return list(dict.fromkeys([*dataset.column_names, *physical.COLUMNS, *contents, *averages]))


def with_readable(
    features: pd.DataFrame, compositions: Compositions | None, wanted: Collection[str]
) -> pd.DataFrame:
    """``features``, with those ``wanted`` physical descriptors and contents that it lacks."""
    missing = [name for name in wanted if name not in features]
    if compositions is None or not missing:
        return features
    added = {name: _content(compositions, _CONTENTS[name]) for name in missing if name in _CONTENTS}
    if described := [name for name in missing if name in physical.COLUMNS]:
        values = describe_compositions(compositions, "physical")
        added |= {name: values[name].to_numpy() for name in described}
    return pd.concat([features, pd.DataFrame(added, features.index)], axis="columns")


def axis_features(dataset: Dataset, wanted: Collection[str]) -> pd.DataFrame:
    """The data set's features, and any others that are ``wanted`` as axes."""
    return with_readable(dataset.features, dataset.compositions, wanted)


def axis_meaning(name: str) -> str:
    if (members := _CONTENTS.get(name)) is None:
        return describe_feature(name).meaning
    return f"The share of the atoms that are {', '.join(members)}."


def _content(compositions: Compositions, members: Collection[str]) -> np.ndarray:
    return (
        (100 * np.isin(SYMBOLS, list(members))[compositions.numbers] * compositions.fractions).sum(1).round(9)
    )
