"""The heatmap of pairs, and the triangle of the pair that was clicked."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from cfr_app.ui import controls
from cfr_app.ui.display import download, show_figure
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.views.hydride_screening.choices import ChosenCampaign
from cfr_app.views.hydride_screening.filters import choose_grid, grid_methods
from cfr_core.figures.numbers import figure_numbers, with_numbers
from cfr_core.formulas import ATOMIC_NUMBERS, parse_formulas, subscripted
from cfr_core.tables import to_csv
from screening.figures.labels import LABELS
from screening.figures.pairs import ORDERS, leading_pairs, pair_heatmap
from screening.figures.triangle import tc_against_pressure, triangle_map, triangle_numbers
from screening.model.support import NEAR_GPA, support_in_words
from screening.search.rules import Rules
from screening.search.triangles import Triangle

_ZOOM_HYDROGEN = 75
_PAIR_PRESSURE = "hydride.pair_pressure"


def show_map(chosen: ChosenCampaign) -> None:
    pressure, rules, best = choose_grid(chosen)
    with st.container(horizontal=True, vertical_alignment="center"):
        order = controls.segments(
            "hydride.order",
            "Order of elements",
            ORDERS,
            help="Chemistry is Mendeleev number: groups stay together.",
            label_visibility="collapsed",
        )
        is_whole = controls.toggle(
            "hydride.all_elements", "All elements", help="Otherwise, those of the best pairs."
        )
    left, right = (st.container(), st.container()) if is_whole else st.columns([1.1, 1], gap="large")
    with right, st.container(horizontal=True, vertical_alignment="bottom"):
        pair = _choose_pair(best)
        pair_pressure = _choose_pair_pressure(pair, pressure)
    with left, showing_errors():
        _show_heatmap(
            chosen,
            pair_heatmap(best if is_whole else leading_pairs(best, pair), order, pair),
            best,
            pair,
            rules,
        )
    with right, showing_errors():
        triangle = remembered(
            lambda: chosen.campaign.triangle(*pair, pair_pressure),
            *("hydride triangle", chosen.key, pair, pair_pressure),
            doing="Predicting 4,851 compositions (the first triangle also prepares the kernel)",
        )
        _show_triangle(chosen, triangle, rules)
        _show_curve(chosen, triangle.best(rules), rules)


def _choose_pair(best: pd.DataFrame) -> tuple[str, str]:
    """Only pairs that pass the filters are offered, so the triangle is always one of the map's."""
    ranked = best.sort_values("supported", ascending=False, kind="stable")[["a", "b"]].to_numpy()
    a = controls.select(
        "hydride.a", "A", sorted(set(ranked.ravel())), ranked[0, 0], help="The first element.", width=90
    )
    with_a = ranked[(ranked == a).any(axis=1)]
    partners = with_a[with_a != a]
    b = controls.select("hydride.b", "B", sorted(partners), partners[0], help="The second element.", width=90)
    return (a, b) if ATOMIC_NUMBERS[a] < ATOMIC_NUMBERS[b] else (b, a)


def _choose_pair_pressure(pair: tuple[str, str], screened_at: float) -> float:
    """Another pair, or another pressure of the map, starts again from the map's pressure."""
    cell = f"{pair} at {screened_at}"
    if controls.choice(f"{_PAIR_PRESSURE}.cell") != cell:
        controls.choose({f"{_PAIR_PRESSURE}.cell": cell, _PAIR_PRESSURE: round(screened_at)})
    return float(
        controls.slider(
            _PAIR_PRESSURE,
            "Pressure for this pair (GPa)",
            0,
            max(500, round(screened_at)),
            round(screened_at),
            help="Any pressure: the triangle is computed as you move.",
        )
    )


def _show(
    chosen: ChosenCampaign,
    figure: Figure,
    rules: Rules,
    conditions: str,
    title: str,
    caption: str,
    **keywords: Any,
) -> None:
    numbers = figure_numbers(figure).assign(Filters=rules.in_words())
    footer = chosen.footer(conditions, rules)
    show_figure(
        with_numbers(figure, numbers), title, caption, grid_methods(chosen, rules), footer=footer, **keywords
    )


def _show_heatmap(
    chosen: ChosenCampaign, figure: Figure, best: pd.DataFrame, pair: tuple[str, str], rules: Rules
) -> None:
    leader, at = best.iloc[0], f"{best['pressure_gpa'].iloc[0]:g} GPa"
    # A new key clears Plotly's own selection, which would swallow the next click on that cell.
    key = f"hydride-pairs-{pair[0]}-{pair[1]}"
    _show(
        chosen,
        figure,
        rules,
        f"At {at}",
        f"Best composition of each pair at {at}",
        "Below the diagonal, the paper's ranking score: the Tc that the members agree on. Above, their "
        "spread. Neither is an error bar.",
        finding=f"{leader['a']}–{leader['b']}–H ranks first of {len(best):,} pairs at {at}, "
        f"with a score of {leader['lower_ci']:.0f} K",
        hint="Click a cell for its triangle.",
        key=key,
        on_select=partial(_take_clicked_pair, key, figure.layout.meta),
        selection_mode="points",
    )


def _take_clicked_pair(key: str, symbols: list[str]) -> None:
    for point in st.session_state[f"chart-{key}"]["selection"]["points"][-1:]:
        a, b = sorted((symbols[int(point[axis])] for axis in "xy"), key=ATOMIC_NUMBERS.__getitem__)
        controls.choose({"hydride.a": a, "hydride.b": b, f"{_PAIR_PRESSURE}.cell": ""})


def _show_triangle(chosen: ChosenCampaign, triangle: Triangle, rules: Rules) -> None:
    picture, star = st.container(), triangle.best(rules)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        column = controls.select(
            "hydride.colour",
            "Colour",
            {name: LABELS[name] for name in ("mean", "lower_ci", "std")},
            help="What the colours show.",
            label_visibility="collapsed",
            width=165,
        )
        zoom = controls.toggle(
            "hydride.zoom", "Zoom", help=f"The H-rich corner: {_ZOOM_HYDROGEN}% H and more."
        )
        known = None if chosen.reports is None else triangle.known(chosen.reports)
        view = triangle, star, known, column, _ZOOM_HYDROGEN if zoom else 0
        stem = f"{triangle.a}-{triangle.b}-H-{triangle.pressure:g}GPa"
        with st.popover("Print", icon=":material/print:", help="A triangle with a grid, or its numbers."):
            for kind in ("svg", "pdf", "png"):
                download(f"Print {kind.upper()}", partial(_printed, kind, view, rules), f"{stem}.{kind}")
            download("All 4,851 points", lambda: to_csv(triangle_numbers(triangle)), f"{stem}.csv")
    (support,) = support_in_words(star.to_frame().T)
    name, at = subscripted(star["reduced_formula"]), f"{triangle.pressure:g} GPa"
    estimate = f"{star['mean']:.0f} K (90% interval {star['low']:.0f}–{star['high']:.0f} K)"
    dots = f" Dots are reports within {NEAR_GPA:g} GPa." if known is not None and len(known) else ""
    with picture:
        _show(
            chosen,
            triangle_map(*view),
            rules,
            f"At {at}",
            f"{triangle.a}–{triangle.b}–H at {at}",
            f"The star is the best within the filters; support: {support}. Grey compositions are unlike "
            f"any reported at this pressure.{dots}",
            finding=f"{name} at {at}: {estimate}"
            if star["supported"]
            else f"{name} scores best at {at}, but the data do not support it",
            key="hydride-triangle",
        )


def _printed(kind: str, view: tuple, rules: Rules) -> bytes:
    from screening.figures.printed import image_bytes, printed_triangle

    triangle, star, known, column, min_hydrogen = view
    return image_bytes(printed_triangle(triangle, star, known, column, min_hydrogen, rules.in_words()), kind)


def _show_curve(chosen: ChosenCampaign, star: pd.Series, rules: Rules) -> None:
    formula, reports = star["reduced_formula"], chosen.reports
    curve = remembered(lambda: chosen.campaign.curve(formula), "hydride curve", chosen.key, formula)
    if reports is not None:
        reports = reports[parse_formulas(reports["formula"]).keys == parse_formulas(formula).keys[0]]
    _show(
        chosen,
        tc_against_pressure(curve, star["pressure_gpa"], reports),
        rules,
        "",
        f"{subscripted(formula)} against pressure",
        "The starred composition, grey where the pressure is too low for it or outside the data.",
        finding=f"A compound like {subscripted(formula)} would be reported from about "
        f"{round(star['lowest_pressure_gpa'], -1):.0f} GPa",
        key="hydride-curve",
    )
