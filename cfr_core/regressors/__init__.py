"""Regressors with scikit-learn's interface."""

from cfr_core.lazy import lazy_exports

__all__ = ["MARS", "HybridCFR", "SplineCFR"]

__getattr__ = lazy_exports(__name__, {"spline_cfr": ["SplineCFR"], "hybrid": ["HybridCFR"], "mars": ["MARS"]})
