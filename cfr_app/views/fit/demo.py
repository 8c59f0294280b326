"""The one-dimensional demos, where the whole fit can be seen."""

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure
from cfr_app.ui.memo import remembered
from cfr_app.views.fit.details import depth_finding
from cfr_app.views.fit.settings import MAX_DEPTH, choose_fraction
from cfr_core.figures.fit import demo_curve, demo_depths, error_by_depth
from cfr_core.studies.demos import DEMOS, fit_demo


def show_demo(name: str) -> None:
    demo = DEMOS[name]
    left, right = st.columns([1, 3.3], gap="large")
    with left:
        settings = choose_fraction("demo")
        noise = controls.slider(
            f"demo.{name}.noise",
            "Noise (SD)",
            0.0,
            4 * demo.noise,
            demo.noise,
            step=demo.noise / 5,
            help="Added to each sample.",
        )
        samples = controls.steps(
            "demo.samples", "Samples", (20, 50, 100, 200, 500, 1000, 2000), 500, help="Points to fit."
        )
    depth = settings.pop("depth")
    # Every depth is a stage of the deepest fit, so the depth slider only redraws.
    fit = remembered(
        lambda: fit_demo(name, samples, noise, MAX_DEPTH, **settings),
        "demo",
        name,
        samples,
        noise,
        settings,
        doing="Fitting",
    )
    methods = (
        f"Spln-CFR was fitted to {samples} samples of {demo.name} with normal "
        f"noise of SD {noise:g} (seed 0), with "
        f"{settings['knots']} knots per depth, λ {settings['lam']:g} and norm {settings['norm']:g}."
    )
    footer = [f"{samples} simulated samples with noise of SD {noise:g}"]
    errors = pd.DataFrame({"Noisy samples": fit.sample_errors, "True curve": fit.errors})
    with right:
        show_figure(
            demo_curve(fit, depth),
            f"{demo.name} at depth {depth}",
            "In the shaded stretches there is no data, and only the linear term carries on.",
            methods,
            finding=f"At depth {depth} the fit is within {fit.errors[depth]:.3g} (RMSE) of {demo.name}",
            footer=footer,
            key="demo",
        )
    show_figure(
        error_by_depth(errors, "", depth),
        "Error against depth",
        "Where the fit nears the samples and leaves the true curve, it is fitting noise.",
        methods,
        finding=depth_finding(errors["True curve"], "true error", ""),
        footer=footer,
    )
    show_figure(
        demo_depths(fit, (3, 5, 10, 15)),
        "Depths side by side",
        "Each depth adds knots where the last one erred most.",
        methods,
        finding=f"From depth 3 to 15, the error on {demo.name} goes from {fit.errors[3]:.2g} "
        f"to {fit.errors[15]:.2g}",
        footer=footer,
    )
