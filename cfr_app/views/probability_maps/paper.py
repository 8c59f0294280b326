"""The paper's set-up: a saved result that needs no download, and a preset that makes it live."""

import streamlit as st

from cfr_app.locations import EXAMPLES
from cfr_app.ui import controls
from cfr_app.ui.data import current_dataset, current_table, keep_public, table_key, use_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.views.probability_maps import settings as qeg_settings
from cfr_app.views.probability_maps.comparison import show_comparison
from cfr_app.views.probability_maps.map import show_map
from cfr_app.views.probability_maps.ranking import show_ranking
from cfr_app.views.probability_maps.source import SavedData
from cfr_core.datasets import PUBLIC_DATA, suggest_recipe
from cfr_core.qeg.classes import PAPER_THRESHOLD
from cfr_core.qeg.paper import PAPER_AXES, PAPER_BINS, PAPER_DATA, PAPER_RECIPE, PaperStudy
from cfr_core.storage import load

EXAMPLE = EXAMPLES / "qeg_paper.tcresult"
_RANKING, _CLASSIFIERS = "Feature ranking", "Classifiers"


def show_paper_study() -> None:
    study: PaperStudy = remembered(lambda: load(EXAMPLE, "example"), "qeg example", doing="Opening")
    left, right = st.columns([1, 3.3], gap="large")
    with left:
        shown = controls.select(
            "qeg.saved", "Saved result", [*study.maps, _RANKING, _CLASSIFIERS], help="What to show."
        )
        st.caption(
            f"Trezza and Chiavazzo's set-up on {study.n_rows:,} classical superconductors of SuperCon: no "
            "Cu, Fe, Ni or O, Tc up to 50 K, Magpie descriptors, a threshold of 15 K, 100 bags, and 15% held "
            "out (seed 0). The saved result holds grids and scores, but no compounds. It is one split: "
            "the AUC moves by about 0.02 from seed to seed."
        )
        label = (
            "Use this set-up"
            if PUBLIC_DATA[PAPER_DATA].is_present
            else "Download SuperCon and use this set-up"
        )
        if st.button(
            label, type="primary", help="Makes it the data set of every page, with the paper's axes and bins."
        ):
            with showing_errors():
                _use_paper_setup(
                    3 if shown in study.maps and len(study.maps[shown].map.axes.labels) == 3 else 2
                )
        rule = qeg_settings.choose_rule() if shown in study.maps else "posterior"
    source = SavedData(study.data, f"Saved result: {study.n_rows:,} classical superconductors of SuperCon")
    with right, showing_errors():
        if shown == _RANKING:
            show_ranking(study.ranking, source)
        elif shown == _CLASSIFIERS:
            show_comparison(study.comparison, source)
        else:
            show_map(study.maps[shown], source, rule)


def _use_paper_setup(n_axes: int) -> None:
    keep_public(PAPER_DATA)
    use_table(PAPER_DATA)
    table = current_table()
    recipe = suggest_recipe(table, **PAPER_RECIPE)
    # The Data page rebuilds the recipe from its controls, so they have to agree with it.
    data_choices = {
        "recipe": recipe,
        "descriptors": recipe.descriptors,
        "duplicates": recipe.duplicates,
        "with": [],
        "without": list(recipe.without_elements),
        f"{recipe.target}.min": None,
        f"{recipe.target}.max": recipe.target_max,
    }
    controls.choose({f"{table_key(table)}.{name}": value for name, value in data_choices.items()})
    qeg_settings.reset_grid()
    qeg_settings.open_map(current_dataset(), PAPER_AXES[:n_axes], PAPER_THRESHOLD, PAPER_BINS[:n_axes])
