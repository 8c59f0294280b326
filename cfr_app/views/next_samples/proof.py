"""The search replayed on the user's own table."""

import streamlit as st

from cfr_app.ui.background import background
from cfr_app.ui.display import show_figure, show_metrics
from cfr_app.views.next_samples.campaign import Campaign
from cfr_app.words import next_samples as advice
from cfr_core.figures.planning import replay_figure
from cfr_core.planning.replays import FEWEST_SAMPLES, MOST_EXPERIMENTS, START_ROWS, Replay, Strategy, replay

_LABELS = {
    Strategy.SUGGESTED: ("Following the suggestions", "The rule of Next batch, with the settings above."),
    Strategy.PREDICTED: ("Taking the best predictions", "The blend's highest-ranked samples in each round."),
    Strategy.RANDOM: ("Picking at random", "The exact expectation."),
}


def show_replay(campaign: Campaign) -> None:
    samples, values, below = campaign.book.measured()
    st.markdown(
        f"Would this advice have helped you? The replay hides your results, starts from {START_ROWS} of the "
        "poorer samples, and counts the experiments until one of your best turns up. It uses nothing else."
    )
    if len(values) < FEWEST_SAMPLES:
        st.info(f"A replay needs {FEWEST_SAMPLES} results, and there are {len(values)}.")
        return
    arguments = {"X": samples, "y": values, "below": below, "n": campaign.size}
    outcome = background(
        "replay",
        replay,
        arguments | {"goal": campaign.goal, "explore": campaign.explore},
        button="Replay the search",
    )
    found: Replay | None = outcome.value
    if found is None:
        return
    show_metrics(
        {label: (f"{found.means[strategy]:.1f}", help) for strategy, (label, help) in _LABELS.items()},
        ["experiments on average"] * len(_LABELS),
    )
    wanted = f"one of the {found.top} best" if found.top > 1 else "the best"
    show_figure(
        replay_figure(found),
        "Replay",
        f"The share of {len(found.experiments)} searches that had found {wanted} of {found.samples} samples. "
        f"Higher is better. A search stops at {MOST_EXPERIMENTS} experiments.",
        advice.REPLAY_METHODS,
        finding=advice.replay_finding(found),
        footer=["" if outcome.stale else campaign.footer, "Only samples that were made could be picked"],
    )
