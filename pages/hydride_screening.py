from cfr_app.ui import controls
from cfr_app.ui.page import page
from cfr_app.views.hydride_screening.accuracy import show_accuracy
from cfr_app.views.hydride_screening.choices import choose_campaign
from cfr_app.views.hydride_screening.pairs import show_map
from cfr_app.views.hydride_screening.paper import show_paper
from cfr_app.views.hydride_screening.shortlist import show_shortlist
from cfr_app.views.hydride_screening.training import show_training

SECTIONS = {
    "Shortlist": show_shortlist,
    "Pairs and triangles": show_map,
    "The paper's ranking": show_paper,
    "Accuracy": show_accuracy,
}

with page(
    "Hydride screening",
    "Which A–B–H compounds deserve a DFT run, judged from composition and pressure alone. "
    "**This is no stability calculation:** a compound that ranks high may not exist.",
):
    section = controls.tabs("hydride.section", [*SECTIONS, "Data and training"])
    if section in SECTIONS:
        SECTIONS[section](choose_campaign())
    else:
        show_training()
