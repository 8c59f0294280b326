from cfr_app.ui import controls
from cfr_app.ui.page import page
from cfr_app.views.predict_answers import show_list, show_series
from cfr_app.views.predict_model import choose_model

SECTIONS = ["Your list", "Doping series"]

with page(
    "Predict", "Ask a model about your own compounds, with an honest interval and the nearest measurements."
):
    asked = choose_model()
    if asked.model.needs_formula and controls.tabs("predict.section", SECTIONS) == "Doping series":
        show_series(asked)
    else:
        show_list(asked)
