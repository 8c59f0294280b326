"""Choosing the next samples: where to look, a batch, its rounds, and proof that the advice works."""

from cfr_core.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "batch": ["suggest"],
        "defaults": ["default_space", "known_candidates"],
        "logbook": ["Logbook"],
        "mixtures": ["Mixtures"],
        "ranges": ["Range"],
        "published": ["example_alloys"],
        "replays": ["replay"],
        "shortlist": ["leads"],
        "spaces": ["Listed", "Space", "Template"],
        "weighing": ["weigh_out"],
    },
)
