"""Answers for a list of compounds, the reasons behind one, and a doping series."""

import numpy as np
import pandas as pd
import streamlit as st

from cfr_app.answer_table import answer_table, interval_remark
from cfr_app.ui import controls
from cfr_app.ui.data import table_upload
from cfr_app.ui.display import show_figure, show_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_app.views.predict.model import Question
from cfr_core.datasets.cleaning import formula_notes
from cfr_core.errors import InputError
from cfr_core.figures.prediction import contribution_waterfall, prediction_intervals, series_curve
from cfr_core.formulas import subscripted
from cfr_core.prediction.model import Signature
from cfr_core.prediction.query import Query, matching_column, read_query, typed_formulas
from cfr_core.prediction.series import DopingSeries
from cfr_core.tables import Table

_EXAMPLES = {
    False: ("YBa2Cu3O7\nHgBa2Ca2Cu3O8\nBa0.6K0.4Fe2As2\nMgB2\nLa3Ni2O7", "La2-xSrxCuO4"),
    True: ("LaH10\nCaYH12\nCaTiH18\nLi2MgH16", "La1-xYxH10"),
}
_DRAWN_ROWS = 12
_EXPLAINED_ROWS = 500


def _is_for_hydrides(model: Signature) -> bool:
    return model.descriptors == "hydride"


def _examples(model: Signature) -> tuple[str, str]:
    return _EXAMPLES[_is_for_hydrides(model)]


def _fixed_inputs(model: Signature, table: Table | None = None) -> dict[str, float]:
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


def _ask(model: Signature) -> tuple[Table, dict[str, float], object]:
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
            f"predict.formulas.{_is_for_hydrides(model)}",
            "Formulas, one a line",
            _examples(model)[0],
            lines=True,
            height=150,
            help="Click outside the box, or press Ctrl+Enter, to predict.",
        )
    return typed_formulas(text), fixed, text


def show_list(question: Question) -> None:
    model = question.model.signature
    table, fixed, source = _ask(model)
    nominal = model.needs_formula and controls.toggle(
        "predict.nominal", "Read O₇₋δ as O₇", help="Use the nominal amount when a formula ends in an unknown."
    )

    def work() -> tuple[Query, pd.DataFrame, pd.DataFrame]:
        query = read_query(table, model.needs_formula, model.units, fixed, nominal)
        answers = question.model.answer(query, question.level, question.threshold)
        return (
            query,
            answers,
            answer_table(question.model, query, answers, question.level, question.threshold),
        )

    inputs = question.key, source, fixed, nominal, question.level, question.threshold
    query, answers, shown = remembered(
        work, "answers", *inputs, doing=f"Predicting {len(table.cells):,} rows"
    )
    caption = "The upper estimate aims high on purpose. Trust an interval less where the support is weak."
    show_table(
        shown,
        "Predictions",
        "Each row's probability on the map." if model.is_classifier else caption,
        question.methods,
        # Many numeric inputs would push the answers out of sight.
        column_order=None if model.needs_formula else [*shown.columns[query.given.shape[1] :], *query.given],
        row_height=66 if question.model.known_rows else None,  # room for the neighbours to wrap
        column_config={"Nearest measured": st.column_config.TextColumn(width=330)},
    )
    if query.formulas is not None and query.compositions is not None and model.descriptors:
        for note in formula_notes(query.formulas, query.compositions, model.descriptors):
            st.caption(f":material/info: {literal(note)}")
    if remark := interval_remark(answers, question.level):
        st.caption(f":material/info: {remark}")
    if len(query.left_out):
        show_table(
            query.left_out, "Rows not predicted", "Each with its line and the reason.", question.methods
        )
    if model.is_classifier:
        return
    labels = query.labels
    left, right = st.columns([2, 3], gap="large")
    with left:
        best = np.argsort(-answers["value"].to_numpy(), kind="stable")[:_DRAWN_ROWS]
        caption = f"The highest predictions, with their {question.level:.0%} intervals."
        show_figure(
            prediction_intervals(labels[best].tolist(), answers.iloc[best], model.title),
            "Predicted values",
            caption,
            question.methods,
        )
    with right:
        rows = {row: subscripted(label) for row, label in enumerate(labels[:_EXPLAINED_ROWS])}
        row = controls.select(
            "predict.explained", "Explain", rows, help="The row whose prediction is taken apart.", width=300
        )
        base, shares = remembered(
            lambda: question.model.explain(query, row), "why", *inputs, row, doing="Explaining"
        )
        caption = (
            "What each feature adds to the average prediction (Shapley values). "
            "They describe the model, not a cause."
        )
        show_figure(
            contribution_waterfall(base, shares, model.title),
            f"Why {rows[row]}",
            caption,
            question.methods,
            key="why",
        )


def show_series(question: Question) -> None:
    model = question.model.signature
    left, right = st.columns(2, gap="large")
    with left:
        text = controls.text(
            f"predict.series.{_is_for_hydrides(model)}",
            "Series",
            _examples(model)[1],
            help="A formula whose amounts hold x, such as 2-x, x, 1+2x or x/2.",
        )
    series = DopingSeries.parse(text)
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
    curve, title = series.curve(question.model, low, high, fixed, question.level), model.title
    caption = f"The prediction along the series, with its {question.level:.0%} interval."
    if model.is_classifier:
        curve, title = curve.rename(columns={"probability": "value"}), "Probability"
        caption = "The prediction along the series."
    known = question.model.known_rows
    measured = series.measured(known, low, high) if known else None
    if measured is not None and len(measured):
        conditions = ", at any conditions" if model.units else ""
        caption += f" Points are measurements{conditions}; the model may have trained on them."
    show_figure(
        series_curve(curve["x"].to_numpy(), curve, measured, title),
        f"Along {series.subscripted}",
        caption,
        question.methods,
        key="series",
    )
