from cfr_app.ui.page import page
from cfr_app.views.extrapolation.results import show_study
from cfr_app.views.extrapolation.studies import choose_study

with page(
    "Extrapolation", "Would a model have found compounds that are new, or better than any it has seen?"
):
    if study := choose_study():
        show_study(*study)
