"""The migration from format 1, which named each class by its module and stored all its attributes."""

from typing import Any

from cfr_core.storage.schema import STORED_TYPES

Fields = dict[str, Any]

TAGS = {
    "cfr_core.datasets.dataset:Dataset": "dataset",
    "cfr_core.datasets.recipe:Duplicates": "duplicates",
    "cfr_core.datasets.recipe:Recipe": "recipe",
    "cfr_core.figures.parity:Binned": "binned-points",
    "cfr_core.formulas.compositions:Compositions": "compositions",
    "cfr_core.prediction.known:KnownRows": "known-rows",
    "cfr_core.prediction.predictor:Predictor": "predictor",
    "cfr_core.qeg.binning:Binning": "map-binning",
    "cfr_core.qeg.classifier:QEGClassifier": "qeg-classifier",
    "cfr_core.qeg.comparison:Comparison": "classifier-comparison",
    "cfr_core.qeg.genetic_search:ParetoFront": "pareto-front",
    "cfr_core.qeg.invariants:InvariantSearch": "invariant-search",
    "cfr_core.qeg.maps:Axes": "map-axes",
    "cfr_core.qeg.maps:MapResult": "map-result",
    "cfr_core.qeg.maps:MapSettings": "map-settings",
    "cfr_core.qeg.maps:ProbabilityMap": "probability-map",
    "cfr_core.qeg.mixing:MixedFeatures": "mixed-features",
    "cfr_core.qeg.paper:PaperStudy": "qeg-paper-study",
    "cfr_core.qeg.performance:Performance": "classifier-performance",
    "cfr_core.qeg.ranking:Explanation": "ranking-explanation",
    "cfr_core.qeg.ranking:Ranking": "feature-ranking",
    "cfr_core.qeg.ranking:RankingSettings": "ranking-settings",
    "cfr_core.qeg.workflows:MixingPlan": "mixing-plan",
    "cfr_core.regressors.additive_spline:AdditiveSpline": "additive-spline",
    "cfr_core.regressors.conformal:Calibration": "calibration",
    "cfr_core.regressors.forest:Trees": "trees",
    "cfr_core.regressors.fraction:ContinuedFraction": "continued-fraction",
    "cfr_core.regressors.fraction:Level": "fraction-level",
    "cfr_core.regressors.hybrid:Blend": "trend-and-trees",
    "cfr_core.regressors.hybrid:HybridCFR": "hybrid-cfr",
    "cfr_core.regressors.spline_cfr:SplineCFR": "spline-cfr",
    "cfr_core.studies.holdout:HoldoutFit": "holdout-fit",
    "cfr_core.studies.protocols:Protocol": "split-kind",
    "cfr_core.studies.protocols:Split": "split",
    "cfr_core.studies.result:FirstRun": "first-run",
    "cfr_core.studies.result:StudyResult": "study-result",
    "cfr_core.studies.settings:StudySettings": "study-settings",
    "screening.calibration:Calibration": "hydride-calibration",
    "screening.campaign:Campaign": "hydride-campaign",
    "screening.curation:HydrideData": "hydride-data",
    "screening.ensemble:HydrideEnsemble": "hydride-ensemble",
    "screening.members:Design": "hydride-design",
    "screening.members:Member": "hydride-member",
    "screening.rules:Rules": "hydride-rules",
    "screening.search:Screen": "hydride-screen",
    "screening.support:Support": "hydride-support",
    "screening.triangles:Triangle": "hydride-triangle",
    "screening.validation:SplitResult": "hydride-split-result",
    "screening.validation:Validation": "hydride-validation",
}
# By tag: old names and their new ones, or None for a field that is now derived.
_RENAMED: dict[str, dict[str, str | None]] = {
    "hydride-campaign": {"triangles": None, "curves": None},
    "hybrid-cfr": {"blend_": "parts_"},
    "mixed-features": {"_candidates": "candidates_", "_ranges": "ranges_", "_n_features_out": None},
}


def upgraded(tag: str, fields: Fields) -> Fields:
    """An object's fields as the current format has them. Its parts are upgraded already."""
    renamed = ((_RENAMED.get(tag, {}).get(name, name), value) for name, value in fields.items())
    fields = {name: value for name, value in renamed if name}
    return _added(tag, fields) | fields


def _added(tag: str, fields: Fields) -> Fields:
    """The fields that format 1 lacked, with values that keep the object's meaning."""
    match tag:
        case "study-settings":
            return {"as_in_paper": True, "group": None, "year": None}
        case "study-result":
            plan = fields["settings"]
            splits = plan.runs * sum(len(plan.cuts(protocol)) for protocol in plan.protocols)
            return {"discoveries": {}, "planned_fits": splits * len(plan.models)}
        case "recipe":
            unset = dict.fromkeys(("lowest_tested", "year_min", "year_max", "literature"))
            within = STORED_TYPES["system-match"].cls("within")
            return unset | {"system": "", "system_match": within, "families": ()}
        case "dataset":
            extras = fields["features"][[]]
            rows = {name: fields[name] for name in ("features", "formulas", "groups", "systems", "lines")}
            none = {name: None if held is None else held[:0] for name, held in rows.items()}
            bounds = STORED_TYPES["bounds"].cls(limits=fields["target"][:0], extras=extras[:0], **none)
            return {"extras": extras, "bounds": bounds}
        case "spline-cfr":
            return {"shrinkage": False, "floor": None}
        case "predictor":
            return {"floor": None}
        case "qeg-classifier":
            return {"calibrated": False} | ({"log_odds_": None} if "binning_" in fields else {})
        case "probability-map":
            return {"chemistry": None}
        case "map-result":
            return {"yardsticks": None}
        case "hydride-ensemble" if "members_" in fields:
            return dict.fromkeys(("rows_", "data_name_", "pressure_model_", "check_tc_"))
        case "hydride-calibration":
            return {"knee": 0.0, "slope": 1.0, "power": 0.5}
        case "hydride-support":
            return {"compounds": fields["element_rows"][:0]}
        case "hydride-validation":
            return {"top": None}
        case "hydride-rules":
            return {"max_host_atoms": None, "known_types": False, "with_metal": False}
        case "hydride-campaign":
            return {"triangles": {}, "curves": {}, "formulas": None}
    return {}
