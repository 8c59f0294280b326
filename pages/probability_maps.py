from cfr_app.ui import controls
from cfr_app.ui.data import current_dataset
from cfr_app.ui.page import page
from cfr_app.views.probability_maps.comparison import explore_comparison
from cfr_app.views.probability_maps.explorer import explore_map
from cfr_app.views.probability_maps.invariants import explore_invariants
from cfr_app.views.probability_maps.paper import show_paper_study
from cfr_app.views.probability_maps.ranking import explore_ranking
from cfr_app.views.probability_maps.settings import MAP_SECTION, SECTION

ON_CHOSEN_DATA = {
    MAP_SECTION: explore_map,
    "Feature ranking": explore_ranking,
    "Classifiers": explore_comparison,
    "Invariant groups": explore_invariants,
}

with page("Probability maps", "See where the materials above a threshold live, and where yours would land."):
    section = controls.tabs(SECTION, [*ON_CHOSEN_DATA, "The paper's set-up"])
    if section in ON_CHOSEN_DATA:
        ON_CHOSEN_DATA[section](current_dataset())
    else:
        show_paper_study()
