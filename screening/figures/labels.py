"""The reader's words for the columns of a screen, defined once for tables and figures."""

LABELS = {
    "rank": "Rank",
    "pressure_gpa": "Pressure (GPa)",
    "reduced_formula": "Compound",
    "formula": "Grid point",
    "mean": "Predicted Tc (K)",
    "low": "90% low (K)",
    "high": "90% high (K)",
    "lower_ci": "Agreement score (K)",
    "std": "Members' spread (K)",
    "hydrogen_ratio": "H per other atom",
    "trained": "Pair in training",
    "support": "Support",
}


def bar_below(column: str, centre: float, length: float) -> dict[str, object]:
    """A colour bar under the plot, which leaves a square picture the whole width."""
    place = {"x": centre, "len": length, "y": 0, "yanchor": "bottom", "yref": "container"}
    return place | {"orientation": "h", "thickness": 10, "title": {"text": LABELS[column], "side": "bottom"}}
