"""Screening ternary hydrides by composition, after Tokuyama et al. (arXiv:2512.20228)."""

from cfr_core.lazy import lazy_exports

__all__ = [
    "HydrideData",
    "HydrideEnsemble",
    "Rules",
    "bundled_campaign",
    "compare_models",
    "curate",
    "curated_hydrides",
    "download_public_reports",
    "example_reports",
    "read_reports",
    "run_campaign",
    "screen",
    "triangle",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "comparison": ["compare_models"],
        "curation": ["HydrideData", "curate"],
        "ensemble": ["HydrideEnsemble"],
        "public": ["curated_hydrides", "download_public_reports"],
        "reports": ["example_reports", "read_reports"],
        "rules": ["Rules"],
        "campaign": ["bundled_campaign", "run_campaign"],
        "search": ["screen"],
        "triangles": ["triangle"],
    },
)
