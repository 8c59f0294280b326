"""What the chosen recipe made of the table."""

import numpy as np
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import download, draw_table, show_figure, show_metrics, show_table
from cfr_app.ui.page import link_to
from cfr_app.ui.text import literal
from cfr_core.datasets import Dataset
from cfr_core.figures.data import element_summary, target_histogram
from cfr_core.figures.periodic_table import periodic_table
from cfr_core.tables import Table, to_csv


def show_dataset(table: Table, dataset: Dataset) -> None:
    kind = "compounds" if dataset.recipe.formula else "rows"
    show_metrics(
        {
            "Rows used": (f"{len(dataset):,}", "Rows that every page works from."),
            "Rows left out": (f"{len(dataset.left_out):,}", "Each is listed below with its line and reason."),
            f"Distinct {kind}": (f"{dataset.groups.max() + 1:,}", "MgB2 and B4Mg2 count once."),
            "Features": (f"{dataset.features.shape[1]:,}", "Descriptors and numeric columns."),
        }
    )
    for note in dataset.notes:
        st.caption(f":material/info: {literal(note)}")
    section = controls.tabs("data.section", ["Overview", "Rows left out", "Cleaned table", "File as read"])
    if section == "Overview":
        _overview(dataset)
    elif section == "Rows left out":
        _left_out(dataset)
    elif section == "Cleaned table":
        show_table(
            dataset.to_frame(), "Cleaned table", "The rows in use, with their features.", dataset.methods()
        )
    else:
        st.caption("The first cells as they stand in the file, by line.")
        draw_table(table.cells.head(1000).rename_axis("line"), hide_index=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Cleaned, featurised table", lambda: to_csv(dataset.to_frame()), "featurised.csv")
        link_to("fit", "Fit a model to it")


def _overview(dataset: Dataset) -> None:
    low, median, high = np.quantile(dataset.target, [0, 0.5, 1])
    show_figure(
        target_histogram(dataset).update_layout(height=300),
        f"Distribution of {dataset.target_name}",
        f"{len(dataset):,} rows from {low:.4g} to {f'{high:.4g} {dataset.unit}'.strip()}, "
        f"with a median of {median:.4g}.",
        dataset.methods(),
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
    label = "Rows" if shown == "count" else f"Mean {dataset.target_label}"
    values = element_summary(dataset.compositions, dataset.target)[shown].to_dict()
    show_figure(
        periodic_table(values, label, log=shown == "count"),
        "Elements in the data",
        f"{label} for each element, counting the compounds that hold it. Grey elements do not occur.",
        dataset.methods(),
    )


def _left_out(dataset: Dataset) -> None:
    if dataset.left_out.empty:
        st.success("Every row of the table is in use.")
        return
    reasons = dataset.left_out["reason"].str.replace(r" into line \d+| Did you mean .*", "", regex=True)
    counts = reasons.value_counts().rename_axis("Reason").reset_index(name="Rows")
    show_table(
        counts, "Why rows were left out", "Each row counts once, under its first reason.", dataset.methods()
    )
    show_table(dataset.left_out, "Rows left out", "Each with its line in the file.", dataset.methods())
