"""How good a set of predictions is."""

import numpy as np
from numpy.typing import ArrayLike

TOP_K = 100


def rmse(measured: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.sqrt(np.mean(np.subtract(predicted, measured) ** 2)))


def error_scores(measured: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    error, variance = rmse(measured, predicted), measured.var()
    return {
        "rmse": error,
        "mae": float(np.abs(predicted - measured).mean()),
        "r2": float(1 - error**2 / variance) if variance else np.nan,
    }


def discovery_scores(measured: np.ndarray, predicted: np.ndarray, threshold: float) -> dict[str, float]:
    """How well the rows at or above ``threshold`` are picked out of a mixed pool."""
    from sklearn.metrics import average_precision_score

    beyond, called = measured >= threshold, predicted >= threshold
    k = min(TOP_K, int(beyond.sum()))
    # Rows tied at the k-th place share the remaining places, so a constant scores chance.
    kth = np.sort(predicted)[-k]
    hits = beyond[predicted > kth].sum() + (k - np.sum(predicted > kth)) * beyond[predicted == kth].mean()
    return {
        "pool_rmse": rmse(measured, predicted),
        "called": float(np.sum(called & beyond)),
        "beyond": float(beyond.sum()),
        "precision": float(beyond[called].mean()) if called.any() else np.nan,
        "recall": float(called[beyond].mean()),
        "average_precision": float(average_precision_score(beyond, predicted)),
        "k": k,
        "hits": float(hits),
        "enrichment": float(hits / k / beyond.mean()),
        "chance": float(beyond.mean()),
    }
