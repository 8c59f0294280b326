"""The whole-number candidates within a pressure limit, their Pareto front, and the hand-over to DFT."""

from math import ceil

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import background
from cfr_app.ui.display import download, show_figure
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.views.hydride_screening.choices import ChosenCampaign, offer_literature
from cfr_app.views.hydride_screening.filters import choose_rules, formula_limits, show_filters
from cfr_app.views.hydride_screening.tables import show_compounds
from cfr_app.words.hydrides import error_sentence, search_methods
from cfr_core.formulas import subscripted
from cfr_core.prediction.model import LIQUID_NITROGEN_K
from screening.curation.lookup import Status
from screening.curation.public import public_files_present
from screening.curation.rows import MAX_TC_K
from screening.figures.front import pareto_front
from screening.figures.labels import LABELS
from screening.handover.package import dft_package
from screening.search.formulas import SEARCH_PRESSURES, FormulaSearch, search_formulas
from screening.search.grid import element_pairs
from screening.search.rules import Rules
from screening.search.shortlist import ELEMENT_SHARE, Shortlist, shortlist

_ANSWERS = ["reduced_formula", "pressure_gpa", "mean", "low", "high", "probability", "lowest_pressure_gpa"]
_COLUMNS = ["rank", *_ANSWERS, "status", "report", "link", "structure_type"]


def show_shortlist(chosen: ChosenCampaign) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        limit = controls.steps(
            "hydride.limit",
            "Pressure limit (GPa)",
            {pressure: f"{pressure:g}" for pressure in SEARCH_PRESSURES},
            100.0,
            help="Each formula is tried at this pressure and the steps below it.",
            width=320,
        )
        threshold = controls.number(
            "hydride.threshold",
            "Tc to pass (K)",
            0,
            round(MAX_TC_K),
            round(LIQUID_NITROGEN_K),
            help="Each candidate gets its chance of passing this, if it exists.",
            step=10,
            width=140,
        )
        length = controls.select(
            "hydride.rows_shown", "Systems", [10, 20, 50, 200], 20, help="How many to list.", width=100
        )
        rules = choose_rules(formula_limits)
        spread = controls.toggle(
            "hydride.spread", "Varied", True, help="Keeps each element to a quarter of the rows."
        )
    show_filters(rules)
    offer_literature()
    if (saved := _saved_search(chosen)) is None:
        return
    found = _found(chosen, saved, limit, rules)
    top = found.top(length, threshold, spread)
    variety = (
        f" Unless too few were left, no element is in more than {ceil(length * ELEMENT_SHARE)} rows."
        if spread
        else ""
    )
    methods = f"{chosen.methods} {search_methods(found.ensemble, found.pressures, rules)}{variety}"
    _show_candidates(chosen, found, top, threshold, methods)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        download(
            "Hand over to DFT",
            lambda: dft_package(top, f"{error_sentence(found.ensemble, top)}\n{methods}"),
            f"hydrides-{limit:g}GPa-for-DFT.zip",
            type="primary",
            help="This list with pressures and cell contents, and unrelaxed CIF and POSCAR files for the "
            f"{(top['structure_type'] != '').sum()} formulas of a well-known type.",
        )
        systems = {"": "Choose a system"} | {
            f"{row.a} {row.b}": f"{row.a}–{row.b}–H ({subscripted(row.formula)})" for row in top.itertuples()
        }
        system = controls.select(
            "hydride.system",
            "Other formulas of",
            systems,
            help="Every plausible formula of one system.",
            width=260,
        )
    if system:
        with showing_errors():
            _show_system(chosen, found, system.split(), threshold, methods)
    _show_front(chosen, _found(chosen, saved, SEARCH_PRESSURES[-1], rules), top, limit)


def _saved_search(chosen: ChosenCampaign) -> FormulaSearch | None:
    """A campaign from before the whole-number search gets one as a job."""
    if chosen.campaign.formulas:
        return chosen.campaign.formulas
    arguments = {
        "ensemble": chosen.campaign.ensemble,
        "pressures": SEARCH_PRESSURES,
        "pairs": element_pairs(),
    }
    outcome = background("hydride-formulas", search_formulas, arguments, button="Search formulas", auto=True)
    return None if outcome.stale else outcome.value


def _found(chosen: ChosenCampaign, saved: FormulaSearch, limit: float, rules: Rules) -> Shortlist:
    def search() -> tuple:
        found = shortlist(ensemble, limit, rules=rules, saved=saved)
        return found.pressures, found.pool

    ensemble = chosen.campaign.ensemble
    pressures, pool = remembered(search, "hydride pool", chosen.key, limit, rules, is_table=True)
    return Shortlist(ensemble, pressures, rules, pool, chosen.reports)


def _show_list(
    chosen: ChosenCampaign,
    found: Shortlist,
    table: pd.DataFrame,
    threshold: float,
    *texts: str,
    **keywords: str,
) -> None:
    chance = f"Chance ≥ {threshold:g} K (%)"
    on_slide = [chance if name == "probability" else LABELS[name] for name in (*_ANSWERS[:-1], "status")]
    show_compounds(
        table.assign(probability=(100 * table["probability"]).clip(1, 99)),
        _COLUMNS if found.rules.seen_elements else [*_COLUMNS, "support"],
        found.rules,
        *texts,
        labels={"probability": chance},
        footer=chosen.footer(_within(found), found.rules),
        slide_columns=on_slide,
        **keywords,
    )


def _within(found: Shortlist) -> str:
    limit = found.pressures.max()
    return f"at {limit:g} GPa or less" if limit else "at ambient pressure"


def _named(row: pd.Series) -> str:
    return f"{subscripted(row['formula'])} ({row['mean']:.0f} K)"


def _show_candidates(
    chosen: ChosenCampaign, found: Shortlist, top: pd.DataFrame, threshold: float, methods: str
) -> None:
    finding = f"{_named(top.iloc[0])} heads the list {_within(found)}"
    unreported = top[top["status"] != Status.REPORTED]
    if public_files_present() and len(unreported) and unreported.index[0]:
        finding += f"; {_named(unreported.iloc[0])} is the first not in our data"
    _show_list(
        chosen,
        found,
        top,
        threshold,
        "Candidates for DFT",
        f"Each system's best formula, small cells preferred. {error_sentence(found.ensemble, top)}",
        methods,
        finding=finding,
        hint="Low and High bound the 90% interval. From is the lowest pressure at which such a compound "
        f"would be reported, give or take {found.ensemble.pressure_model.error_under_pressure:.0f} GPa.",
    )


def _show_system(
    chosen: ChosenCampaign, found: Shortlist, pair: list[str], threshold: float, methods: str
) -> None:
    inputs = chosen.key, pair, found.pressures, found.rules, threshold, public_files_present()
    formulas = remembered(lambda: found.formulas_of(pair[0], pair[1], threshold), "hydride system", *inputs)
    system = "–".join([*pair, "H"])
    _show_list(
        chosen,
        found,
        formulas,
        threshold,
        f"Formulas of {system}",
        "Each at its best pressure, by Tc less a charge for large cells. The model cannot tell which of "
        "them is stable, so search the whole system.",
        methods,
        finding=f"{_named(formulas.iloc[0])} is the first of {len(formulas)} plausible formulas "
        f"{_within(found)}",
        key="hydride-system",
    )


def _show_front(chosen: ChosenCampaign, whole: Shortlist, top: pd.DataFrame, limit: float) -> None:
    front = whole.front()
    best = front.iloc[front["merit"].argmax()]
    show_figure(
        pareto_front(front, top, chosen.reports, limit),
        "What pressure buys",
        "No candidate beats one on the front in both Tc and pressure. The pressure is the lowest at which it "
        "would be reported, or that of its prediction if higher. Dotted lines are the figure of merit "
        "Tc / √(39² + P²), which is 1 for MgB₂; the dashed one is the shortlist's limit.",
        f"{chosen.methods} {search_methods(whole.ensemble, whole.pressures, whole.rules)}",
        finding=f"{_named(best)} at {best['needed_pressure_gpa']:.0f} GPa gives most for its "
        f"pressure: merit {best['merit']:.1f}",
        footer=chosen.footer("", whole.rules),
    )
