from cfr_app.ui import controls
from cfr_app.ui.page import page
from cfr_app.views.predict.answers import show_list, show_series
from cfr_app.views.predict.model import choose_model

SECTIONS = ["Your list", "Doping series"]

with page(
    "Predict", "Ask a model about your own compounds, with an honest interval and the nearest measurements."
):
    question = choose_model()
    if (
        question.model.signature.needs_formula
        and controls.tabs("predict.section", SECTIONS) == "Doping series"
    ):
        show_series(question)
    else:
        show_list(question)
