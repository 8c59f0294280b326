from cfr_app.ui import controls
from cfr_app.ui.page import page
from cfr_app.views.report.editor import edit_report
from cfr_app.views.report.presentation import is_presenting, present
from cfr_app.views.report.workspace import show_workspace

with page(
    "Report", "Arrange the figures you have collected, present or export them, and save all your work."
):
    if is_presenting():
        present()
    elif controls.tabs("report.section", ["Report", "Workspace"]) == "Report":
        edit_report()
    else:
        show_workspace()
