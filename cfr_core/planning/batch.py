"""The next samples to make, from measured ones and a list or a space of candidates."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.checks import require_number, require_whole
from cfr_core.errors import InputError, listed
from cfr_core.planning.goal import Goal, best_row, check_goal
from cfr_core.planning.guide import Basis, Guide, Rating, Results
from cfr_core.planning.ruler import Ruler, raw_features
from cfr_core.planning.spaces import FORMULA, Listed, Space
from cfr_core.regressors.blend import BlendRegressor
from cfr_core.regressors.samples import Samples

MAX_BATCH = 100
_LISTED_WHOLE, _SAMPLED, _REFINEMENTS = 20_000, 8_000, 12
# Shares of the candidates that a pick must pass to be called promising, or unexplored.
_PROMISING, _UNEXPLORED = 0.75, 0.6


class Reason(StrEnum):
    PROMISING = "promising"
    PROMISING_AND_UNEXPLORED = "promising and unexplored"
    UNEXPLORED = "unexplored"
    VARIETY = "unlike the other picks"
    SPREAD = "spreads the batch"


@dataclass(frozen=True)
class Plan:
    """``batch`` is what ``suggest`` returns. ``model`` is None unless the ``basis`` is a model.

    ``errors`` are the RMSE of the blend and of the mean on held-out rows, of the ``rows_used``. ``best`` is
    the best measured row. ``searched`` counts the candidates that were rated.
    """

    batch: pd.DataFrame
    basis: Basis
    errors: tuple[float, float]
    model: BlendRegressor | None
    best: int | None
    rows_used: int
    searched: int


def suggest(
    X: Any,
    y: ArrayLike,
    candidates: Any,
    n: int = 5,
    goal: Goal = "max",
    random_state: int | None = 0,
    *,
    explore: float = 0.5,
    below: ArrayLike | None = None,
    avoid: Any = None,
    level: float = 0.9,
) -> pd.DataFrame:
    """Choose the next samples to make: promising or uncertain, unlike each other, and not yet measured.

    Parameters
    ----------
    X, y : formulas, matrix or DataFrame, and numbers
        The measured samples, as ``BlendRegressor`` takes them. With fewer than five, or if they cannot
        predict each other better than their mean does, the batch is only spread out.
    candidates : like X, or Space
        Further columns of a DataFrame are carried along. A large Space is sampled and refined.
    n : int
        The batch is shorter if fewer new candidates are left.
    goal : "max", "min" or float
        Raise the target, lower it or hit this value.
    random_state : int
        Seeds the blend, which gives the predictions. The picks do not depend on it.
    explore : float
        From 0, play safe, to 1, explore.
    below : array of bool, optional
        Marks the values of ``y`` that are upper limits, such as "<1.8".
    avoid : like X, optional
        Samples in progress and failed syntheses. The batch keeps away from them.
    level : float
        How often the interval should hold the measured value.

    Returns
    -------
    DataFrame
        Best first, indexed by position in ``candidates``: their own columns, then ``value``, ``low``,
        ``high``, the ``probability`` of beating the best so far, ``support``, ``reason``, and ``nearest``,
        the position of the closest measured row. ``promise`` and ``novelty`` are the shares of candidates
        that are rated lower and that lie closer to a measured row. ``attrs["basis"]`` is a ``Basis``.

    Examples
    --------
    >>> made = ["Nb", "Nb80Ti20", "Nb40Ti60", "Nb30Ti70", "Nb20Ti80", "Nb10Ti90"]
    >>> alloys = [f"Nb{100 - x}Ti{x}" for x in range(5, 100, 5)]
    >>> len(suggest(made, [9.2, 9.7, 8.9, 7.6, 5.9, 3.5], alloys, n=2))
    2
    """
    options = {"explore": explore, "below": below, "avoid": avoid, "level": level}
    return plan(X, y, candidates, n, goal, random_state, **options).batch


def plan(
    X: Any,
    y: ArrayLike,
    candidates: Any,
    n: int = 5,
    goal: Goal = "max",
    random_state: int | None = 0,
    *,
    explore: float = 0.5,
    below: ArrayLike | None = None,
    avoid: Any = None,
    level: float = 0.9,
    own: int | None = None,
) -> Plan:
    """As ``suggest``, with the model and the evidence behind the batch.

    Only the first ``own`` rows can be the best or the nearest. The rest, from the literature, only teach.
    """
    check_goal(goal)
    require_whole("n", n, 1, MAX_BATCH)
    require_number("explore", explore, 0, 1)
    require_number("level", level, 0.01, 0.999)
    search = _Search(candidates)
    measured = as_frame(X) if len(X) else _inputs_of(search.table)
    values, is_limit = checked_results(len(measured), y, below)
    known = Samples.read(measured)
    waiting = known.take(slice(0)) if avoid is None or not len(avoid) else _read_like(avoid, measured)
    features = [raw_features(part) for part in (_read_like(search.table, measured), known, waiting)]
    ruler = Ruler.of(*features)
    points, known_points, avoided = map(ruler.points, features)
    del features
    guide = Guide(ruler, Results(known_points, values, is_limit), points, goal)
    even = rating = guide.rate(points)
    picks = guide.pick(points, rating, n, explore, avoided)
    for _ in range(_REFINEMENTS):
        if not picks or (more := search.widen(picks)) is None:
            break
        new = ruler.points(raw_features(_read_like(more, measured)))
        points, rating = (
            np.vstack([points, new]),
            Rating(*map(np.concatenate, zip(rating, guide.rate(new), strict=True))),
        )
        picks = guide.pick(points, rating, n, explore, avoided)
    if not picks:
        raise InputError("Every candidate has been measured, has failed or is in progress. Widen the search.")

    chosen, best, model = search.table.iloc[picks], best_row(values[:own], is_limit[:own], goal), None
    errors = np.nan, np.nan
    if guide.basis == Basis.MODEL:
        rows = guide.rows
        model = BlendRegressor(random_state=random_state).fit(
            known.take(rows), values[rows], below=is_limit[rows]
        )
        exact = np.where(is_limit, np.nan, values)[rows]
        errors = float(np.sqrt(np.nanmean((model.held_out_ - exact) ** 2))), float(np.nanstd(exact, ddof=1))
    samples = _read_like(chosen, measured)
    answers = predictions(model, samples, level, np.nan if best is None else values[best], goal).set_axis(
        picks
    )
    answers = answers.assign(
        support=model.support(samples) if model else "",
        **_reasons(guide, even, Rating(*(part[picks] for part in rating))),
    )
    has_own = len(values[:own]) > 0
    answers["nearest"] = ruler.between(points[picks], known_points[:own]).argmin(axis=1) if has_own else -1
    batch = pd.concat([chosen.drop(columns=answers.columns, errors="ignore"), answers], axis="columns")
    batch.attrs["basis"] = guide.basis
    return Plan(batch, guide.basis, errors, model, best, len(guide.rows), len(points))


class _Search:
    """The candidates in hand as ``table``. Of a space too large to list, it grows around the picks."""

    def __init__(self, candidates: Any) -> None:
        self._space = None
        if isinstance(candidates, Space):
            most = max(
                _LISTED_WHOLE, candidates.chemistry.size if isinstance(candidates.chemistry, Listed) else 0
            )
            is_sampled = candidates.size > most
            self._space = candidates if is_sampled else None
            self._points = candidates.points(_SAMPLED if is_sampled and most == _LISTED_WHOLE else most)
            self.table = candidates.table(self._points)
        else:
            self.table = as_frame(candidates)
        if self.table.empty:
            raise InputError("No candidate is left to choose from. Widen the search or allow more elements.")

    def widen(self, picks: list[int]) -> pd.DataFrame | None:
        """Add the neighbours of the picks, and return those that are new, if any."""
        if self._space is None:
            return None
        points = np.vstack([self._points, self._space.around(self._points[picks])])
        is_new = ~pd.DataFrame(points).duplicated().to_numpy()
        more = self._space.table(points[is_new][len(self._points) :])
        self._points, self.table = points[is_new], pd.concat([self.table, more], ignore_index=True)
        return more if len(more) else None


def as_frame(rows: Any) -> pd.DataFrame:
    """Formulas, a matrix or a table as a DataFrame numbered from 0."""
    frame = pd.DataFrame([rows] if isinstance(rows, str) else rows).infer_objects().reset_index(drop=True)
    return frame.set_axis([FORMULA], axis="columns") if list(frame) == [0] and _text_columns(frame) else frame


def checked_results(count: int, y: ArrayLike, below: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """``y`` and ``below`` as arrays, each with a value for every one of ``count`` rows."""
    values = np.asarray(pd.to_numeric(np.ravel(y), errors="coerce"), float)
    is_limit = np.zeros(count, bool) if below is None else np.ravel(below).astype(bool)
    for name, given in {"y": values, "below": is_limit}.items():
        if len(given) != count:
            raise InputError(f"X has {count} rows, but {name} has {len(given)}.")
    for row in np.flatnonzero(~(np.abs(values) <= 1e18))[:1]:
        raise InputError(f"Row {row + 1}: y is not a usable number. Pass a sample without a result as avoid.")
    return values, is_limit


def _text_columns(frame: pd.DataFrame) -> list[Any]:
    return [name for name, kind in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]


def _inputs_of(candidates: pd.DataFrame) -> pd.DataFrame:
    """With nothing measured, the candidates' own columns say what the inputs are."""
    return candidates.drop(columns=_text_columns(candidates)[1:]).iloc[:0]


def _read_like(rows: Any, measured: pd.DataFrame) -> Samples:
    """The columns of ``rows`` that ``measured`` has: by name or, if either has no names, in order."""
    frame = as_frame(rows)
    if frame.shape[1] == measured.shape[1] and (0 in frame or 0 in measured):
        frame = frame.set_axis(measured.columns, axis="columns")
    for name in _text_columns(measured)[:1]:
        if name not in frame and (texts := _text_columns(frame)):
            frame = frame.rename(columns={FORMULA if FORMULA in texts else texts[0]: name})
    if missing := [str(name) for name in measured if name not in frame]:
        raise InputError(f"The measured samples have {listed(missing, 5)}, but the candidates do not.")
    if _text_columns(frame[measured.columns]) != _text_columns(measured):
        raise InputError("The candidates must hold formulas and numbers in the same columns as X.")
    return Samples.read(frame[measured.columns])


def predictions(
    model: BlendRegressor | None, rows: Any, level: float = 0.9, best: float = np.nan, goal: Goal = "max"
) -> pd.DataFrame:
    """``value``, ``low``, ``high`` and the ``probability`` of beating ``best``; NaN where not backed."""
    answers = pd.DataFrame(np.nan, range(len(rows)), ["value", "low", "high", "probability"])
    if model is None:
        return answers
    forecast = model.forecast(Samples.read(rows))
    answers["value"] = forecast.value
    if model.calibration_.can_back(level):
        answers["low"], answers["high"] = model.interval(forecast, level)
    if np.isfinite(best):
        if isinstance(goal, str):
            above = model.chance_above(forecast, best)
            answers["probability"] = above if goal == "max" else 1 - above
        else:
            short, past = (model.chance_above(forecast, goal + side * abs(best - goal)) for side in (-1, 1))
            answers["probability"] = short - past
    return answers


def _reasons(guide: Guide, candidates: Rating, picks: Rating) -> dict[str, Any]:
    promise = (guide.promise(candidates) < guide.promise(picks)[:, None]).mean(axis=1)
    novelty = (candidates.gap < picks.gap[:, None]).mean(axis=1)
    by_merits = {
        (True, True): Reason.PROMISING_AND_UNEXPLORED,
        (True, False): Reason.PROMISING,
        (False, True): Reason.UNEXPLORED,
        (False, False): Reason.VARIETY,
    }
    reasons = [by_merits[pair] for pair in zip(promise >= _PROMISING, novelty >= _UNEXPLORED, strict=True)]
    has_model = guide.basis == Basis.MODEL
    return {
        "reason": np.array(reasons if has_model else [Reason.SPREAD] * len(reasons), object),
        "promise": promise if has_model else np.nan,
        "novelty": novelty,
    }
