"""Text boxes that store what is typed in them, and only that, in the report."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import quote

import streamlit as st

from cfr_app.report.content import Report
from cfr_app.ui.page import showing_errors
from cfr_app.ui.report import change_report, current_report
from cfr_app.ui.text import literal

_BOXES = "report.boxes"


@dataclass
class _Box:
    """``seen`` is the last value that this tab and the store agreed on. No ``entry_id`` means the report."""

    entry_id: str | None
    field: str
    seen: str
    version: int = 0
    overwritten: str = ""

    @property
    def key(self) -> str:
        return f"{self.field}-{self.entry_id}-{self.version}"

    def owner(self, report: Report) -> Any:
        return report if self.entry_id is None else report.entry(self.entry_id)

    def write(self, typed: str, report: Report) -> Report:
        if (owner := self.owner(report)) is None:
            return report
        if (stored := getattr(owner, self.field)) not in (self.seen, typed):
            self.overwritten = stored
        changed = replace(owner, **{self.field: typed})
        return changed if self.entry_id is None else report.with_entry(changed)


def save_edits() -> None:
    """Call it first on the page: the click that ends an edit may lead where the box is not drawn."""
    for box in st.session_state.get(_BOXES, {}).values():
        if (typed := st.session_state.get(box.key, box.seen)) != box.seen:
            change_report(partial(box.write, typed))
            box.seen = typed


@st.fragment
def text_box(entry_id: str | None, field: str, label: str, **keywords: Any) -> None:
    """A fragment, because redrawing the page would void a download button just as it is clicked."""
    with showing_errors():
        save_edits()
        box = st.session_state.setdefault(_BOXES, {}).setdefault((entry_id, field), _Box(entry_id, field, ""))
        stored = getattr(box.owner(current_report()), field, box.seen)
        if stored != box.seen:  # changed elsewhere; a new widget cannot send the old text back
            box.seen, box.version = stored, box.version + 1
        with st.container(key=f"edit-{field}-{entry_id}"):
            widget: Any = st.text_area if "height" in keywords else st.text_input
            widget(label, stored, key=box.key, **keywords)
            st.html(f'<span data-saved="{quote(stored)}"></span>')  # read by assets/report.js
            if box.overwritten:
                st.warning(literal(f"This replaced what another tab had stored: “{box.overwritten}”"))
