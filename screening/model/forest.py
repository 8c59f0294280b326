"""An ensemble's trees as flat arrays over one shared list of splits."""

import json
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from cfr_core.errors import StorageError
from screening.model.members import Member

LEAF = -1
MAX_DEPTH = 64
_IDENTITY_OBJECTIVES = ("reg:squarederror", "reg:pseudohubererror", "reg:absoluteerror")
_UNSUPPORTED = "This ensemble holds a model that is not a plain XGBoost regression forest. Train it again."


class Forest(NamedTuple):
    """A node is ``(split, left child)``, the right child being next, or ``(LEAF, value)``.

    A point goes left when its feature ``split_columns[split]`` is below ``split_thresholds[split]``.
    Values are whole multiples of ``kelvin_per_unit``: integer sums are exact in any order, so equal
    predictions tie exactly, whichever pressures are screened together.
    The kernel trusts these arrays, so they come from `flatten` and never from a file.
    Member m has the trees ``roots[first_trees[m] : first_trees[m + 1]]`` and starts from ``bases[m]``.
    """

    nodes: np.ndarray
    roots: np.ndarray
    first_trees: np.ndarray
    bases: np.ndarray
    split_columns: np.ndarray
    split_thresholds: np.ndarray
    kelvin_per_unit: float


def flatten(members: Sequence[Member]) -> Forest:
    models = [_learner(member) for member in members]
    trees = [tree for _, member_trees in models for tree in member_trees]
    first_trees = np.cumsum([0, *(len(member_trees) for _, member_trees in models)])
    sizes = np.array([len(tree["left_children"]) for tree in trees], int)
    roots = np.cumsum(sizes) - sizes

    def joined(field: str, dtype: type) -> np.ndarray:
        return np.concatenate([np.empty(0, dtype), *(tree[field] for tree in trees)]).astype(dtype)

    left, right = joined("left_children", int), joined("right_children", int)
    values, inputs = joined("split_conditions", np.float32), joined("split_indices", int)
    tree_of = np.repeat(np.arange(len(trees)), sizes)
    member_of = np.searchsorted(first_trees, tree_of, "right") - 1
    is_split = _reachable_splits(left, right, roots, sizes, tree_of)
    widths = np.array([len(member.columns) for member in members])
    if not (np.isfinite(values[left == LEAF]).all() and (inputs < widths[member_of])[is_split].all()):
        raise StorageError(_UNSUPPORTED)

    all_columns = np.fromiter(chain.from_iterable(member.columns for member in members), int)
    columns = all_columns[((np.cumsum(widths) - widths)[member_of] + inputs)[is_split]]
    distinct, split_of = np.unique(columns << 32 | values[is_split].view(np.uint32), return_inverse=True)

    bases = np.array([base for base, _ in models])
    leaves = np.where(left == LEAF, values, 0).astype(float)
    reach = np.abs(bases) + np.bincount(
        member_of[roots], np.maximum.reduceat(np.abs(leaves), roots), len(bases)
    )
    unit = 2.0 ** (np.ceil(np.log2(reach.max() + 1)) - 30)
    nodes = np.column_stack([np.full(len(left), LEAF), np.round(leaves / unit)]).astype(np.int32)
    nodes[is_split] = np.column_stack([split_of, (left + roots[tree_of])[is_split]])
    thresholds = distinct.astype(np.uint32).view(np.float32)
    return Forest(
        nodes, roots, first_trees, np.round(bases / unit).astype(np.int32), distinct >> 32, thresholds, unit
    )


def _learner(member: Member) -> tuple[float, list[dict[str, np.ndarray]]]:
    """The base score, and the fields of each tree that prediction needs."""
    learner = json.loads(member.booster.save_raw("json"))["learner"]
    boosted = learner["gradient_booster"]
    if learner["objective"]["name"] not in _IDENTITY_OBJECTIVES or boosted["name"] != "gbtree":
        raise StorageError(_UNSUPPORTED)
    fields = ("left_children", "right_children", "split_conditions", "split_indices")
    trees = [{field: np.array(tree[field]) for field in fields} for tree in boosted["model"]["trees"]]
    return float(learner["learner_model_param"]["base_score"].strip("[]")), trees


def _reachable_splits(
    left: np.ndarray, right: np.ndarray, roots: np.ndarray, sizes: np.ndarray, tree_of: np.ndarray
) -> np.ndarray:
    """Walk all trees level by level, refusing any shape that would lead the kernel out of its arrays."""
    is_split, level = np.zeros(len(left), bool), roots
    for _ in range(MAX_DEPTH):
        level = level[left[level] != LEAF]
        if not len(level):
            return is_split
        sound = (left[level] > 0) & (right[level] == left[level] + 1) & (right[level] < sizes[tree_of[level]])
        if not sound.all() or is_split[level].any() or len(np.unique(level)) < len(level):
            break
        is_split[level] = True
        children = left[level] + roots[tree_of[level]]
        level = np.concatenate([children, children + 1])
    raise StorageError(_UNSUPPORTED)
