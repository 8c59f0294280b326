"""One fitted map: its scores, the picture, a selected region, candidates and the grids behind it."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.columns import choose_columns
from cfr_app.ui.data import table_upload
from cfr_app.ui.display import download, show_figure, show_metrics, show_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.views.probability_maps.source import Source, Texts
from cfr_app.words.maps import can_be_judged, map_finding, rule_name, within_family
from cfr_core.descriptors import describe_feature
from cfr_core.figures.qeg_classifiers import calibration_plot
from cfr_core.figures.qeg_features import mixing_loadings
from cfr_core.figures.qeg_maps import binned_counts, class_surfaces, probability_map, slice_label
from cfr_core.formulas import subscripted
from cfr_core.prediction.query import query_columns, typed_formulas
from cfr_core.qeg.candidates import ScoredCandidates, score_candidates
from cfr_core.qeg.classifier import MAX_AXES
from cfr_core.qeg.maps import MapResult, ProbabilityMap
from cfr_core.storage import digest
from cfr_core.tables import to_csv

_CANDIDATES = "qeg-candidates"
_COMPOUNDS = {"all": "All", "held-out": "Held out", "none": "None"}
_MOST_ROWS_AT_FIRST = 3000
_AUC = "The chance that a held-out row above the threshold outscores one below it; 0.5 is no skill."
_SKETCH = "Two or three numbers cannot capture a compound, and new families score lower"
_PROBABILITY = {"probability": st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)}


def show_map(result: MapResult, source: Source, rule: str) -> None:
    fitted, texts = result.map, Texts.of(source, result.methods())
    key = digest(fitted)
    picture = st.container()
    _merits(result, rule)
    with st.container(horizontal=True):
        compounds = "none"
        if result.rows is not None:
            at_first = "held-out" if len(result.rows) > _MOST_ROWS_AT_FIRST else "all"
            tooltip = "The map never saw the held-out rows."
            compounds = controls.segments("qeg.compounds", "Rows drawn", _COMPOUNDS, at_first, help=tooltip)
        typed = _ask_for_formulas(fitted)
    scored = _candidates(fitted, typed, key, texts)
    with picture:
        candidates = pd.concat([found.scores for found in scored]) if scored else None
        figure = probability_map(result, rule=rule, compounds=compounds, candidates=candidates)
        caption = f"The darker the bin, the likelier {fitted.class_names[1]}."
        selectable: dict[str, Any] = {}
        if compounds != "none":
            caption += f" Of the {'held-out ' if compounds == 'held-out' else ''}rows, diamonds reach it."
            selectable = {
                "hint": "Drag a box to list the rows in it.",
                "on_select": "rerun",
                "selection_mode": "box",
            }
        chart = show_figure(
            figure,
            "Probability map",
            f"{caption} {within_family(result) if rule == 'posterior' else ''}".strip(),
            texts.methods,
            finding=map_finding(result, rule),
            footer=[*texts.footer, _SKETCH],
            key=f"map-{key[:8]}",
            **selectable,
        )
        for box in chart.selection.box[-1:] if selectable else ():
            _region(result, box, compounds, texts)
    _details(result, texts)


def _merits(result: MapResult, rule: str) -> None:
    performance, yardsticks = result.performance[rule], result.yardsticks
    if not performance.has_both_classes:
        st.info("The held-out rows are all of one class, so the map cannot be judged. Move the threshold.")
        return
    metrics = {"AUC": (f"{performance.auc:.3f}", _AUC)}
    if yardsticks:
        tooltip = "The AUC of the best rule on one or two elements, which needs no map."
        metrics[f"Rule {rule_name(yardsticks)}"] = f"{yardsticks.rule.auc:.3f}", tooltip
    if yardsticks and yardsticks.within and rule == "posterior":
        tooltip = "The map's AUC within the family that most often reaches the threshold."
        metrics[f"Within one family: {yardsticks.family}"] = f"{yardsticks.within.auc:.3f}", tooltip
    above, below = performance.positives.sum(), performance.negatives.sum()
    show_metrics(metrics, notes=[f"held out: {above:,} above, {below:,} below"])


def _ask_for_formulas(fitted: ProbabilityMap) -> str:
    if fitted.numeric_inputs:
        return ""
    tooltip = "Separate formulas with semicolons, then press Enter."
    return controls.text(
        "qeg.formulas", "Place formulas on the map", placeholder="MgB2; Nb3Sn; K3C60", help=tooltip
    )


def _region(result: MapResult, box: dict, compounds: str, texts: Texts) -> None:
    fitted, panel = result.map, int(box["xref"][1:] or 1) - 1
    rows = result.rows_within(box["x"], box["y"], panel, compounds)
    headings = {"name": "name", "family": "family", "target": f"measured {result.target_label}"}
    table = rows.filter([*headings, "probability", "held_out"]).assign(name=rows["name"].map(subscripted))
    limits = zip(fitted.axes.labels[-2:], (box["x"], box["y"]), strict=False)
    where = [f"{label}: {min(ends):.3g} to {max(ends):.3g}" for label, ends in limits]
    if len(fitted.axes.labels) == MAX_AXES:
        where.insert(0, f"{fitted.axes.labels[0]}: {slice_label(fitted, panel)}")
    reaching = (rows.target >= fitted.threshold).sum()
    show_table(
        table.rename(columns=headings | {"held_out": "held out"}),
        "In the selected region",
        f"{'; '.join(where)}.",
        texts.methods,
        finding=f"{reaching:,} of the {len(rows):,} rows drawn in this region have {fitted.class_names[1]}",
        footer=texts.footer,
        column_config=_PROBABILITY,
    )


def _candidates(fitted: ProbabilityMap, typed: str, key: str, texts: Texts) -> list[ScoredCandidates]:
    scored = []
    if typed.strip():
        with showing_errors():
            scored.append(score_candidates(fitted, typed_formulas(typed)))
            _show_scored(scored[-1], "Your formulas", fitted, texts)
    with showing_errors():
        tooltip = "A table with a formula column, and any numeric columns of the map under the same names."
        table = table_upload(_CANDIDATES, "Score a list of candidates", tooltip, structures=True)
        if table is not None:
            guessed = query_columns(table, fitted.signature.needs_formula, fitted.numeric_inputs)
            columns = choose_columns("qeg.candidates", table, guessed)
            score = partial(score_candidates, fitted, table, columns)
            scored.append(
                remembered(score, "candidates", key, table.key, columns, doing="Scoring", is_table=True)
            )
            _show_scored(scored[-1], "Scored candidates", fitted, texts)
    return scored


def _show_scored(scored: ScoredCandidates, title: str, fitted: ProbabilityMap, texts: Texts) -> None:
    caption = f"The probability of {fitted.class_names[1]}. Trust it only where the support is “supported”."
    best_first = scored.table.loc[scored.scores.probability.sort_values(ascending=False, kind="stable").index]
    likely = (scored.scores.supported & (scored.scores.probability >= 0.5)).sum()
    show_table(
        best_first.drop(columns="supported"),
        title,
        caption,
        texts.methods,
        finding=f"{likely:,} of {len(best_first):,} candidates are supported and likely "
        f"to have {fitted.class_names[1]}",
        footer=[*texts.footer, _SKETCH],
        slide_columns=[best_first.columns[0], "probability", "support", *fitted.axes.labels],
        column_config=_PROBABILITY,
    )
    if len(left_out := scored.left_out):
        line, reason, cell = left_out.iloc[0, :3]
        st.warning(literal(f"{len(left_out):,} left out, first {cell[:60]} (line {line}). {reason}"))
        download("Those left out", lambda: to_csv(left_out), "left-out.csv", key=f"left-out-{title}")


def _details(result: MapResult, texts: Texts) -> None:
    fitted, axes, performance = result.map, result.map.axes, result.performance["posterior"]
    section = controls.tabs(
        "qeg.detail", ["Calibration", "Counts and surfaces", *(["Loadings"] if axes.mixing else [])]
    )
    if section == "Calibration":
        gap = performance.calibration_gap
        show_figure(
            calibration_plot(performance),
            "Calibration",
            "Held-out rows in bands of probability, with 95% intervals. On the dotted line the map is right.",
            texts.methods,
            finding=f"The map's probabilities are off by {100 * gap:.1f} percentage points on average"
            if can_be_judged(performance)
            else map_finding(result),
            footer=texts.footer,
        )
    elif axes.mixing and section == "Loadings":
        leader = axes.columns[np.abs(axes.mixing.influence()[:, 0]).argmax()]
        show_figure(
            mixing_loadings(axes, axes.mixing),
            "Loadings of the mixed axes",
            "The features that move each axis most. Each is first scaled to 1–2.",
            texts.methods,
            finding=f"{describe_feature(leader).label} moves the first axis most, of {len(axes.columns)}",
            footer=texts.footer,
        )
    else:
        _grids(fitted, texts)


def _grids(fitted: ProbabilityMap, texts: Texts) -> None:
    shape, index, where = fitted.classifier.binning_.shape, 0, ""
    if len(shape) == MAX_AXES:
        slices = {index: slice_label(fitted, index) for index in range(shape[0])}
        fullest = int(fitted.classifier.counts_[1].sum(axis=(1, 2)).argmax())
        index = controls.select(
            "qeg.slice", literal(fitted.axes.labels[0]), slices, fullest, help="The slice to show."
        )
        where = f" {fitted.axes.labels[0]}: {slices[index]}."
    counts, surfaces = fitted.classifier.counts_, np.exp(fitted.classifier.log_grids_)
    show_figure(
        binned_counts(fitted, slice_index=index),
        "Binned counts",
        f"The training rows of each class.{where}",
        texts.methods,
        finding=f"{fitted.class_names[1]} occurs in {(counts[1] > 0).sum():,} of the "
        f"{counts.any(axis=0).sum():,} bins that hold data",
        footer=texts.footer,
    )
    show_figure(
        class_surfaces(fitted, slice_index=index),
        "QEG surfaces",
        f"The smoothest distributions with the same moments as the binned counts.{where}",
        texts.methods,
        finding=f"The two classes' distributions overlap by {surfaces.min(axis=0).sum():.0%}",
        footer=texts.footer,
    )
