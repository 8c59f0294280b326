"""How far an ensemble can be trusted, and what it relies on."""

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure, show_metrics
from cfr_app.views.hydride_screening.choices import ChosenCampaign
from screening.figures import training
from screening.model.importance import MEASURES
from screening.model.validation import RANDOM_ROWS, UNSEEN_FORMULA, UNSEEN_SYSTEM

_SPLITS = {
    RANDOM_ROWS: "The paper's test. The same compound is often in training at another pressure.",
    UNSEEN_FORMULA: "Every row of a formula is held out together.",
    UNSEEN_SYSTEM: "Every row of a chemical system is held out together, as for an untrained pair.",
}


def show_accuracy(chosen: ChosenCampaign) -> None:
    validation = chosen.campaign.ensemble.validation_
    rmse = validation.scores.set_index("split")["rmse"]
    show_metrics(
        {f"RMSE, {split.lower()}": (f"{rmse[split]:.1f} K", meaning) for split, meaning in _SPLITS.items()}
        | {"90% intervals cover": (f"{validation.coverage:.0%}", "Of the rows of held-out systems.")}
    )
    _show_errors(chosen)
    _show_rows(chosen)
    _show_importance(chosen)


def _show_errors(chosen: ChosenCampaign) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show_figure(
            training.error_by_split(chosen.campaign.ensemble.validation_.scores),
            "Error by what is held out",
            "Five-fold cross-validation of the whole protocol; whiskers are the SD between folds.",
            chosen.methods,
        )
    with right:
        if chosen.campaign.comparison is None:
            st.info(
                "Switch on “Compare six models” under Data and training to see the nested cross-validation."
            )
        else:
            show_figure(
                training.model_comparison(chosen.campaign.comparison),
                "Six models",
                "One model each, not an ensemble, by nested cross-validation on random rows.",
                chosen.methods,
            )


def _show_rows(chosen: ChosenCampaign) -> None:
    splits = chosen.campaign.ensemble.validation_.splits
    split = controls.segments(
        "hydride.split",
        "Predictions for",
        list(splits),
        UNSEEN_SYSTEM,
        help="Which rows the models had seen.",
    )
    result = splits[split]
    left, right = st.columns(2, gap="large")
    with left:
        show_figure(
            training.split_parity(result, chosen.rows),
            f"Predicted against reported: {split.lower()}",
            _SPLITS.get(split, "Rows that the members were trained on, so the errors flatter."),
            chosen.methods,
        )
    with right:
        show_figure(
            training.spread_against_error(result, chosen.rows),
            f"Spread against error: {split.lower()}",
            f"Pearson r = {result.pearson:.2f}, Spearman ρ = {result.spearman:.2f}. Note the two scales.",
            chosen.methods,
        )


def _show_importance(chosen: ChosenCampaign) -> None:
    ensemble = chosen.campaign.ensemble
    meanings = "; ".join(f"{measure}: {meaning}" for measure, meaning in MEASURES.items())
    measure = controls.segments(
        "hydride.measure", "Importance by", list(MEASURES), help=f"Of a feature, {meanings}."
    )
    left, right = st.columns([1.6, 1], gap="large")
    with left:
        show_figure(
            training.top_features(ensemble.importance_, len(ensemble.members), measure),
            f"Top features by {measure}",
            "Mean and SD over the members, and how many of them kept the feature.",
            chosen.methods,
        )
    with right:
        show_figure(
            training.cumulative_importance(ensemble.importance_),
            "Cumulative importance",
            "A slow rise means that no few features decide.",
            chosen.methods,
        )
