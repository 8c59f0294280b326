"""The superconductor model, for a table that records its failures."""

import streamlit as st

from cfr_app.jobs import inputs_key
from cfr_app.report.footer import Footer
from cfr_app.ui.display import show_figure
from cfr_app.ui.text import literal
from cfr_app.views.fit.keeping import offer_model
from cfr_app.views.fit.settings import TWO_STAGE
from cfr_app.views.fit.work import from_job
from cfr_app.words import fit as fit_words
from cfr_core.datasets import Dataset
from cfr_core.figures.fit import chances
from cfr_core.figures.parity import parity
from cfr_core.studies.failures import fit_with_failures


def show_failure_fit(dataset: Dataset, seed: int) -> None:
    arguments = {"dataset": dataset, "seed": seed}
    if not (fit := from_job("fit-failures", fit_with_failures, arguments, "Fit")):
        return
    rows, labels = fit.held_out, dataset.with_bounds()[0].hover_labels
    whether, how_high = fit_words.failure_findings(fit)
    methods = f"{fit.model.methods()} {fit.methods}"
    footer: Footer = [dataset, "A failure is a Tc of 0, or one below the lowest temperature tested"]
    st.markdown(f"**{literal(whether)}.** {literal(how_high)}.")
    left, right = st.columns(2)
    with left:
        show_figure(
            chances(rows["chance"], rows["superconducts"], labels[rows.index]),
            "Does it superconduct?",
            "Each compound's chance comes from a fit without it.",
            methods,
            finding=whether,
            footer=footer,
        )
    with right:
        found = rows[rows["superconducts"]]
        show_figure(
            parity(found["measured"].to_numpy(), found["tc"].to_numpy(), labels[found.index]),
            "Tc if it does",
            "The superconductors alone; the dashed line is exact.",
            methods,
            finding=how_high,
            footer=footer,
        )
    key = inputs_key(fit_with_failures, arguments)
    offer_model(fit.model, TWO_STAGE, dataset, key, lambda: fit.predictions(dataset))
