"""A study's tables and figures."""

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import download, show_figure, show_table
from cfr_app.ui.text import literal
from cfr_app.views.extrapolation.setup import own_studies, saved_studies
from cfr_core.evaluation.ranks import rank_test
from cfr_core.figures.parity import binned_parity, parity
from cfr_core.figures.study import (
    SCORES,
    critical_difference_diagram,
    forward_curves,
    kappa_heatmap,
    posthoc_heatmap,
    score_boxes,
)
from cfr_core.formulas import subscripted
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.result import TOP_ROWS, StudyResult, errors_across, top_rows
from cfr_core.tables import to_csv


def show_study(result: StudyResult, is_example: bool) -> None:
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        section = controls.tabs(
            "study.section", ["Scores", "Significance", "Predictions", "Run times", "Across data sets"]
        )
        tests = {protocol: protocol.label for protocol in result.protocols}
        protocol = SplitKind(
            controls.select(
                "study.test",
                "Test",
                tests,
                help="Which way of holding rows out to show.",
                width=220,
                label_visibility="collapsed",
            )
        )
    with top:
        st.info(literal(result.headline(protocol)), icon=":material/trophy:")
        origin = "Saved example" if is_example else "Your study"
        st.caption(literal(f"{origin}: {result.data_name}, {result.extent}. This test {protocol.meaning}."))
    if section == "Scores":
        _scores(result, protocol, is_example)
    elif section == "Significance":
        _significance(result, protocol)
    elif section == "Predictions":
        _predictions(result, protocol)
    elif section == "Run times":
        show_figure(
            score_boxes(result, protocol, "seconds"),
            "Run times",
            "One split on one core, fitting and predicting.",
            result.methods,
        )
    else:
        _across_data_sets(protocol)
    if len(failures := result.failures()):
        show_table(failures, "Models that failed", "The study went on without these runs.", result.methods)
    download("Scores of every run", lambda: to_csv(result.scores), "study-scores.csv")


def _whole(table: pd.DataFrame) -> dict[str, str]:
    return {"height": "content" if len(table) <= TOP_ROWS + 1 else "auto"}


def _scores(result: StudyResult, protocol: SplitKind, is_example: bool) -> None:
    picture = (
        forward_curves
        if protocol == SplitKind.FORWARD
        else lambda result, score: score_boxes(result, protocol, score)
    )
    if protocol.has_cut:
        left, right = st.columns(2)
        with left:
            caption = (
                "The paper's score. It rewards aiming high, as the constant and "
                "the other optimists (orange) show."
            )
            show_figure(picture(result, "rmse"), "Error beyond the cut", caption, result.methods)
        with right:
            caption = (
                "In a pool of held-out rows from both sides of the cut, optimism "
                "alone gains nothing. 1 is perfect."
            )
            show_figure(
                picture(result, "average_precision"),
                "Finding the rows beyond the cut",
                caption,
                result.methods,
            )
        table = result.discovery_table(protocol)
        caption = (
            "Precision, recall and calls count predictions that pass the cut. "
            "Enrichment is the top hits over chance."
        )
        show_table(table, "Mixed-pool scores", caption, result.methods, **_whole(table))
    else:
        show_figure(
            picture(result, "rmse"),
            "Error on held-out rows",
            "Each box spans the runs; orange models aim high on purpose.",
            result.methods,
        )
    table = result.error_table(with_paper=is_example)
    caption = f"Median RMSE ± SD over the runs{f', in {result.unit}' if result.unit else ''}."
    show_table(
        table,
        "Errors by test",
        f"{caption} The paper's are for 100 runs with unscaled features." if is_example else caption,
        result.methods,
        **_whole(table),
    )
    coverage = {test.label: result.medians(test, "coverage").get("hybrid") for test in result.protocols}
    if covered := {test: 100 * share for test, share in coverage.items() if share is not None}:
        show_table(
            pd.Series(covered).rename_axis("Test").reset_index(name="Rows covered (%)"),
            "Coverage of the hybrid's 90% intervals",
            "The promise holds for rows like those it trained on. Beyond the cut it does not.",
            result.methods,
        )


def _significance(result: StudyResult, protocol: SplitKind) -> None:
    offered = ["average_precision", "rmse", "pool_rmse"] if protocol.has_cut else ["rmse"]
    score = controls.segments(
        "study.score",
        "Rank by",
        {name: SCORES[name] for name in offered},
        help="The score that is ranked within each run.",
    )
    runs = result.by_run(protocol, score).rename(columns=result.label)
    losses = -runs if score == "average_precision" else runs
    test = rank_test(losses)
    if test is None:
        st.info("A significance test needs at least two models and two runs.")
        return
    show_figure(
        critical_difference_diagram(test),
        "Critical difference",
        f"Friedman's test gives χ² = {test.statistic:.1f}, p = {test.p_value:.2g}. A bar joins models within "
        f"{test.critical_difference:.2f} ranks, which Nemenyi's test cannot tell apart at 5%.",
        result.methods,
    )
    left, right = st.columns([3, 2])
    with left:
        show_figure(
            posthoc_heatmap(test),
            "Pairwise differences",
            "Nemenyi's p-values; blue pairs differ.",
            result.methods,
        )
    with right:
        gaps = losses.sub(losses[test.mean_ranks.index[0]], axis="index")[test.mean_ranks.index[1:]]
        effects = pd.DataFrame(
            {"Median gap": gaps.median(), "Runs lost (%)": 100 * (gaps > 0).mean()}
        ).reset_index(names="Model")
        caption = (
            f"Each model against {test.mean_ranks.index[0]}. Runs share rows, "
            "so trust these over the p-values."
        )
        show_table(effects, "Size of the differences", caption, result.methods, **_whole(effects))


def _predictions(result: StudyResult, protocol: SplitKind) -> None:
    run = result.first_runs.get(str(protocol))
    if run is None:
        st.info("Forward validation has many cuts. Run the out-of-domain test to see the predictions at one.")
        return
    model = controls.select(
        "study.model",
        "Model",
        {name: result.label(name) for name in run.binned},
        help="Whose predictions to plot.",
        width=260,
    )
    axes = result.quantity, result.unit, run.threshold
    left, right = st.columns(2)
    with left:
        rows = run.rows
        figure = (
            binned_parity(run.binned[model], *axes)
            if rows is None
            else parity(rows["measured"], rows[model], rows["label"], *axes)
        )
        caption = "The first run's held-out rows."
        if protocol.has_cut:
            caption += " The model saw none beyond the cut."
        show_figure(
            figure,
            f"{result.label(model)}: predicted against measured",
            caption,
            result.methods,
            key="parity",
        )
    with right:
        among = "rows beyond the cut" if protocol.has_cut else "held-out rows"
        show_table(
            result.named(run.top),
            f"Each model's top {TOP_ROWS}",
            f"Among the first run's {among}.",
            result.methods,
            height=430,
        )
    if rows is not None:
        sign = result.settings.sign
        best = top_rows(
            rows if run.threshold is None else rows[sign * rows["measured"] >= sign * run.threshold],
            model,
            sign,
        )
        table = pd.DataFrame(
            {"Row": best["label"].map(subscripted), "Measured": best["measured"], "Predicted": best[model]}
        )
        show_table(
            table,
            f"{result.label(model)}: top {TOP_ROWS}",
            f"Its most extreme predictions among the {among}.",
            result.methods,
        )
    if len(run.kappa) > 1:
        kappa = run.kappa.rename(index=result.label, columns=result.label)
        caption = (
            "Cohen's kappa on which rows pass the cut, for models that call any: "
            "0 is chance and 1 is full agreement."
        )
        show_figure(kappa_heatmap(kappa), "Agreement between models", caption, result.methods)


def _across_data_sets(protocol: SplitKind) -> None:
    studies = {f"{study.data_name} (saved)": study for study in saved_studies()} | own_studies()
    fitting = [name for name, study in studies.items() if protocol in study.protocols]
    chosen = controls.multiselect(
        "study.sets", "Data sets", fitting, fitting, help="Every data set that you study is added here."
    )
    errors = errors_across({name: studies[name] for name in chosen}, protocol)
    test = rank_test(errors)
    if test is None:
        st.info(
            "Ranks need two data sets that share two models under this test. "
            "Run the study on another data set."
        )
        return
    methods = " ".join(studies[name].methods for name in chosen)
    caption = (
        f"By median RMSE on {len(errors)} data sets (Friedman p = {test.p_value:.2g}), "
        "without the optimists. A bar joins models that cannot be told apart."
    )
    show_figure(critical_difference_diagram(test), "Ranks across data sets", caption, methods)
    table = errors[test.mean_ranks.index].T.reset_index(names="Model")
    show_table(table, "Median RMSE by data set", "Each in its own target's unit.", methods, **_whole(table))
