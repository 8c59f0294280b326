"""Trezza and Chiavazzo's set-up: their data, threshold, axes and bins."""

from dataclasses import dataclass

from cfr_core.datasets import CLASSICAL, Dataset, load_dataset
from cfr_core.parallel import Runner
from cfr_core.qeg.axes import Axes
from cfr_core.qeg.classes import PAPER_THRESHOLD
from cfr_core.qeg.comparison import Comparison, compare_classifiers
from cfr_core.qeg.importance.ranking import Ranking, rank_features
from cfr_core.qeg.maps import MapResult, MapSettings, build_map, mix_axes

PAPER_DATA = "supercon"
PAPER_RECIPE = {"descriptors": "magpie", **CLASSICAL}
PAPER_AXES = ("MagpieData range MeltingT", "0-norm", "MagpieData mode NdUnfilled")
PAPER_BINS = (10, 6, 10)


@dataclass(frozen=True)
class PaperStudy:
    """Grids and scores with no rows, so that it can be shared without the data."""

    data: str
    n_rows: int
    maps: dict[str, MapResult]
    ranking: Ranking
    comparison: Comparison


def paper_dataset() -> Dataset:
    """The classical superconductors of SuperCon with Magpie descriptors, downloaded if need be."""
    return load_dataset(PAPER_DATA, **PAPER_RECIPE)


def paper_map(dataset: Dataset, n_axes: int = 2, seed: int = 0) -> MapResult:
    settings = MapSettings(PAPER_THRESHOLD, PAPER_BINS[:n_axes], seed=seed)
    return build_map(dataset, Axes(PAPER_AXES[:n_axes]), settings)


def run_paper_study(dataset: Dataset, seed: int = 0, runner: Runner | None = None) -> PaperStudy:
    settings = MapSettings(PAPER_THRESHOLD, degree=2, seed=seed)
    mixed = mix_axes(dataset, [PAPER_THRESHOLD], seed=seed)
    maps = {
        "Two mixed features": build_map(dataset, mixed, settings),
        "The paper's two features": paper_map(dataset, 2, seed),
        "The paper's three features": paper_map(dataset, 3, seed),
    }
    ranking = rank_features(dataset, seed=seed, runner=runner)
    comparison = compare_classifiers(dataset, ranking, mixed, settings, runner)
    return PaperStudy(
        dataset.methods(),
        len(dataset),
        {name: result.without_rows() for name, result in maps.items()},
        ranking.without_rows(),
        comparison,
    )
