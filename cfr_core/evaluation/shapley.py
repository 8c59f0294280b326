"""What each group of features adds to one prediction of any model."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

_MOST_VALUES = 2_000_000


def sampled_shapley(
    predict: Callable[[np.ndarray], np.ndarray], row: np.ndarray, background: np.ndarray, names: Sequence[str]
) -> tuple[float, pd.Series]:
    """The background's mean prediction, and Shapley values that add up to the row's own.

    Features that share one of the ``names`` change together, and get one value.
    """
    group_of, groups = pd.factorize(np.array(names, object))
    count, rng = len(groups), np.random.default_rng(0)
    starts = background[: max(2, _MOST_VALUES // (count * len(row)))]
    ranks = np.array([rng.permutation(count) for _ in starts])
    # Each path turns a background row into this one, a group at a time, forwards and backwards.
    starts, ranks = np.vstack([starts, starts]), np.vstack([ranks, count - 1 - ranks])
    paths = np.where(ranks[:, None, group_of] < np.arange(count + 1)[:, None], row, starts[:, None, :])
    along = predict(paths.reshape(-1, len(row))).reshape(len(starts), -1)
    shares = np.take_along_axis(np.diff(along), ranks, axis=1).mean(axis=0)
    return float(along[:, 0].mean()), pd.Series(shares, list(groups))
