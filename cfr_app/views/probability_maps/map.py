"""One fitted map: its scores, the picture, a selected region, candidates and the grids behind it."""

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.data import table_upload
from cfr_app.ui.display import download, show_figure, show_metrics, show_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_core.figures.qeg_classifiers import calibration_plot
from cfr_core.figures.qeg_features import mixing_loadings
from cfr_core.figures.qeg_maps import binned_counts, class_surfaces, probability_map, slice_label
from cfr_core.formulas import subscripted
from cfr_core.prediction.query import typed_formulas
from cfr_core.qeg.candidates import ScoredCandidates, score_candidates
from cfr_core.qeg.classifier import MAX_AXES
from cfr_core.qeg.maps import MapResult, ProbabilityMap
from cfr_core.storage import digest
from cfr_core.tables import to_csv

_CANDIDATES = "qeg-candidates"
_RULES = {"posterior": "Probability", "difference": "Paper's score"}
_COMPOUNDS = {"all": "All", "held-out": "Held out", "none": "None"}
_MERITS = {
    "AUC": "The chance that a row above the threshold outscores one below it; 0.5 is no skill.",
    "J max": "The best true positive rate minus false positive rate, over all cut-offs.",
    "F1 max": "The best balance of precision and recall, over all cut-offs.",
}
_PROBABILITY = {"probability": st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)}


def show_map(result: MapResult, data_methods: str) -> None:
    fitted, methods = result.map, f"{data_methods} {result.methods()}"
    key = digest(fitted)
    options, picture = st.container(horizontal=True), st.container()
    with options:
        tooltip = "The paper's score is the difference of the two weighted surfaces. It is not a probability."
        rule = controls.segments("qeg.rule", "Colour", _RULES, help=tooltip)
        compounds = "none"
        if result.rows is not None:
            compounds = controls.segments(
                "qeg.compounds", "Rows drawn", _COMPOUNDS, help="The map never saw the held-out rows."
            )
        typed = _ask_for_formulas(fitted)
    _merits(result, rule)
    scored = _candidates(fitted, typed, key, methods)
    with picture:
        candidates = pd.concat([found.scores for found in scored]) if scored else None
        figure = probability_map(result, rule=rule, compounds=compounds, candidates=candidates)
        caption = f"Where {fitted.class_names[1]} is likely. Grey bins hold no training data."
        if result.rows is None:
            show_figure(figure, "Probability map", caption, methods)
        else:
            caption += " Drag a box to list what is inside."
            chart = show_figure(
                figure,
                "Probability map",
                caption,
                methods,
                key=f"map-{key[:8]}",
                on_select="rerun",
                selection_mode="box",
            )
            for box in chart.selection.box[-1:]:
                _region(result, box, methods)
    _details(result, methods)


def _merits(result: MapResult, rule: str) -> None:
    performance = result.performance[rule]
    if not performance.has_both_classes:
        st.info("The held-out rows are all of one class, so the map cannot be judged. Move the threshold.")
        return
    values, above, below = performance.merits(), performance.positives.sum(), performance.negatives.sum()
    metrics = {name: (f"{values[name]:.3f}", meaning) for name, meaning in _MERITS.items()}
    tooltip = "The scores are for these rows, which neither the axes nor the grids saw."
    show_metrics(metrics | {"Held out: above / below": (f"{above:,} / {below:,}", tooltip)})


def _ask_for_formulas(fitted: ProbabilityMap) -> str:
    if fitted.numeric_inputs:
        return ""
    tooltip = "Separate formulas with semicolons, then press Enter."
    return controls.text(
        "qeg.formulas", "Place formulas on the map", placeholder="MgB2; Nb3Sn; K3C60", help=tooltip
    )


def _region(result: MapResult, box: dict, methods: str) -> None:
    rows = result.rows_within(box["x"], box["y"], int(box["xref"][1:] or 1) - 1)
    table = rows[["name", "target", "probability", "held_out"]].assign(name=rows["name"].map(subscripted))
    reaching = (rows.target >= result.map.threshold).sum()
    caption = f"{len(rows):,} rows, {reaching:,} of them with {result.map.class_names[1]}."
    table.columns = ["name", f"measured {result.target_label}", "probability", "held out"]
    show_table(table, "In the selected region", caption, methods, column_config=_PROBABILITY)


def _candidates(fitted: ProbabilityMap, typed: str, key: str, methods: str) -> list[ScoredCandidates]:
    scored = []
    if typed.strip():
        with showing_errors():
            scored.append(score_candidates(fitted, typed_formulas(typed)))
            _show_scored(scored[-1], "Your formulas", fitted, methods)
    with showing_errors():
        tooltip = "A table with a formula column, and any numeric columns of the map under the same names."
        table = table_upload(_CANDIDATES, "Score a list of candidates", tooltip)
        if table is not None:
            inputs = key, table.checksum, table.sheet, table.decimal
            scored.append(
                remembered(lambda: score_candidates(fitted, table), "candidates", *inputs, doing="Scoring")
            )
            _show_scored(scored[-1], "Scored candidates", fitted, methods)
    return scored


def _show_scored(scored: ScoredCandidates, title: str, fitted: ProbabilityMap, methods: str) -> None:
    caption = f"The probability of {fitted.class_names[1]}. Trust it only where the support is “supported”."
    best_first = scored.table.loc[scored.scores.probability.sort_values(ascending=False, kind="stable").index]
    show_table(best_first, title, caption, methods, column_config=_PROBABILITY)
    if len(left_out := scored.left_out):
        line, reason, cell = left_out.iloc[0, :3]
        st.warning(literal(f"{len(left_out):,} left out, first {cell[:60]} (line {line}). {reason}"))
        download("Those left out", lambda: to_csv(left_out), "left-out.csv", key=f"left-out-{title}")


def _details(result: MapResult, methods: str) -> None:
    fitted, axes = result.map, result.map.axes
    section = controls.tabs(
        "qeg.detail", ["Counts and surfaces", "Calibration", *(["Loadings"] if axes.mixing else [])]
    )
    if section == "Calibration":
        caption = (
            "Held-out rows in bands of probability, with 95% intervals. On the dotted line the map is right."
        )
        show_figure(calibration_plot(result.performance["posterior"]), "Calibration", caption, methods)
    elif axes.mixing and section == "Loadings":
        caption = (
            f"The features that move each axis most, of {len(axes.columns)}. Each is first scaled to 1–2."
        )
        show_figure(mixing_loadings(axes, axes.mixing), "Loadings of the mixed axes", caption, methods)
    else:
        _grids(fitted, methods)


def _grids(fitted: ProbabilityMap, methods: str) -> None:
    shape, index, where = fitted.classifier.binning_.shape, 0, ""
    if len(shape) == MAX_AXES:
        slices = {index: slice_label(fitted, index) for index in range(shape[0])}
        fullest = int(fitted.classifier.counts_[1].sum(axis=(1, 2)).argmax())
        index = controls.select(
            "qeg.slice", literal(fitted.axes.labels[0]), slices, fullest, help="The slice to show."
        )
        where = f" {fitted.axes.labels[0]}: {slices[index]}."
    caption = f"The training rows of each class.{where}"
    show_figure(binned_counts(fitted, slice_index=index), "Binned counts", caption, methods)
    caption = f"The smoothest distributions with the same moments as those counts.{where}"
    show_figure(class_surfaces(fitted, slice_index=index), "QEG surfaces", caption, methods)
