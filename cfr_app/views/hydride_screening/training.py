"""Choosing and curating training data, training an ensemble, and opening a saved one."""

from copy import copy
from dataclasses import astuple

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import Outcome, background, stored_result
from cfr_app.ui.columns import choose_columns
from cfr_app.ui.data import table_upload
from cfr_app.ui.display import download, draw_table, show_figure, show_metrics
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.visitor import visitor_store
from cfr_app.views.hydride_screening.choices import (
    OPENED_SLOT,
    TRAINED_SLOT,
    keep_for_predictions,
    offer_literature,
)
from cfr_core import storage
from cfr_core.formulas import subscripted
from cfr_core.tables import Table, to_csv
from screening.curation.lookup import report_in_words
from screening.curation.own_table import EXAMPLE_TABLE, PRESSURE_UNITS, Columns, check_reports, guess_columns
from screening.curation.public import public_files_present
from screening.curation.rows import EXPERIMENT, HydrideData
from screening.figures.training import data_overview, element_occurrence
from screening.model.ensemble import MAX_MEMBERS, HydrideEnsemble
from screening.model.tuning import PRESET_TRIALS
from screening.search.campaign import run_campaign, screen_campaign
from screening.search.grid import PAPER_PRESSURES
from screening.workflow import NAMED_SOURCES, Source, training_data

_BASES = {"public": "Public hydride tables", "example": "JARVIS example", "none": "Only my table"}
_OPENED_ITEM = "hydride.opened"
_CURATION = (
    "Reports of binary and ternary hydrides were reduced to one per compound and pressure: an experiment "
    "before an Eliashberg, an Allen–Dynes or another calculation, then the highest Tc."
)


def show_training() -> None:
    settings, results = st.columns([1, 2.4], gap="large")
    data = None
    with settings, showing_errors():
        data = _choose_data()
    with settings:
        pressures = controls.multiselect(
            "hydride.pressures",
            "Pressures for the paper's grid (GPa)",
            {float(pressure): str(pressure) for pressure in range(0, 501, 25)},
            PAPER_PRESSURES,
            help="Every pair is screened at these. Empty means 100, 200 and 300.",
        )
        screened = tuple(sorted(pressures)) or PAPER_PRESSURES
        with showing_errors():
            if data:
                _train(*data, screened)
            else:
                _offer(TRAINED_SLOT, stored_result(TRAINED_SLOT))
        with (
            st.expander("Open a saved ensemble", expanded=controls.choice(_OPENED_ITEM, False)),
            showing_errors(),
        ):
            _open_ensemble(screened)
    with results, showing_errors():
        if data:
            _show_data(*data)


def _choose_data() -> tuple[HydrideData, str] | None:
    present = public_files_present()
    base = controls.select(
        "hydride.base",
        "Training data",
        _BASES,
        "public" if present else "example",
        help="The public tables give 1,090 rows. The JARVIS example is small, noisy and works offline.",
    )
    if base == "public" and not present:
        offer_literature()
        return None
    table = table_upload(
        "hydrides",
        "Add your table",
        "Formula, pressure, Tc and, if you have it, the method.",
        check=check_reports,
    )
    download(
        "Template", EXAMPLE_TABLE.read_bytes, "hydrides.csv", type="tertiary", help="The JARVIS example."
    )
    if table is None and base == "none":
        st.info("Add a table of hydrides with formula, pressure and Tc.")
        return None
    columns = _choose_columns(table) if table else Columns()
    sources: list[Source] = [base] if base in NAMED_SOURCES else []
    sources += [(table, columns)] if table else []
    inputs = base, table and (table.name, table.key), astuple(columns)
    return remembered(
        lambda: training_data(sources), "hydride data", *inputs, doing="Curating", is_table=True
    )


def _choose_columns(table: Table) -> Columns:
    guess = remembered(lambda: guess_columns(table), "hydride columns", table.key)
    formula, pressure, tc, method = choose_columns("hydride.columns", table, guess.by_role).values()
    unit = "GPa"
    if pressure and not table.numbers(pressure).unit:
        unit = controls.select(
            f"hydride.unit.{table.layout}", "Pressure unit", PRESSURE_UNITS, help="The table names no unit."
        )
    return Columns(formula, pressure, tc, method, unit)


def _train(data: HydrideData, name: str, pressures: tuple[float, ...]) -> None:
    preset = controls.segments(
        "hydride.preset",
        "Preset",
        {"quick": "Quick", "full": "Full protocol"},
        help="Quick, about a minute on two cores: one feature filter and the usual settings. "
        "Full, about ten: each member gets its own filter and Bayesian tuning, as in the paper.",
    )
    with st.expander("Expert settings"):
        members = controls.number(
            "hydride.members", "Members", 2, MAX_MEMBERS, 30, help="Models in the ensemble."
        )
        physical = controls.toggle(
            "hydride.physical", "Physical features", True, help="Adds 21 features to the paper's 221."
        )
        compare = controls.toggle(
            f"hydride.compare.{preset}",
            "Compare six models",
            preset == "full",
            help="Nested cross-validation of ridge, SVR, tree, forest, gradient boosting and XGBoost.",
        )
        seed = controls.number("hydride.seed", "Seed", 0, 10**9, 0, help="Of the folds and the members.")
    trials = PRESET_TRIALS[preset]
    arguments = {
        "rows": data.rows,
        "data_name": name,
        "ensemble": HydrideEnsemble(members, trials=trials, physical_features=physical, random_state=seed),
        "pressures": pressures,
        "comparison_trials": trials if compare else None,
    }
    _offer(TRAINED_SLOT, background(TRAINED_SLOT, run_campaign, arguments, button="Train and screen"))


def _open_ensemble(pressures: tuple[float, ...]) -> None:
    if upload := controls.new_upload(
        "hydride.file", "Ensemble file", help="Saved here or by tc-explorer screen."
    ):
        ensemble = HydrideEnsemble.load(upload[1])
        visitor_store().put(
            _OPENED_ITEM, {"ensemble": ensemble, "data_name": ensemble.data_name_ or upload[0]}
        )
        controls.choose({_OPENED_ITEM: True})
    if opened := visitor_store().get(_OPENED_ITEM):
        arguments = opened | {"pressures": pressures}
        _offer(OPENED_SLOT, background(OPENED_SLOT, screen_campaign, arguments, button="Screen it"))


def _offer(slot: str, outcome: Outcome) -> None:
    if not outcome.key:
        return
    keep_for_predictions(slot, outcome.value, outcome.key)
    show = {"hydride.ensemble": slot, "hydride.section": "Shortlist"}
    with st.container(horizontal=True):
        st.button("Show its shortlist", key=f"{slot}.show", on_click=controls.choose, args=(show,))
        ensemble = copy(outcome.value.ensemble)
        ensemble.data_name_ = outcome.value.data_name  # an older version's ensemble does not hold it
        download(
            "Save ensemble", lambda: storage.dumps(ensemble, "model"), "hydrides.tcmodel", key=f"{slot}.save"
        )


def _show_data(data: HydrideData, name: str) -> None:
    rows = data.rows
    ternary, measured = rows["system"].str.contains("-"), (rows["method"] == EXPERIMENT).sum()
    show_metrics(
        {
            "Rows": (f"{len(rows):,}", "One per compound and pressure."),
            "Ternary rows": (f"{ternary.sum():,}", "The rest are binary."),
            "Element pairs": (f"{rows['system'][ternary].nunique():,}", "Of the 3,916 that are screened."),
            "Measured": (f"{measured:,}", "The rest are calculated."),
        }
    )
    _list_rows("Curated rows", rows, "hydrides-curated.csv")
    _list_rows("Reports left out, with reasons", data.left_out, "hydrides-left-out.csv")
    footer = [f"Data: {name}, {len(rows):,} rows", f"{len(rows) - measured:,} of them are calculated"]
    best, counts = rows.iloc[rows["tc_k"].argmax()], rows["system"].str.split("-").explode().value_counts()
    report = report_in_words(best["tc_k"], best["pressure_gpa"], best["method"])
    show_figure(
        data_overview(rows),
        "Reported Tc",
        "Each point is one compound at one pressure.",
        _CURATION,
        finding=f"The highest reported Tc is that of {subscripted(best['formula'])}: {report}",
        footer=footer,
    )
    show_figure(
        element_occurrence(rows),
        "Elements in the data",
        "Rows that hold each element besides H.",
        _CURATION,
        finding=f"The data hold {len(counts)} elements; {counts.index[0]} is in "
        f"{counts.iloc[0] / len(rows):.0%} of the rows",
        footer=footer,
    )


def _list_rows(title: str, rows: pd.DataFrame, file_name: str) -> None:
    with st.expander(f"{title} ({len(rows):,})"):
        draw_table(rows)
        download("CSV", lambda: to_csv(rows), file_name, key=file_name, type="tertiary")
