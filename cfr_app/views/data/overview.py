"""What the chosen recipe made of the table."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.data import dataset_from
from cfr_app.ui.display import download, draw_table, show_figure, show_metrics, show_table
from cfr_app.ui.page import link_to
from cfr_app.ui.text import literal
from cfr_app.views.data.exclusions import show_exclusions
from cfr_app.words.tables import reason_counts
from cfr_core.datasets import PUBLIC_DATA, Dataset, Recipe
from cfr_core.figures.data import element_summary, target_histogram
from cfr_core.figures.periodic_table import periodic_table
from cfr_core.tables import Table, to_csv

WHAT_WAS_STUDIED = "The counts show what was studied, not what nature offers"


def show_dataset(table: Table, recipe: Recipe, said: Collection[str] = ()) -> None:
    """``said`` are notes that the page shows already."""
    dataset = dataset_from(table, recipe)
    kind = "compounds" if dataset.recipe.formula else "rows"
    bounds = {"Upper limits": (f"{len(dataset.bounds):,}", "Rows such as <1.8, which the blend learns from.")}
    bounds = bounds if len(dataset.bounds) else {}
    show_metrics(
        {
            "Rows used": (f"{len(dataset):,}", "Rows with an exact value, which every page works from."),
            **bounds,
            "Rows left out": (f"{len(dataset.left_out):,}", "Each is listed below with its line and reason."),
            f"Distinct {kind}": (f"{dataset.groups.max() + 1:,}", "MgB2 and B4Mg2 count once."),
            "Features": (f"{dataset.features.shape[1]:,}", "Descriptors and numeric columns."),
        }
    )
    if notes := [f":material/info: {literal(note)}" for note in dataset.notes if note not in said]:
        st.caption("  \n".join(notes))
    sections = ["Overview", *bounds, "Rows left out", "Cleaned table", "File as read"]
    section = controls.tabs("data.section", sections)
    if section == "Overview":
        _overview(dataset)
    elif section == "Upper limits":
        _bounds(dataset)
    elif section == "Rows left out":
        _left_out(dataset)
        if table.name == PUBLIC_DATA["literature"].title:
            show_exclusions()
    elif section == "Cleaned table":
        _cleaned(dataset)
    else:
        st.caption("The first cells as they stand in the file, by line.")
        draw_table(table.cells.head(1000).rename_axis("line"), hide_index=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Cleaned, featurised table", lambda: _featurised_csv(table, recipe), "featurised.csv")
        link_to("fit", "Fit a model to it")


def _featurised_csv(table: Table, recipe: Recipe) -> bytes:
    """A button that held the data set would keep it in memory, past the budget, while its page is open."""
    return to_csv(dataset_from(table, recipe).to_frame())


def distribution_finding(dataset: Dataset) -> str:
    median, high = (_amount(value, dataset) for value in np.quantile(dataset.target, [0.5, 1]))
    return f"The median {dataset.target_name} of {len(dataset):,} rows is {median}, and the highest {high}"


def _amount(value: float, dataset: Dataset) -> str:
    return f"{value:{',.0f' if abs(value) >= 100 else '.3g'}} {dataset.unit}".strip()


def _overview(dataset: Dataset) -> None:
    show_figure(
        target_histogram(dataset).update_layout(height=300),
        f"Distribution of {dataset.target_name}",
        f"Each bar counts the rows in one range of {dataset.target_name}.",
        dataset.methods(),
        finding=distribution_finding(dataset),
        footer=[dataset, WHAT_WAS_STUDIED],
        key="histogram",
    )
    if dataset.compositions is None:
        return
    shown = controls.segments(
        "data.elements",
        "Colour the elements by",
        {"count": "Number of compounds", "mean": literal(f"Mean {dataset.target_name}")},
        help="Among the rows that hold each element.",
    )
    summary = element_summary(dataset.compositions, dataset.target)
    if shown == "count":
        top, label, caveat = summary["count"].idxmax(), "Rows", WHAT_WAS_STUDIED
        share = summary["count"].max() / len(dataset)
        finding = f"{len(summary)} elements occur; the commonest, {top}, is in {share:.0%} of the rows"
        caption = "The number of rows that hold each element."
    else:
        top, label = summary["mean"].idxmax(), f"Mean {dataset.target_label}"
        mean, count = _amount(summary["mean"].max(), dataset), summary["count"][top]
        rows = f"{count:,} rows" if count > 1 else "one row"
        finding = f"Mean {dataset.target_name} is highest with {top}: {mean}, in {rows}"
        caption = f"{label} of the rows that hold each element."
        caveat = "An element's mean reflects the compounds it was tried in, not its own effect"
    show_figure(
        periodic_table(summary[shown].to_dict(), label, log=shown == "count"),
        "Elements in the data",
        f"{caption} Grey elements do not occur.",
        dataset.methods(),
        finding=finding,
        footer=[dataset, caveat],
    )


def _cleaned(dataset: Dataset) -> None:
    table = dataset.to_frame()
    answers = ["formula" if dataset.formulas is not None else "line", dataset.target_label]
    show_table(
        table,
        "Cleaned table",
        "The rows in use, in the order of the file.",
        dataset.methods(),
        finding=f"{len(dataset):,} rows are in use, with {dataset.features.shape[1]:,} features each",
        footer=[dataset],
        slide_columns=[*answers, *dataset.column_names, *dataset.extras][:7],
    )


def _bounds(dataset: Dataset) -> None:
    whole, below = dataset.with_bounds()
    label = f"{dataset.target_name} below" + (f" ({dataset.unit})" if dataset.unit else "")
    show_table(
        whole.beside(pd.DataFrame({label: whole.target[below]}), below),
        "Upper limits",
        "The blend learns from these rows. The other models need exact values, and leave them out.",
        dataset.methods(),
        finding=f"For {below.sum():,} of {len(whole):,} rows, only an upper limit is known",
        footer=[dataset],
    )


def _left_out(dataset: Dataset) -> None:
    if dataset.left_out.empty:
        st.success("Every row of the table is in use.")
        return
    counts, count = reason_counts(dataset.left_out), len(dataset.left_out)
    left_out = f"{count:,} of {count + len(dataset) + len(dataset.bounds):,} rows"
    show_table(
        counts,
        "Why rows were left out",
        "Each row counts once. A reason is quoted from the first row that has it.",
        dataset.methods(),
        finding=f"Cleaning left out {left_out}, {counts['Rows'][0]:,} for the commonest reason",
        footer=[dataset],
    )
    show_table(
        dataset.left_out,
        "Rows left out",
        "Each with its line in the file.",
        dataset.methods(),
        finding=f"Cleaning left out {left_out}",
        footer=[dataset],
    )
