"""Where each piece of the Fit page is computed: at once, or as a job if it would take too long."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from cfr_app.jobs import inputs_key
from cfr_app.locations import EXAMPLES
from cfr_app.report.footer import Footer
from cfr_app.ui.background import background
from cfr_app.ui.memo import remembered
from cfr_core.prediction.predictor import Predictor, model_name
from cfr_core.regressors.spline_cfr import SplineCFR
from cfr_core.regressors.spline_cfr_cv import SplineCFRCV
from cfr_core.storage import load
from cfr_core.studies.cost import expected_seconds
from cfr_core.studies.holdout import HeldOut, Holdout
from cfr_core.studies.verdict import Contest, run_contest

LONGEST_WAIT_SECONDS = 2.0
EXAMPLE = EXAMPLES / "fit.tcresult"
_CAVEAT = "Errors are larger for samples unlike these"
# Quick and safe, for a table too large to choose its settings while the user waits.
_FIRST_LOOK = SplineCFR(depth=2, knots=2, lam=1.0, shrinkage=True)


@dataclass(frozen=True)
class Fit:
    """The model on show, as it was tested."""

    holdout: Holdout
    estimator: Any
    held_out: HeldOut

    @property
    def name(self) -> str:
        return model_name(self.estimator)

    @property
    def key(self) -> str:
        return inputs_key(Holdout.refit, self._arguments)

    @property
    def methods(self) -> str:
        return self.holdout.methods(self.estimator)

    @property
    def footer(self) -> Footer:
        holdout = self.holdout
        test = "repeated cross-validation" if holdout.is_repeated else "a held-out third"
        return [holdout.dataset, f"Scored by {test} ({holdout.protocol.label.lower()})", _CAVEAT]

    @property
    def _arguments(self) -> dict[str, Any]:
        return {"self": self.holdout, "estimator": self.estimator, "held_out": self.held_out}

    def refitted(self, slot: str = "fit-model") -> Predictor | None:
        """The model on all rows; None while a job is fitting it."""
        seconds = expected_seconds(self.estimator, *self.holdout.dataset.features.shape)
        return _computed(slot, Holdout.refit, self._arguments, seconds, "Refit on all rows")


def seconds_to_test(holdout: Holdout, estimator: Any) -> float:
    features = holdout.dataset.features.shape[1]
    return sum(expected_seconds(estimator, len(split.train), features) for split in holdout.splits)


def tested(holdout: Holdout, estimator: Any, slot: str = "fit-test") -> HeldOut | None:
    """None while a job is testing it."""
    arguments = {"self": holdout, "estimator": estimator}
    return _computed(slot, Holdout.test, arguments, seconds_to_test(holdout, estimator), "Fit")


def _computed(
    slot: str, function: Callable[..., Any], arguments: dict[str, Any], seconds: float, button: str
) -> Any:
    if seconds < LONGEST_WAIT_SECONDS:
        return remembered(lambda: function(**arguments), inputs_key(function, arguments), doing="Fitting")
    return from_job(slot, function, arguments, button)


def from_job(slot: str, function: Callable[..., Any], arguments: dict[str, Any], button: str) -> Any:
    outcome = background(
        slot, function, arguments, button=button, auto=True, labels=False, suits=lambda _: False
    )
    return None if outcome.stale else outcome.value


def example_key(holdout: Holdout) -> list[Any]:
    """What identifies a contest on any machine; the descriptors' last digits may differ."""
    dataset = holdout.dataset
    return [dataset.checksum, dataset.recipe, len(dataset), holdout.protocol, holdout.seed, holdout.floor]


@cache
def _example() -> dict[str, Any]:
    return load(EXAMPLE, "result")


def saved_contest(holdout: Holdout) -> Contest | None:
    return _example()["contest"] if _example()["key"] == example_key(holdout) else None


def contest_so_far(holdout: Holdout) -> Contest:
    """The job's result or, before it has any, settings to start from."""
    if contest := from_job("fit-contest", run_contest, {"holdout": holdout}, "Compare the models"):
        return contest
    if expected_seconds(SplineCFRCV(), *holdout.dataset.features.shape) > LONGEST_WAIT_SECONDS / 2:
        return Contest(_FIRST_LOOK, {})
    return Contest(remembered(holdout.choose_settings, "settings", holdout.digest, doing="Fitting"), {})
