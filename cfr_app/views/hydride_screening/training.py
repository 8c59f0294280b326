"""Choosing and curating training data, training an ensemble, and opening a saved one."""

from dataclasses import astuple

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import Outcome, background
from cfr_app.ui.data import table_upload
from cfr_app.ui.display import download, draw_table, show_figure, show_metrics
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.visitor import visitor_store
from cfr_app.views.hydride_screening.choices import OPENED_SLOT, ROWS_ITEM, TRAINED_SLOT, keep_for_predictions
from cfr_core import storage
from cfr_core.tables import Table, to_csv
from screening.curation.own_table import (
    EXAMPLE_TABLE,
    PRESSURE_UNITS,
    Columns,
    example_reports,
    guess_columns,
    read_reports,
)
from screening.curation.public import download_public_reports, public_files_present
from screening.curation.rows import HydrideData, curate
from screening.figures.training import data_overview, element_occurrence
from screening.model.ensemble import MAX_MEMBERS, HydrideEnsemble
from screening.model.tuning import PRESET_TRIALS
from screening.search.campaign import run_campaign, screen_campaign
from screening.search.grid import PAPER_PRESSURES

_BASES = {"public": "Public hydride tables", "example": "JARVIS example", "none": "Only my table"}
_READERS = {"public": download_public_reports, "example": example_reports}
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
            "Pressures to screen (GPa)",
            {float(pressure): str(pressure) for pressure in range(0, 501, 25)},
            PAPER_PRESSURES,
            help="Every pair is screened at these. Empty means 100, 200 and 300.",
        )
        screened = tuple(sorted(pressures)) or PAPER_PRESSURES
        with showing_errors():
            if data:
                _train(*data, screened)
        with (
            st.expander("Open a saved ensemble", expanded=controls.choice(_OPENED_ITEM, False)),
            showing_errors(),
        ):
            _open_ensemble(screened)
    with results, showing_errors():
        if data:
            _show_data(data[0])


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
        if st.button(
            "Download the four tables", icon=":material/cloud_download:", help="0.3 MB from GitHub."
        ):
            with st.spinner("Downloading…", show_time=True):
                download_public_reports()
            st.rerun()
        return None
    table = table_upload(
        "hydrides", "Add your table", "Formula, pressure, Tc and, if you have it, the method."
    )
    download(
        "Template", EXAMPLE_TABLE.read_bytes, "hydrides.csv", type="tertiary", help="The JARVIS example."
    )
    if table is None and base == "none":
        st.info("Add a table of hydrides with formula, pressure and Tc.")
        return None
    columns = _choose_columns(table) if table else Columns()

    def merge() -> HydrideData:
        own = [read_reports(table, columns)] if table else []
        return curate(*own, *([_READERS[base]()] if base in _READERS else []))

    file = table and (table.name, table.checksum, table.sheet, table.decimal)
    names = {"public": ["the public hydride tables"], "example": ["the JARVIS example"], "none": []}[base]
    data = remembered(merge, "hydride data", base, file, astuple(columns), doing="Curating", is_table=True)
    return data, " and ".join(names + ([table.name] if table else []))


def _choose_columns(table: Table) -> Columns:
    key = f"hydride.{table.checksum[:12]}{table.sheet or ''}"
    guess = remembered(lambda: guess_columns(table), "hydride columns", key)
    options = {"": "None"} | {name: name for name in table.cells.columns}
    roles = {
        "Formula": (guess.formula, "Such as LaH10 or Li2MgH16."),
        "Pressure": (guess.pressure, "Converted to GPa."),
        "Tc": (guess.tc, "Converted to K."),
        "Method": (guess.method, "Experiment, Eliashberg or Allen-Dynes; anything else ranks last."),
    }
    formula, pressure, tc, method = (
        controls.select(f"{key}.{role}", f"{role} column", options, guessed, help=tooltip) or None
        for role, (guessed, tooltip) in roles.items()
    )
    unit = "GPa"
    if pressure and not table.numbers(pressure).unit:
        unit = controls.select(
            f"{key}.unit", "Pressure unit", PRESSURE_UNITS, help="The table names no unit."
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
    outcome = background(TRAINED_SLOT, run_campaign, arguments, button="Train and screen")
    if outcome.key and not outcome.stale and controls.choice(ROWS_ITEM) != outcome.key:
        visitor_store().put(ROWS_ITEM, data.rows)
        controls.choose({ROWS_ITEM: outcome.key})
    _offer(TRAINED_SLOT, outcome)


def _open_ensemble(pressures: tuple[float, ...]) -> None:
    if upload := controls.new_upload(
        "hydride.file", "Ensemble file", help="Saved here or by tc-explorer screen."
    ):
        visitor_store().put(
            _OPENED_ITEM, {"ensemble": HydrideEnsemble.load(upload[1]), "data_name": upload[0]}
        )
        controls.choose({_OPENED_ITEM: True})
    if opened := visitor_store().get(_OPENED_ITEM):
        arguments = opened | {"pressures": pressures}
        _offer(OPENED_SLOT, background(OPENED_SLOT, screen_campaign, arguments, button="Screen it"))


def _offer(slot: str, outcome: Outcome) -> None:
    if not outcome.key:
        return
    keep_for_predictions(slot, outcome.value, outcome.key)
    show = {"hydride.ensemble": slot, "hydride.section": "Pairs and triangles"}
    with st.container(horizontal=True):
        st.button("Show the screen", key=f"{slot}.show", on_click=controls.choose, args=(show,))
        ensemble = outcome.value.ensemble
        download(
            "Save ensemble", lambda: storage.dumps(ensemble, "model"), "hydrides.tcmodel", key=f"{slot}.save"
        )


def _show_data(data: HydrideData) -> None:
    rows = data.rows
    ternary = rows["system"].str.contains("-")
    show_metrics(
        {
            "Rows": (f"{len(rows):,}", "One per compound and pressure."),
            "Ternary rows": (f"{ternary.sum():,}", "The rest are binary."),
            "Element pairs": (f"{rows['system'][ternary].nunique():,}", "Of the 3,916 that are screened."),
            "Experiments": (f"{(rows['method'] == 'experiment').sum():,}", "The rest are calculations."),
        }
    )
    _list_rows("Curated rows", rows, "hydrides-curated.csv")
    _list_rows("Reports left out, with reasons", data.left_out, "hydrides-left-out.csv")
    show_figure(data_overview(rows), "Reported Tc", "Each point is one compound at one pressure.", _CURATION)
    show_figure(
        element_occurrence(rows), "Elements in the data", "Rows that hold each element besides H.", _CURATION
    )


def _list_rows(title: str, rows: pd.DataFrame, file_name: str) -> None:
    with st.expander(f"{title} ({len(rows):,})"):
        draw_table(rows)
        download("CSV", lambda: to_csv(rows), file_name, key=file_name, type="tertiary")
