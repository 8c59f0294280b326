"""The frame of every page: navigation, title, sidebar and errors in plain words."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import streamlit as st

from cfr_app.jobs import JobState, jobs_of
from cfr_app.locations import ASSETS, SITE
from cfr_app.serving import forbid_address_lookups
from cfr_app.ui import controls
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import cookie_script, visitor_store
from cfr_app.workspace.first_release import keep_first_default
from cfr_app.workspace.store import item_title
from cfr_core.errors import InputError, StorageError

# By the scientist's question that they answer: each page's title and icon.
QUESTIONS = {
    "": {"home": ("Home", "home")},
    "What is known?": {"predict": ("Predict", "science")},
    "What does my table say?": {
        "data": ("Data", "table_view"),
        "fit": ("Fit", "show_chart"),
        "extrapolation": ("Extrapolation", "trending_up"),
        "probability_maps": ("Probability maps", "blur_on"),
    },
    "What should I make next?": {"next_samples": ("Next samples", "experiment")},
    "Which hydrides deserve DFT?": {"hydride_screening": ("Hydride screening", "change_history")},
    "How do I show it?": {"report": ("Report", "co_present")},
}
PAGES = {name: entry for pages in QUESTIONS.values() for name, entry in pages.items()}
UNEXPECTED = "Something went wrong"

_has_navigation = ContextVar("has_navigation", default=False)


def _page(name: str) -> Any:
    title, icon = PAGES[name]
    return st.Page(SITE / f"pages/{name}.py", title=title, icon=f":material/{icon}:", default=name == "home")


def navigation() -> Any:
    """Apply the theme, declare the pages and return the one that was asked for."""
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=275)
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    forbid_address_lookups()
    _has_navigation.set(True)
    return st.navigation(
        {question: list(map(_page, pages)) for question, pages in QUESTIONS.items()}, expanded=True
    )


def link_to(name: str, label: str | None = None) -> None:
    st.page_link(_page(name), label=label)


def go_to(name: str, choices: Mapping[str, Any]) -> None:
    controls.choose(choices)
    st.switch_page(_page(name))


def predict_button(slot: str) -> None:
    """Lead to the Predict page with this kept model chosen."""
    if st.button(
        "Predict with it", type="tertiary", icon=":material/science:", help="Opens the Predict page."
    ):
        go_to("predict", {"predict.model": slot})


@contextmanager
def showing_errors() -> Iterator[None]:
    """Turn an error into a message and carry on below this block."""
    try:
        yield
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
    except MemoryError:
        st.error("The server ran out of memory. Use fewer rows or features.", icon=":material/error:")
    except Exception as error:
        logging.exception("A page failed")
        st.error(
            f"{UNEXPECTED} ({type(error).__name__}); your work is unchanged. Try other settings, and see the "
            "server's log for details.",
            icon=":material/error:",
        )


@contextmanager
def page(title: str, lead: str) -> Iterator[None]:
    # A direct link on a freshly started server runs the page's script without app.py. The page is
    # then run again through the navigation, or its widgets would get other ids and lose their first input.
    if not _has_navigation.get() and (asked := navigation()).title == title:
        asked.run()
        st.stop()
    _has_navigation.set(False)
    st.html(ASSETS / "app.css")
    with st.container(key="scripts"):
        script = cookie_script() + (ASSETS / "image_download.js").read_text("utf-8")
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
    with st.container(key="heading", gap=None):
        st.title(title, anchor=False)
        st.markdown(lead)
    with st.sidebar, showing_errors():
        keep_first_default(visitor_store())
        _sidebar()
    with showing_errors():
        yield
    with st.sidebar, showing_errors():
        _storage_warnings()


def _sidebar() -> None:
    large = controls.toggle("large_type", "Projector type", help="Larger text on every page and figure.")
    with st.container():  # always present, so that the page below keeps its place
        if large:
            st.html("<style>html { font-size: 20px !important; }</style>")
        for job in jobs_of(visitor_store()):
            if job.state == JobState.INTERRUPTED:
                job.resume()
            if job.state == JobState.RUNNING:
                st.caption(f":material/hourglass_top: Running in the background: {literal(job.slot)}")


def _storage_warnings() -> None:
    store = visitor_store()
    try:
        store.flush()
    except StorageError:
        st.warning(
            "The disk is full or locked. Your latest changes are in memory only: save the workspace, or "
            "clear the cache, under Report → Workspace."
        )
    if damaged := store.damaged():
        titles = ", ".join(f"“{item_title(name)}”" for name in damaged)
        st.warning(
            literal(f"Damaged and set aside: {titles}. Replace it, or remove it under Report → Workspace.")
        )
