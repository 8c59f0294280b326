"""The visitor's report, which several tabs may change at once."""

import threading
from collections.abc import Callable

from cfr_app.report.content import Report
from cfr_app.ui.visitor import visitor_store

_changing = threading.Lock()


def current_report() -> Report:
    return Report.from_stored(visitor_store().get("report"))


def change_report(change: Callable[[Report], Report]) -> Report:
    """Apply a change to the report as it is stored now, never to a copy that a page drew earlier."""
    store = visitor_store()
    with _changing:
        report = change(Report.from_stored(store.get("report")))
        store.put("report", report.to_stored())
    return report
