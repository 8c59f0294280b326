"""One model on one split: the unit of work that a study stores and spreads over workers."""

import time
import warnings
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from cfr_core.errors import InputError
from cfr_core.evaluation.scores import discovery_scores, error_scores
from cfr_core.parallel import thread_budget
from cfr_core.parallel.memory import working_memory
from cfr_core.studies.protocols import Split
from cfr_core.studies.roster import HYBRID_UPPER, ROSTER, fit_and_predict, memory_needed

_DIVERGED_RANGES = 100


def run_trial(
    X: np.ndarray, y: np.ndarray, split: Split, model: str, seed: int, scaled: bool, keep_predictions: bool
) -> list[dict[str, Any]]:
    """A row of scores per output of the model, or one row that says why it failed."""
    try:
        outputs, seconds = _timed_outputs(X, y, split, model, seed, scaled)
    # Third-party models fail in every way there is, and the study must go on.
    except Exception as error:
        reason = (
            str(error) if isinstance(error, InputError) else f"It failed with {type(error).__name__}: {error}"
        )
        return [{"model": model, "failure": reason[:300]}]
    measured = y[split.test]
    scored = slice(None) if split.threshold is None else measured >= split.threshold
    rows = []
    for name, output in ((model, "best"), (HYBRID_UPPER, "upper")):
        if output in outputs:
            predicted = outputs[output]
            row: dict[str, Any] = {"model": name, "failure": "", "seconds": seconds}
            row |= error_scores(measured[scored], predicted[scored])
            if split.threshold is not None:
                row |= discovery_scores(measured, predicted, split.threshold)
            if output == "best" and np.isfinite(outputs.get("margin", np.nan)).all():
                row["coverage"] = float(np.mean((np.abs(measured - predicted) <= outputs["margin"])[scored]))
            rows.append(row | {"predicted": predicted} if keep_predictions else row)
    return rows


def _timed_outputs(
    X: np.ndarray, y: np.ndarray, split: Split, model: str, seed: int, scaled: bool
) -> tuple[dict[str, np.ndarray], float]:
    from sklearn.exceptions import ConvergenceWarning

    needed, allowed = memory_needed(model, len(split.train), X.shape[1]), working_memory()
    if needed > allowed:
        raise InputError(
            f"It would need about {needed / 2**30:.1f} GB of memory, and {allowed / 2**30:.1f} GB may be "
            "used here. Use fewer rows or features."
        )
    estimator = ROSTER[model].build(seed, scaled)
    # One thread, so that neither the numbers nor the times depend on the workers.
    with thread_budget(1), threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the paper's defaults stop early by design
        started = time.thread_time()
        outputs = fit_and_predict(estimator, X[split.train], y[split.train], X[split.test])
        seconds = time.thread_time() - started
    outputs = {name: np.asarray(values, float) for name, values in outputs.items()}
    if (
        not np.median(np.abs(outputs["best"] - y.mean())) < _DIVERGED_RANGES * np.ptp(y)
        or not np.isfinite(outputs["best"]).all()
    ):
        raise InputError(
            "It diverged: its predictions are far outside the target's range. Try scaled features."
        )
    return outputs, seconds
