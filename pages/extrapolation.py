from cfr_app.ui.page import page
from cfr_app.views.extrapolation.results import show_study
from cfr_app.views.extrapolation.setup import choose_study

with page("Extrapolation", "Which model should you trust to find compounds better than any you have?"):
    show_study(*choose_study())
