"""The controls of the Probability maps page."""

from collections.abc import Sequence

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cfr_app.ui import controls
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_core.datasets import Dataset
from cfr_core.descriptors import describe_feature
from cfr_core.qeg.axes import Axes, suggest_axes, suggest_bins
from cfr_core.qeg.classes import held_out, suggest_threshold
from cfr_core.qeg.classifier import MAX_AXES, MAX_BAGS
from cfr_core.qeg.importance.ranking import RankingSettings
from cfr_core.qeg.maps import MapSettings
from cfr_core.qeg.mixing.features import MixedFeatures
from cfr_core.qeg.readable import axis_features, axis_meaning, readable_columns
from cfr_core.qeg.workflows import PAPER_MIXED_COUNT, MixingPlan

SECTION, AXIS_KIND = "qeg.section", "qeg.kind"
MAP_SECTION, PLAIN, MIXED = "Map", "Features", "Mixed"
_AXIS_ROLES = ("Horizontal axis", "Vertical axis", "Slices along")
_DISTANCES = {
    "bhattacharyya": "Bhattacharyya",
    "earth_movers": "Earth mover's",
    "neighbours": "Fewest neighbours",
}
_DEGREES = {
    0: "To suit the data",
    2: "2: as in the paper",
    3: "3: also skew",
    4: "4: also two peaks",
    6: "6: finer shapes",
}


def _threshold_key(dataset: Dataset) -> str:
    """One per table and target, so that a filter or another descriptor set keeps it."""
    return f"qeg.threshold.{dataset.checksum[:12]}.{dataset.target_label}"


def _bins_key(axes: Axes, position: int) -> str:
    return f"qeg.bins.{len(axes.labels)}.{axes.labels[position]}"


def open_map(
    dataset: Dataset, columns: Sequence[str], threshold: float | None = None, bins: Sequence[int] = ()
) -> None:
    """Go to the map with these axes; the first of three is the one that is sliced."""
    in_role_order = [*columns[-2:], *columns[:-2]]
    changes = {SECTION: MAP_SECTION, AXIS_KIND: PLAIN, "qeg.dimensions": len(columns)}
    changes |= {f"qeg.axis.{role}": column for role, column in enumerate(in_role_order)}
    changes |= {_bins_key(Axes(tuple(columns)), position): count for position, count in enumerate(bins)}
    controls.choose(changes if threshold is None else changes | {_threshold_key(dataset): threshold})
    st.rerun()


def reset_grid() -> None:
    usual = MapSettings(0)
    controls.choose({"qeg.bags": usual.n_bags, "qeg.degree": 0, "qeg.seed": usual.seed})


def choose_threshold(dataset: Dataset) -> float:
    threshold = controls.number(
        _threshold_key(dataset),
        literal(f"Threshold on {dataset.target_label}"),
        None,
        None,
        suggest_threshold(dataset),
        step=float(10 ** np.floor(np.log10(np.ptp(dataset.target) / 20))),
        format="%g",
        help="Rows at or above this value form the class that you are looking for.",
    )
    reaching = dataset.target >= threshold
    st.caption(f"{reaching.sum():,} rows ({reaching.mean():.0%}) reach it.")
    return float(threshold)


def choose_seed() -> int:
    return controls.number(
        "qeg.seed", "Split seed", 0, 10**9, 0, help="Picks the 15% of rows that are held out."
    )


def choose_features(dataset: Dataset, threshold: float, seed: int, pickers: DeltaGenerator) -> Axes:
    """The axes are picked in ``pickers``, which must be wide enough for a feature's whole name."""
    varying = remembered(lambda: _varying_features(dataset), "varying", dataset.digest)
    labels = {column: describe_feature(column).label for column in varying}
    counts = {count: f"{count}D" for count in range(1, min(len(labels), MAX_AXES) + 1)}
    count = controls.segments(
        "qeg.dimensions", "Dimensions", counts, 2, help="Three axes are drawn as slices."
    )
    suggested = first_axes(dataset, threshold, count, seed)
    chosen: list[str] = []
    for role in range(count):
        free = {column: label for column, label in labels.items() if column not in chosen}
        default = next((column for column in suggested.columns if column in free), None)
        tooltip = (
            "Type to search. At first, the readable features whose map best separates the training rows."
        )
        picker, meaning = pickers.columns([2, 1], vertical_alignment="bottom")
        with picker:
            chosen.append(controls.select(f"qeg.axis.{role}", _AXIS_ROLES[role], free, default, help=tooltip))
        if chosen[-1] not in dataset.column_names:
            meaning.caption(literal(axis_meaning(chosen[-1])))
    return Axes((*chosen[2:], *chosen[:2]))


def first_axes(dataset: Dataset, threshold: float, count: int = 2, seed: int = 0) -> Axes:
    inputs = float(threshold), count, seed
    return remembered(lambda: suggest_axes(dataset, *inputs), "axes", dataset.digest, *inputs)


def _varying_features(dataset: Dataset) -> list[str]:
    """The readable ones come first."""
    readable = readable_columns(dataset)
    features = axis_features(dataset, readable)
    varying = set(features.columns[features.max() > features.min()])
    return [name for name in dict.fromkeys([*readable, *features]) if name in varying]


def choose_bins(dataset: Dataset, axes: Axes, seed: int) -> tuple[int, ...]:
    defaults = remembered(
        lambda: suggest_bins(
            axes.place(axis_features(dataset, axes.columns))[~held_out(dataset, seed)], axes
        ),
        *("bins", dataset.digest, axes, seed),
    )
    most = 20 if len(defaults) == MAX_AXES else 100
    names = ("Slices", "Bins across", "Bins up")[-len(defaults) :] if len(defaults) > 1 else ("Bins",)
    tooltip = "Finer bins resolve more, and leave more bins without data."
    return tuple(
        controls.slider(_bins_key(axes, position), name, 2, most, min(max(default, 2), most), help=tooltip)
        for position, (name, default) in enumerate(zip(names, defaults, strict=True))
    )


def choose_grid(threshold: float, seed: int, bins: tuple[int, ...] | None = None) -> MapSettings:
    bags = (0, 10, 30, 100, 300, MAX_BAGS)
    n_bags = controls.steps("qeg.bags", "Bags", bags, 100, help="Bootstrap samples whose grids are averaged.")
    tooltip = "The paper matches means and covariances. Higher moments follow the data more closely."
    return MapSettings(
        threshold,
        bins,
        n_bags,
        controls.select("qeg.degree", "Moments", _DEGREES, help=tooltip) or None,
        seed,
    )


def choose_rule() -> str:
    rules = {"posterior": "Probability", "difference": "Paper's score"}
    tooltip = "The paper's score is the difference of the two weighted surfaces. It is not a probability."
    return controls.segments("qeg.rule", "Colour", rules, help=tooltip)


def choose_ranking() -> RankingSettings:
    usual = RankingSettings()
    with st.expander("Ranking settings"):
        tooltip = "Of two features that correlate more than this, one is dropped."
        correlation = controls.slider(
            "qeg.correlation", "Largest correlation", 0.5, 1.0, usual.max_correlation, help=tooltip
        )
        tooltip = "Choose the next two filters and the trees' randomness by 5-fold cross-validation. Slower."
        tune = controls.toggle("qeg.tune", "Tune", help=tooltip)
        tooltip = "Features that vary less, once scaled to 0–1, are dropped."
        variance = controls.steps(
            "qeg.variance", "Smallest variance", (0.0, 0.005, 0.01, 0.02), disabled=tune, help=tooltip
        )
        tooltip = "The share of the remaining features to keep, by correlation with the target."
        percentile = controls.slider(
            "qeg.percentile", "Percentile kept", 10, 100, 100, step=5, disabled=tune, help=tooltip
        )
        tooltip = "More trees give a steadier ranking."
        n_trees = controls.steps("qeg.trees", "Trees", (20, 100, 300, 1000), usual.n_trees, help=tooltip)
    return RankingSettings(correlation, variance, percentile, n_trees=n_trees, tune=tune)


def choose_mixing(dataset: Dataset) -> MixingPlan:
    forms = {"linear": "Linear", "power": "Power"}
    form = controls.segments("qeg.form", "Form", forms, help="A weighted sum, or a product of powers.")
    components = controls.segments(
        "qeg.components", "Mixed axes", (1, 2), 2, help="How many new axes to make."
    )
    searches = {"gradient": "Gradient", "genetic": "Genetic"}
    tooltip = "Gradient descent is faster and more accurate. The genetic search is the paper's."
    mixing = MixedFeatures(
        components, form, controls.segments("qeg.search", "Search", searches, help=tooltip)
    )
    is_genetic = mixing.search == "genetic"
    if is_genetic:
        objectives = {"pareto": "Several: Pareto front", "single": "One: distance only"}
        tooltip = (
            "A Pareto front trades distance against each class's spread, or the distances of more classes."
        )
        mixing.objective = controls.select("qeg.objective", "Objectives", objectives, help=tooltip)
        mixing.distance = controls.select("qeg.distance", "Distance", _DISTANCES, help="Between the classes.")
    with st.expander("More mixing settings"):
        counts = {0: "All"} | {n: f"Top {n} by SHAP" for n in (5, 10, PAPER_MIXED_COUNT, 60)}
        tooltip = "The paper mixes the top 30. Fewer are easier to read, and separate less."
        top = controls.select(
            f"qeg.top.{mixing.search}",
            "Features",
            counts,
            PAPER_MIXED_COUNT if is_genetic else 0,
            help=tooltip,
        )
        tooltip = "The axes then separate three classes. The map still shows the main threshold."
        second = controls.number(
            f"{_threshold_key(dataset)}.second",
            "Second threshold",
            None,
            None,
            None,
            format="%g",
            placeholder="None",
            help=tooltip,
        )
        if is_genetic:
            tooltip = "Each generation tries 100 mixtures."
            mixing.generations = controls.steps(
                "qeg.generations", "Generations", (20, 100, 300, 1000), 100, help=tooltip
            )
    return MixingPlan(mixing, top, more_thresholds=() if second is None else (float(second),))
