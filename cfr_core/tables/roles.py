"""A first guess at what each column is for, from names and contents."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum
from types import EllipsisType

import numpy as np

from cfr_core.descriptors import describe_feature
from cfr_core.formulas import parse_each
from cfr_core.tables import names
from cfr_core.tables.names import all_words, words
from cfr_core.tables.numbers import spread_sample
from cfr_core.tables.table import Table

_ID_NAME = re.compile(
    r"^(?:|no|nr|num|number|row|line|index.*|idx|unnamed.*|entry|ref(?:erence)?s?"
    r"|(?:sample|batch|run|specimen|entry|serial|ref|lot|record|icsd|cod|cas|exp\w*)"
    r" ?(?:n[or]|num|number|code)?)$"
)
_ID_ENDING = re.compile(r"(?:^|[\W_])[iI][dD]$|[a-z]I[dD]$|^(?i:sample|batch|run|entry|material|mp)(?i:id)$")
_DATE_NAME = re.compile(r"\b(?:year|yr|date|month|time ?stamp|jahr|published)\b")
_UNCERTAINTY_NAME = re.compile(r"\b(?:std|sd|err|error|delta|uncertainty|δ|residual)\b")
_COMPUTED_NAME = re.compile(
    r"(?:\b|tc)(?:pred|calc|comput|theor|estim|simul|fitted|model|dft\b|ml\b|low\b|high\b)"
)
_MEASURED_NAME = re.compile(r"(?:\b|tc)(?:meas|exp(?:t|eriment\w*)?\b|obs|actual|true)")
_NOT_THE_SAMPLE = re.compile(
    r"substrate|buffer|\bcap|dopant|precursor|crucible|flux|electrode|parent|nearest"
)
_COMPARED_ROWS = 2000
_ROUNDING_STEPS = np.array([100, 10, 5, 1, 0.5, 0.1, 0.01, 1e-3])


class Kind(IntEnum):
    """What a numeric column holds. The target is of the highest kind that the table has."""

    ID = 0
    DATE = 1
    UNCERTAINTY = 2
    PRESSURE = 3
    FLAG = 4
    COMPOSITION = 5
    PROCESS = 6
    CONDITION = 7
    QUANTITY = 8
    TARGET = 9
    TC = 10


@dataclass(frozen=True)
class Roles:
    """``features`` are the numeric columns to use by default: beside formulas, the measuring conditions."""

    formula: str | None
    target: str | None
    pressure: str | None
    features: tuple[str, ...]


def guess_roles(table: Table, target: str | None = None, formula: str | EllipsisType | None = ...) -> Roles:
    """Guess every role, or the others around a chosen ``target`` or ``formula`` (None for no formulas)."""
    formula = _guess_formula(table) if formula is ... else formula
    kinds = {name: _kind(table, name) for name in table.numeric_columns}
    target = target or _guess_target(table, kinds)
    others = [name for name in kinds if name != target]
    pressure = next((name for name in others if kinds[name] == Kind.PRESSURE), None)
    if formula:
        # A blank pressure is ambient. Any other gap takes its row out, so few are allowed.
        conditions = [
            name
            for name in others
            if name == pressure
            or (kinds[name] == Kind.CONDITION and _filled_share(table, name) >= 0.75 and _varies(table, name))
        ]
        return Roles(formula, target, pressure, tuple(conditions))
    copies = copies_of(table, target) if target else []
    features = [
        name
        for name in others
        if kinds[name] > Kind.ID and _filled_share(table, name) > 0.5 and name not in copies
    ]
    return Roles(None, target, pressure, tuple(features or others))


def skipped_conditions(table: Table, used: Collection[str]) -> list[str]:
    """The columns outside ``used`` that look like conditions of the measurement or of the synthesis."""
    return [
        name
        for name in table.numeric_columns
        if name not in used
        and (name in table.pressure_columns or names.names_condition(name) or names.names_process(name))
        and _varies(table, name)
    ]


def copies_of(table: Table, target: str) -> list[str]:
    """The columns that give the target away: another Tc, or the target rounded, scaled or logged."""
    return [name for name in table.numeric_columns if name != target and _is_copy(table, name, target)]


def _filled_share(table: Table, name: str) -> float:
    return 1 - len(table.numbers(name).problems) / len(table.cells)


def _varies(table: Table, name: str) -> bool:
    values = table.numbers(name).values
    return bool(np.any(values != values[0]) and not np.isnan(values).all())


def _guess_formula(table: Table) -> str | None:
    scores = {}
    for name in table.text_columns:
        cells = spread_sample(table.cells[name], 200)
        compositions, _ = parse_each(cells, nominal=True)
        readable = len(compositions) / max(len(cells), 1)
        is_named = names.names_formula(name)
        # Labels such as "B", "No" or "S1" parse too, so an unnamed column must hold compounds.
        has_compounds = compositions.numbers.shape[1] > 1 or len(set(compositions.systems)) > 4
        if (is_named and readable > 0.1) or (readable >= 0.5 and has_compounds) or words(name) == "formula":
            variety = len(set(cells)) / max(len(cells), 1)
            is_other = bool(_NOT_THE_SAMPLE.search(words(name)))
            scores[name] = readable + 0.5 * is_named + 0.1 * round(variety, 1) - 2 * is_other
    return max(scores, key=scores.__getitem__, default=None)


def _kind(table: Table, name: str) -> Kind:
    said, values = words(name), table.numbers(name).values
    if name in table.elements.symbols or describe_feature(name).label != name:
        return Kind.COMPOSITION
    if _UNCERTAINTY_NAME.search(said) or (names.mentions_tc(name) and "width" in said):
        return Kind.UNCERTAINTY
    if names.names_tc(name):
        return Kind.TC
    if names.names_target(name) and not (said == "y" and "z" in map(words, table.numeric_columns)):
        return Kind.TARGET
    if name in table.pressure_columns:
        return Kind.PRESSURE
    if names.names_condition(name) or names.names_process(name):
        return Kind.CONDITION if names.names_condition(name) else Kind.PROCESS
    if _is_identifier(table, name):
        return Kind.ID
    known = values[~np.isnan(values)]
    is_years = not table.numbers(name).unit and np.all((known % 1 == 0) & (known >= 1900) & (known < 2040))
    if _DATE_NAME.search(said) or (len(known) and is_years):
        return Kind.DATE
    return Kind.FLAG if np.all((known == 0) | (known == 1)) else Kind.QUANTITY


def _guess_target(table: Table, kinds: dict[str, Kind]) -> str | None:
    def rank(entry: tuple[int, str]) -> tuple[int, ...]:
        position, name = entry
        said = all_words(name)
        return (
            kinds[name],
            not _COMPUTED_NAME.search(said),
            bool(_MEASURED_NAME.search(said)),
            not names.names_derived(name),
            words(name) in ("tc", "t c", "critical temp", "critical temperature"),
            not said.startswith("column ") or _filled_share(table, name) > 0.75,
            # Of several Tc columns the first is the main one; other tables end in their result.
            -position if kinds[name] >= Kind.TARGET else position,
        )

    return max(enumerate(kinds), key=rank, default=(0, None))[1]


def _is_identifier(table: Table, name: str) -> bool:
    values = table.numbers(name).values
    whole = bool(np.all(np.nan_to_num(values) % 1 == 0))
    counts_rows = len(values) > 3 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))
    unnamed_first = name == "column 1" and "column 2" not in table.cells
    is_named = bool(_ID_NAME.search(words(name)))
    return counts_rows or bool(_ID_ENDING.search(name)) or (whole and (unnamed_first or is_named))


def _is_copy(table: Table, name: str, target: str) -> bool:
    if name in table.elements.symbols:
        return False
    if names.names_tc(name) and names.names_tc(target):
        return True
    step = max(1, len(table.cells) // _COMPARED_ROWS)
    pair = np.array([table.numbers(name).values[::step], table.numbers(target).values[::step]])
    own, aim = pair[:, np.isfinite(pair).all(axis=0)]
    if len(own) < 4 or not (np.ptp(own) and np.ptp(aim)):
        return False
    stem = {word for word in words(target).split() if not _MEASURED_NAME.match(word)}
    is_related = (names.mentions_tc(name) and names.mentions_tc(target)) or set() < stem <= set(
        all_words(name).split()
    )
    is_related |= words(name).startswith("predicted")
    with np.errstate(all="ignore"):
        if abs(_correlation(own, aim)) < 0.2:
            return False
        forms = [(own, form) for form in (aim, np.log(aim), np.log10(aim), np.log1p(aim), np.sqrt(aim))]
        return any(
            abs(_correlation(one, other)) > (0.7 if is_related else 0.99999) or _is_rounded(one, other)
            for one, other in [*forms, (aim, own), (aim, np.log(own)), (aim, np.log10(own))]
        )


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.corrcoef(one / np.abs(one).max(), other / np.abs(other).max())[0, 1])


def _is_rounded(rounded: np.ndarray, exact: np.ndarray) -> bool:
    """Whether ``rounded`` is ``exact``, times a power of ten, to fewer digits."""
    exact = exact * 10 ** np.round(np.log10(np.abs(rounded).sum() / np.abs(exact).sum()))
    multiples = rounded / _ROUNDING_STEPS[:, None]
    steps = _ROUNDING_STEPS[np.abs(multiples - multiples.round()).max(axis=1) <= 1e-6]
    return bool(
        len(steps) and np.abs(rounded - exact).max() <= 0.5001 * steps[0] and len(np.unique(rounded)) > 2
    )
