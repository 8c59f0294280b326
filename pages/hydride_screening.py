from cfr_app.ui import controls
from cfr_app.ui.page import page
from cfr_app.views.hydride_screening.accuracy import show_accuracy
from cfr_app.views.hydride_screening.choices import choose_campaign
from cfr_app.views.hydride_screening.pairs import show_map
from cfr_app.views.hydride_screening.shortlist import show_shortlist
from cfr_app.views.hydride_screening.training import show_training

SECTIONS = {"Pairs and triangles": show_map, "Shortlist": show_shortlist, "Accuracy": show_accuracy}

with page(
    "Hydride screening",
    "Predicted Tc of A–B–H compounds under pressure, from composition alone. "
    "**Stability is not assessed:** a compound that ranks high may not exist.",
):
    section = controls.tabs("hydride.section", [*SECTIONS, "Data and training"])
    if section in SECTIONS:
        SECTIONS[section](choose_campaign())
    else:
        show_training()
