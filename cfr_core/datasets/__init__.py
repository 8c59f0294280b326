"""From a table to the rows, features and target that models see."""

from cfr_core.datasets.cleaning import build_dataset
from cfr_core.datasets.dataset import Bounds, Dataset
from cfr_core.datasets.public import PUBLIC_DATA, load_dataset, public_table
from cfr_core.datasets.recipe import (
    CLASSICAL,
    Duplicates,
    Recipe,
    SystemMatch,
    literature_rows,
    suggest_recipe,
)

__all__ = [
    "CLASSICAL",
    "PUBLIC_DATA",
    "Bounds",
    "Dataset",
    "Duplicates",
    "Recipe",
    "SystemMatch",
    "build_dataset",
    "literature_rows",
    "load_dataset",
    "public_table",
    "suggest_recipe",
]
