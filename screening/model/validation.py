"""The whole training protocol, cross-validated by random rows, unseen formulas and unseen systems."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cfr_core.evaluation.binned import Binned
from cfr_core.evaluation.scores import error_scores, rmse
from cfr_core.evaluation.splits import FOLDS, grouped_folds
from cfr_core.formulas import Compositions
from cfr_core.parallel import Runner
from screening.model.calibration import TcCalibration
from screening.model.members import design_member, member_predictions, train_member

TRAINING, RANDOM_ROWS, UNSEEN_FORMULA, UNSEEN_SYSTEM = (
    "Training rows",
    "Random rows",
    "Unseen formula",
    "Unseen system",
)
_MEMBERS_PER_FOLD = 5
HOT_K = 150.0
_TOP_ROWS = 100


@dataclass(frozen=True)
class SplitResult:
    """Predictions for the training rows, in their order, and summaries that stand without the rows.

    ``pearson`` and ``spearman`` relate the members' spread to the size of the error.
    """

    mean: np.ndarray
    std: np.ndarray
    parity: Binned
    spread: Binned
    pearson: float
    spearman: float

    @classmethod
    def from_predictions(cls, tc: np.ndarray, mean: np.ndarray, std: np.ndarray) -> "SplitResult":
        mean = np.maximum(mean, 0)
        pairs = pd.DataFrame({"std": std, "error": np.abs(mean - tc)})
        return cls(
            mean,
            std,
            Binned.of(tc, mean),
            Binned.of(std, np.abs(mean - tc)),
            float(pairs.corr().iloc[0, 1]),
            float(pairs.corr("spearman").iloc[0, 1]),
        )

    def rmse_near(self, predicted: float) -> float:
        """The error of the hundred or so predictions nearest this Tc, from the counts of ``parity``."""
        reported, predictions = (
            (edges[1:] + edges[:-1]) / 2 for edges in (self.parity.x_edges, self.parity.y_edges)
        )
        nearest = np.argsort(np.abs(predictions - predicted))
        counts = self.parity.counts[nearest]
        taken = np.searchsorted(counts.sum(axis=1).cumsum(), _top_count(counts.sum())) + 1
        squares = (predictions[nearest, None] - reported) ** 2
        return float(np.sqrt(np.average(squares[:taken], weights=counts[:taken])))


def _top_count(rows: int) -> int:
    return min(_TOP_ROWS, rows // 4)


@dataclass(frozen=True)
class TopScores:
    """How the ``rows`` highest corrected predictions fare on unseen systems, where a shortlist lies.

    They start at ``lowest`` K, and bias is predicted − reported. ``hot_bias`` is that of the rows
    reported above HOT_K, and ``all_rmse`` the error of all corrected predictions.
    """

    rows: int
    lowest: float
    rmse: float
    bias: float
    coverage: float
    hot_bias: float
    all_rmse: float

    @classmethod
    def of(cls, tc: np.ndarray, predicted: np.ndarray, low: np.ndarray, high: np.ndarray) -> "TopScores":
        top = np.argsort(-predicted, kind="stable")[: _top_count(len(tc))]
        errors = pd.Series(predicted - tc)
        return cls(
            len(top),
            float(predicted[top].min()),
            rmse(tc[top], predicted[top]),
            float(errors[top].mean()),
            _coverage(tc[top], low[top], high[top]),
            float(errors[tc > HOT_K].mean()),
            rmse(tc, predicted),
        )


@dataclass(frozen=True)
class Validation:
    """``scores`` has a row per held-out split, before the correction. ``coverage`` is that of 90%
    intervals on unseen systems. ``top`` is None in an ensemble that was saved without a correction.
    """

    splits: dict[str, SplitResult]
    scores: pd.DataFrame
    coverage: float
    top: TopScores | None


def fold_scores(tc: np.ndarray, predicted: np.ndarray, masks: list[np.ndarray]) -> dict[str, float]:
    """Each score over all held-out rows together, and its standard deviation between the folds."""

    def score(rows: np.ndarray | slice) -> list[float]:
        return list(error_scores(tc[rows], predicted[rows]).values())

    values = [*score(slice(None)), *np.std([score(held) for held in masks], axis=0, ddof=1)]
    return dict(zip(("rmse", "mae", "r2", "rmse_sd", "mae_sd", "r2_sd"), map(float, values), strict=True))


def validate(
    compositions: Compositions,
    features: np.ndarray,
    tc: np.ndarray,
    fitted: np.ndarray,
    physical: bool,
    trials: int,
    seed: int,
    runner: Runner,
) -> Validation:
    """``fitted`` holds each final member's predictions for its own training rows."""
    groups = {
        RANDOM_ROWS: np.arange(len(tc)),
        UNSEEN_FORMULA: compositions.keys,
        UNSEEN_SYSTEM: compositions.systems,
    }
    masks = {split: grouped_folds(labels, seed, even=True) for split, labels in groups.items()}
    n_members = min(len(fitted), _MEMBERS_PER_FOLD)
    pieces = [
        (features, tc, held, n_members, physical, trials, seed) for split in masks for held in masks[split]
    ]
    results = runner.map("Cross-validating", predict_held_out, pieces)

    splits = {TRAINING: SplitResult.from_predictions(tc, fitted.mean(axis=0), fitted.std(axis=0, ddof=1))}
    for index, split in enumerate(masks):
        predictions = np.empty((n_members, len(tc)))
        for fold, held in enumerate(masks[split]):
            predictions[:, held] = results[index * FOLDS + fold]
        splits[split] = SplitResult.from_predictions(
            tc, predictions.mean(axis=0), predictions.std(axis=0, ddof=1)
        )
    scores = pd.DataFrame(
        [{"split": split, **fold_scores(tc, splits[split].mean, masks[split])} for split in masks]
    )
    return Validation(
        splits, scores, *calibrated_scores(tc, splits[UNSEEN_SYSTEM].mean, masks[UNSEEN_SYSTEM])
    )


def predict_held_out(
    features: np.ndarray,
    tc: np.ndarray,
    held: np.ndarray,
    n_members: int,
    physical: bool,
    trials: int,
    seed: int,
) -> np.ndarray:
    """Filter, tune and train without the held rows, then predict them; a row per member."""
    seen = features[~held], tc[~held]
    design = design_member(*seen, physical, trials, seed)
    members = [train_member(*seen, design, seed + offset) for offset in range(n_members)]
    return member_predictions(members, features[held])


def calibrated_scores(
    tc: np.ndarray, predicted: np.ndarray, masks: list[np.ndarray]
) -> tuple[float, TopScores]:
    """Coverage and top scores, with each fold corrected and calibrated on the other folds' errors."""
    corrected, low, high = np.full((3, len(tc)), np.nan)
    for held in masks:
        calibration = TcCalibration.from_held_out(tc[~held], predicted[~held])
        corrected[held] = calibration.corrected(predicted[held])
        if calibration.can_back(0.9, tails=2):
            low[held], high[held] = calibration.interval(corrected[held])
    return _coverage(tc, low, high), TopScores.of(tc, corrected, low, high)


def _coverage(tc: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """Among the rows that have an interval."""
    return float(pd.Series((low <= tc) & (tc <= high))[np.isfinite(low)].mean())
