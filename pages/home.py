from cfr_app.ui.page import page
from cfr_app.views.home.overview import show_guide, show_headline

with page(
    "Tc Explorer",
    "Explore superconductor data, find out which model to trust, and take the figures to your meeting.",
):
    show_headline()
    show_guide()
