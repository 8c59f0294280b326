"""Screening ternary hydrides by composition, after Tokuyama et al. (arXiv:2512.20228)."""

from cfr_core.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "model.comparison": ["compare_models"],
        "curation.rows": ["HydrideData", "curate"],
        "model.ensemble": ["HydrideEnsemble"],
        "curation.public": ["curated_hydrides", "download_public_reports"],
        "curation.own_table": ["example_reports", "read_reports"],
        "model.support": ["Backing"],
        "curation.lookup": ["Status"],
        "search.shortlist": ["Shortlist", "candidates", "shortlist"],
        "handover.package": ["dft_package"],
        "handover.prototypes": ["starting_structure"],
        "search.rules": ["Rules"],
        "bundled": ["bundled_campaign"],
        "search.campaign": ["run_campaign"],
        "search.screen": ["screen"],
        "search.triangles": ["triangle"],
    },
)
