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
    """What a study compares, and how often.

    Parameters
    ----------
    models, protocols : tuple of str
        Keys of the roster, and values of SplitKind.
    runs, seed : int
        Splits per test, and the first one's seed. The tests by family and by year run once.
    cut : float
        The share of rows short of the out-of-domain threshold.
    low : bool
        Seek the lowest targets instead of the highest.
    scaled : bool
        Standardise features for the models that need it.
    as_in_paper : bool
        Let a compound's copies fall on both sides of a cut, and predictions of a Tc below zero.
    group : str, optional
        The column of families. By default one named like that, or else each formula's chemical family.
    year : int, optional
        The last year to train on. By default the one by which three quarters of the rows were known.

    Examples
    --------
    >>> StudySettings(("blend", "nearest"), ("family", "year"), year=2007).sign
    1
    """

    models: tuple[str, ...] = (
        "blend",
        "hybrid",
        "spline-cfr",
        "xgboost-light",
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
    as_in_paper: bool = False
    group: str | None = None
    year: int | None = None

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
        if self.year is not None:
            require_whole("The year", self.year, 1800, 2099)

    @property
    def sign(self) -> int:
        return -1 if self.low else 1

    def cuts(self, protocol: SplitKind) -> tuple[float, ...]:
        return FORWARD_CUTS if protocol == SplitKind.FORWARD else (self.cut,)

    def methods(self) -> str:
        seeded = not all(protocol.is_discovery for protocol in self.protocols)
        scaling = "standardised for the models that need it" if self.scaled else "left unscaled"
        end = "lowest" if self.low else "highest"
        copies = "may fall on both sides, as in the paper" if self.as_in_paper else "stay on one side"
        sentences = {
            f"Models compared: {', '.join(LABELS[model] for model in self.models)}.": True,
            f"Runs: {self.runs}, with seeds {self.seed} to {self.seed + self.runs - 1}.": seeded,
            f"Features were {scaling}.": True,
            "The blend builds its own features.": "blend" in self.models,
            **{f"{protocol.label} {protocol.meaning}.": True for protocol in self.protocols},
            f"The cut sets aside the {end} {1 - self.cut:.0%} of targets.": SplitKind.DOMAIN
            in self.protocols,
            f"Copies of a compound {copies}.": any(protocol.has_cut for protocol in self.protocols),
            f"Training ends with {self.year}.": SplitKind.YEAR in self.protocols,
            f"Groups are from the column {self.group}.": self.group is not None,
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)


PRESETS = {
    "quick": StudySettings(),
    "discoveries": StudySettings(("blend", "xgboost-light", "nearest"), (SplitKind.FAMILY, SplitKind.YEAR)),
    "thorough": StudySettings(tuple(ROSTER), (SplitKind.DOMAIN, SplitKind.RANDOM), runs=10),
    "paper": StudySettings(
        _PAPER_MODELS, (SplitKind.DOMAIN, SplitKind.RANDOM), runs=100, scaled=False, as_in_paper=True
    ),
}
