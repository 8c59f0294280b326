"""One model on one split: the unit of work that a study stores and spreads over workers."""

import time
import warnings
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from cfr_core.errors import InputError
from cfr_core.evaluation.scores import discovery_scores, error_scores, rmse
from cfr_core.parallel import thread_budget
from cfr_core.parallel.memory import working_memory
from cfr_core.studies.protocols import Split
from cfr_core.studies.roster import HYBRID_UPPER, OTHER_LIBRARIES, ROSTER, fit_and_predict, memory_needed

_DIVERGED_RANGES = 100
# Other libraries' defaults hold absolute thresholds, so their models see the target at the spread of Tc in K.
_TARGET_SPREAD = 32.0
_TINY_FEATURE = 1e-3


def run_trial(
    X: Any,
    y: np.ndarray,
    split: Split,
    model: str,
    seed: int,
    scaled: bool,
    keep_predictions: bool,
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> list[dict[str, Any]]:
    """A row of scores per output of the model, or one row that says why it failed.

    Predictions are held within ``limits``, the values that the target can take.
    """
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
    details = {"flagged": outputs["flagged"] > 0} if "flagged" in outputs else {}
    if "low" in outputs:
        details["covered"] = (outputs["low"] <= measured) & (measured <= outputs["high"])
    shared = {"failure": "", "seconds": seconds, "rows": len(measured[scored])}
    shared["mean_rmse"] = rmse(measured[scored], y[split.train].mean())
    rows = []
    for name, output, more in ((model, "best", details), (HYBRID_UPPER, "upper", {})):
        if output in outputs:
            predicted = np.clip(outputs[output], *limits)
            row: dict[str, Any] = {
                "model": name,
                **shared,
                **error_scores(measured[scored], predicted[scored]),
            }
            if split.threshold is not None:
                row |= discovery_scores(measured, predicted, split.threshold)
            if "covered" in more:
                row["coverage"] = float(more["covered"][scored].mean())
            rows.append(row | {"outputs": {"predicted": predicted, **more}} if keep_predictions else row)
    return rows


def _plain_unit(spread: np.ndarray | float, usual: float) -> np.ndarray:
    """The power of two that brings a spread near ``usual``; dividing by it loses no digit."""
    return 2.0 ** np.round(np.log2(np.where(spread > 0, spread, usual) / usual))


def _timed_outputs(
    X: Any, y: np.ndarray, split: Split, model: str, seed: int, scaled: bool
) -> tuple[dict[str, np.ndarray], float]:
    from sklearn.exceptions import ConvergenceWarning

    needed, allowed = memory_needed(model, len(split.train), X.shape[1]), working_memory()
    if needed > allowed:
        raise InputError(
            f"It would need about {needed / 2**30:.1f} GB of memory, and {allowed / 2**30:.1f} GB may be "
            "used here. Use fewer rows or features."
        )
    estimator = ROSTER[model].build(seed, scaled)
    unit = 1.0
    if model in OTHER_LIBRARIES:
        unit, spreads = (
            float(_plain_unit(y[split.train].std(), _TARGET_SPREAD)),
            np.ptp(X[split.train], axis=0),
        )
        X = X / np.where(spreads < _TINY_FEATURE, _plain_unit(spreads, 1), 1)
    known, new = X.take(split.train, axis=0), X.take(split.test, axis=0)
    # One thread, so that neither the numbers nor the times depend on the workers.
    with thread_budget(1), threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the paper's defaults stop early by design
        started = time.thread_time()
        outputs = fit_and_predict(estimator, known, y[split.train] / unit, new)
        seconds = time.thread_time() - started
    outputs = {name: unit * np.asarray(values, float) for name, values in outputs.items()}
    if (
        not np.median(np.abs(outputs["best"] - y.mean())) < _DIVERGED_RANGES * np.ptp(y)
        or not np.isfinite(outputs["best"]).all()
    ):
        raise InputError(
            "It diverged: its predictions are far outside the target's range. Try scaled features."
        )
    return outputs, seconds
