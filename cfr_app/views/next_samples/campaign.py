"""Whose samples the page plans for, their goal, and the rounds that the workspace keeps for them."""

from dataclasses import dataclass

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.data import UPLOAD, current_dataset, dataset_line, kept_file
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import link_to
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_core.planning.goal import Goal
from cfr_core.planning.logbook import Logbook
from cfr_core.planning.published import example_alloys
from cfr_core.storage import digest

_SOURCES = {"chosen": "The chosen data", "example": "Example: Nb–Ti–Zr alloys", "none": "None yet"}
_GOALS = {"max": "Raise it", "min": "Lower it", "hit": "Hit a value"}
_BOLDNESS = {0.0: "Play safe", 0.25: "Careful", 0.5: "Balanced", 0.75: "Bold", 1.0: "Explore"}


@dataclass(frozen=True)
class Campaign:
    """``key`` names the stored rounds and settings. A corrected file of the same name keeps them."""

    name: str
    key: str
    book: Logbook
    goal: Goal
    size: int
    explore: float

    @property
    def state(self) -> tuple:
        """All that a batch depends on, besides the space."""
        book = self.book
        return book.samples, book.results, book.literature, book.title, self.goal, self.size, self.explore

    @property
    def footer(self) -> str:
        return f"Data: {self.name}, {len(self.book.measured()[1]):,} results"

    def keep(self, book: Logbook) -> None:
        if len(book.samples) > book.own:
            visitor_store().put(f"rounds.{self.key}", book.added)
        else:
            visitor_store().delete(f"rounds.{self.key}")

    def earlier_keys(self) -> list[str]:
        """The rounds kept for other files with the same inputs and target."""
        keys = [
            name.removeprefix("rounds.") for name in visitor_store().names() if name.startswith("rounds.")
        ]
        return [key for key in keys if key != self.key and key.split()[-1] == self.key.split()[-1]]


def has_own_table() -> bool:
    return controls.choice("data.active") == UPLOAD and kept_file(UPLOAD) is not None


def choose_campaign() -> Campaign:
    source_box, goal_box, size_box, explore_box = st.columns([3, 3, 2, 3], gap="medium")
    with source_box:
        own = has_own_table()
        source = controls.select(
            f"next.source.{own}",
            "Measured samples",
            _SOURCES,
            "chosen" if own else "example",
            help="What the advice learns from. Upload your own table on the Data page.",
        )
    name, book = _table_of(source)
    key = f"{name[:55]} {digest(list(book.samples.columns), book.title)[:6]}"
    if added := visitor_store().get(f"rounds.{key}"):
        book = book.extended(*added)
        st.caption(f"Samples added in rounds, under this name: {len(book.samples) - book.own:,}.")
    with goal_box:
        goal = _choose_goal(key, book)
    with size_box:
        size = controls.number("next.size", "Samples a round", 1, 24, 5, help="How many to make at once.")
    with explore_box:
        explore = controls.steps(
            "next.explore",
            "Risk",
            _BOLDNESS,
            0.5,
            help="Playing safe stays near your best samples. Exploring goes where least is known.",
        )
    return Campaign(name, key, book, goal, size, explore)


def _table_of(source: str) -> tuple[str, Logbook]:
    if source == "none":
        return "A new search", Logbook.empty()
    if source == "chosen":
        dataset = current_dataset()
        dataset_line(dataset, uses_bounds=True)
    else:
        dataset = remembered(example_alloys, "example alloys", doing="Reading the literature")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"An example: {len(dataset)} {dataset.name}.", width="content")
            link_to("data", "Upload your own table")
    return dataset.name, remembered(lambda: Logbook.of(dataset), "logbook", dataset.digest, is_table=True)


def _choose_goal(key: str, book: Logbook) -> Goal:
    label = literal(f"Goal for {book.title}")
    kind = controls.select(f"next.{key}.goal", label, _GOALS, help="What counts as a better sample.")
    if kind != "hit":
        return "max" if kind == "max" else "min"
    usual = float(f"{book.results['value'][: book.own].median():.2g}") if book.own else 1.0
    return controls.number(
        f"next.{key}.hit", "Value to hit", None, None, usual, help="In the target's unit.", format="%g"
    )
