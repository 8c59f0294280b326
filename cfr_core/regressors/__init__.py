"""Regressors with scikit-learn's interface."""

from cfr_core.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "spline_cfr": ["SplineCFR"],
        "spline_cfr_cv": ["SplineCFRCV"],
        "compact": ["CompactCFR"],
        "hybrid": ["HybridCFR"],
        "blend": ["BlendRegressor"],
        "samples": ["Samples"],
        "mars": ["MARS"],
    },
)
