"""The one panel for background jobs: start, progress, time left, cancel, partial and stale results."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from cfr_app.jobs import Job, JobState, inputs_key
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.workspace.store import other_maker
from cfr_core.version import __version__

_POLL_SECONDS = 0.5
_PARTIAL_SECONDS = 4


@dataclass(frozen=True)
class Outcome:
    """``value`` is None until there is something to show. ``key`` identifies a finished value.

    ``made_by`` is the version that computed the value, if that is not this one.
    """

    value: Any = None
    key: str = ""
    stale: bool = False
    partial: bool = False
    made_by: str = ""


def stored_result(slot: str) -> Outcome:
    """The last finished result of a slot, whatever its inputs were."""
    stored = visitor_store().get(Job(visitor_store(), slot).result_name)
    return Outcome(stored["value"], stored["key"], made_by=other_maker(stored)) if stored else Outcome()


def background(
    slot: str,
    function: Callable[..., Any],
    arguments: Mapping[str, Any],
    *,
    button: str,
    auto: bool = False,
    labels: bool = True,
    suits: Callable[[Any], bool] = lambda _: True,
) -> Outcome:
    """Run ``function(**arguments, runner=...)`` as a job when asked, or with ``auto`` whenever inputs change.

    The function is at module level; its arguments and result are storable. Without ``labels``, call
    ``label_outcome`` where the result is drawn. Keys cannot be compared between versions, so another
    version's result is replaced only when asked, and ``suits`` says whether it fits the present data.
    """
    job, key = Job(visitor_store(), slot), inputs_key(function, arguments)
    state = job.state
    last = stored_result(slot)
    if auto and not last.made_by:
        if last.key == key and state != JobState.IDLE:
            job.discard()
        elif last.key != key and (state == JobState.IDLE or job.key != key):
            job.start(function, arguments, is_awaited=auto)
    state, is_ours = job.state, job.key == key
    outcome = stored_result(slot)  # after the state, since a job that has ended has stored its result
    is_done = outcome.key == key and not outcome.made_by
    if outcome.key and outcome.key != key:
        has_moved_on = auto and bool(outcome.made_by) and _first_shown_with(slot, outcome, key) != key
        outcome = replace(outcome, stale=not outcome.made_by or has_moved_on or not suits(outcome.value))

    with st.container():
        if state == JobState.RUNNING:
            with st.container(horizontal=True, vertical_alignment="center"):
                _watch(job, job.partial_version, time.monotonic())
                # A callback, outside the fragment: a redraw that meets the click would swallow it.
                tooltip = "Stop now and keep the finished pieces."
                st.button("Cancel", key=f"{slot}.cancel", help=tooltip, on_click=job.cancel)
        elif state == JobState.FAILED and is_ours:
            st.error(literal(job.error), icon=":material/error:")
        elif state == JobState.CANCELLED and is_ours:
            st.info("Cancelled. Finished pieces are kept, so starting again continues from there.")
        if (state != JobState.RUNNING or not is_ours) and not (auto and is_done):
            tooltip = (
                "The result below is for these settings. Running again retries what failed."
                if is_done
                else "It goes on if you leave the page."
            )
            if st.button(
                button, key=f"{slot}.start", type="secondary" if is_done else "primary", help=tooltip
            ):
                job.start(function, arguments, is_awaited=auto)
                st.rerun()

        # What is left of a stopped job never takes the place of a finished result.
        wants_partial = (
            not is_done if state == JobState.RUNNING else state != JobState.IDLE and not outcome.key
        )
        if wants_partial and (partial := job.partial()) is not None:
            outcome = Outcome(partial, stale=not is_ours, partial=True)
        if labels:
            label_outcome(outcome)
    return outcome


def label_outcome(outcome: Outcome) -> None:
    """Say if a result is partial, stale or from another version."""
    if outcome.partial:
        st.caption("Partial result, from the pieces finished so far.")
    if outcome.stale:
        st.warning("Stale: the data or settings have changed since this result.", icon=":material/history:")
    if outcome.made_by:
        st.info(
            literal(
                f"Tc Explorer {outcome.made_by} made this result, from the data and settings chosen then. "
                f"It is kept until you run it again with version {__version__}."
            ),
            icon=":material/history:",
        )


def _first_shown_with(slot: str, outcome: Outcome, key: str) -> str:
    """The key of the inputs beside which this version first showed another version's result."""
    name = f"{slot}.first_shown.{outcome.key}"
    if visitor_store().choice(name) is None:
        visitor_store().choose({name: key})
    return visitor_store().choice(name)


@st.fragment(run_every=_POLL_SECONDS)
def _watch(job: Job, partial_version: int, drawn_at: float) -> None:
    has_news = job.partial_version != partial_version and time.monotonic() - drawn_at > _PARTIAL_SECONDS
    if job.state != JobState.RUNNING or has_news:
        st.rerun()
    share, text = 0.0, "Starting"
    if progress := job.progress:
        share, text = progress.done / max(progress.total, 1), progress.stage
        if progress.total > 1:
            text += f": {progress.done:,} of {progress.total:,}"
        if seconds := progress.seconds_left:
            text += (
                f", about {seconds:.0f} s left" if seconds < 100 else f", about {seconds / 60:.0f} min left"
            )
    st.progress(share, literal(text))
