"""Answers for a list of compounds, the reasons behind one, and a doping series."""

import numpy as np
import pandas as pd
import streamlit as st

from cfr_app.answering import Answerer
from cfr_app.ui import controls
from cfr_app.ui.data import table_upload
from cfr_app.ui.display import show_figure, show_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_app.views.predict_model import Asked
from cfr_core.datasets.cleaning import formula_notes
from cfr_core.errors import InputError
from cfr_core.figures.prediction import contribution_waterfall, prediction_intervals, series_curve
from cfr_core.formulas import subscripted
from cfr_core.prediction.query import Query, matching_column, read_query, typed_formulas
from cfr_core.prediction.series import Series
from cfr_core.tables import Table

_EXAMPLES = {
    False: ("YBa2Cu3O7\nHgBa2Ca2Cu3O8\nBa0.6K0.4Fe2As2\nMgB2\nLa3Ni2O7", "La2-xSrxCuO4"),
    True: ("LaH10\nCaYH12\nCaTiH18\nLi2MgH16", "La1-xYxH10"),
}
_DRAWN_ROWS = 12
_EXPLAINED_ROWS = 500
_SERIES_STEPS = 121


def _examples(model: Answerer) -> tuple[str, str]:
    return _EXAMPLES[model.is_for_hydrides]


def _fixed_inputs(model: Answerer, table: Table | None = None) -> dict[str, float]:
    """A box for each numeric input that the table does not supply."""
    missing = [name for name in model.units if table is None or not matching_column(table, name, model.units)]
    with st.container(horizontal=True):
        return {
            name: controls.number(
                f"predict.value.{name}",
                literal(name),
                None,
                None,
                model.typical[name],
                width=170,
                format="%g",
                step=1.0,
                help="Used for every row.",
            )
            for name in missing
        }


def _ask(model: Answerer) -> tuple[Table, dict[str, float], object]:
    """The table to answer for, the values that complete it, and what identifies it."""
    left, right = st.columns(2, gap="large")
    with right:
        tip = (
            "A list of formulas."
            if model.needs_formula
            else "A table with the model's columns, matched by name."
        )
        table = table_upload("predict", "Or upload a list", tip)
        fixed = _fixed_inputs(model, table) if model.needs_formula else {}
    if table is not None:
        left.info(literal(f"Answering for {table.name}. Remove it to type instead."))
        return table, fixed, (table.checksum, table.sheet, table.decimal)
    with left:
        if not model.needs_formula:
            return Table("typed values", "", pd.DataFrame(index=[1])), _fixed_inputs(model), ""
        text = controls.text(
            f"predict.formulas.{model.is_for_hydrides}",
            "Formulas, one a line",
            _examples(model)[0],
            lines=True,
            height=150,
            help="Click outside the box, or press Ctrl+Enter, to predict.",
        )
    return typed_formulas(text), fixed, text


def show_list(asked: Asked) -> None:
    model = asked.model
    table, fixed, source = _ask(model)
    nominal = model.needs_formula and controls.toggle(
        "predict.nominal", "Read O₇₋δ as O₇", help="Use the nominal amount when a formula ends in an unknown."
    )

    def work() -> tuple[Query, pd.DataFrame, pd.DataFrame]:
        query = read_query(table, model.needs_formula, model.units, fixed, nominal)
        answers = model.answer(query, asked.level, asked.threshold)
        return query, answers, model.table(query, answers, asked.level, asked.threshold)

    inputs = asked.key, source, fixed, nominal, asked.level, asked.threshold
    query, answers, shown = remembered(
        work, "answers", *inputs, doing=f"Predicting {len(table.cells):,} rows"
    )
    caption = "The upper estimate aims high on purpose. Trust an interval less where the support is weak."
    show_table(
        shown,
        "Predictions",
        "Each row's probability on the map." if model.is_classifier else caption,
        asked.methods,
        # Many numeric inputs would push the answers out of sight.
        column_order=None if model.needs_formula else [*shown.columns[query.given.shape[1] :], *query.given],
        row_height=66 if model.known else None,  # room for the neighbours to wrap
        column_config={"Nearest measured": st.column_config.TextColumn(width=330)},
    )
    if query.formulas is not None and query.compositions is not None and model.descriptors:
        for note in formula_notes(query.formulas, query.compositions, model.descriptors):
            st.caption(f":material/info: {literal(note)}")
    if "low" in answers and answers["low"].isna().all():
        st.caption(f":material/info: This model had too few held-out rows for a {asked.level:.0%} interval.")
    if len(query.left_out):
        show_table(query.left_out, "Rows not predicted", "Each with its line and the reason.", asked.methods)
    if model.is_classifier:
        return
    labels = query.labels
    left, right = st.columns([2, 3], gap="large")
    with left:
        best = np.argsort(-answers["best"].to_numpy(), kind="stable")[:_DRAWN_ROWS]
        caption = f"The highest predictions, with their {asked.level:.0%} intervals."
        show_figure(
            prediction_intervals(labels[best].tolist(), answers.iloc[best], model.title),
            "Predicted values",
            caption,
            asked.methods,
        )
    with right:
        rows = {row: subscripted(label) for row, label in enumerate(labels[:_EXPLAINED_ROWS])}
        row = controls.select(
            "predict.explained", "Explain", rows, help="The row whose prediction is taken apart.", width=300
        )
        base, shares = remembered(lambda: model.explain(query, row), "why", *inputs, row, doing="Explaining")
        caption = (
            "What each feature adds to the average prediction (Shapley values). "
            "They describe the model, not a cause."
        )
        show_figure(
            contribution_waterfall(base, shares, model.title),
            f"Why {rows[row]}",
            caption,
            asked.methods,
            key="why",
        )


def show_series(asked: Asked) -> None:
    model = asked.model
    left, right = st.columns(2, gap="large")
    with left:
        text = controls.text(
            f"predict.series.{model.is_for_hydrides}",
            "Series",
            _examples(model)[1],
            help="A formula whose amounts hold x, such as 2-x, x, 1+2x or x/2.",
        )
    series = Series.parse(text)
    if series.largest_x <= 0:
        raise InputError("An amount is negative for every x. Give it a start, as in La2-x.")
    with right, st.container(horizontal=True):
        end = series.largest_x
        usual = {"x from": 0.0, "x to": 1.0 if end == np.inf else end if end <= 1 else end / 5}
        low, high = sorted(
            controls.number(
                f"predict.{label}.{end:g}",
                label,
                0.0,
                min(end, 1000.0),
                min(value, 1000.0),
                step=0.05,
                format="%g",
                help="The stretch to draw.",
            )
            for label, value in usual.items()
        )
    fixed = _fixed_inputs(model)
    x = np.linspace(low, high, _SERIES_STEPS)
    query = read_query(typed_formulas("\n".join(map(series.at, x))), True, model.units, fixed)
    curve = model.answer(query, asked.level, asked.threshold)
    title = model.title
    if model.is_classifier:
        curve, title = curve.rename(columns={"probability": "best"}), "Probability"
    measured = series.measured(model.known, low, high) if model.known else None
    caption = (
        "The prediction along the series"
        + f", with its {asked.level:.0%} interval" * (not model.is_classifier)
        + "."
    )
    if measured is not None and len(measured):
        caption += (
            " Points are measurements"
            + ", at any conditions" * bool(model.units)
            + "; the model may have trained on them."
        )
    show_figure(
        series_curve(x[query.given.index - 1], curve, measured, title),
        f"Along {series.subscripted}",
        caption,
        asked.methods,
        key="series",
    )
