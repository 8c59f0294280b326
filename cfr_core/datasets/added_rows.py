"""Literature rows joined to a user's own."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cfr_core.datasets.dataset import NO_LINE, Dataset
from cfr_core.datasets.years import year_column
from cfr_core.errors import InputError
from cfr_core.formulas import parse_each
from cfr_core.tables.layout import unique_names


def check_takes_literature(own: Dataset) -> None:
    if own.formulas is None or own.target_label != "Tc (K)":
        raise InputError("Literature rows can join only a table of formulas with Tc.")
    if own.recipe.columns:
        raise InputError(
            f"The literature does not record {own.recipe.columns[0]}. "
            "Take that column out of the inputs, or add no literature rows."
        )


def with_literature(own: Dataset, literature: Dataset) -> Dataset:
    """The user's rows, then the literature's on other compounds: the user's measurement stands alone."""
    whole, _ = own.with_bounds()
    formulas = np.concatenate([whole.row_labels, literature.row_labels])
    compositions = parse_each(formulas, nominal=own.recipe.nominal)[0]
    compounds, systems = pd.factorize(compositions.keys)[0], pd.factorize(compositions.systems)[0]
    is_new = compounds[len(whole) :] > compounds[: len(whole)].max()
    exact = np.r_[: len(own), len(whole) + np.flatnonzero(is_new)]
    bounded = np.r_[len(own) : len(whole)]
    order = np.r_[exact, bounded]  # exact rows are numbered without gaps
    compounds[order], systems[order] = pd.factorize(compounds[order])[0], pd.factorize(systems[order])[0]

    source = unique_names([*own.extras, "source"])[-1]
    cited = literature.extras[["year", "reference"]].rename(
        columns={"year": year_column(own.extras) or "year"}
    )
    extras = pd.concat([whole.extras, cited], ignore_index=True).astype("str").fillna("")
    extras.insert(0, source, np.where(np.arange(len(extras)) < len(whole), "your table", "literature"))
    note = f"{is_new.sum():,} literature compounds were added to learn from; scores are for your own rows."
    if not is_new.all():
        note += f" For {(~is_new).sum():,} others, your own measurement is used."
    return replace(
        own,
        features=pd.concat([own.features, literature.features[is_new]], ignore_index=True),
        target=np.r_[own.target, literature.target[is_new]],
        formulas=formulas[exact],
        groups=compounds[exact],
        systems=systems[exact],
        lines=np.r_[own.lines, np.full(is_new.sum(), NO_LINE)],
        extras=extras.iloc[exact].reset_index(drop=True),
        notes=(*own.notes, note),
        bounds=replace(
            own.bounds,
            groups=compounds[bounded],
            systems=systems[bounded],
            extras=extras.iloc[bounded].reset_index(drop=True),
        ),
    )
