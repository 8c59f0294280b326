"""Results kept in memory under our own digest: Streamlit's hashing samples large arrays and misses edits."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cfr_app.memory import RESULTS, TABLES
from cfr_core.storage import digest

T = TypeVar("T")


def remembered(compute: Callable[[], T], *inputs: Any, doing: str = "Working", is_table: bool = False) -> T:
    """``compute()``, once per set of ``inputs``: a name, then everything it depends on. Do not modify it."""
    is_for_a_page = get_script_run_ctx(suppress_warning=True)  # else for the warm-up
    with st.spinner(f"{doing}…", show_time=True) if is_for_a_page else nullcontext():
        return (TABLES if is_table else RESULTS).get(digest(*inputs), compute)
