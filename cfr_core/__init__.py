"""Tables, formulas, descriptors and models for superconductor data."""

from cfr_core.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "version": ["__version__"],
        "errors": ["FormulaError", "InputError", "TableError"],
        "planning.batch": ["suggest"],
        "figures.export.journal": ["journal_figure"],
        "figures.numbers": ["figure_numbers"],
        "prediction.loading": ["load_model"],
        "prediction.model": ["Model"],
        "prediction.superconductor": ["SuperconductorModel"],
        "tables": ["read_table"],
        "datasets.literature": ["measured"],
        "formulas": ["parse_formula"],
        "descriptors": ["featurize"],
        "regressors": ["SplineCFR", "SplineCFRCV", "CompactCFR", "HybridCFR", "BlendRegressor"],
        "equation": ["Equation"],
        "qeg": ["QEGClassifier", "MixedFeatures"],
    },
)
