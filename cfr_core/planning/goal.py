"""What counts as better: higher, lower, or closer to a number."""

from typing import Literal, TypeAlias

import numpy as np

from cfr_core.checks import require_number
from cfr_core.errors import InputError

Goal: TypeAlias = Literal["max", "min"] | float


def check_goal(goal: Goal) -> None:
    if not isinstance(goal, str):
        require_number("goal", goal, -1e18, 1e18)
    elif goal not in ("max", "min"):
        raise InputError(f"goal is {goal!r}; use 'max', 'min' or a number to hit.")


def merit(values: np.ndarray, goal: Goal) -> np.ndarray:
    """The values on a scale where more is better."""
    if isinstance(goal, str):
        return values if goal == "max" else -values
    return -np.abs(values - goal)


def best_row(values: np.ndarray, below: np.ndarray, goal: Goal) -> int | None:
    """The best result, if there is one. An upper limit proves something only when lower is better."""
    rows = np.flatnonzero(~below | (goal == "min"))
    return int(rows[merit(values[rows], goal).argmax()]) if len(rows) else None
