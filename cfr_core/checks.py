"""Checks of the settings that a user gives to the estimators."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from cfr_core.errors import InputError


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}; use {' or '.join(map(repr, choices))}.")


def require_number(name: str, value: Any, low: float, high: float, *, whole: bool = False) -> None:
    if not isinstance(value, Integral if whole else Real) or not low <= float(value) <= high:
        kind = "whole number" if whole else "number"
        raise InputError(f"{name} is {value!r}; it must be a {kind} from {low:,.10g} to {high:,.10g}.")


def require_whole(name: str, value: object, low: int, high: int) -> None:
    require_number(name, value, low, high, whole=True)
