"""How far an ensemble can be trusted, and what it relies on."""

import numpy as np
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure, show_metrics
from cfr_app.ui.text import literal
from cfr_app.views.hydride_screening.choices import ChosenCampaign
from cfr_app.words.hydrides import pressure_sentence
from screening.figures import training
from screening.model.importance import MEASURES
from screening.model.validation import HOT_K, RANDOM_ROWS, UNSEEN_FORMULA, UNSEEN_SYSTEM

_SPLITS = {
    RANDOM_ROWS: "The paper's test. The same compound is often in training at another pressure.",
    UNSEEN_FORMULA: "Every row of a formula is held out together.",
    UNSEEN_SYSTEM: "Every row of a chemical system is held out together, as for an untrained pair.",
}


def show_accuracy(chosen: ChosenCampaign) -> None:
    ensemble = chosen.campaign.ensemble
    validation = ensemble.validation_
    rmse, top = validation.scores.set_index("split")["rmse"], validation.top
    metrics = {
        f"RMSE, {split.lower()}": (f"{rmse[split]:.1f} K", meaning)
        for split, meaning in _SPLITS.items()
        if split != UNSEEN_FORMULA
    }
    if top:
        meaning = (
            f"The {top.rows} highest predictions for unseen systems; their intervals cover "
            f"{top.coverage:.0%}."
        )
        metrics["RMSE, highest predictions"] = f"{top.rmse:.0f} K", meaning
    metrics["90% intervals cover"] = f"{validation.coverage:.0%}", "Of the rows of held-out systems."
    show_metrics(metrics)
    remarks = [pressure_sentence(ensemble)]
    if top and np.isfinite(top.hot_bias):
        remarks.insert(
            0,
            f"In unseen systems, predictions above {top.lowest:.0f} K run {_bias(top.bias)} on average, and "
            f"compounds reported above {HOT_K:g} K are predicted {_bias(top.hot_bias)}.",
        )
    st.caption(literal(" ".join(remarks)))
    _show_errors(chosen)
    _show_rows(chosen)
    _show_importance(chosen)


def _bias(kelvin: float) -> str:
    return f"{abs(kelvin):.0f} K too {'low' if kelvin < 0 else 'high'}"


def _show_errors(chosen: ChosenCampaign) -> None:
    rmse = chosen.campaign.ensemble.validation_.scores.set_index("split")["rmse"]
    left, right = st.columns(2, gap="large")
    with left:
        show_figure(
            training.error_by_split(chosen.campaign.ensemble.validation_.scores),
            "Error by what is held out",
            "Five-fold cross-validation of the whole protocol; whiskers are the SD between folds.",
            chosen.methods,
            finding=f"The error grows from {rmse[RANDOM_ROWS]:.0f} K on random rows to "
            f"{rmse[UNSEEN_SYSTEM]:.0f} K on unseen systems",
            footer=chosen.footer(),
        )
    with right:
        if chosen.campaign.comparison is None:
            st.info(
                "Switch on “Compare six models” under Data and training to see the nested cross-validation."
            )
        else:
            models = chosen.campaign.comparison.set_index("model").sort_values("rmse")
            best = models.iloc[0]
            tied = models.index[models["rmse"] - best["rmse"] <= best["rmse_sd"]]
            leaders = f"{tied[0]} is best" if len(tied) == 1 else f"{len(tied)} of the six models tie"
            show_figure(
                training.model_comparison(chosen.campaign.comparison),
                "Six models",
                "One model each, not an ensemble, by nested cross-validation on random rows.",
                chosen.methods,
                finding=f"{leaders}, at about {best['rmse']:.0f} K on random rows",
                footer=chosen.footer(),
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
    result, rmse = splits[split], chosen.campaign.ensemble.validation_.scores.set_index("split")["rmse"]
    left, right = st.columns(2, gap="large")
    with left:
        show_figure(
            training.split_parity(result, chosen.rows),
            f"Predicted against reported: {split.lower()}",
            _SPLITS.get(split, "Rows that the members were trained on, so the errors flatter."),
            chosen.methods,
            finding=f"{split}: predictions miss by {rmse[split]:.0f} K (RMSE)"
            if split in rmse
            else f"The models fit their {len(result.mean):,} training rows, which is no test",
            footer=chosen.footer("Before the correction for optimism"),
        )
    with right:
        show_figure(
            training.spread_against_error(result, chosen.rows),
            f"Spread against error: {split.lower()}",
            f"Pearson r = {result.pearson:.2f}. Note the two scales: the spread is no error bar.",
            chosen.methods,
            finding=f"The members' spread follows the error with a rank correlation of {result.spearman:.2f}",
            footer=chosen.footer(split),
        )


def _show_importance(chosen: ChosenCampaign) -> None:
    ensemble = chosen.campaign.ensemble
    meanings = "; ".join(f"{measure}: {meaning}" for measure, meaning in MEASURES.items())
    measure = controls.segments(
        "hydride.measure", "Importance by", list(MEASURES), help=f"Of a feature, {meanings}."
    )
    half = np.searchsorted(ensemble.importance_["gain"].cumsum(), 0.5) + 1
    left, right = st.columns([1.6, 1], gap="large")
    with left:
        show_figure(
            training.top_features(ensemble.importance_, len(ensemble.members), measure),
            f"Top features by {measure}",
            "Mean and SD over the members, and how many of them kept the feature.",
            chosen.methods,
            finding=f"No feature has more than {ensemble.importance_[measure].max():.1%} of the {measure}",
            footer=chosen.footer(),
        )
    with right:
        show_figure(
            training.cumulative_importance(ensemble.importance_),
            "Cumulative importance",
            "A slow rise means that no few features decide.",
            chosen.methods,
            finding=f"{half} of {len(ensemble.importance_)} features give half of the gain",
            footer=chosen.footer(),
        )
