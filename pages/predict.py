from cfr_app.ui import controls
from cfr_app.ui.page import page
from cfr_app.views.predict.answers import show_list
from cfr_app.views.predict.model import choose_model
from cfr_app.views.predict.series import show_series

with page("Predict", "What is known about a compound or system, and will it superconduct?"):
    question = choose_model()
    sections = {"Your list": show_list, "Doping series": show_series}
    section = (
        controls.tabs("predict.section", list(sections)) if question.model.signature.needs_formula else ""
    )
    sections.get(section, show_list)(question)
