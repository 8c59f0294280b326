"""A fitted continued fraction, written out for a paper or for another program."""

from cfr_core.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(__name__, {"equation": ["Equation"]})
