from cfr_app.ui import controls
from cfr_app.ui.page import page
from cfr_app.views.predict_answers import show_list, show_series
from cfr_app.views.predict_model import choose_model

with page(
    "Predict", "Ask a model about your own compounds, with an honest interval and the nearest measurements."
):
    asked = choose_model()
    if (
        controls.tabs("predict.section", ["Your list", *["Doping series"] * asked.model.needs_formula])
        == "Your list"
    ):
        show_list(asked)
    else:
        show_series(asked)
