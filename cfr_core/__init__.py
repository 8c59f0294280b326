"""Tables, formulas, descriptors and models for superconductor data."""

from cfr_core.errors import FormulaError, InputError, TableError
from cfr_core.lazy import lazy_exports
from cfr_core.version import __version__

__all__ = [
    "FormulaError",
    "HybridCFR",
    "InputError",
    "MixedFeatures",
    "QEGClassifier",
    "SplineCFR",
    "TableError",
    "__version__",
    "featurize",
    "parse_formula",
    "read_table",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "tables": ["read_table"],
        "formulas": ["parse_formula"],
        "descriptors": ["featurize"],
        "regressors": ["SplineCFR", "HybridCFR"],
        "qeg": ["QEGClassifier", "MixedFeatures"],
    },
)
