"""Regressors with scikit-learn's interface."""

from cfr_core.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "spline_cfr": ["SplineCFR"],
        "hybrid": ["HybridCFR"],
        "blend": ["BlendRegressor"],
        "samples": ["Samples"],
        "mars": ["MARS"],
    },
)
