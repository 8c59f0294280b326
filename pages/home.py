from cfr_app.ui.page import page
from cfr_app.views.home.overview import search_box, show_examples

with page(
    "Tc Explorer", "Look a compound up, learn from your own table, and choose the next sample or DFT run."
):
    search_box()
    show_examples()
