"""Results kept in memory under our own digest: Streamlit's hashing samples large arrays and misses edits."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from cfr_app.memory import RESULTS, TABLES
from cfr_core.storage import digest

T = TypeVar("T")


def remembered(compute: Callable[[], T], *inputs: Any, doing: str = "Working", is_table: bool = False) -> T:
    """``compute()``, once per set of ``inputs``: a name, then everything it depends on. Do not modify it."""
    with st.spinner(f"{doing}…", show_time=True):
        return (TABLES if is_table else RESULTS).get(digest(*inputs), compute)
