"""What a study compares, and how often."""

from dataclasses import dataclass

from cfr_core.checks import require_number, require_whole
from cfr_core.errors import InputError
from cfr_core.studies.protocols import FORWARD_CUTS, SplitKind
from cfr_core.studies.roster import LABELS, ROSTER

MAX_RUNS = 1000
_PAPER_MODELS = (
    *("spline-cfr", "xgboost", "random-forest", "gradient-boosting", "adaboost", "kernel-ridge"),
    *("lasso-lars", "linear", "linear-svr", "mlp", "sgd"),
)


@dataclass(frozen=True)
class StudySettings:
    """``cut`` is the share of rows short of the threshold; ``low`` seeks the lowest targets instead."""

    models: tuple[str, ...] = (
        "hybrid",
        "spline-cfr",
        "xgboost",
        "linear",
        "extra-trees-upper",
        "nearest",
        "constant",
    )
    protocols: tuple[SplitKind, ...] = (SplitKind.DOMAIN,)
    runs: int = 4
    cut: float = 0.9
    low: bool = False
    scaled: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        for model in set(self.models) - ROSTER.keys():
            raise InputError(f"There is no model {model}. Choose from: {', '.join(ROSTER)}.")
        for protocol in set(self.protocols) - set(SplitKind):
            raise InputError(f"There is no protocol {protocol}. Choose from: {', '.join(SplitKind)}.")
        object.__setattr__(self, "models", tuple(dict.fromkeys(self.models)))
        object.__setattr__(self, "protocols", tuple(dict.fromkeys(map(SplitKind, self.protocols))))
        if not self.models or not self.protocols:
            raise InputError("Choose at least one model and one way to hold rows out.")
        require_whole("Runs", self.runs, 1, MAX_RUNS)
        require_number("The cut", self.cut, 1e-6, 1 - 1e-6)
        require_whole("The seed", self.seed, 0, 2**31)

    @property
    def sign(self) -> int:
        return -1 if self.low else 1

    def cuts(self, protocol: SplitKind) -> tuple[float, ...]:
        return FORWARD_CUTS if protocol == SplitKind.FORWARD else (self.cut,)

    def methods(self) -> str:
        protocols = " ".join(f"{p.label} {p.meaning}." for p in self.protocols)
        cut = f" The cut sets aside the {'lowest' if self.low else 'highest'} {1 - self.cut:.0%} of targets."
        return (
            f"Models compared: {', '.join(LABELS[model] for model in self.models)}, "
            f"in {self.runs} runs with seeds "
            f"{self.seed} to {self.seed + self.runs - 1}; features were "
            f"{'standardised for the models that need it' if self.scaled else 'left unscaled'}. {protocols}"
            f"{cut if SplitKind.DOMAIN in self.protocols else ''}"
        )


PRESETS = {
    "quick": StudySettings(),
    "thorough": StudySettings(tuple(ROSTER), (SplitKind.DOMAIN, SplitKind.RANDOM), runs=10),
    "paper": StudySettings(_PAPER_MODELS, (SplitKind.DOMAIN, SplitKind.RANDOM), runs=100, scaled=False),
}
