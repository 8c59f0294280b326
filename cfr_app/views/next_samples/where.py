"""Where to look: the controls that give a Space."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.columns import choose_columns
from cfr_app.ui.data import table_upload
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_app.views.next_samples.campaign import Campaign
from cfr_core.errors import InputError
from cfr_core.formulas import SYMBOLS, parse_formulas
from cfr_core.formulas.symbols import ELEMENT_GROUPS
from cfr_core.planning import defaults
from cfr_core.planning.logbook import Logbook
from cfr_core.planning.mixtures import MAX_ELEMENTS, Mixtures
from cfr_core.planning.ranges import Range
from cfr_core.planning.spaces import FORMULA, Listed, Space, Template
from cfr_core.prediction.query import query_columns

_KINDS = {
    "elements": "Mix elements",
    "template": "Doping template",
    "list": "My list",
    "known": "Known compounds",
}
_HULLS = {0.0: "On the hull", 0.025: "25 meV/atom", 0.05: "50 meV/atom", 0.1: "100 meV/atom", -1.0: "Any"}
_COLUMNS = 3


def choose_space(campaign: Campaign) -> Space:
    book, key = campaign.book, f"next.{campaign.key}"
    own = book.samples[: book.own]
    guess = remembered(lambda: defaults.default_space(book), "default space", own, book.is_tc)
    if book.has_formulas:
        kinds, first = (
            _KINDS,
            {Mixtures: "elements", Template: "template"}.get(type(guess.chemistry), "known"),
        )
    else:
        kinds, first = {"ranges": "Ranges", "list": _KINDS["list"]}, "ranges"
    kind = controls.segments(
        f"{key}.kind", "Candidates", kinds, first, help="Where the candidates come from."
    )
    chemistry: Mixtures | Template | Listed | None = None
    if kind == "elements":
        usual = remembered(lambda: defaults.default_mixtures(parse_formulas(own[FORMULA])), "mixtures", own)
        chemistry = _choose_mixtures(key, usual)
    elif kind == "template":
        chemistry = _choose_template(key, guess.chemistry if isinstance(guess.chemistry, Template) else None)
    elif kind == "known":
        elements = remembered(lambda: defaults.elements_of(parse_formulas(own[FORMULA])), "elements", own)
        chemistry = _choose_compounds(key, elements, book.is_tc)
    elif kind == "list":
        chemistry = _choose_list(book)
    listed = chemistry.rows.columns if isinstance(chemistry, Listed) else ()
    conditions = {
        name: _choose_range(f"{key}.condition.{name}", name, usual_range)
        for name, usual_range in guess.conditions.items()
        if name not in listed
    }
    return Space(chemistry, conditions, choose_exclusions() if book.has_formulas else ())


def space_key(space: Space) -> tuple:
    """What a cache needs to tell spaces apart."""
    chemistry = space.chemistry
    return (
        chemistry.rows if isinstance(chemistry, Listed) else repr(chemistry),
        repr(space.conditions),
        space.without,
    )


def choose_exclusions() -> tuple[str, ...]:
    groups = controls.multiselect(
        "next.without",
        "Leave out",
        {group: f"{group} elements" if group != "noble gases" else group for group in ELEMENT_GROUPS},
        help=" ".join(f"{group.capitalize()}: {', '.join(own)}." for group, own in ELEMENT_GROUPS.items()),
        placeholder="No element",
    )
    return tuple(symbol for group in groups for symbol in ELEMENT_GROUPS[group])


def choose_hull(key: str) -> float | None:
    hull = controls.select(
        f"{key}.hull",
        "Most energy above the hull",
        _HULLS,
        defaults.STABLE_EV,
        help="Computed stability, from the Materials Project. Compounds without a value stay in.",
    )
    return None if hull < 0 else hull


def _choose_mixtures(key: str, usual: Mixtures) -> Mixtures:
    elements_box, step_box, most_box = st.columns(_COLUMNS, gap="medium")
    with elements_box:
        elements = controls.multiselect(
            f"{key}.elements",
            "Elements",
            SYMBOLS[1:],
            list(usual.ranges),
            help="What a sample may hold.",
            max_selections=MAX_ELEMENTS,
        )
    with step_box:
        steps = {step: f"{step:g}" for step in defaults.STEPS}
        step = controls.select(
            f"{key}.step", "Step (at.%)", steps, usual.step, help="Amounts are multiples of it."
        )
    with most_box:
        most = controls.number(
            f"{key}.most",
            "Most elements in a sample",
            1,
            MAX_ELEMENTS,
            usual.max_elements,
            help="Fewer is easier to make.",
        )
    ranges, boxes = {}, st.columns(_COLUMNS, gap="medium")
    for position, symbol in enumerate(elements):
        with boxes[position % _COLUMNS]:
            ranges[symbol] = controls.slider(
                f"{key}.range.{symbol}",
                f"{symbol} (at.%)",
                0.0,
                100.0,
                usual.ranges.get(symbol, (0.0, 100.0)),
                help="A lower limit above 0 puts it in every sample.",
                step=step,
                format="%g",
            )
    return Mixtures(ranges, step, most)


def _choose_template(key: str, usual: Template | None) -> Template:
    usual = usual or Template("Ba1-xKxFe2As2")
    pattern = controls.text(
        f"{key}.template",
        "Template",
        usual.pattern,
        help="A formula with one or two variables, such as FeSe1-x-yTexSy.",
    )
    template = usual if pattern == usual.pattern else Template(pattern)
    key = f"{key}.{template.series.pattern}"
    ranges = {name: _choose_range(f"{key}.{name}", name, own) for name, own in template.variables.items()}
    return replace(template, ranges=ranges)


def _choose_range(key: str, name: str, usual: Range) -> Range:
    parts = {
        "from": (usual.low, "The lowest value."),
        "to": (usual.high, "The highest value. The same as the lowest fixes it."),
        "step": (usual.spacing, "The distance between values."),
    }
    values = []
    for box, (part, (default, help)) in zip(st.columns(_COLUMNS, gap="medium"), parts.items(), strict=True):
        with box:
            label = literal(f"{name}: {part}")
            values.append(
                controls.number(
                    f"{key}.{part}",
                    label,
                    None,
                    None,
                    float(default),
                    help=help,
                    step=float(usual.spacing),
                    format="%g",
                )
            )
    return Range(*values)


def _choose_compounds(key: str, own_elements: list[str], is_tc: bool) -> Listed:
    elements_box, hull_box, metals_box = st.columns(_COLUMNS, gap="medium", vertical_alignment="bottom")
    with elements_box:
        elements = controls.multiselect(
            f"{key}.allowed",
            "Made only of",
            SYMBOLS[1:],
            own_elements,
            help="Empty allows every element.",
            placeholder="Any element",
        )
    with hull_box:
        hull = choose_hull(key)
    with metals_box:
        metals = controls.toggle(
            f"{key}.metals", "No band gap", is_tc, help="Leave out compounds with a computed gap."
        )
    listed = remembered(
        lambda: defaults.known_candidates(elements, hull, metals), "unreported", elements, hull, metals
    )
    if not listed.size:
        raise InputError(
            "No known compound of these elements is missing from the literature table. Allow more elements."
        )
    return listed


def _choose_list(book: Logbook) -> Listed:
    table = table_upload("candidates", "Your list of candidates")
    if table is None:
        raise InputError("Upload a table of candidates, or choose another source.")
    columns = choose_columns("next.list", table, query_columns(table, book.has_formulas, book.units))
    listed, left_out = remembered(
        lambda: defaults.listed_candidates(table, book, columns),
        "candidates",
        table.key,
        columns,
        dict(book.units),
        is_table=True,
    )
    _show_left_out(left_out)
    return listed


def _show_left_out(left_out: pd.DataFrame) -> None:
    for line, reason in left_out.iloc[:1, :2].to_numpy():
        st.warning(literal(f"{len(left_out):,} rows are left out, first on line {line}: {reason}"))
