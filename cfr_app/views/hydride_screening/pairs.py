"""The heatmap of pairs, and the triangle of the pair that was clicked."""

from functools import partial

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import download, show_figure
from cfr_app.ui.memo import remembered
from cfr_app.ui.page import showing_errors
from cfr_app.views.hydride_screening.choices import ChosenCampaign, choose_rules
from cfr_core.errors import InputError
from cfr_core.formulas import ATOMIC_NUMBERS, parse_formula, subscripted
from cfr_core.tables import to_csv
from screening.curation.rows import reduced_formula
from screening.figures.labels import LABELS
from screening.figures.pairs import ORDERS, pair_heatmap
from screening.figures.triangle import tc_against_pressure, triangle_map
from screening.search.grid import PAPER_ELEMENTS
from screening.search.rules import Rules
from screening.search.triangles import Triangle

_HEATMAP = "hydride-pairs"
_ZOOM_HYDROGEN = 75


def show_map(chosen: ChosenCampaign) -> None:
    pressure, rules = choose_rules(chosen.campaign)
    best = chosen.best(rules, pressure)
    if best.empty:
        st.info("No pair meets these rules. Leave out fewer elements.")
        return
    left, right = st.columns([1.2, 1], gap="large")
    with left, showing_errors():
        _show_heatmap(chosen, best, pressure)
    with right, showing_errors():
        _show_pair(chosen, best.iloc[0], pressure, rules)


def _show_heatmap(chosen: ChosenCampaign, best: pd.DataFrame, pressure: float) -> None:
    picture = st.container()
    order = controls.segments(
        "hydride.order",
        "Order of elements",
        ORDERS,
        help="Chemistry is Mendeleev number: groups stay together.",
    )
    figure = pair_heatmap(best, order)
    with picture:
        show_figure(
            figure,
            f"Best composition of each pair at {pressure:g} GPa",
            "Click a cell for its triangle. Below the diagonal, the paper's ranking score: the Tc that "
            "the members agree on. Above, their spread. Neither is an error bar.",
            chosen.methods,
            key=_HEATMAP,
            on_select=partial(_take_clicked_pair, figure.layout.meta),
            selection_mode="points",
        )


def _take_clicked_pair(symbols: list[str]) -> None:
    for point in st.session_state[f"chart-{_HEATMAP}"]["selection"]["points"][-1:]:
        a, b = sorted((symbols[int(point[axis])] for axis in "xy"), key=ATOMIC_NUMBERS.__getitem__)
        controls.choose({"hydride.a": a, "hydride.b": b})


def _show_pair(chosen: ChosenCampaign, leader: pd.Series, screened_at: float, rules: Rules) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        a = controls.select(
            "hydride.a", "A", PAPER_ELEMENTS, leader["a"], help="The first element.", width=90
        )
        b = controls.select(
            "hydride.b", "B", PAPER_ELEMENTS, leader["b"], help="The second element.", width=90
        )
        pressure = controls.slider(
            f"hydride.live_pressure.{screened_at:g}",
            "Pressure for this pair (GPa)",
            0,
            max(500, round(screened_at)),
            round(screened_at),
            help="Any pressure: the triangle is computed as you move.",
        )
    if a == b:
        raise InputError("A and B are the same element. Choose two different ones.")
    triangle = remembered(
        lambda: chosen.campaign.triangle(a, b, float(pressure)),
        *("hydride triangle", chosen.key, a, b, pressure),
        doing="Predicting 4,851 compositions (the first triangle also prepares the kernel)",
    )
    star = triangle.best(rules)
    _show_triangle(chosen, triangle, star)

    formula = triangle.points["reduced_formula"].iloc[star]
    curve = remembered(lambda: chosen.campaign.curve(formula), "hydride curve", chosen.key, formula)
    as_curated = reduced_formula(dict(sorted(parse_formula(formula).items())))
    reported = None if chosen.rows is None else chosen.rows[chosen.rows["formula"] == as_curated]
    show_figure(
        tc_against_pressure(curve, pressure, reported),
        f"{subscripted(formula)} against pressure",
        "The starred composition, with its calibrated 90% interval.",
        chosen.methods,
        key="hydride-curve",
    )


def _show_triangle(chosen: ChosenCampaign, triangle: Triangle, star: int) -> None:
    picture = st.container()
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
        known = None if chosen.rows is None else triangle.known(chosen.rows)
        stem = f"{triangle.a}-{triangle.b}-H-{triangle.pressure:g}GPa"
        with st.popover("Export", icon=":material/print:", help="A print-quality triangle, or its numbers."):
            for kind in ("svg", "pdf", "png"):
                download(
                    f"Print {kind.upper()}",
                    partial(_printed, kind, triangle, star, known, column),
                    f"{stem}.{kind}",
                )
            download("All 4,851 points", lambda: to_csv(triangle.points), f"{stem}.csv")
    best = triangle.points.iloc[star]
    with picture:
        show_figure(
            triangle_map(triangle, star, known, column, _ZOOM_HYDROGEN * zoom),
            f"{triangle.a}–{triangle.b}–H at {triangle.pressure:g} GPa",
            f"Best within the limits: {subscripted(best['reduced_formula'])}, {max(best['mean'], 0):.0f} K "
            f"(90% interval {best['low']:.0f}–{best['high']:.0f} K). Support: {best['support']}.",
            chosen.methods,
            key="hydride-triangle",
        )


def _printed(kind: str, triangle: Triangle, star: int, known: pd.DataFrame | None, column: str) -> bytes:
    from screening.figures.printed import image_bytes, printed_triangle

    return image_bytes(printed_triangle(triangle, star, known, column), kind)
