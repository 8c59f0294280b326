"""The map of the chosen data: from the controls to a fitted map."""

from dataclasses import replace
from math import comb
from typing import NamedTuple

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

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
from cfr_app.views.probability_maps.source import source_of
from cfr_app.workspace.models import keep_model
from cfr_core.datasets import Dataset
from cfr_core.figures.qeg_features import pareto_front
from cfr_core.qeg.axes import Axes, suggest_degree
from cfr_core.qeg.importance.ranking import RankingSettings
from cfr_core.qeg.maps import MapSettings, build_map
from cfr_core.qeg.workflows import run_mixing
from cfr_core.storage import digest, dumps

_LONGEST_WAIT_SECONDS = 2.0


class ChosenMap(NamedTuple):
    """``ranking`` is set if the axes mix top-ranked features."""

    axes: Axes
    settings: MapSettings
    rule: str
    ranking: RankingSettings | None


def explore_map(dataset: Dataset) -> None:
    left, right = st.columns([1, 3.3], gap="large")
    with right, showing_errors():
        if chosen := choose_map(dataset, left):
            _fit_and_show(dataset, chosen.axes, chosen.settings, chosen.rule)


def choose_map(dataset: Dataset, panel: DeltaGenerator) -> ChosenMap | None:
    """The one map that Map draws and Classifiers scores; None while a job is mixing its axes."""
    dataset_line(dataset)
    pickers = st.container()
    with panel:
        threshold = qeg_settings.choose_threshold(dataset)
        kinds = qeg_settings.PLAIN, qeg_settings.MIXED
        tooltip = "Mixing many features gives a sharper map, on axes without a physical meaning."
        kind = controls.segments(qeg_settings.AXIS_KIND, "Axes", kinds, help=tooltip)
        axis_controls, expert_controls = st.container(), st.expander("Expert settings")
    with expert_controls:
        grid_controls, seed, rule = st.container(), qeg_settings.choose_seed(), qeg_settings.choose_rule()
    ranking = None
    if kind == qeg_settings.MIXED:
        with axis_controls:
            plan = qeg_settings.choose_mixing(dataset)
            ranking = qeg_settings.choose_ranking() if plan.top else None
        plan = replace(plan, ranking=ranking)
        arguments = {"dataset": dataset, "threshold": threshold, "plan": plan, "seed": seed}
        outcome = background(
            "mixing",
            run_mixing,
            arguments,
            button="Mix the features",
            auto=True,
            suits=lambda axes: set(axes.columns) <= set(dataset.features),
        )
        if outcome.value is None or outcome.stale:
            return None
        axes = _choose_pareto_point(outcome.value, dataset)
    else:
        with axis_controls:
            axes = qeg_settings.choose_features(dataset, threshold, seed, pickers)
    with grid_controls:
        bins = qeg_settings.choose_bins(dataset, axes, seed)
        return ChosenMap(axes, qeg_settings.choose_grid(threshold, seed, bins), rule, ranking)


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
        caption = "No point beats another on every objective. Class 0 is the lowest."
        methods = f"{dataset.methods()} Axes: {chosen.methods()}."
        figure = pareto_front(front, chosen=point)
        show_figure(
            figure,
            "Pareto front",
            caption,
            methods,
            finding=f"{len(front.values)} mixtures are best trade-offs; number {point + 1} is mapped",
            footer=[dataset, "Judged on the training rows"],
            hint="Click a point to map it.",
            key="pareto",
            on_select=take_click,
            selection_mode="points",
        )
    return chosen


def _expected_seconds(dataset: Dataset, axes: Axes, settings: MapSettings) -> float:
    """A rough cost of the grids and of placing the rows: only its side of the limit matters."""
    n_axes, n_bins = len(axes.labels), int(np.prod(settings.bins or 1))
    degree = settings.degree or suggest_degree(axes, settings.bins or 1, dataset.target >= settings.threshold)
    moments = comb(n_axes + degree, n_axes)
    grids = (n_bins + 2000) * (moments**2 + 100) * (settings.n_bags + 1) * degree * 5e-10
    return grids + len(dataset) * (1e-5 + 4e-9 * dataset.features.shape[1] + 4e-8 * len(axes.columns))


def _fit_and_show(dataset: Dataset, axes: Axes, settings: MapSettings, rule: str) -> None:
    arguments = {"dataset": dataset, "axes": axes, "settings": settings}
    key = inputs_key(build_map, arguments)
    if _expected_seconds(dataset, axes, settings) < _LONGEST_WAIT_SECONDS:
        result = remembered(lambda: build_map(dataset, axes, settings), key, doing="Solving the grids")
    else:
        outcome = background("map", build_map, arguments, button="Solve the grids", auto=True)
        if outcome.value is None or outcome.stale:
            return
        result = outcome.value
        if outcome.made_by:
            show_map(result, source_of(outcome, dataset), rule)
            return
    keep_model(visitor_store(), "map", f"Your latest probability map: {dataset.name}", result.map, key)
    show_map(result, dataset, rule)
    with st.container(horizontal=True, vertical_alignment="center"):
        tooltip = "The axes and grids, without any rows. The Predict page opens it."
        download(
            "Map as a model", lambda: dumps(result.map, "model"), "probability-map.tcmodel", help=tooltip
        )
        predict_button("map")
