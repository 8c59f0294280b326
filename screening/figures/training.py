"""The training data, and how well an ensemble does on it."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfr_core.figures.numbers import figure_numbers, with_numbers
from cfr_core.figures.parity import binned_numbers, binned_parity, binned_trace, parity
from cfr_core.figures.periodic_table import periodic_table
from cfr_core.figures.style import BLUE, GREY, LEGEND_ABOVE, PALETTE, SEQUENTIAL, formula_labels, scatter
from screening.curation.lookup import method_in_words
from screening.figures.labels import LABELS
from screening.model.features import feature_label
from screening.model.importance import MEASURES
from screening.model.validation import SplitResult
from screening.search.paper import PAPER_RMSE

_REPORTED, _MISS = "Reported Tc (K)", "Size of the error (K)"
_TOP_FEATURES = 12
_SCORES = {
    "split": "Held out",
    "model": "Model",
    "rmse": "RMSE (K)",
    "mae": "MAE (K)",
    "r2": "R²",
    "rmse_sd": "SD of RMSE (K)",
    "mae_sd": "SD of MAE (K)",
    "r2_sd": "SD of R²",
}
_RATIO_TICKS = [0.3, 1, 3, 10, 30]


def data_overview(rows: pd.DataFrame) -> go.Figure:
    """Reported Tc against pressure, coloured by hydrogen ratio on a logarithmic scale."""
    bar = {
        "title": {"text": LABELS["hydrogen_ratio"], "side": "right"},
        "thickness": 12,
        "tickvals": np.log10(_RATIO_TICKS),
        "ticktext": _RATIO_TICKS,
    }
    points = scatter(len(rows))(
        x=rows["pressure_gpa"],
        y=rows["tc_k"],
        mode="markers",
        marker={
            "color": np.log10(rows["hydrogen_ratio"]),
            "colorscale": SEQUENTIAL,
            "colorbar": bar,
            "opacity": 0.8,
        },
        hovertext=formula_labels(rows["formula"]),
        hovertemplate="<b>%{hovertext}</b><br>%{y:.0f} K at %{x:.0f} GPa<extra></extra>",
        name="Reported",
    )
    figure = go.Figure(points).update_layout(xaxis_title=LABELS["pressure_gpa"], yaxis_title=_REPORTED)
    names = LABELS | {"formula": LABELS["reduced_formula"], "tc_k": _REPORTED}
    numbers = rows[["formula", "pressure_gpa", "tc_k", "hydrogen_ratio"]].rename(columns=names)
    return with_numbers(figure, numbers.assign(Method=rows["method"].map(method_in_words)))


def element_occurrence(rows: pd.DataFrame) -> go.Figure:
    return periodic_table(rows["system"].str.split("-").explode().value_counts().to_dict(), "Rows", log=True)


def split_parity(result: SplitResult, rows: pd.DataFrame | None = None) -> go.Figure:
    """Points if the training rows are given, otherwise counts."""
    if rows is None:
        figure = binned_parity(result.parity, "Tc", "K")
    else:
        figure = parity(rows["tc_k"].to_numpy(), result.mean, rows["formula"].to_numpy())
    # Most of the rows are calculations.
    numbers = figure_numbers(figure).rename(columns=lambda name: name.replace("Measured", "Reported"))
    return with_numbers(figure.update_layout(xaxis_title=_REPORTED), numbers)


def spread_against_error(result: SplitResult, rows: pd.DataFrame | None = None) -> go.Figure:
    """Points if the training rows are given, otherwise counts."""
    if rows is None:
        trace, numbers = binned_trace(result.spread), binned_numbers(result.spread, LABELS["std"], _MISS)
    else:
        misses = np.abs(result.mean - rows["tc_k"].to_numpy())
        numbers = {
            LABELS["reduced_formula"]: rows["formula"].to_numpy(),
            LABELS["std"]: result.std,
            _MISS: misses,
        }
        trace = scatter(len(rows))(
            x=result.std,
            y=misses,
            mode="markers",
            marker={"color": BLUE, "size": 5, "opacity": 0.5},
            hovertext=formula_labels(rows["formula"]),
            hovertemplate="%{hovertext}<br>spread %{x:.1f} K, error %{y:.0f} K<extra></extra>",
            name="rows",
        )
    return with_numbers(go.Figure(trace).update_layout(xaxis_title=LABELS["std"], yaxis_title=_MISS), numbers)


def error_by_split(scores: pd.DataFrame) -> go.Figure:
    bars = [
        _error_bars(scores, "split", score, colour)
        for score, colour in zip(("rmse", "mae"), PALETTE, strict=False)
    ]
    figure = go.Figure(bars).update_layout(yaxis_title="Error (K)", legend=LEGEND_ABOVE)
    return with_numbers(figure, scores.rename(columns=_SCORES))


def model_comparison(comparison: pd.DataFrame) -> go.Figure:
    ours = _error_bars(comparison, "model", "rmse", BLUE).update(name="Here")
    theirs = go.Bar(
        x=list(PAPER_RMSE), y=list(PAPER_RMSE.values()), marker_color=GREY, name="Paper, on other data"
    )
    theirs.update(texttemplate=ours.texttemplate, textposition="inside", insidetextanchor="start")
    figure = go.Figure([ours, theirs]).update_layout(
        yaxis_title="RMSE on random rows (K)", legend=LEGEND_ABOVE
    )
    paper = {"Paper's RMSE, on other data (K)": comparison["model"].map(PAPER_RMSE)}
    return with_numbers(figure, comparison.rename(columns=_SCORES).assign(**paper))


def _error_bars(scores: pd.DataFrame, category: str, score: str, colour: str) -> go.Bar:
    return go.Bar(
        x=scores[category],
        y=scores[score],
        error_y={"array": scores[f"{score}_sd"], "color": GREY},
        marker_color=colour,
        texttemplate="%{y:.1f}",
        textposition="inside",
        insidetextanchor="start",
        name=score.upper(),
    )


def top_features(importance: pd.DataFrame, n_members: int, measure: str = "gain") -> go.Figure:
    top = importance.nlargest(_TOP_FEATURES, measure)[::-1]
    bars = go.Bar(
        x=100 * top[measure],
        y=[
            f"{feature_label(name)} · {count}/{n_members}"
            for name, count in zip(top["feature"], top["members"], strict=True)
        ],
        error_x={"array": 100 * top[f"{measure}_sd"], "color": GREY},
        orientation="h",
        marker_color=BLUE,
        name=measure,
    )
    share = f"Share of {measure} (%)"
    numbers = {
        "Feature": top["feature"].map(feature_label),
        share: 100 * top[measure],
        "SD between members (%)": 100 * top[f"{measure}_sd"],
        "Members that kept it": top["members"],
    }
    figure = go.Figure(bars).update_layout(xaxis={"title": share, "rangemode": "nonnegative"})
    return with_numbers(figure, pd.DataFrame(numbers)[::-1])


def cumulative_importance(importance: pd.DataFrame) -> go.Figure:
    counts = np.arange(1, len(importance) + 1)
    shares = {measure: 100 * np.sort(importance[measure])[::-1].cumsum() for measure in MEASURES}
    curves = [
        go.Scatter(x=counts, y=shares[measure], name=measure, line_color=colour)
        for measure, colour in zip(MEASURES, PALETTE, strict=False)
    ]
    figure = go.Figure(curves).update_layout(
        xaxis_title="Number of features", yaxis_title="Cumulative share (%)", legend=LEGEND_ABOVE
    )
    numbers = {f"Cumulative share of {measure} (%)": share for measure, share in shares.items()}
    return with_numbers(figure, {"Number of features": counts, **numbers})
