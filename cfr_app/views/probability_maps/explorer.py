"""The map of the chosen data: from the controls to a fitted map."""

from dataclasses import replace
from math import comb

import numpy as np
import streamlit as st

from cfr_app.jobs import inputs_key
from cfr_app.ui import controls
from cfr_app.ui.background import background
from cfr_app.ui.data import dataset_line
from cfr_app.ui.display import download, show_figure
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import predict_button, showing_errors
from cfr_app.ui.visitor import visitor_store
from cfr_app.views.probability_maps import settings as qeg_settings
from cfr_app.views.probability_maps.map import show_map
from cfr_app.workspace.models import keep_model
from cfr_core.datasets import Dataset
from cfr_core.figures.qeg_features import pareto_front
from cfr_core.qeg.maps import Axes, MapSettings, build_map
from cfr_core.qeg.workflows import run_mixing
from cfr_core.storage import digest, dumps

_LONGEST_WAIT_SECONDS = 2.0


def explore_map(dataset: Dataset) -> None:
    left, right = st.columns([1, 3.3], gap="large")
    with right:
        dataset_line(dataset)
    with left:
        threshold = qeg_settings.choose_threshold(dataset)
        kinds, tooltip = (
            (qeg_settings.PLAIN, qeg_settings.MIXED),
            "Mixing many features gives a far sharper map.",
        )
        is_mixed = (
            controls.segments(qeg_settings.AXIS_KIND, "Axes", kinds, help=tooltip) == qeg_settings.MIXED
        )
        axis_controls, grid_controls = st.container(), st.container()
        seed = qeg_settings.choose_seed()
    with right, showing_errors():
        with axis_controls:
            plan = qeg_settings.choose_mixing(dataset) if is_mixed else None
            if plan and plan.top:
                plan = replace(plan, ranking=qeg_settings.choose_ranking())
        if plan:
            arguments = {"dataset": dataset, "threshold": threshold, "plan": plan, "seed": seed}
            outcome = background("mixing", run_mixing, arguments, button="Mix the features", auto=True)
            if outcome.value is None or outcome.stale:
                return
            axes = _choose_pareto_point(outcome.value, dataset)
        else:
            with axis_controls:
                axes = qeg_settings.choose_features(dataset, threshold, seed)
        with grid_controls:
            settings = qeg_settings.choose_grid(threshold, seed, qeg_settings.choose_bins(dataset, axes))
        _fit_and_show(dataset, axes, settings)


def _choose_pareto_point(axes: Axes, dataset: Dataset) -> Axes:
    if axes.mixing is None or (front := axes.mixing.front_) is None or len(front.values) < 2:
        return axes
    key = f"qeg.point.{digest(front)[:12]}"

    def take_click() -> None:
        for point in st.session_state["chart-pareto"].selection.points:
            if point["curve_number"] == 0:
                controls.choose({key: point["point_index"] + 1})

    picture = st.container()
    tooltip = "Points are numbered by falling distance. At first, the utopia point."
    point = controls.slider(key, "Pareto point", 1, len(front.values), front.utopia + 1, help=tooltip) - 1
    chosen = Axes(axes.columns, axes.mixing.at_point(point))
    with picture:
        caption = "No point beats another on every objective. Class 0 is the lowest. Click a point to map it."
        methods = f"{dataset.methods()} Axes: {chosen.methods()}."
        figure = pareto_front(front, chosen=point)
        show_figure(
            figure,
            "Pareto front",
            caption,
            methods,
            key="pareto",
            on_select=take_click,
            selection_mode="points",
        )
    return chosen


def _expected_seconds(n_axes: int, n_bins: int, settings: MapSettings) -> float:
    """A rough cost: only which side of the limit it falls on matters."""
    moments = comb(n_axes + settings.degree, n_axes)
    return (n_bins + 2000) * (moments**2 + 100) * (settings.n_bags + 1) * settings.degree * 5e-10


def _fit_and_show(dataset: Dataset, axes: Axes, settings: MapSettings) -> None:
    arguments = {"dataset": dataset, "axes": axes, "settings": settings}
    key = inputs_key(build_map, arguments)
    if (
        _expected_seconds(len(axes.labels), int(np.prod(settings.bins or 1)), settings)
        < _LONGEST_WAIT_SECONDS
    ):
        result = remembered(lambda: build_map(dataset, axes, settings), key, doing="Solving the grids")
    else:
        outcome = background("map", build_map, arguments, button="Solve the grids", auto=True)
        if outcome.value is None or outcome.stale:
            return
        result = outcome.value
    keep_model(visitor_store(), "map", f"Your latest probability map: {dataset.name}", result.map, key)
    show_map(result, dataset.methods())
    with st.container(horizontal=True, vertical_alignment="center"):
        tooltip = "The axes and grids, without any rows. The Predict page opens it."
        download(
            "Map as a model", lambda: dumps(result.map, "model"), "probability-map.tcmodel", help=tooltip
        )
        predict_button("map")
