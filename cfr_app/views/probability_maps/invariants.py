"""Do two features act only through one group x^a y^b?"""

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.background import background
from cfr_app.ui.data import dataset_line
from cfr_app.ui.display import show_figure, show_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.views.probability_maps import settings as qeg_settings
from cfr_app.views.probability_maps.source import SavedData, Source, Texts, source_of
from cfr_core.datasets import Dataset
from cfr_core.figures.qeg_features import gradient_alignment
from cfr_core.parallel import Runner
from cfr_core.qeg.importance.invariants import (
    MAX_SCATTER_DEGREES,
    SYNTHETIC_LAW,
    SYNTHETIC_RATIO,
    InvariantSearch,
    synthetic_check,
)
from cfr_core.qeg.workflows import run_invariant_search

_DEMO, _DATA = "Known law", "Your data"


def explore_invariants(dataset: Dataset) -> None:
    left, right = st.columns([1, 3.3], gap="large")
    with left:
        st.caption(
            "If the target depends on two features only through a product of powers, as flow does on the "
            "Reynolds number, that one group can replace them."
        )
        subject = controls.segments(
            "qeg.law", "Search in", (_DEMO, _DATA), help="The known law checks the method."
        )
        if subject == _DATA:
            n_tested = controls.slider(
                "qeg.tested", "Top features", 2, 20, 10, help="Every pair among them is tested."
            )
            seed, ranking = qeg_settings.choose_seed(), qeg_settings.choose_ranking()
    with right, showing_errors():
        if subject == _DEMO:
            law = f"Made-up data with 1% noise: {SYNTHETIC_LAW}. Its one group has b / a = {SYNTHETIC_RATIO}."
            st.caption(literal(law))
            _show(
                remembered(
                    lambda: synthetic_check(runner=Runner(workers=1)), "known law", doing="Training networks"
                ),
                SavedData(law, "Made-up data with a known law"),
            )
            return
        dataset_line(dataset)
        arguments = {"dataset": dataset, "ranking": ranking, "n_tested": n_tested, "seed": seed}
        outcome = background("invariants", run_invariant_search, arguments, button="Search", auto=True)
        if outcome.value is not None and not outcome.stale:
            _show(outcome.value, source_of(outcome, dataset))


def _show(search: InvariantSearch, source: Source) -> None:
    (methods, data), table = Texts.of(source, search.methods()), search.to_frame()
    footer = [*data, "A group says nothing beyond the range of the data"]
    (st.success if len(search.groups) else st.info)(literal(search.summary()))
    caption = (
        f"A pair is a group if its gradients scatter by at most {MAX_SCATTER_DEGREES:g}° about one direction."
    )
    show_table(
        table,
        "Verdict for each pair",
        caption,
        methods,
        finding=f"Pairs of features that act as one group: {len(search.groups)} of {len(table)}",
        footer=footer,
    )
    pairs = dict(enumerate(table["Feature x"] + " with " + table["Feature y"]))
    pair = controls.select("qeg.pair", "Pair", pairs, help="The pair whose gradients are drawn.")
    caption = "A dot per row. For a group, all lie on one line through zero, whose slope is b / a."
    show_figure(
        gradient_alignment(search, pair=pair),
        "Gradient alignment",
        caption,
        methods,
        finding=f"{pairs[pair]}: {search.pairs.iloc[pair, 2]}",
        footer=footer,
    )
