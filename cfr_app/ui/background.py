"""The one panel for background jobs: start, progress, time left, cancel, partial and stale results."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from cfr_app.jobs import Job, JobState, inputs_key
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store

_POLL_SECONDS = 0.5
_PARTIAL_SECONDS = 4


@dataclass(frozen=True)
class Outcome:
    """``value`` is None until there is something to show. ``key`` identifies a finished value."""

    value: Any = None
    key: str = ""
    stale: bool = False
    partial: bool = False


def stored_result(slot: str) -> Outcome:
    """The last finished result of a slot, whatever its inputs were."""
    stored = visitor_store().get(Job(visitor_store(), slot).result_name)
    return Outcome(stored["value"], stored["key"]) if stored else Outcome()


def background(
    slot: str, function: Callable[..., Any], arguments: Mapping[str, Any], *, button: str, auto: bool = False
) -> Outcome:
    """Run ``function(**arguments, runner=...)`` as a job when asked, or with ``auto`` whenever inputs change.

    The function is at module level; its arguments and result are storable.
    """
    job, key = Job(visitor_store(), slot), inputs_key(function, arguments)
    state = job.state
    last = stored_result(slot)
    if auto and last.key == key and state != JobState.IDLE:
        job.discard()
    elif auto and last.key != key and (state == JobState.IDLE or job.key != key):
        job.start(function, arguments)
    state, is_ours = job.state, job.key == key
    last = stored_result(slot)  # after the state, since a job that has ended has stored its result

    with st.container():
        if state == JobState.RUNNING:
            _watch(job, job.partial_version, time.monotonic())
        elif state == JobState.FAILED and is_ours:
            st.error(literal(job.error), icon=":material/error:")
        elif state == JobState.CANCELLED and is_ours:
            st.info("Cancelled. Finished pieces are kept, so starting again continues from there.")
        if (state != JobState.RUNNING or not is_ours) and not (auto and last.key == key):
            is_done = last.key == key
            tooltip = (
                "The result below is for these settings." if is_done else "It goes on if you leave the page."
            )
            if st.button(button, key=f"{slot}.start", type="primary", disabled=is_done, help=tooltip):
                job.start(function, arguments)
                st.rerun()

        partial = job.partial() if state != JobState.IDLE and last.key != key else None
        outcome = Outcome(last.value, last.key, stale=bool(last.key) and last.key != key)
        if partial is not None:
            outcome = Outcome(partial, stale=not is_ours, partial=True)
            st.caption("Partial result, from the pieces finished so far.")
        if outcome.stale:
            st.warning(
                "Stale: the data or settings have changed since this result.", icon=":material/history:"
            )
    return outcome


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
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(share, literal(text))
        if st.button("Cancel", key=f"{job.slot}.cancel", help="Stop now and keep the finished pieces."):
            job.cancel()
            st.rerun()
