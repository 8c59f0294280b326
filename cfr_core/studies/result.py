"""What a study found, and the tables that sum it up."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cfr_core.evaluation.binned import Binned
from cfr_core.evaluation.ranks import pairwise_kappa
from cfr_core.evaluation.scores import rmse
from cfr_core.studies.discoveries import Discoveries
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.roster import HYBRID_UPPER, LABELS
from cfr_core.studies.settings import StudySettings

TOP_ROWS = 20
# Moscato et al., Table 1: median RMSE ± SD in K over 100 runs on the UCI data.
PAPER_RMSE = {
    "spline-cfr": ("10.99 ± 0.38", "36.33 ± 1.19"),
    "xgboost": ("9.47 ± 0.19", "37.26 ± 0.95"),
    "random-forest": ("9.67 ± 0.20", "38.07 ± 0.75"),
    "gradient-boosting": ("12.66 ± 0.18", "39.61 ± 0.62"),
    "linear": ("17.62 ± 0.19", "41.27 ± 0.47"),
    "kernel-ridge": ("17.64 ± 0.16", "41.43 ± 0.46"),
    "mlp": ("19.80 ± 5.14", "41.48 ± 9.64"),
    "adaboost": ("18.90 ± 0.69", "47.50 ± 0.74"),
    "linear-svr": ("26.07 ± 7.84", "47.99 ± 1.73"),
    "lasso-lars": ("34.23 ± 0.27", "74.72 ± 0.38"),
}


@dataclass(frozen=True)
class FirstRun:
    """The predictions of one split. ``rows`` (label, measured, a column per model) may be withheld."""

    threshold: float | None
    rows: pd.DataFrame | None
    binned: dict[str, Binned]
    top: pd.DataFrame
    kappa: pd.DataFrame

    @classmethod
    def of(
        cls,
        labels: np.ndarray,
        measured: np.ndarray,
        predicted: pd.DataFrame,
        threshold: float | None,
        sign: int,
    ) -> "FirstRun":
        rows = predicted.assign(label=labels, measured=measured)
        scored = _scored(rows, threshold, sign)
        top = {}
        for model in predicted:
            best = _top_rows(scored, model, sign)
            errors = best[model] - best["measured"]
            top[model] = {
                "Mean measured": best["measured"].mean(),
                "Mean predicted": best[model].mean(),
                "Relative error": (errors / best["measured"].replace(0, np.nan)).abs().mean(),
                "RMSE": rmse(best["measured"], best[model]),
            }
        calls = sign * scored[predicted.columns] >= sign * (np.nan if threshold is None else threshold)
        binned = {model: Binned.of(measured, values.to_numpy()) for model, values in predicted.items()}
        return cls(threshold, rows, binned, pd.DataFrame(top).T, pairwise_kappa(calls.loc[:, calls.any()]))

    def top_rows(self, model: str, sign: int) -> pd.DataFrame | None:
        """The model's most extreme predictions among the scored rows, unless those are withheld."""
        return None if self.rows is None else _top_rows(_scored(self.rows, self.threshold, sign), model, sign)


def _scored(rows: pd.DataFrame, threshold: float | None, sign: int) -> pd.DataFrame:
    return rows if threshold is None else rows[sign * rows["measured"] >= sign * threshold]


def _top_rows(rows: pd.DataFrame, model: str, sign: int) -> pd.DataFrame:
    return rows.sort_values(model, ascending=sign < 0, kind="stable").head(TOP_ROWS)


@dataclass(frozen=True)
class StudyResult:
    """``scores`` has a row per protocol, cut, run and model; ``failure`` is empty where it worked."""

    settings: StudySettings
    data_name: str
    quantity: str
    unit: str
    methods: str
    scores: pd.DataFrame
    first_runs: dict[str, FirstRun]
    discoveries: dict[str, Discoveries]
    planned_fits: int

    def without_rows(self) -> "StudyResult":
        return replace(
            self,
            first_runs={name: replace(run, rows=None) for name, run in self.first_runs.items()},
            discoveries={name: replace(found, rows=None) for name, found in self.discoveries.items()},
        )

    def label(self, model: str) -> str:
        label = LABELS[model]
        return label.replace("upper", "lower").replace("maximum", "minimum") if self.settings.low else label

    @property
    def finished_fits(self) -> int:
        return int((self.scores["model"] != HYBRID_UPPER).sum())

    @property
    def is_complete(self) -> bool:
        return self.finished_fits >= self.planned_fits

    @property
    def protocols(self) -> list[SplitKind]:
        """Those with at least one score."""
        return [
            SplitKind(name) for name in self.scores.loc[self.scores["failure"] == "", "protocol"].unique()
        ]

    def by_run(self, protocol: SplitKind, score: str = "rmse") -> pd.DataFrame:
        """A row per cut and run, and a column per model."""
        rows = self.scores[self.scores["protocol"] == protocol].reindex(
            columns=["cut", "run", "model", score]
        )
        return rows.pivot(index=["cut", "run"], columns="model", values=score).dropna(
            axis="columns", how="all"
        )

    def medians(self, protocol: SplitKind, score: str = "rmse") -> pd.Series:
        return self.by_run(protocol, score).median()

    def error_table(self, with_paper: bool = False) -> pd.DataFrame:
        """The paper's Table 1: median RMSE ± SD, best first."""
        columns = {}
        for protocol in self.protocols:
            errors = self.by_run(protocol)
            typical = errors.median().median()
            digits = int(np.clip(3 - np.floor(np.log10(typical + 1e-12)), 0, 9))
            form = ".2e" if 0 < typical < 1e-4 else f".{digits}f"
            medians, spreads = errors.median().sort_values(), errors.std()
            columns[protocol.label] = pd.Series(
                {
                    model: f"{median:{form}} ± {spreads[model]:{form}}".removesuffix(" ± nan")
                    for model, median in medians.items()
                }
            )
            if with_paper and protocol in (SplitKind.RANDOM, SplitKind.DOMAIN):
                columns[f"Paper: {protocol.label.lower()}"] = pd.Series(
                    {model: pair[protocol.has_cut] for model, pair in PAPER_RMSE.items()}
                )
        order = dict.fromkeys(model for protocol in self.protocols for model in columns[protocol.label].index)
        return self.named(pd.DataFrame(columns).reindex(list(order)).fillna(""))

    def discovery_table(self, protocol: SplitKind) -> pd.DataFrame:
        """Median mixed-pool scores, best ranking first."""
        names = {
            "average_precision": "Average precision",
            "hits": f"Hits in top {self.medians(protocol, 'k').max():.0f}",
            "enrichment": "Enrichment",
            "precision": "Precision",
            "recall": "Recall",
            "called": f"Called beyond, of {self.medians(protocol, 'beyond').max():,.0f}",
            "pool_rmse": "RMSE, pool",
            "rmse": "RMSE, beyond",
        }
        table = pd.DataFrame({label: self.medians(protocol, score) for score, label in names.items()})
        return self.named(table.sort_values("Average precision", ascending=False))

    def coverage_table(self) -> pd.DataFrame:
        """The median percentage of scored rows inside the 90% intervals, for the models that give them."""
        shares = {protocol.label: 100 * self.medians(protocol, "coverage") for protocol in self.protocols}
        return self.named(pd.DataFrame(shares))

    def failures(self) -> pd.DataFrame:
        failed = self.scores[self.scores["failure"] != ""].groupby("model")["failure"].agg(["count", "first"])
        return self.named(failed.set_axis(["Failed runs", "Reason"], axis="columns"))

    def named(self, by_model: pd.DataFrame) -> pd.DataFrame:
        return by_model.rename(index=self.label).reset_index(names="Model")
