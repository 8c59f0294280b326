"""Every type that a saved file can hold. The tags and field names here are the file format.

A class may move or be renamed: only its place changes here. Any other change needs a migration.
"""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

# scikit-learn adds this when it is fitted to a DataFrame.
_OPTIONAL = "feature_names_in_"
_PREDICTOR = (
    "name model calibration descriptors columns column_units feature_names quantity unit known "
    "background methods:description floor"
)


@dataclass(frozen=True)
class Stored:
    """``fields`` and ``learned`` list names; ``name:attribute`` stores an attribute under another name.

    An estimator has all of its ``learned`` fields or, before it is fitted, none.
    """

    place: str
    fields: str = ""
    learned: str = ""

    @cached_property
    def cls(self) -> Any:
        return resolve_name(self.place)

    @cached_property
    def attributes(self) -> dict[str, str]:
        """By stored name, the attribute that holds each field."""
        entries = f"{self.fields} {self.learned} {_OPTIONAL if self.learned else ''}".split()
        return {entry.partition(":")[0]: entry.rpartition(":")[2] for entry in entries}

    def mismatch(self, names: set[str]) -> str | None:
        """What is wrong with an instance that has these fields, if anything."""
        declared = list(self.attributes)
        settings = declared[: len(self.fields.split())]
        for name in sorted(names - set(declared)):
            return f"has an unknown field, {name}"
        for name in settings if names <= set(settings) else declared:
            if name not in names and name != _OPTIONAL:
                return f"lacks the field {name}"
        return None


STORED_TYPES = {
    "dataset": Stored(
        "cfr_core.datasets.dataset:Dataset",
        "name checksum recipe features target target_name unit formulas groups systems lines left_out notes"
        " column_units extras bounds",
    ),
    "bounds": Stored(
        "cfr_core.datasets.dataset:Bounds", "limits features formulas groups systems lines extras"
    ),
    "duplicates": Stored("cfr_core.datasets.recipe:Duplicates"),
    "recipe": Stored(
        "cfr_core.datasets.recipe:Recipe",
        "target formula descriptors columns nominal duplicates with_elements without_elements target_min "
        "target_max lowest_tested system system_match families year_min year_max literature",
    ),
    "system-match": Stored("cfr_core.datasets.recipe:SystemMatch"),
    "binned-points": Stored("cfr_core.evaluation.binned:Binned", "x_edges y_edges counts"),
    "calibration": Stored("cfr_core.evaluation.intervals:Calibration", "errors"),
    "compositions": Stored("cfr_core.formulas.compositions:Compositions", "numbers fractions deuterium"),
    "replay": Stored("cfr_core.planning.replays:Replay", "experiments samples top"),
    "known-rows": Stored(
        "cfr_core.prediction.known:KnownRows", "labels target trained compositions columns column_names"
    ),
    "predictor": Stored("cfr_core.prediction.predictor:Predictor", _PREDICTOR),
    "blend-predictor": Stored("cfr_core.prediction.predictor:BlendPredictor", _PREDICTOR),
    "map-binning": Stored("cfr_core.qeg.binning:Binning", "low high shape"),
    "qeg-classifier": Stored(
        "cfr_core.qeg.classifier:QEGClassifier",
        "bins rule n_bags degree random_state calibrated",
        "classes_ axes_ binning_ counts_ log_grids_ log_odds_ n_features_in_",
    ),
    "classifier-comparison": Stored(
        "cfr_core.qeg.comparison:Comparison", "performance cutoffs inputs class_names seed"
    ),
    "invariant-search": Stored(
        "cfr_core.qeg.importance.invariants:InvariantSearch", "pairs r2 sensitivities"
    ),
    "feature-ranking": Stored(
        "cfr_core.qeg.importance.ranking:Ranking",
        "columns importance dropped settings target_name unit r2 rmse parity explanation",
    ),
    "ranking-explanation": Stored("cfr_core.qeg.importance.ranking:Explanation", "shap features names"),
    "ranking-settings": Stored(
        "cfr_core.qeg.importance.ranking:RankingSettings",
        "max_correlation min_variance percentile max_features n_trees explained_rows tune",
    ),
    "map-axes": Stored("cfr_core.qeg.axes:Axes", "columns mixing"),
    "map-result": Stored(
        "cfr_core.qeg.maps:MapResult", "map settings performance target_label rows yardsticks"
    ),
    "map-chemistry": Stored("cfr_core.qeg.chemistry:Chemistry", "pairs families"),
    "map-yardsticks": Stored("cfr_core.qeg.chemistry:Yardsticks", "elements holds rule family within"),
    "map-settings": Stored("cfr_core.qeg.maps:MapSettings", "threshold bins n_bags degree seed"),
    "probability-map": Stored(
        "cfr_core.qeg.maps:ProbabilityMap",
        "axes classifier threshold class_names recipe numeric_inputs chemistry",
    ),
    "mixed-features": Stored(
        "cfr_core.qeg.mixing.features:MixedFeatures",
        "n_components form search distance objective population generations random_state",
        "feature_low_ feature_span_ term_spread_ front_ point_ candidates_ ranges_ n_features_in_",
    ),
    "pareto-front": Stored(
        "cfr_core.qeg.mixing.genetic_search:ParetoFront", "weights values names maximised"
    ),
    "qeg-paper-study": Stored("cfr_core.qeg.paper:PaperStudy", "data n_rows maps ranking comparison"),
    "classifier-performance": Stored("cfr_core.qeg.performance:Performance", "cutoffs positives negatives"),
    "mixing-plan": Stored("cfr_core.qeg.workflows:MixingPlan", "mixing top ranking more_thresholds"),
    "additive-spline": Stored(
        "cfr_core.regressors.additive_spline:AdditiveSpline", "knots coefficients intercept"
    ),
    "blend": Stored(
        "cfr_core.regressors.blend:BlendRegressor",
        "floor random_state headroom",
        "members_ weights_ calibration_ held_out_ floor_ centre_ spread_ n_features_in_",
    ),
    "blend-members": Stored(
        "cfr_core.regressors.blend_members:Members", "samples target forest boosted kernel"
    ),
    "kernel": Stored(
        "cfr_core.regressors.gaussian_process:Kernel", "used centre reach scales smoothness variance noise"
    ),
    "chance-trees": Stored("cfr_core.regressors.chance:ChanceTrees", "trees log_odds"),
    "superconductor-model": Stored(
        "cfr_core.prediction.superconductor:SuperconductorModel",
        "random_state",
        "root_tc_ chance_ ends_ known_ assumed_ families_ units_ description_",
    ),
    "samples": Stored("cfr_core.regressors.samples:Samples", "compositions columns column_names"),
    "trees": Stored("cfr_core.regressors.forest:Trees", "feature threshold left value variance roots width"),
    "continued-fraction": Stored(
        "cfr_core.regressors.fraction:ContinuedFraction", "origin span reach slopes intercept norm levels"
    ),
    "fraction-level": Stored("cfr_core.regressors.fraction:Level", "shift spline low high"),
    "hybrid-cfr": Stored(
        "cfr_core.regressors.hybrid:HybridCFR",
        "depth n_trees random_state",
        "parts_ calibration_ target_min_ target_span_ n_features_in_",
    ),
    "trend-and-trees": Stored(
        "cfr_core.regressors.hybrid:TrendAndTrees", "trend residual_trees boosted_trees mean"
    ),
    "spline-cfr": Stored(
        "cfr_core.regressors.spline_cfr:SplineCFR",
        "depth knots lam norm early_stopping validation_fraction random_state shrinkage floor",
        "depth_ fraction_ n_features_in_",
    ),
    "spline-cfr-cv": Stored(
        "cfr_core.regressors.spline_cfr_cv:SplineCFRCV",
        "max_depth norm floor random_state",
        "depth_ knots_ lam_ cv_results_ fraction_ n_features_in_",
    ),
    "compact-cfr": Stored(
        "cfr_core.regressors.compact:CompactCFR",
        "n_features floor random_state",
        "columns_ fraction_ n_features_in_",
    ),
    "failure-fit": Stored("cfr_core.studies.failures:FailureFit", "model held_out methods"),
    "held-out": Stored("cfr_core.studies.holdout:HeldOut", "predicted depth_errors bounded"),
    "holdout": Stored("cfr_core.studies.holdout:Holdout", "dataset protocol seed allow_negative"),
    "contest": Stored("cfr_core.studies.verdict:Contest", "chosen held_out curve"),
    "learning-curve": Stored("cfr_core.studies.verdict:LearningCurve", "model points still_falling"),
    "holdout-fit": Stored(
        "cfr_core.studies.holdout:HoldoutFit", "predictor test predicted scores depth_errors bounded"
    ),
    "split": Stored("cfr_core.studies.protocols:Split", "train test threshold"),
    "split-kind": Stored("cfr_core.studies.protocols:SplitKind"),
    "first-run": Stored("cfr_core.studies.result:FirstRun", "threshold rows binned top kappa"),
    "study-result": Stored(
        "cfr_core.studies.result:StudyResult",
        "settings data_name quantity unit methods scores first_runs discoveries planned_fits",
    ),
    "discoveries": Stored("cfr_core.studies.discoveries:Discoveries", "year summary errors rows"),
    "study-settings": Stored(
        "cfr_core.studies.settings:StudySettings",
        "models protocols runs cut low scaled seed as_in_paper group year",
    ),
    "hydride-data": Stored("screening.curation.rows:HydrideData", "rows left_out"),
    "hydride-calibration": Stored("screening.model.calibration:TcCalibration", "errors knee slope power"),
    "hydride-ensemble": Stored(
        "screening.model.ensemble:HydrideEnsemble",
        "n_members trials physical_features random_state",
        "members_ calibration_ support_ validation_ importance_ feature_names_ training_digest_ rows_ "
        "data_name_ pressure_model_ check_tc_",
    ),
    "hydride-design": Stored("screening.model.members:Design", "columns correlation_threshold settings"),
    "hydride-member": Stored("screening.model.members:Member", "model design"),
    "hydride-support": Stored(
        "screening.model.support:Support", "visits element_rows pressure_range ratio_range compounds"
    ),
    "hydride-pressure-model": Stored(
        "screening.model.pressure:PressureModel",
        "trees ratios floors error error_under_pressure baseline_error",
    ),
    "hydride-top-scores": Stored(
        "screening.model.validation:TopScores", "rows lowest rmse bias coverage hot_bias all_rmse"
    ),
    "hydride-formula-search": Stored(
        "screening.search.formulas:FormulaSearch", "pressures pairs limits winners"
    ),
    "hydride-split-result": Stored(
        "screening.model.validation:SplitResult", "mean std parity spread pearson spearman"
    ),
    "hydride-validation": Stored("screening.model.validation:Validation", "splits scores coverage top"),
    "hydride-campaign": Stored(
        "screening.search.campaign:Campaign", "data_name screen comparison triangles curves formulas"
    ),
    "hydride-rules": Stored(
        "screening.search.rules:Rules",
        "min_percent max_ratio small_integers include exclude seen_elements untrained_only max_host_atoms "
        "known_types with_metal",
    ),
    "hydride-screen": Stored("screening.search.screen:Screen", "ensemble pressures pairs limits winners"),
    "hydride-triangle": Stored("screening.search.triangles:Triangle", "a b pressure points"),
}
TAGS = {stored.place: tag for tag, stored in STORED_TYPES.items()}
