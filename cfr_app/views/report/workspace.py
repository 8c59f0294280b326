"""Saving, reopening, inspecting and clearing a visitor's work."""

import shutil
from contextlib import suppress

import pandas as pd
import streamlit as st

from cfr_app.jobs import jobs_of
from cfr_app.ui import controls
from cfr_app.ui.display import download, draw_table
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import use_key, visitor_key, visitor_store
from cfr_app.workspace.archive import open_workspace, save_workspace
from cfr_app.workspace.disk_usage import cache_limit, folder_size
from cfr_app.workspace.earlier import earlier_work, has_work, restore
from cfr_app.workspace.keys import folder_of, is_key
from cfr_app.workspace.models import kept_models
from cfr_app.workspace.store import CHOICES, Store, item_title
from cfr_core.errors import DamagedFileError, StorageError
from cfr_core.storage import MAX_ARCHIVE_BYTES


def show_workspace() -> None:
    store = visitor_store()
    with st.container():
        if message := st.session_state.pop("workspace.message", None):
            st.success(literal(message))
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Save or reopen", anchor=False)
        st.markdown(
            "One file holds your data, choices, models, results and report, and gives "
            "the same numbers on another machine."
        )
        for section in (_save, _open, _go_back, _key):
            with st.container(), showing_errors():
                section(store)
    with right:
        st.subheader("Stored on the server", anchor=False)
        with showing_errors():
            _list_items(store)
        _clear(store)


def _start_afresh(message: str) -> None:
    """Widgets must not carry their old values into the new work."""
    st.session_state["_shown"] = {}
    st.session_state["workspace.message"] = message
    controls.choose({"report.section": "Workspace"})
    st.rerun()


def _discard_jobs(store: Store) -> None:
    for job in jobs_of(store):
        job.discard()


def _save(store: Store) -> None:
    # The file is built after the click, when an error can no longer be shown, so its items are read now.
    for name in store.names():
        with suppress(DamagedFileError):
            store.get(name)
    if (size := sum(map(store.size, store.names()))) > MAX_ARCHIVE_BYTES:
        raise StorageError(
            f"Your work takes {size / 2**30:.1f} GB, and a workspace file holds 1 GB. "
            "Download some models from their pages and remove them here."
        )
    if damaged := store.damaged():
        titles = ", ".join(f"“{item_title(name)}”" for name in damaged)
        st.warning(literal(f"Damaged, and left out of the file: {titles}. The rest is intact."))
    download("Save workspace", lambda: save_workspace(store), "workspace.tcx", type="primary")


def _open(store: Store) -> None:
    tooltip = "Up to 1 GB. Your current work is kept, to go back to. A damaged file changes nothing."
    if upload := controls.new_upload("workspace", "Open a workspace", help=tooltip):
        open_workspace(store, upload[1])
        _discard_jobs(store)
        _start_afresh("Workspace opened.")


def _go_back(store: Store) -> None:
    if not (earlier := earlier_work(store)):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Earlier work",
            list(earlier),
            format_func=lambda when: (
                f"Until {when:%d %b %Y, %H:%M:%S} ({folder_size(earlier[when].folder) / 2**20:,.1f} MB)"
            ),
            help="What was here before a workspace was opened, or in this browser before the start-up link.",
        )
        if st.button("Go back to it", help="Your current work is kept in its place."):
            restore(store, earlier[chosen])
            _discard_jobs(store)
            _start_afresh("Your earlier work is back.")
        with st.popover("Delete"):
            if st.button("Yes, delete this earlier work", type="primary"):
                earlier[chosen].clear()
                st.rerun()


def _key(store: Store) -> None:
    with st.expander("Reach your work from another browser"):
        st.markdown(
            "Keep this key: it brings your work back in any browser, also after cookies are cleared. "
            "Whoever has it can read and delete your work."
        )
        st.code(visitor_key(), language=None)
        with st.form("workspace.key", clear_on_submit=True, border=False):
            tooltip = "The work shown now stays under the key above, so copy that first."
            typed = st.text_input("Your key from another browser", type="password", help=tooltip).strip()
            if not st.form_submit_button("Use this key"):
                return
        if not is_key(typed) or not folder_of(typed).exists():
            raise StorageError("No work is stored under that key on this server. Check that it is complete.")
        left_behind = has_work(store) and typed != visitor_key()
        way_back = f" The work shown before stays under the key {visitor_key()}." if left_behind else ""
        use_key(typed)
        _start_afresh(f"Your work is back.{way_back}")


def _list_items(store: Store) -> None:
    models = {f"model.{slot}": label for slot, label in kept_models(store).items()}
    titles = {name: models.get(name, item_title(name)) for name in store.names()}
    sizes = [(title, store.size(name)) for name, title in titles.items()]
    sizes.append(("Cache of finished pieces", folder_size(store.pieces) + folder_size(store.jobs)))
    draw_table(
        pd.DataFrame([(title, -(-size // 1024)) for title, size in sizes], columns=["Item", "Size (kB)"])
    )
    st.caption(
        "Models, results, the report and the cache hold rows of the tables that they came from, also after "
        f"a table is removed. The cache of all visitors is kept under {cache_limit() / 2**20:,.0f} MB, "
        "oldest out first. Your work is never evicted."
    )
    titles.pop(CHOICES, None)
    titles |= {name: f"{item_title(name)} (damaged)" for name in store.damaged()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect("Items to remove", list(titles), format_func=titles.__getitem__)
        if st.button("Remove", disabled=not chosen, help="This cannot be undone."):
            for name in chosen:
                store.delete(name)
            _start_afresh(f"Removed: {', '.join(map(titles.__getitem__, chosen))}.")


def _clear(store: Store) -> None:
    with st.container(horizontal=True):
        if st.button("Clear the cache", help="Finished results stay. An interrupted job would start over."):
            shutil.rmtree(store.pieces, ignore_errors=True)
            st.rerun()
        with st.popover("Delete everything"):
            st.markdown("This removes your tables, models, results, report and earlier work from the server.")
            if st.button("Yes, delete it all", type="primary"):
                with suppress(StorageError):
                    _discard_jobs(store)
                store.clear()
                _start_afresh("All your stored work was deleted.")
