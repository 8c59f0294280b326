"""From tables and a question to a ranked list: the steps that the page and the command share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from cfr_core.checks import require_number
from cfr_core.parallel import Runner
from cfr_core.prediction.model import LIQUID_NITROGEN_K
from cfr_core.tables import Table
from screening.curation.own_table import Columns, example_reports, read_reports
from screening.curation.public import download_public_reports
from screening.curation.rows import MAX_TC_K, HydrideData, curate
from screening.model.ensemble import HydrideEnsemble
from screening.search.grid import PAPER_GRID, PAPER_PRESSURES, WHOLE_NUMBERS, element_pairs
from screening.search.rules import SHORTLIST, Rules
from screening.search.screen import ascending_pressures, screen
from screening.search.shortlist import search_pressures, shortlist

NAMED_SOURCES = {
    "public": ("the public hydride tables", download_public_reports),
    "example": ("the JARVIS example", example_reports),
}
Source = str | tuple[Table, Columns]


def training_data(sources: Sequence[Source]) -> tuple[HydrideData, str]:
    """Curate users' tables and NAMED_SOURCES together, and give the result a name."""
    named = [NAMED_SOURCES[source] for source in sources if isinstance(source, str)]
    own = [source for source in sources if not isinstance(source, str)]
    data = curate(*(read_reports(*source) for source in own), *(read() for _, read in named))
    return data, " and ".join([name for name, _ in named] + [table.name for table, _ in own])


class Ranking(NamedTuple):
    """``top`` is the list to show, and ``whole`` has every system. ``leader`` is the best row."""

    top: pd.DataFrame
    whole: pd.DataFrame
    leader: pd.Series


@dataclass(frozen=True)
class Question:
    """What to rank: whole-number candidates, or the paper's grid. It is checked before any training."""

    on_grid: bool = False
    max_pressure: float = 100.0
    pressures: tuple[float, ...] = ()
    elements: tuple[str, ...] | None = None
    rules: Rules = SHORTLIST
    threshold: float = LIQUID_NITROGEN_K
    rows: int = 20
    spread: bool = True

    def __post_init__(self) -> None:
        ascending_pressures(self.searched)
        element_pairs(self.elements)
        self.rules.points(PAPER_GRID if self.on_grid else WHOLE_NUMBERS)
        require_number("The Tc limit", self.threshold, 0, MAX_TC_K)

    @property
    def searched(self) -> tuple[float, ...]:
        return self.pressures or (
            PAPER_PRESSURES if self.on_grid else tuple(search_pressures(self.max_pressure))
        )

    def rank(self, ensemble: HydrideEnsemble, runner: Runner | None = None) -> Ranking:
        if self.on_grid:
            whole = screen(ensemble, self.searched, self.elements, self.rules, runner)
            return Ranking(whole[whole["rank"] <= self.rows], whole, whole.iloc[whole["lower_ci"].argmax()])
        found = shortlist(
            ensemble, pressures=self.searched, elements=self.elements, rules=self.rules, runner=runner
        )
        top = found.top(self.rows, self.threshold, self.spread)
        return Ranking(top, found.top(None, self.threshold), top.iloc[0])
