"""Results kept in memory under our own digest: Streamlit's hashing samples large arrays and misses edits."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from cfr_core.storage import digest

T = TypeVar("T")


@st.cache_resource(max_entries=64, ttl="1h", show_spinner=False)
def _results(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


@st.cache_resource(max_entries=20, ttl="1h", show_spinner=False)
def _tables(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


def remembered(compute: Callable[[], T], *inputs: Any, doing: str = "Working", is_table: bool = False) -> T:
    """``compute()``, once per set of ``inputs``: a name, then everything it depends on. Do not modify it.

    Tables and data sets have their own pool, so that moving a slider never pushes them out.
    """
    with st.spinner(f"{doing}…", show_time=True):
        return (_tables if is_table else _results)(digest(*inputs), compute)
