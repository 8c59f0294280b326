from cfr_app.ui import controls
from cfr_app.ui.data import current_dataset
from cfr_app.ui.page import page
from cfr_app.views.fit.demo import show_demo
from cfr_app.views.fit.settings import SUBJECTS
from cfr_app.views.fit.table import show_table_fit

with page("Fit", "Which model suits your table, and how far can you trust it?"):
    if demo := SUBJECTS[controls.tabs("fit.subject", list(SUBJECTS))]:
        show_demo(demo)
    else:
        show_table_fit(current_dataset())
