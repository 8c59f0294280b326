"""The settings of a study."""

from typing import Any

import streamlit as st

from cfr_app.ui import controls
from cfr_core.datasets import Dataset
from cfr_core.datasets.years import year_column
from cfr_core.studies.discoveries import other_columns
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.roster import LABELS, ROSTER
from cfr_core.studies.settings import MAX_RUNS, PRESETS, StudySettings

_PRESET_LABELS = {
    "quick": "Quick",
    "discoveries": "Would it have found them?",
    "thorough": "All models, 10 runs",
    "paper": "The paper's 100 runs",
}


def choose_settings(dataset: Dataset) -> StudySettings:
    preset = controls.segments(
        "study.preset",
        "Study",
        _PRESET_LABELS,
        help="Quick takes seconds. Holding out families takes minutes on the literature, and the paper's "
        "set-up, with unscaled features, takes hours on the UCI data.",
        label_visibility="collapsed",
    )
    usual, key, columns = PRESETS[preset], f"study.{preset}", list(other_columns(dataset))
    lacking = {
        SplitKind.SYSTEM: dataset.systems is None,
        SplitKind.FAMILY: dataset.systems is None and not columns,
        SplitKind.YEAR: not year_column(columns),
    }
    offered = {protocol: protocol.label for protocol in SplitKind if not lacking.get(protocol)}
    with st.expander("Models, tests and runs"):
        models = controls.multiselect(
            f"{key}.models",
            "Models",
            {name: LABELS[name] for name in ROSTER},
            usual.models,
            help="The hybrid is scored twice: its best and its upper estimate.",
        )
        protocols = controls.multiselect(
            f"{key}.protocols",
            "Tests",
            offered,
            [protocol for protocol in usual.protocols if protocol in offered],
            help="\n\n".join(f"**{protocol.label}** {protocol.meaning}." for protocol in offered),
        )
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            chosen = _choose_splits(key, usual, protocols, columns)
            low = controls.toggle(
                f"{key}.low", "Seek low targets", help="Look for the lowest values instead of the highest."
            )
            scaled = controls.toggle(
                f"{key}.scaled",
                "Scale features",
                usual.scaled,
                help="For the models that need it. The paper does not.",
            )
    return StudySettings(
        tuple(models), tuple(protocols), low=low, scaled=scaled, as_in_paper=usual.as_in_paper, **chosen
    )


def _choose_splits(
    key: str, usual: StudySettings, protocols: list[SplitKind], columns: list[str]
) -> dict[str, Any]:
    """Only the settings that the chosen tests use."""
    chosen: dict[str, Any] = {}
    if not all(protocol.is_discovery for protocol in protocols):
        tooltip = "Splits per test, each with its own seed."
        chosen["runs"] = controls.number(f"{key}.runs", "Runs", 1, MAX_RUNS, usual.runs, help=tooltip)
    if SplitKind.DOMAIN in protocols:
        tooltip = "The share of rows that count as known territory."
        chosen["cut"] = controls.slider(f"{key}.cut", "Cut (%)", 50, 98, 90, help=tooltip) / 100
    if any(protocol.is_discovery for protocol in protocols):
        tooltip = "Automatic takes a column named family, group or batch, or else the chemical family."
        groups = {"": "Automatic"} | {name: name for name in columns}
        chosen["group"] = controls.select(f"{key}.group", "Group by", groups, help=tooltip) or None
    if SplitKind.YEAR in protocols:
        tooltip = "By default, the year by which three quarters of the rows were known."
        chosen["year"] = controls.number(
            f"{key}.year", "Train up to", 1800, 2099, None, help=tooltip, placeholder="Automatic"
        )
    tooltip = "The same seed gives the same splits."
    return chosen | {"seed": controls.number(f"{key}.seed", "First seed", 0, 10**6, 0, help=tooltip)}
