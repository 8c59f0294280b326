"""The filters of the hydride page. Those on elements and hydrogen hold in every section."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_app.views.hydride_screening.choices import ChosenCampaign
from cfr_core.formulas.symbols import ELEMENT_GROUPS
from screening.search.grid import MAX_HOST_ATOMS, PAPER_ELEMENTS
from screening.search.rules import (
    CREDIBLE,
    HOST_ATOM_LIMITS,
    MAX_RATIOS,
    MIN_PERCENTS,
    SHORTLIST,
    SMALL_FORMULA_ATOMS,
    Rules,
)


def choose_rules(own_limits: Callable[[Rules], Rules]) -> Rules:
    """The shared filters and a section's own, in one popover."""
    with st.popover("Filters", icon=":material/filter_list:", help="Elements and compositions."):
        left, right = st.columns(2)
        with left:
            rules = _choose_elements()
        with right:
            ratio = controls.select(
                "hydride.max_ratio",
                "Most H per host atom",
                {ratio or 0.0: f"{ratio:g}" if ratio else "No limit" for ratio in MAX_RATIOS},
                SHORTLIST.max_ratio,
                help="Per atom of A and B together: 10 in LaH₁₀, 9 in CaTiH₁₈.",
            )
            return own_limits(replace(rules, max_ratio=ratio or None))


def show_filters(rules: Rules) -> None:
    st.caption(f":material/filter_list: Filters: {literal(rules.in_words())}.")


def formula_limits(rules: Rules) -> Rules:
    atoms = controls.select(
        "hydride.host_atoms",
        "Most host atoms",
        [limit or MAX_HOST_ATOMS for limit in HOST_ATOM_LIMITS],
        MAX_HOST_ATOMS,
        help="a + b in AaBbHn. Small cells are far cheaper to search.",
    )
    known_types = controls.toggle(
        "hydride.known_types",
        "Only well-known types",
        help="A₂BH₆, ABH₃, ABH₈ and ABH₁₂, which come with a starting structure.",
    )
    with_metal = controls.toggle(
        "hydride.with_metal",
        "New systems need a metal",
        SHORTLIST.with_metal,
        help="Others, such as N–Cl–H, tend to be molecular insulators, which the data never show.",
    )
    limit = None if atoms == MAX_HOST_ATOMS else atoms
    return replace(rules, max_host_atoms=limit, known_types=known_types, with_metal=with_metal)


def choose_grid(chosen: ChosenCampaign) -> tuple[float, Rules, pd.DataFrame]:
    """A pressure and rules for the paper's grid, and each admitted pair's best point there."""
    screen = chosen.campaign.screen
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        pressure = controls.segments(
            "hydride.pressure",
            "Pressure",
            {pressure: f"{pressure:g} GPa" for pressure in screen.pressures.tolist()},
            200.0,
            help="A pressure at which every pair was screened.",
        )
        rules = choose_rules(_grid_limits)
    show_filters(rules)
    rules.admitted_pairs(screen.pairs, screen.ensemble.support_)
    best = remembered(lambda: screen.best(rules), "hydride best", chosen.key, rules, is_table=True)
    return pressure, rules, best[best["pressure_gpa"] == pressure]


def grid_methods(chosen: ChosenCampaign, rules: Rules) -> str:
    return (
        f"{chosen.methods} Compositions in 1% steps were ranked by the lower 95% confidence limit of the "
        f"models' mean, as in the paper. Filters: {rules.in_words()}."
    )


def _grid_limits(rules: Rules) -> Rules:
    min_percent = controls.select(
        "hydride.min_percent",
        "Least A and B",
        {percent: f"{percent}% each" for percent in MIN_PERCENTS},
        CREDIBLE.min_percent,
        help="Atomic percent of each element besides H. At 1%, the best points are doped binaries.",
    )
    small_integers = controls.toggle(
        "hydride.small_integers",
        "Small whole numbers",
        help=f"At most {SMALL_FORMULA_ATOMS} atoms besides H: Ca₅Ti₅H₉₀ is CaTiH₁₈.",
    )
    return replace(rules, min_percent=min_percent, small_integers=small_integers)


def _choose_elements() -> Rules:
    include = controls.multiselect(
        "hydride.include", "Must hold one of", PAPER_ELEMENTS, help="Leave empty to allow any pair."
    )
    exclude = controls.multiselect("hydride.exclude", "Leave out", PAPER_ELEMENTS, help="No pair with these.")
    for group, symbols in ELEMENT_GROUPS.items():
        if controls.toggle(f"hydride.without.{group}", f"Leave out: {group}", help=", ".join(symbols)):
            exclude = [*exclude, *symbols]
    seen = controls.toggle(
        "hydride.seen_elements",
        "Only trained elements",
        SHORTLIST.seen_elements,
        help="Predictions for other elements rest on resemblance alone.",
    )
    untrained = controls.toggle(
        "hydride.untrained", "Only untrained systems", help="No A–B–H system that the training data hold."
    )
    return Rules(include=tuple(include), exclude=tuple(exclude), seen_elements=seen, untrained_only=untrained)
