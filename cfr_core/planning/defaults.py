"""Where to look, guessed from the samples that a lab has made."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cfr_core.datasets.known_compounds import known_compounds
from cfr_core.errors import InputError, listed
from cfr_core.formulas import SYMBOLS, Compositions, parse_formula, parse_formulas
from cfr_core.planning.logbook import Logbook
from cfr_core.planning.mixtures import Mixtures
from cfr_core.planning.ranges import Range, round_step
from cfr_core.planning.spaces import FORMULA, Listed, Space, Template
from cfr_core.prediction.query import query_columns, read_query
from cfr_core.tables import Table

STEPS = (0.1, 0.2, 0.5, 1.0, 2.0, 2.5, 5.0, 10.0)
STABLE_EV = 0.05
_MOST_ELEMENTS = 16
_STARTING_ELEMENTS = ("Nb", "Ti", "Zr")
_ANIONS = ("H", "N", "O", "F", "P", "S", "Cl", "As", "Se", "Br", "Te", "I")
_ROUNDING = 2e-3


def default_space(book: Logbook) -> Space:
    """The space that a lab's own samples suggest.

    Parameters
    ----------
    book : Logbook

    Returns
    -------
    Space
        The doping series that the samples lie on; else mixtures of their elements, a little beyond the
        amounts tried; or, for compounds or many elements, known compounds. Conditions span the values tried.

    Examples
    --------
    >>> default_space(Logbook.empty()).size
    231.0
    """
    samples = book.samples[: book.own]
    conditions = {name: default_range(samples[name].to_numpy()) for name in book.units}
    if not book.has_formulas:
        return Space(None, conditions)
    compositions = parse_formulas(samples[FORMULA])
    elements = elements_of(compositions)
    # Compounds keep to ratios: free mixtures of their elements would be nonsense such as Cl50F50.
    anions = np.isin(compositions.numbers, [SYMBOLS.index(symbol) for symbol in _ANIONS])
    are_compounds = np.sum((compositions.fractions * anions).sum(axis=1) >= 0.2) > len(samples) / 2
    if template := default_template(samples[FORMULA].tolist(), 0.1 if are_compounds else 0.5):
        return Space(template, conditions)
    if are_compounds or len(elements) > _MOST_ELEMENTS:
        known = known_candidates(elements, metals_only=book.is_tc)
        if known.size:
            return Space(known, conditions)
    return Space(default_mixtures(compositions), conditions)


def elements_of(compositions: Compositions) -> list[str]:
    """From the largest share of all atoms down."""
    totals = np.bincount(compositions.numbers.ravel(), compositions.fractions.ravel())
    return [SYMBOLS[z] for z in np.argsort(-totals, kind="stable") if totals[z] > 0]


def known_candidates(
    elements: Sequence[str] = (), max_hull_ev: float | None = STABLE_EV, metals_only: bool = False
) -> Listed:
    """Compounds that have been made, and that the literature table does not list as superconductors.

    Parameters
    ----------
    elements : sequence of str
        If given, a compound holds no others.
    max_hull_ev : float or None
        The most computed energy above the hull, per atom. A compound without a value stays.
    metals_only : bool
        Leave out compounds with a computed band gap.

    Examples
    --------
    >>> known_candidates(["Na", "Cl"]).rows["formula"].tolist().count("NaCl")
    1
    """
    rows = known_compounds()
    kept = ~rows["reported"] & ~(rows["e_above_hull_ev"] > (np.inf if max_hull_ev is None else max_hull_ev))
    if metals_only:
        kept &= ~(rows["band_gap_ev"] > 0)
    if allowed := set(elements):
        kept &= np.array([allowed.issuperset(system.split("-")) for system in rows["system"].tolist()])
    return Listed(rows.loc[kept, [FORMULA, "mp_id", "e_above_hull_ev", "band_gap_ev"]])


def default_range(tried: np.ndarray) -> Range:
    """Round values within those tried. Whole numbers stay whole."""
    if not np.ptp(tried):
        return Range(float(tried[0]), float(tried[0]))
    step = max(round_step(np.ptp(tried)), 0.0 if np.any(tried % 1) else 1.0)
    low, high = math.ceil(tried.min() / step - 1e-9), math.floor(tried.max() / step + 1e-9)
    return Range(float(f"{low * step:.12g}"), float(f"{high * step:.12g}"), step)


def default_mixtures(compositions: Compositions) -> Mixtures:
    elements = elements_of(compositions)
    if not 2 <= len(elements) <= _MOST_ELEMENTS or len(compositions) < 5:
        some = elements[:6] if len(elements) > 1 else [*elements, *_STARTING_ELEMENTS][:3]
        return Mixtures(dict.fromkeys(some, (0.0, 100.0)), 5.0, 3)
    percents = 100 * compositions.element_fractions()[:, [SYMBOLS.index(name) - 1 for name in elements]]
    usual_span = np.median(np.ptp(percents, axis=0))
    step = max((step for step in (0.5, 1.0, 5.0) if usual_span >= 6 * step), default=STEPS[0])
    # An element in every sample stays in, and none goes much past the amounts tried.
    low = np.maximum(np.floor(percents.min(axis=0) / step + 1e-4) - 1, 0) * step
    high = np.minimum((np.ceil(percents.max(axis=0) / step - 1e-4) + 1) * step, 100)
    ranges = {
        name: (round(float(a), 1), round(float(b), 1)) for name, a, b in zip(elements, low, high, strict=True)
    }
    return Mixtures(ranges, step, max(int(np.count_nonzero(percents, axis=1).max()), 2))


def default_template(formulas: list[str], least_share: float) -> Template | None:
    """The series of one or two variables that holds all the formulas, or those of their commonest system."""
    amounts = pd.DataFrame([parse_formula(formula) for formula in formulas[:1000]])
    if len(amounts) < 2:
        return None
    present = amounts.notna()
    commonest = np.array(present.value_counts().index[0])
    of_system = ~present.loc[:, ~commonest].any(axis=1)
    for rows in (amounts, amounts.loc[of_system, commonest]):
        if len(rows) >= least_share * len(amounts):
            fullest = parse_formula(formulas[rows.count(axis=1).idxmax()])
            if template := _series_through(rows[list(dict.fromkeys([*fullest, *rows]))].fillna(0)):
                return template
    return None


def _series_through(amounts: pd.DataFrame) -> Template | None:
    varies = np.ptp(amounts.to_numpy(), axis=0) > _ROUNDING
    # With no fixed element there is no parent compound: these are alloys.
    if varies.all() or not varies.any() or "D" in amounts:
        return None
    inputs, ranges = np.ones((len(amounts), 1)), {}
    for name in "xy":
        misfit = (amounts - inputs @ np.linalg.lstsq(inputs, amounts)[0]).abs().max()
        if misfit.max() > _ROUNDING:
            dopant = amounts[amounts.mean()[misfit > _ROUNDING].idxmin()].to_numpy()
            inputs = np.c_[inputs, dopant - np.floor(dopant.min())]
            ranges[name] = inputs[:, -1]
    lines = np.linalg.lstsq(inputs, amounts)[0].round(2) + 0.0
    # Through too few samples any line fits, so it must also have simple slopes.
    if np.abs(amounts - inputs @ lines).to_numpy().max() > 5 * _ROUNDING or np.any(2 * lines[1:] % 1):
        return None
    pattern = "".join(symbol + _amount(*line) for symbol, line in zip(amounts, lines.T, strict=True))
    if any(base == 0 and slopes[np.flatnonzero(slopes)[0]] < 0 for base, *slopes in lines.T):
        return None
    ends = Template(pattern).series.largest
    return Template(
        pattern, {name: _around(tried, end) for (name, tried), end in zip(ranges.items(), ends, strict=True)}
    )


def _amount(base: float, *slopes: float) -> str:
    terms = "".join(
        f"{slope:+g}{name}".replace(f"1{name}", name)
        for slope, name in zip(slopes, "xy", strict=False)
        if slope
    )
    if terms:
        return f"{base:g}{terms}" if base else terms.removeprefix("+")
    return "" if base == 1 else f"{base:g}"


def _around(tried: np.ndarray, end: float) -> Range:
    """A quarter more than the span tried, on each side."""
    step, margin = round_step(np.ptp(tried) / 2), np.ptp(tried) / 4
    low, high = max(tried.min() - margin, 0), min(tried.max() + margin, end if end > 0 else np.inf)
    return Range(
        round(math.floor(low / step + 1e-9) * step, 9), round(math.floor(high / step + 1e-9) * step, 9), step
    )


def listed_candidates(
    table: Table, book: Logbook, columns: Mapping[str, str | None] | None = None
) -> tuple[Listed, pd.DataFrame]:
    """A table's rows as candidates, and those left out. It may give some of the conditions, or none.

    ``columns`` is as ``query_columns`` returns it, and guessed by default.
    """
    columns = columns or query_columns(table, book.has_formulas, book.units)
    units = {name: unit for name, unit in book.units.items() if columns[name]}
    if not units and not book.has_formulas:
        raise InputError(f"The list needs some of the columns {listed(list(book.units), 8)}.")
    query = read_query(table, book.has_formulas, units, columns=columns)
    rows = pd.DataFrame(query.columns, columns=list(units))
    if book.has_formulas:
        rows.insert(0, FORMULA, query.formulas)
    taken = [*columns.values(), *book.samples.columns]
    others = query.given.drop(columns=taken, errors="ignore").reset_index(drop=True)
    return Listed(pd.concat([rows, others], axis="columns")), query.left_out
