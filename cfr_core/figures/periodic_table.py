"""A value per element, laid out as the periodic table."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from cfr_core.figures.numbers import with_numbers
from cfr_core.figures.style import GREY, plain, translucent
from cfr_core.formulas import SYMBOLS

_PERIOD_ENDS = (2, 10, 18, 36, 54, 86, 118)
_LIGHT_SCALE = ["#FFF8D6", "#F7C450", "#E8683A"]  # black type is readable on all of it


def _cell(z: int) -> tuple[int, int]:
    period = int(np.searchsorted(_PERIOD_ENDS, z))
    before, after = z - (0, *_PERIOD_ENDS)[period] - 1, _PERIOD_ENDS[period] - z
    if period >= 5 and 2 <= before <= 16:
        return period + 3, before
    return period, before if before < 2 and z != 2 else 17 - after


def periodic_table(values: Mapping[str, float], label: str, *, log: bool = False) -> go.Figure:
    """Elements missing from ``values`` are grey. ``log`` suits counts, which span decades."""
    grid, blank = np.full((10, 18), np.nan), np.full((10, 18), np.nan)
    texts, hovers = np.full((10, 18), "", object), np.full((10, 18), "", object)
    blank_texts = texts.copy()
    for z, symbol in enumerate(SYMBOLS[1:], 1):
        cell = _cell(z)
        if symbol in values:
            value = grid[cell] = values[symbol]
            number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
            texts[cell], hovers[cell] = f"<b>{symbol}</b><br>{number}", f"{symbol}: {number}"
        else:
            blank[cell], blank_texts[cell] = 0, symbol
    # The colour bar lies in the gap above the transition metals.
    bar = {"orientation": "h", "x": 7 / 18, "len": 9 / 18, "y": 1, "yanchor": "top", "thickness": 12}
    bar["title"] = {"text": plain(label), "side": "top"}
    if log:
        grid = np.log10(np.maximum(grid, 1))
        bar |= {"tickvals": list(range(7)), "ticktext": [f"{10**power:,}" for power in range(7)]}
    shared = {"xgap": 3, "ygap": 3, "texttemplate": "%{text}", "hoverongaps": False}
    faint = translucent(GREY, 0.15)
    figure = go.Figure(
        [
            go.Heatmap(
                z=blank,
                text=blank_texts,
                colorscale=[faint, faint],
                showscale=False,
                hoverinfo="skip",
                textfont_color=GREY,
                name="absent",
                **shared,
            ),
            go.Heatmap(
                z=grid,
                text=texts,
                hovertext=hovers,
                hoverinfo="text",
                colorscale=_LIGHT_SCALE,
                textfont_color="black",
                colorbar=bar,
                name=f"log10 {plain(label)}" if log else plain(label),
                **shared,
            ),
        ]
    )
    figure.update_layout(xaxis_visible=False, yaxis={"visible": False, "autorange": "reversed"}, height=500)
    present = [symbol for symbol in SYMBOLS[1:] if symbol in values]
    return with_numbers(figure, {"Element": present, label: [values[symbol] for symbol in present]})
