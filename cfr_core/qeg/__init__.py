"""Quasi-equilibrium grids (Trezza and Chiavazzo): maps of where a class of materials lives."""

from cfr_core.lazy import lazy_exports

_NAMES_BY_MODULE = {
    "classifier": ["QEGClassifier"],
    "mixing.features": ["MixedFeatures"],
    "axes": ["Axes", "suggest_axes"],
    "maps": ["MapResult", "MapSettings", "ProbabilityMap", "build_map", "mix_axes"],
    "importance.ranking": ["Ranking", "RankingSettings", "rank_features"],
    "comparison": ["Comparison", "compare_classifiers"],
    "importance.invariants": ["InvariantSearch", "find_invariant_groups", "synthetic_check"],
}

__all__, __getattr__, __dir__ = lazy_exports(__name__, _NAMES_BY_MODULE)
