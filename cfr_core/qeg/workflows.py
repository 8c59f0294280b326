"""Steps that build on the ranking, each runnable as one job. A storing runner ranks only once."""

from dataclasses import dataclass, field

from cfr_core.datasets import Dataset
from cfr_core.parallel import Runner
from cfr_core.qeg.axes import Axes
from cfr_core.qeg.classes import held_out
from cfr_core.qeg.comparison import Comparison, compare_classifiers
from cfr_core.qeg.importance.invariants import InvariantSearch, find_invariant_groups
from cfr_core.qeg.importance.ranking import RankingSettings, rank_features
from cfr_core.qeg.maps import MapSettings, mix_axes
from cfr_core.qeg.mixing.features import MixedFeatures

PAPER_MIXED_COUNT = 30
_NETWORK_INPUTS = 30


@dataclass(frozen=True)
class MixingPlan:
    """Mix the ``top`` features of a ``ranking``, or all if 0. ``more_thresholds`` add classes."""

    mixing: MixedFeatures = field(default_factory=MixedFeatures)
    top: int = 0
    ranking: RankingSettings | None = None
    more_thresholds: tuple[float, ...] = ()


def run_mixing(
    dataset: Dataset, threshold: float, plan: MixingPlan, seed: int = 0, runner: Runner | None = None
) -> Axes:
    columns = rank_features(dataset, plan.ranking, seed, runner).columns[: plan.top] if plan.top else ()
    return mix_axes(dataset, [threshold, *plan.more_thresholds], plan.mixing, columns, seed, runner)


def run_comparison(
    dataset: Dataset,
    ranking: RankingSettings,
    axes: Axes,
    settings: MapSettings,
    runner: Runner | None = None,
) -> Comparison:
    """The map of ``axes`` and ``settings`` against its rivals. Those on mixed features use its, if any."""
    mixed = (
        axes if axes.mixing else run_mixing(dataset, settings.threshold, MixingPlan(), settings.seed, runner)
    )
    ranked = rank_features(dataset, ranking, settings.seed, runner)
    return compare_classifiers(dataset, ranked, mixed, settings, runner, axes)


def run_invariant_search(
    dataset: Dataset,
    ranking: RankingSettings,
    n_tested: int = 10,
    seed: int = 0,
    runner: Runner | None = None,
) -> InvariantSearch:
    """Test the top features. The network sees more, or their effect would be blamed on the tested ones."""
    columns = rank_features(dataset, ranking, seed, runner).columns[: max(n_tested, _NETWORK_INPUTS)]
    train = ~held_out(dataset, seed)
    return find_invariant_groups(
        dataset.features.loc[train, list(columns)], dataset.target[train], n_tested, seed, runner
    )
