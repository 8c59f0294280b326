"""Saving, reopening, inspecting and clearing a visitor's work."""

import shutil

import pandas as pd
import streamlit as st

from cfr_app.jobs import jobs_of
from cfr_app.ui import controls
from cfr_app.ui.display import download, draw_table
from cfr_app.ui.page import showing_errors
from cfr_app.ui.visitor import visitor_store
from cfr_app.workspace.archive import open_workspace, save_workspace
from cfr_app.workspace.disk_usage import cache_limit, folder_size
from cfr_app.workspace.store import Store
from cfr_core.storage import MAX_ARCHIVE_BYTES

_KINDS = {"table": "Table", "model": "Model", "result": "Result"}


def show_workspace() -> None:
    store = visitor_store()
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Save or reopen", anchor=False)
        st.markdown(
            "One file holds your data, choices, models, results and report, and gives "
            "the same numbers on another machine."
        )
        download("Save workspace", lambda: save_workspace(store), "workspace.tcx", type="primary")
        upload = controls.new_upload(
            "workspace",
            "Open a workspace in place of the current work",
            help="A damaged file changes nothing.",
            max_upload_size=MAX_ARCHIVE_BYTES >> 20,
        )
        if upload:
            with showing_errors():
                open_workspace(store, upload[1])
                for job in jobs_of(store):
                    job.discard()
                _start_afresh("Workspace opened.")
    with right:
        st.subheader("Stored for this browser", anchor=False)
        _stored(store)
    if message := st.session_state.pop("workspace.message", None):
        st.success(message)


def _start_afresh(message: str) -> None:
    """Widgets must not carry their old values into the new work."""
    st.session_state["_shown"] = {}
    st.session_state["workspace.message"] = message
    controls.choose({"report.section": "Workspace"})
    st.rerun()


def _stored(store: Store) -> None:
    sizes = {}
    for name in store.names():
        kind, _, rest = name.partition(".")
        sizes[f"{_KINDS[kind]}: {rest}" if kind in _KINDS else name.capitalize()] = store.size(name)
    sizes["Cache of finished pieces"] = folder_size(store.pieces) + folder_size(store.jobs)
    draw_table(
        pd.DataFrame({"Item": list(sizes), "Size (kB)": [-(-size // 1024) for size in sizes.values()]})
    )
    st.caption(
        f"The cache of all visitors together is kept under {cache_limit() / 2**20:,.0f} MB, "
        "oldest out first. Your work is never evicted."
    )
    with st.container(horizontal=True):
        if st.button("Clear the cache", help="Finished results stay. An interrupted job would start over."):
            shutil.rmtree(store.pieces, ignore_errors=True)
            st.rerun()
        with st.popover("Delete everything"):
            st.markdown("This removes your tables, models, results and report from the server.")
            if st.button("Yes, delete it all", type="primary"):
                for job in jobs_of(store):
                    job.discard()
                store.clear()
                _start_afresh("Everything stored for this browser was deleted.")
