"""Checks of the settings that a user gives to the estimators."""

from collections.abc import Collection
from numbers import Integral

from cfr_core.errors import InputError


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}; use {' or '.join(map(repr, choices))}.")


def require_whole(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} is {value!r}; use a whole number from {low:,} to {high:,}.")
