from cfr_app.ui import controls
from cfr_app.ui.page import page
from cfr_app.views.report.editor import edit_report, shown_report
from cfr_app.views.report.presentation import is_presenting, present
from cfr_app.views.report.text_boxes import save_edits
from cfr_app.views.report.workspace import show_workspace

with page(
    "Report", "Arrange the figures you have collected, present or export them, and save all your work."
):
    save_edits()
    if is_presenting():
        present(shown_report())
    elif controls.tabs("report.section", ["Report", "Workspace"]) == "Report":
        edit_report(shown_report())
    else:
        show_workspace()
