"""Colours and text shared by all figures."""

import html
from collections.abc import Iterable

from cfr_core.formulas import subscripted

# Okabe and Ito's colour-blind-safe palette, readable on light and dark backgrounds.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#B8A400",
)
GREY = "#8A919C"
SEQUENTIAL = "Viridis"
DIVERGING = "RdBu_r"


def plain(text: object) -> str:
    """A user's text, safe from Plotly's HTML tags, ``%{...}`` templates and ``$`` maths."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def formula_labels(formulas: Iterable[str]) -> list[str]:
    return [plain(subscripted(formula)) for formula in formulas]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def with_unit(name: str, unit: str) -> str:
    return plain(f"{name} ({unit})" if unit else name)
