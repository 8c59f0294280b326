"""The Fit page's controls."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cfr_app.ui import controls
from cfr_core.datasets import Dataset
from cfr_core.evaluation.floor import natural_floor
from cfr_core.regressors.blend import BlendRegressor
from cfr_core.regressors.hybrid import HybridCFR
from cfr_core.regressors.spline_cfr import SplineCFR
from cfr_core.studies.failures import records_failures
from cfr_core.studies.holdout import Holdout
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.verdict import BLEND, SPLINE

SUBJECTS = {"Chosen data": None, "Gamma demo": "gamma", "sin(x)/x demo": "sinc"}
TWO_STAGE = "Two-stage"
MAX_DEPTH = 15
LAMBDAS = (0.001, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 10.0, 100.0, 1000.0)
NORMS = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10000.0)
_PRESETS = {"chosen": "Cross-validated", "paper": "The paper's", "own": "Your own"}
_KEYS = {name: f"fit.{name}" for name in ("depth", "knots", "lam", "shrinkage")} | {
    "early_stopping": "fit.early"
}


def choose_fraction(prefix: str, least_depth: int = 1, **keywords: Any) -> dict[str, Any]:
    """Demos and tables keep separate values, since a depth that suits one is slow for the other."""
    slider: Callable[..., int] = partial(controls.slider, **keywords)
    steps: Callable[..., float] = partial(controls.steps, format_func="{:g}".format, **keywords)
    depth = "Spline terms in the fraction. The paper uses 5."
    knots = "New knots at each depth, placed where the error is largest."
    norm = "The target is divided by this. Smaller values bend the fraction more, down to the errors' size."
    return {
        "depth": slider(f"{prefix}.depth", "Depth", least_depth, MAX_DEPTH, 5, help=depth),
        "knots": slider(f"{prefix}.knots", "Knots per depth", 1, 15, 5, help=knots),
        "lam": steps(
            f"{prefix}.lam", "Smoothing λ", LAMBDAS, 0.5, help="Larger values give smoother splines."
        ),
        "norm": steps(f"{prefix}.norm", "Norm", NORMS, 1000.0, help=norm),
    }


def choose_model(dataset: Dataset) -> str:
    tooltip = (
        "Spln-CFR is an equation. The blend of trees and a Gaussian process is usually the most accurate. "
        "The hybrid ranks compounds beyond the best one known. For a table with zeros or bounds, the "
        "two-stage model asks whether a compound superconducts, then its Tc."
    )
    models = [SPLINE, BLEND, "Hybrid", *([TWO_STAGE] if records_failures(dataset) else [])]
    return controls.segments("fit.model", "Model", models, help=tooltip)


def choose_estimator(
    model: str, dataset: Dataset, presets: DeltaGenerator, panel: DeltaGenerator, chosen: SplineCFR
) -> Any:
    """``chosen`` itself is returned for as long as cross-validation sets the sliders."""
    with presets:
        preset = _choose_preset(dataset) if model == SPLINE else ""
    with panel:
        return _choose_settings(model, preset, chosen)


def _choose_settings(model: str, preset: str, chosen: SplineCFR) -> Any:
    if model == BLEND:
        st.caption("The blend has no settings.")
        return BlendRegressor()
    if model == "Hybrid":
        tooltip = "More trees are steadier and slower."
        return HybridCFR(
            n_trees=controls.steps("fit.trees", "Trees", (25, 50, 100, 200, 400), 100, help=tooltip)
        )
    if preset != "own":
        values = (chosen if preset == "chosen" else SplineCFR()).get_params()
        controls.choose(
            {key: values[name] for name, key in _KEYS.items()} | {"fit.norm": float(values["norm"])}
        )
    taking_over: dict[str, Any] = {"on_change": controls.choose, "args": ({"fit.settings": "own"},)}
    settings = choose_fraction("fit", 0, **taking_over)
    shrinkage = controls.toggle(
        "fit.shrinkage",
        "Shrinkage",
        help="Pulls every term towards zero, which keeps a small table's fit sane. The paper has none.",
        **taking_over,
    )
    early = controls.toggle(
        "fit.early",
        "Stop early",
        help="Stop deepening when the error on a fifth of the training rows rises.",
        **taking_over,
    )
    return chosen if preset == "chosen" else SplineCFR(**settings, early_stopping=early, shrinkage=shrinkage)


def _choose_preset(dataset: Dataset) -> str:
    """Each new table starts from cross-validation."""
    last_table = controls.choice("fit.table")
    if last_table != dataset.checksum:
        has_own = last_table is None and any(map(controls.choice, [*_KEYS.values(), "fit.norm"]))
        controls.choose({"fit.table": dataset.checksum, "fit.settings": "own" if has_own else "chosen"})
    return controls.segments(
        "fit.settings", "Settings", _PRESETS, help="Moving a slider makes the settings your own."
    )


def choose_holdout(dataset: Dataset, model: str) -> Holdout:
    splits = {SplitKind.COMPOUND: "Unseen rows", SplitKind.RANDOM: "Random rows"}
    if dataset.systems is not None:
        splits |= {protocol: protocol.label for protocol in (SplitKind.COMPOUND, SplitKind.SYSTEM)}
    with st.expander("How it is tested"):
        protocol = controls.select(
            "fit.split",
            "Hold out",
            splits,
            disabled=model == TWO_STAGE,
            help="Copies of one compound stay on one side. The paper's random rows let them leak.",
        )
        seed = controls.number("fit.seed", "Seed", 0, 10**6, 0, help="Picks which rows are held out.")
        allow_negative = natural_floor(dataset.target, dataset.unit) is not None and controls.toggle(
            f"fit.negative.{dataset.target_label}",
            "Allow negative values",
            disabled=model == TWO_STAGE,
            help="No measured value is negative, so by default no prediction is.",
        )
    return Holdout(dataset, protocol, seed, allow_negative)
