"""The Home page: one real result, and the way into each page."""

import streamlit as st

from cfr_app.ui.display import show_figure, show_metrics
from cfr_app.ui.page import link_to
from cfr_app.views.extrapolation.setup import saved_studies
from cfr_core.figures.study import discovery_bars
from cfr_core.studies.protocols import SplitKind

_GUIDE = {
    "data": "Upload formulas with Tc, or any numeric table. Every row left out is explained.",
    "fit": "Move the sliders and watch a spline continued fraction fit your data.",
    "extrapolation": "Compare 17 models on compounds better than any they trained on.",
    "probability_maps": "See where the superconductors live, and where your candidates land.",
    "hydride_screening": "Browse 57 million ternary hydrides under pressure, with honest error bars.",
    "predict": "Type a formula for its Tc, interval and nearest measured relatives.",
    "report": "Collect figures from any page, then present them or export a deck.",
}
_SHOWN_MODELS = ("hybrid-upper", "extra-trees-upper", "xgboost", "spline-cfr", "random-forest", "constant")


def show_headline() -> None:
    study = saved_studies()[0]
    left, right = st.columns([3, 2], gap="large", vertical_alignment="center")
    with left:
        threshold = study.first_runs[SplitKind.DOMAIN].threshold
        show_figure(
            discovery_bars(study, _SHOWN_MODELS),
            "Can a model find compounds better than any it has seen?",
            f"Models trained only below {threshold:g} K rank unseen compounds, of which one in ten is above. "
            f"Saved study: {study.data_name}, medians of {study.settings.runs} runs.",
            study.methods,
            key="home",
        )
    with right:
        beyond, within = study.medians(SplitKind.DOMAIN), study.medians(SplitKind.RANDOM)
        for label, errors, tooltip in (
            ("Hybrid's error on held-out rows", within, "Median RMSE on a random third of the rows."),
            (
                f"Hybrid's error at {threshold:g} K and above",
                beyond,
                "Median RMSE of the best estimate, beyond all training rows.",
            ),
        ):
            show_metrics(
                {label: (f"{errors['hybrid']:.1f} K", tooltip)}, [f"XGBoost: {errors['xgboost']:.1f} K"]
            )
        if st.button("Start with your own table", type="primary", icon=":material/upload:", width="stretch"):
            st.switch_page("pages/data.py")


def show_guide() -> None:
    names = list(_GUIDE)
    for start in range(0, len(names), 4):
        for name, column in zip(names[start : start + 4], st.columns(4), strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                link_to(name)
                st.caption(_GUIDE[name])
