"""A study's verdict, scores and predictions."""

import pandas as pd
import streamlit as st

from cfr_app.report.footer import data_line
from cfr_app.ui import controls
from cfr_app.ui.display import download, show_figure, show_table
from cfr_app.ui.text import literal
from cfr_app.views.extrapolation.discoveries import show_families, show_family_rows
from cfr_app.views.extrapolation.significance import show_across, show_significance
from cfr_app.views.extrapolation.studies import SAVED
from cfr_app.words.studies import extent, finding, headline, standings
from cfr_core.datasets import PUBLIC_DATA
from cfr_core.figures.parity import binned_parity, parity
from cfr_core.figures.study import forward_curves, kappa_heatmap, score_boxes
from cfr_core.formulas import subscripted
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.result import TOP_ROWS, StudyResult
from cfr_core.studies.standings import Lead, standing
from cfr_core.tables import to_csv


def show_study(result: StudyResult, origin: str) -> None:
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tests = {protocol: protocol.label for protocol in result.protocols}
        tooltip = "Which way of holding rows out to show."
        protocol = SplitKind(
            controls.select(
                "study.test", "Test", tests, help=tooltip, width=220, label_visibility="collapsed"
            )
        )
        sections = ["Scores", "Significance", "Predictions", "Run times", "Across data sets"]
        section = controls.tabs(
            "study.section", ["Families", *sections] if protocol.is_discovery else sections
        )
    footer = [data_line(result.data_name), protocol.label, extent(result, protocol).capitalize()]
    with top:
        has_winner = not protocol.is_discovery and any(
            found.lead == Lead.CLEAR for found in standings(result, protocol)[:1]
        )
        st.info(
            literal(headline(result, protocol)), icon=f":material/{'trophy' if has_winner else 'balance'}:"
        )
        st.caption(
            literal(
                f"{origin}: {result.data_name}, {extent(result, protocol)}. This test {protocol.meaning}."
            )
        )
    if section == "Families":
        show_families(result, protocol, footer)
    elif section == "Scores":
        _scores(result, protocol, footer)
        _error_tables(result, protocol, footer, origin)
    elif section == "Significance":
        show_significance(result, protocol, footer)
    elif section == "Predictions":
        (show_family_rows if protocol.is_discovery else _predictions)(result, protocol, footer)
    elif section == "Run times":
        seconds = result.medians(protocol, "seconds")
        show_figure(
            score_boxes(result, protocol, "seconds"),
            "Run times",
            "One split on one core, fitting and predicting.",
            result.methods,
            finding=f"The slowest is {result.label(seconds.idxmax())}, at {seconds.max():.2g} s a split",
            footer=footer,
        )
    else:
        show_across(result, protocol)
    if len(failures := result.failures()):
        caption, count = "The study went on without these runs.", failures["Failed runs"].sum()
        show_table(
            failures,
            "Models that failed",
            caption,
            result.methods,
            finding=f"{count} fits failed",
            footer=footer,
        )
    download("Scores of every run", lambda: to_csv(result.scores), "study-scores.csv")


def _scores(result: StudyResult, protocol: SplitKind, footer: list[str]) -> None:
    def show(score: str, title: str, caption: str) -> None:
        is_forward = protocol == SplitKind.FORWARD
        figure = forward_curves(result, score) if is_forward else score_boxes(result, protocol, score)
        verdict = finding(result, standing(result, protocol, score))
        show_figure(figure, title, caption, result.methods, finding=verdict, footer=footer)

    if not protocol.has_cut:
        spanned = "families" if protocol == SplitKind.FAMILY else "runs"
        show(
            "rmse",
            "Error on held-out rows",
            f"Each box spans the {spanned}; orange models aim high on purpose.",
        )
        return
    left, right = st.columns(2)
    with left:
        caption = (
            "In a pool of held-out rows from both sides of the cut, optimism gains nothing. 1 is perfect."
        )
        show("average_precision", "Finding the rows beyond the cut", caption)
    with right:
        caption = (
            "The paper's score. It rewards aiming high, so models that do so on purpose (orange) cannot win."
        )
        show("rmse", "Error beyond the cut", caption)
    show_table(
        result.discovery_table(protocol),
        "Mixed-pool scores",
        "Precision, recall and calls count predictions that pass the cut. "
        "Enrichment is the top hits over chance.",
        result.methods,
        finding=finding(result, standing(result, protocol, "average_precision")),
        footer=footer,
        height="content",
    )


def _error_tables(result: StudyResult, protocol: SplitKind, footer: list[str], origin: str) -> None:
    is_papers = (
        origin == SAVED and result.data_name == PUBLIC_DATA["uci"].title and result.settings.as_in_paper
    )
    caption = f"Median RMSE ± SD over the runs{f', in {result.unit}' if result.unit else ''}."
    show_table(
        result.error_table(with_paper=is_papers),
        "Errors by test",
        f"{caption} The paper's are for 100 runs with unscaled features." if is_papers else caption,
        result.methods,
        finding=f"{protocol.label}: {finding(result, standing(result, protocol))}",
        footer=footer[:1],
        height="content",
    )
    if len(shares := result.medians(protocol, "coverage")):
        show_table(
            result.coverage_table(),
            "Coverage of the 90% intervals",
            "The percentage of scored rows inside. The promise holds only for rows like those trained on.",
            result.methods,
            finding=f"{protocol.label}: the intervals cover as little as {shares.min():.0%}"
            if shares.min() < 0.85
            else f"{protocol.label}: the intervals cover {shares.min():.0%} or more",
            footer=footer[:1],
        )


def _row_name(label: str) -> str:
    formula, *cells = label.split("\n")
    return " · ".join([subscripted(formula), *cells])


def _predictions(result: StudyResult, protocol: SplitKind, footer: list[str]) -> None:
    run = result.first_runs.get(str(protocol))
    if run is None:
        st.info("Only the first run of a test with one cut keeps its predictions, and this one has none.")
        return
    models = {name: result.label(name) for name in run.binned}
    model = controls.select("study.model", "Model", models, help="Whose predictions to plot.", width=260)
    axes, rows = (result.quantity, result.unit, run.threshold), run.rows
    among = "rows beyond the cut" if protocol.has_cut else "held-out rows"
    measured, predicted = run.top.loc[model, ["Mean measured", "Mean predicted"]]
    top = (
        f"{models[model]}'s top picks measure {measured:.3g}, predicted {predicted:.3g} {result.unit}".strip()
    )
    left, right = st.columns(2)
    with left:
        show_figure(
            binned_parity(run.binned[model], *axes)
            if rows is None
            else parity(rows["measured"], rows[model], rows["label"], *axes),
            f"{models[model]}: predicted against measured",
            "The first run's held-out rows."
            + (" The model saw none beyond the cut." if protocol.has_cut else ""),
            result.methods,
            finding=f"RMSE {result.by_run(protocol)[model].iloc[0]:.3g} {result.unit} on the {among}",
            footer=footer,
            key="parity",
        )
    with right:
        title, caption = f"Each model's top {TOP_ROWS}", f"Among the first run's {among}."
        show_table(
            result.named(run.top), title, caption, result.methods, finding=top, footer=footer, height=430
        )
    if (best := run.top_rows(model, result.settings.sign)) is not None:
        show_table(
            pd.DataFrame(
                {
                    "Row": best["label"].map(_row_name),
                    "Measured": best["measured"],
                    "Predicted": best[model],
                }
            ),
            f"{models[model]}: top {TOP_ROWS}",
            f"Its most extreme predictions among the {among}.",
            result.methods,
            finding=top,
            footer=footer,
        )
    if len(run.kappa) > 1:
        show_figure(
            kappa_heatmap(run.kappa.rename(index=result.label, columns=result.label)),
            "Agreement between models",
            "Cohen's kappa on which rows pass the cut: 0 is chance and 1 is full agreement.",
            result.methods,
            finding=f"{len(run.kappa)} models predict any row to pass the cut",
            footer=footer,
        )
