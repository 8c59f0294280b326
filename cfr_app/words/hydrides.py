"""Sentences about a hydride search, for the page, the command and their downloads."""

from collections.abc import Iterable

import pandas as pd

from screening.model.ensemble import HydrideEnsemble
from screening.model.pressure import MARGIN_GPA
from screening.model.validation import UNSEEN_SYSTEM
from screening.search.formulas import HOST_ATOM_COST
from screening.search.grid import MAX_HOST_ATOMS, MAX_HYDROGEN_ATOMS
from screening.search.rules import Rules


def error_sentence(ensemble: HydrideEnsemble, listed: pd.DataFrame) -> str:
    """The held-out error at the temperatures of a list."""
    typical = listed["mean"].median()
    error = ensemble.validation_.splits[UNSEEN_SYSTEM].rmse_near(typical)
    advice = "" if ensemble.validation_.top else " Train this ensemble again to correct its optimism."
    return (
        f"At these temperatures, near {typical:.0f} K, a prediction for an unseen system is off by about "
        f"{error:.0f} K, so neighbouring ranks are ties.{advice}"
    )


def pressure_sentence(ensemble: HydrideEnsemble) -> str:
    model = ensemble.pressure_model
    source = "the training rows" if model is ensemble.pressure_model_ else "the public hydride tables"
    return (
        f"The lowest pressure is learned from {source}. In unseen systems it is off by {model.error:.0f} GPa "
        f"on average (a constant guess: {model.baseline_error:.0f} GPa), and by "
        f"{model.error_under_pressure:.0f} GPa for compounds that need pressure."
    )


def search_methods(ensemble: HydrideEnsemble, pressures: Iterable[float], rules: Rules) -> str:
    return (
        f"Formulas AaBbHn with a + b ≤ {MAX_HOST_ATOMS} and n ≤ {MAX_HYDROGEN_ATOMS} were searched at "
        f"{', '.join(f'{pressure:g}' for pressure in pressures)} GPa, and chosen by Tc less "
        f"{HOST_ATOM_COST:.0%} for each host atom beyond two. None is offered more than {MARGIN_GPA:g} GPa "
        "below the lowest pressure at which such a compound would be reported, or where nothing as rich in "
        f"hydrogen is. {pressure_sentence(ensemble)} Filters: {rules.in_words()}."
    )
