"""The Fit page's controls."""

from typing import Any

import streamlit as st

from cfr_app.ui import controls
from cfr_core.datasets import Dataset
from cfr_core.regressors.hybrid import HybridCFR
from cfr_core.regressors.spline_cfr import SplineCFR
from cfr_core.studies.protocols import SplitKind

SUBJECTS = {"ChosenCampaign data": None, "Gamma demo": "gamma", "sin(x)/x demo": "sinc"}
MAX_DEPTH = 15
LAMBDAS = (0.001, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 10.0, 100.0, 1000.0)
NORMS = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10000.0)


def choose_fraction(prefix: str) -> dict[str, Any]:
    """Demos and tables keep separate values, since a depth that suits one is slow for the other."""
    short = "{:g}".format
    return {
        "depth": controls.slider(
            f"{prefix}.depth",
            "Depth",
            1,
            MAX_DEPTH,
            5,
            help="Spline terms in the fraction. The paper uses 5.",
        ),
        "knots": controls.slider(
            f"{prefix}.knots",
            "Knots per depth",
            1,
            15,
            5,
            help="New knots at each depth, placed where the error is largest.",
        ),
        "lam": controls.steps(
            f"{prefix}.lam",
            "Smoothing λ",
            LAMBDAS,
            0.5,
            format_func=short,
            help="Larger values give smoother splines.",
        ),
        "norm": controls.steps(
            f"{prefix}.norm",
            "Norm",
            NORMS,
            1000.0,
            format_func=short,
            help="The target is divided by this. Smaller values bend the fraction "
            "more, down to the size of the errors.",
        ),
    }


def choose_estimator() -> SplineCFR | HybridCFR:
    model = controls.segments(
        "fit.model",
        "Model",
        ["Spln-CFR", "Hybrid"],
        help="The paper's model, or a trend with trees, which is more accurate.",
    )
    if model == "Hybrid":
        return HybridCFR(
            n_trees=controls.steps(
                "fit.trees", "Trees", (25, 50, 100, 200, 400), 100, help="More trees are steadier and slower."
            )
        )
    fraction = choose_fraction("fit")
    early = controls.toggle(
        "fit.early", "Stop early", help="Stop deepening when the error on a fifth of the training rows rises."
    )
    return SplineCFR(**fraction, early_stopping=early)


def choose_split(dataset: Dataset) -> tuple[SplitKind, int]:
    splits = {SplitKind.COMPOUND: "Unseen rows", SplitKind.RANDOM: "Random rows"}
    if dataset.systems is not None:
        splits |= {protocol: protocol.label for protocol in (SplitKind.COMPOUND, SplitKind.SYSTEM)}
    with st.expander("Held-out rows"):
        protocol = controls.select(
            "fit.split",
            "Hold out",
            splits,
            help="A third of the rows. By default copies of one compound stay on one side; "
            "the paper's random split lets them leak.",
        )
        return protocol, controls.number(
            "fit.seed", "Seed", 0, 10**6, 0, help="Picks which rows are held out."
        )
