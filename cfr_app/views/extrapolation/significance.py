"""Whether a study's differences pass the noise, on one data set and across several."""

from typing import Any

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure, show_table
from cfr_app.views.extrapolation.studies import all_studies
from cfr_core.evaluation.ranks import ALPHA, RankTest, rank_test
from cfr_core.figures.study import SCORES, critical_difference_diagram, posthoc_heatmap
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.result import StudyResult
from cfr_core.studies.standings import (
    FEWEST_TEST_ROWS,
    Lead,
    comparable,
    effect_sizes,
    errors_across,
    losses_by_run,
    standing,
)


def show_significance(result: StudyResult, protocol: SplitKind, footer: list[str]) -> None:
    offered = ["average_precision", "rmse", "pool_rmse"] if protocol.has_cut else ["rmse"]
    score = controls.segments(
        "study.score",
        "Rank by",
        {name: SCORES[name] for name in offered},
        help="The score that is ranked within each run.",
    )
    losses = losses_by_run(result, protocol, score)
    found = standing(result, protocol)
    test = None if found and found.lead in (Lead.UNFINISHED, Lead.TOO_FEW_ROWS) else rank_test(losses)
    if test is None:
        st.info(
            "A significance test needs a finished study with at least two models, two runs and "
            f"{FEWEST_TEST_ROWS} test rows."
        )
        return
    show_figure(
        critical_difference_diagram(test),
        "Critical difference",
        f"Friedman's test gives χ² = {test.statistic:.1f}, p = {test.p_value:.2g}. A bar joins models within "
        f"{test.critical_difference:.2f} ranks, which Nemenyi's test cannot tell apart at 5%.",
        result.methods,
        finding=f"{test.mean_ranks.index[0]} has the best mean rank, {test.mean_ranks.iloc[0]:.1f}",
        footer=footer,
    )
    left, right = st.columns([3, 2])
    with left:
        pairs = len(test.pairwise) * (len(test.pairwise) - 1) // 2
        show_figure(
            posthoc_heatmap(test),
            "Pairwise differences",
            "Nemenyi's p-values; blue pairs differ.",
            result.methods,
            finding=f"{(test.pairwise < ALPHA).to_numpy().sum() // 2} of {pairs} pairs of models differ",
            footer=footer,
        )
    with right:
        effects, first = effect_sizes(losses, test.mean_ranks.index), test.mean_ranks.index[0]
        table = pd.DataFrame({"Median gap": effects["gap"], "Runs lost (%)": 100 * effects["lost"]})
        show_table(
            table.reset_index(names="Model"),
            "Size of the differences",
            f"Each model against {first}. Runs share rows, so trust these over the p-values.",
            result.methods,
            finding=f"{effects.index[0]} trails {first} in {effects['lost'].iloc[0]:.0%} of the runs",
            footer=footer,
            height="content",
        )


def show_across(result: StudyResult, protocol: SplitKind) -> None:
    low = result.settings.low
    studies = comparable({title: study for title, (study, _) in all_studies().items()}, protocol, low)
    # Two studies of one data set are not two pieces of evidence, so only the latest counts by default.
    latest = {(study.data_name, study.quantity): title for title, study in reversed(studies.items())}
    end = "lowest" if low else "highest"
    chosen = controls.multiselect(
        f"study.sets.{protocol}.{end}",
        "Studies",
        list(studies),
        list(reversed(latest.values())),
        help=f"Every study with this test is offered. With a cut, it must also seek the {end} values.",
    )
    errors = errors_across({title: studies[title] for title in chosen}, protocol, low)
    test = rank_test(errors)
    if test is None:
        st.info("Ranks need two studies that share two models under this test. Run it on another data set.")
        return
    methods = " ".join(studies[title].methods for title in chosen)
    footer = [
        f"{len(errors)} studies",
        protocol.label,
        f"Seeking the {end} values" if protocol.has_cut else "",
    ]
    caption = (
        f"By median RMSE in {len(errors)} studies (Friedman p = {test.p_value:.2g}), for the models that all "
        "share, without those that aim high on purpose. A bar joins models that cannot be told apart."
    )
    words: dict[str, Any] = {"finding": _ranking(test), "footer": footer}
    show_figure(critical_difference_diagram(test), "Ranks across data sets", caption, methods, **words)
    table = errors[test.mean_ranks.index].reset_index(names="Study")
    show_table(table, "Median RMSE by data set", "Each in its own target's unit.", methods, **words)


def _ranking(test: RankTest) -> str:
    first, alike = test.mean_ranks.index[0], int((test.pairwise.iloc[0] >= ALPHA).sum()) - 1
    if not alike:
        return f"{first} ranks first, ahead of every other model"
    return f"{first} ranks first, but cannot be told from {alike} other{'s' if alike > 1 else ''}"
