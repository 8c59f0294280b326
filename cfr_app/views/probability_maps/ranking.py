"""Which features matter, by Tree SHAP."""

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import background
from cfr_app.ui.data import dataset_line
from cfr_app.ui.display import draw_table, show_figure, show_metrics, show_table
from cfr_app.ui.page import showing_errors
from cfr_app.views.probability_maps import settings as qeg_settings
from cfr_app.views.probability_maps.source import Source, Texts, source_of
from cfr_app.words.fit import amount
from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_feature
from cfr_core.figures.parity import parity
from cfr_core.figures.qeg_features import cumulative_importance, importance_bars, shap_beeswarm
from cfr_core.qeg.importance.ranking import Ranking, rank_features


def explore_ranking(dataset: Dataset) -> None:
    left, right = st.columns([1, 3.3], gap="large")
    with left:
        st.caption("Extra trees learn the target from the training rows; SHAP says what each feature adds.")
        arguments = {
            "dataset": dataset,
            "seed": qeg_settings.choose_seed(),
            "settings": qeg_settings.choose_ranking(),
        }
    with right, showing_errors():
        dataset_line(dataset)
        outcome = background("ranking", rank_features, arguments, button="Rank the features", auto=True)
        if outcome.value is not None and not outcome.stale:
            show_ranking(outcome.value, source_of(outcome, dataset))
            for count, word in ((2, "two"), (3, "three")):
                if left.button(f"Map the top {word}", help="Use them as the axes of the map."):
                    qeg_settings.open_map(dataset, outcome.value.columns[:count])


def show_ranking(ranking: Ranking, source: Source) -> None:
    methods, data = Texts.of(source, ranking.methods())
    footer = [*data, "Importance describes the model, not a cause"]
    leader, needed = describe_feature(ranking.columns[0]).label, (ranking.cumulative < 0.7).sum() + 1
    matters_most = f"{leader} matters most, with {ranking.cumulative[0]:.0%} of the importance"
    kept, unit = len(ranking.columns), f" ({ranking.unit})" if ranking.unit else ""
    show_metrics(
        {
            "R²": (f"{ranking.r2:.3f}", "Of the extra trees, on the held-out rows."),
            f"RMSE{unit}": (f"{ranking.rmse:.3g}", "Root mean squared error on the held-out rows."),
            "Features kept": (f"{kept} of {kept + len(ranking.dropped)}", "After the three filters."),
            "Needed for 70%": (
                f"{needed}",
                "Features that hold 70% of the importance.",
            ),
        }
    )
    top = controls.segments("qeg.shown", "Features shown", (5, 10, 15, 30), 10, help="In the SHAP figures.")
    caption = f"How far each feature moves the predicted {ranking.target_name}, on average."
    show_figure(
        importance_bars(ranking, top=top),
        "Feature importance",
        caption,
        methods,
        finding=matters_most,
        footer=footer,
    )
    if ranking.explanation is not None:
        caption = (
            "A dot per training row. Red dots on the right mean that a high value raises the prediction."
        )
        show_figure(
            shap_beeswarm(ranking, ranking.explanation, top=top),
            "SHAP values",
            caption,
            methods,
            finding=matters_most,
            footer=footer,
        )
    left, right = st.columns(2) if ranking.parity is not None else [st.container()] * 2
    with left:
        caption = "The share held by the top-ranked features."
        show_figure(
            cumulative_importance(ranking),
            "Cumulative importance",
            caption,
            methods,
            finding=f"{needed} of {kept} features hold 70% of the importance",
            footer=footer,
        )
    if (rows := ranking.parity) is not None:
        with right:
            figure = parity(rows.measured, rows.predicted, rows["name"], ranking.target_name, ranking.unit)
            show_figure(
                figure,
                "Predicted against measured",
                "The dashed line is exact.",
                methods,
                finding=f"Extra trees predict held-out rows with RMSE {amount(ranking.rmse, ranking.unit)}",
                footer=data,
            )
    show_table(
        ranking.to_frame(),
        "Ranking",
        "Every feature that passed the filters.",
        methods,
        finding=matters_most,
        footer=footer,
    )
    if ranking.dropped:
        with st.expander(f"The {len(ranking.dropped)} features that the filters dropped"):
            draw_table(ranking.dropped_frame())
