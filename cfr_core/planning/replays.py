"""Would the advice have helped? The search is run again on a table whose answers are hidden."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.checks import require_number, require_whole
from cfr_core.errors import InputError
from cfr_core.evaluation.splits import row_groups
from cfr_core.parallel import Runner
from cfr_core.planning.batch import MAX_BATCH, as_frame, checked_results
from cfr_core.planning.goal import Goal, check_goal, merit
from cfr_core.planning.guide import Guide, Results
from cfr_core.planning.ruler import Ruler, raw_features
from cfr_core.regressors.blend import BlendRegressor
from cfr_core.regressors.samples import Samples

FEWEST_SAMPLES, MOST_SAMPLES = 20, 600
START_ROWS, TOP_SHARE, MOST_EXPERIMENTS = 10, 0.02, 150


class Strategy(StrEnum):
    SUGGESTED = "suggested"
    PREDICTED = "highest prediction"
    RANDOM = "random"


@dataclass(frozen=True)
class Replay:
    """``experiments`` has a row per run and a column per strategy: the samples made until the first of
    the ``top`` best turned up, out of ``samples``. Random picking needs no runs, as its odds are known.
    """

    experiments: pd.DataFrame
    samples: int
    top: int

    def found_by(self) -> pd.DataFrame:
        """By number of experiments, each strategy's chance of having found a top sample."""
        hidden = self.samples - START_ROWS
        made = np.arange(min(hidden - self.top + 1, MOST_EXPERIMENTS) + 1)
        missed = np.cumprod([1, *(1 - self.top / (hidden - made[:-1]))])
        shares = {
            name: (runs.to_numpy() <= made[:, None]).mean(axis=1) for name, runs in self.experiments.items()
        }
        return pd.DataFrame(shares | {Strategy.RANDOM.value: 1 - missed}, made)

    @property
    def means(self) -> dict[Strategy, float]:
        """The mean number of experiments. A search that passes the limit counts as the limit."""
        return {Strategy(name): float((1 - shares[:-1]).sum()) for name, shares in self.found_by().items()}

    @property
    def saved(self) -> float:
        """Experiments saved against random picking; negative if the advice cost more."""
        return self.means[Strategy.RANDOM] - self.means[Strategy.SUGGESTED]

    @property
    def is_clear(self) -> bool:
        """Whether the difference from random picking passes twice its standard error over the runs."""
        return bool(abs(self.saved) > 2 * self.experiments[Strategy.SUGGESTED].sem())


def replay(
    X: Any,
    y: ArrayLike,
    n: int = 5,
    goal: Goal = "max",
    *,
    explore: float = 0.5,
    below: ArrayLike | None = None,
    runs: int = 20,
    strategies: Sequence[str] = (Strategy.SUGGESTED, Strategy.PREDICTED),
    runner: Runner | None = None,
) -> Replay:
    """Count the experiments that it takes to find one of a table's best 2%, from ten of its worse half.

    Parameters
    ----------
    X, y, n, goal, explore, below
        As for ``suggest``. Repeats of a sample are averaged, and at most 600 samples are drawn.
    runs : int
        How many random starts.
    strategies : sequence of Strategy
        Those to run. Ranking by prediction fits the blend in every round, and takes most of the time.
    runner : Runner, optional

    Returns
    -------
    Replay

    Examples
    --------
    >>> x = np.linspace(0, 1, 60)[:, None]
    >>> replay(x, np.sin(4 * x[:, 0]), runs=3, strategies=["suggested"]).saved > 0
    True
    """
    check_goal(goal)
    require_whole("n", n, 1, MAX_BATCH)
    require_whole("runs", runs, 2, 1000)
    require_number("explore", explore, 0, 1)
    table = as_frame(X)
    values, is_limit = checked_results(len(table), y, below)
    groups = row_groups(raw_features(Samples.read(table))) if len(table) else np.empty(0, int)
    _, first, copies = np.unique(groups, return_index=True, return_counts=True)
    if len(first) < FEWEST_SAMPLES:
        raise InputError(f"A replay needs {FEWEST_SAMPLES} different samples, and there are {len(first)}.")
    drawn = np.sort(np.random.default_rng(0).permutation(len(first))[:MOST_SAMPLES])
    values, is_limit = (np.bincount(groups, column)[drawn] / copies[drawn] for column in (values, is_limit))
    table, is_limit = table.iloc[first[drawn]], is_limit == 1
    merits = merit(values, goal)
    merits = np.where(is_limit & (goal != "min"), merits.min(), merits)
    top = merits >= np.quantile(merits, 1 - TOP_SHARE)
    poor = np.flatnonzero((merits <= np.median(merits)) & ~top)
    if len(poor) < START_ROWS:
        raise InputError("Too many samples share the best value, so there is nothing to search for.")
    starts = [np.random.default_rng(run).choice(poor, START_ROWS, replace=False) for run in range(runs)]
    names = [Strategy(name).value for name in strategies]
    pieces = [(table, values, is_limit, top, start, names, n, goal, explore) for start in starts]
    counts = (runner or Runner()).map("Replaying the search", _run, pieces, threads=True)
    return Replay(pd.DataFrame(counts, columns=names), len(values), int(top.sum()))


def _run(
    table: pd.DataFrame,
    values: np.ndarray,
    below: np.ndarray,
    top: np.ndarray,
    start: np.ndarray,
    strategies: list[str],
    n: int,
    goal: Goal,
    explore: float,
) -> list[int]:
    """From one start, each strategy's number of experiments; one more than the limit if it failed."""
    samples = Samples.read(table)
    features = raw_features(samples)
    ruler = Ruler.of(features)
    points = ruler.points(features)

    def suggested(made: list[int], left: np.ndarray) -> ArrayLike:
        guide = Guide(ruler, Results(points[made], values[made], below[made]), points[left], goal)
        picks = guide.pick(points[left], guide.rate(points[left]), n, explore, points[:0])
        return picks or np.arange(min(n, len(left)))

    def predicted(made: list[int], left: np.ndarray) -> ArrayLike:
        model = BlendRegressor(random_state=0).fit(
            samples.take(np.array(made)), values[made], below=below[made]
        )
        return np.argsort(-merit(model.predict(samples.take(left)), goal), kind="stable")[:n]

    counts = []
    for strategy in strategies:
        made, choose = start.tolist(), suggested if strategy == Strategy.SUGGESTED else predicted
        while len(made) < START_ROWS + MOST_EXPERIMENTS and not top[made].any():
            left = np.delete(np.arange(len(values)), made)
            made += left[np.asarray(choose(made, left))].tolist()
        counts.append(int(top[made].argmax()) - START_ROWS + 1 if top[made].any() else MOST_EXPERIMENTS + 1)
    return counts
