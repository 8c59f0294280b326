"""``tc-explorer report``."""

from pathlib import Path
from typing import Annotated

import typer

from cfr_app.cli import options
from cfr_core.errors import InputError


def report(
    workspace: Annotated[Path, typer.Argument(help="A workspace saved from the Report page.")],
    outputs: Annotated[list[Path], typer.Argument(help="Files to write: .html, .pptx or .zip.")],
) -> None:
    """Export a saved workspace's report as HTML, a PowerPoint deck or a zip of its numbers."""
    from cfr_app.report.content import Report
    from cfr_app.report.deck import to_deck
    from cfr_app.report.numbers import to_zip
    from cfr_app.report.web_page import to_html
    from cfr_app.workspace.archive import KIND, checked_items
    from cfr_core.storage import load, write_atomically

    exports = {".html": to_html, ".pptx": to_deck, ".zip": to_zip}
    for path in outputs:
        if path.suffix.lower() not in exports:
            raise InputError(f"{path.name} must end in {', '.join(exports)}.")
    content = Report.from_stored(checked_items(load(workspace, KIND)).get("report"))
    if not content.entries:
        raise InputError(
            "This workspace's report is empty. Use Add to report under a figure, then save it again."
        )
    for path in outputs:
        write_atomically(path, exports[path.suffix.lower()](content))
        options.say(f"Wrote {path}")
