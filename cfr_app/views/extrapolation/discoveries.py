"""Would it have found them? Each held-out family's predictions, the failures included."""

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure, show_table
from cfr_app.ui.text import literal
from cfr_app.words.studies import groups_finding, groups_table
from cfr_core.figures.discoveries import group_ranks, group_values
from cfr_core.figures.parity import parity
from cfr_core.studies.discoveries import FEWEST_GROUP_ROWS, RANK_TOLERANCE
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.result import StudyResult


def show_families(result: StudyResult, protocol: SplitKind, footer: list[str]) -> None:
    found = result.discoveries[protocol]
    if found.summary.empty:
        st.info(f"No family has {FEWEST_GROUP_ROWS} held-out rows. See Scores and Predictions.")
        return
    models = {name: result.label(name) for name in found.summary["model"].unique()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = controls.select("study.model", "Model", models, help="Whose predictions to show.", width=260)
        measures = {"value": literal(result.quantity), "rank": "Rank"}
        measure = controls.segments("study.measure", "Compare", measures, help="Medians, or their ranks.")
    summary, footer = found.of_model(model), [*footer, f"Model: {models[model]}"]
    seen = f"from the reports up to {found.year}" if found.year else "with the whole family held out"
    shown = (
        "The share of training rows that each family's median beats"
        if measure == "rank"
        else "Each family's median"
    )
    show_figure(
        group_ranks(summary) if measure == "rank" else group_values(summary, result.quantity, result.unit),
        "Would it have found them?",
        f"{shown}, as measured (grey) and as predicted {seen}. A family is ranked right if "
        f"the two fall within {RANK_TOLERANCE} percentiles of each other among the training rows.",
        result.methods,
        finding=groups_finding(summary),
        footer=footer,
    )
    table = groups_table(result, protocol, model)
    covered = summary["covered"].dropna()
    show_table(
        table,
        "Each family",
        "Values are medians. Covered: inside the 90% interval. Flagged: the model said that it was "
        "outside its data. Order: rank correlation within the family.",
        result.methods,
        finding=f"The 90% intervals cover from {covered.min():.0%} to {covered.max():.0%} of a family"
        if len(covered)
        else groups_finding(summary),
        footer=footer,
        slide_columns=[*table.columns.drop(["Rows", "Known by then"], errors="ignore")[:7]],
        height="content",
    )


def show_family_rows(result: StudyResult, protocol: SplitKind, footer: list[str]) -> None:
    found = result.discoveries[protocol]
    if found.rows is None:
        st.info("Earlier studies keep their scores but not their rows. Run it again to see each prediction.")
        return
    with st.container(horizontal=True):
        models = {name: result.label(name) for name in found.rows.columns[3:]}
        model = controls.select("study.model", "Model", models, help="Whose predictions to plot.", width=260)
        groups = {"": "All"} | {name: name for name in found.rows["group"].value_counts().index[:100] if name}
        group = controls.select("study.family", "Family", groups, help="Which held-out rows.", width=300)
    rows = found.rows_of(model, group)
    if rows.empty:
        st.info(literal(f"{models[model]} has no prediction for these rows."))
        return
    measured, predicted = (f"{rows[name].median():.3g} {result.unit}".strip() for name in ("measured", model))
    show_figure(
        parity(rows["measured"], rows[model], rows["label"], result.quantity, result.unit),
        f"{models[model]}: predicted against measured",
        "Each point is a row that the model never saw. On the dashed line the prediction is exact.",
        result.methods,
        finding=f"{group or 'All held-out rows'}: the median {result.quantity} is {measured}, "
        f"predicted as {predicted}",
        footer=[*footer, f"Model: {models[model]}"],
        key="parity",
    )
