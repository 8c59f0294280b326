"""Answers for typed compounds or an uploaded list."""

import numpy as np
import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.columns import choose_columns
from cfr_app.ui.data import table_upload
from cfr_app.ui.display import show_figure, show_table
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_app.views.predict.compound import show_compound
from cfr_app.views.predict.model import Question, fixed_inputs
from cfr_app.views.predict.system import show_system
from cfr_app.words.answers import (
    NEAREST,
    answer_headings,
    answer_table,
    interval_remark,
    names_system,
    sentence,
)
from cfr_core.datasets.cleaning import formula_notes
from cfr_core.errors import InputError
from cfr_core.figures.prediction import prediction_intervals
from cfr_core.formulas import parse_each, subscripted
from cfr_core.prediction.query import Query, query_columns, read_query, typed_formulas
from cfr_core.prediction.verdicts import assess
from cfr_core.tables import Table

EXAMPLES = {
    False: "MgB2\nYBa2Cu3O7\nBa0.6K0.4Fe2As2\nNaCl\nLa3Ni2O7",
    True: "LaH10\nCaYH12\nCaTiH18\nLi2MgH16",
}
_DRAWN_ROWS = 12
_LISTED_ROWS = 200


def show_list(question: Question) -> None:
    signature, text = question.model.signature, ""
    left, right = st.columns(2, gap="large")
    with right:
        tip = (
            "Formulas, or CIF or POSCAR files."
            if signature.needs_formula
            else "A table with the model's columns."
        )
        table = table_upload(
            "predict", "Or upload a list", tip, on_upload=_use_file, structures=signature.needs_formula
        )
    if table is not None:
        with left:
            sources = {"File": literal(table.name[:40]), "Typed": "What I type"}
            source = controls.segments(
                "predict.source", "Answer for", sources, help="The file stays either way."
            )
        table = table if source == "File" else None
    columns = None
    if table is not None:
        with left:
            guessed = query_columns(table, signature.needs_formula, signature.units)
            columns = choose_columns("predict.columns", table, guessed)
    elif signature.needs_formula:
        with left:
            text = controls.text(
                f"predict.formulas.{question.is_for_hydrides}",
                "Formulas, or a system such as La-Sr-Cu-O",
                EXAMPLES[question.is_for_hydrides],
                lines=True,
                height=150,
                help="One a line, or with commas. Click outside the box, or press Ctrl+Enter, to predict.",
            )
        if names_system(text):
            return show_system(text.strip())
    with right if signature.needs_formula else left:
        fixed = fixed_inputs(signature, [name for name, column in (columns or {}).items() if column])
        nominal = signature.needs_formula and controls.toggle(
            "predict.nominal",
            "Read O₇₋δ as O₇",
            help="Use the nominal amount when a formula ends in an unknown.",
        )
    inputs = (
        question.key,
        table.key if table else text,
        columns,
        fixed,
        nominal,
        question.level,
        question.threshold,
    )
    if table is None:
        table = (
            typed_formulas(text) if signature.needs_formula else Table("typed", "", pd.DataFrame(index=[1]))
        )

    def work() -> tuple[Query, pd.DataFrame, pd.DataFrame]:
        query = read_query(table, signature.needs_formula, signature.units, fixed, nominal, columns)
        answers = assess(question.model, query, question.level, question.threshold)
        return (
            query,
            answers,
            answer_table(question.model, query, answers, question.level, question.threshold),
        )

    doing = f"Predicting {len(table.cells):,} rows"
    query, answers, shown = remembered(work, "answers", *inputs, doing=doing, is_table=True)
    footer = question.footer(fixed)
    if len(answers) > 1:
        _show_all(question, query, answers, shown, footer)
    _show_remarks(question, query, answers)
    row = _choose_row(query) if len(answers) > 1 else 0
    with st.container():
        show_compound(question, query.take(row), answers.iloc[row], footer, (*inputs, row))
    if len(answers) == 1:
        _show_all(question, query, answers, shown, footer)
    elif "value" in answers and answers["value"].count() > 1:
        _show_highest(question, query, answers, footer)
    return None


def _use_file() -> None:
    controls.choose({"predict.source": "File"})


def _leader(question: Question, query: Query, answers: pd.DataFrame) -> str:
    """The row to tell first: the highest among those that the data back."""
    ranked = answers.sort_values(
        ["supported", "value" if "value" in answers else "probability"], ascending=False
    )
    return sentence(question.model, query.labels[ranked.index[0]], ranked.iloc[0], question.level)


def _show_all(
    question: Question, query: Query, answers: pd.DataFrame, shown: pd.DataFrame, footer: list[str]
) -> None:
    own = list(shown.columns[: query.given.shape[1]])
    # The user's other columns go last, or they would push the answers out of sight.
    names = [name for name in own if query.formulas is not None and shown[name].iloc[0] == query.formulas[0]][
        :1
    ]
    headings = answer_headings(question.model, question.level, question.threshold)
    captions = {
        "chance": "Chance is that of superconducting at all, and the predicted Tc holds if it does.",
        "upper": "The upper estimate aims high on purpose: rank by it, do not quote it.",
        "probability": "A row that the data do not support gets no probability.",
    }
    show_table(
        shown,
        "Predictions",
        " ".join(caption for name, caption in captions.items() if name in answers),
        question.methods,
        finding=_leader(question, query, answers),
        footer=footer,
        slide_columns=[*names, *(headings[name] for name in headings if name not in ("upper", "source"))],
        column_order=[*names, *shown.columns[len(own) :], *(name for name in own if name not in names)],
        column_config={
            name: st.column_config.TextColumn(width="large") for name in (NEAREST, headings["source"])
        },
    )


def _show_remarks(question: Question, query: Query, answers: pd.DataFrame) -> None:
    remarks = [*query.notes, interval_remark(answers, question.level)]
    descriptors = question.model.signature.descriptors
    if query.formulas is not None and query.compositions is not None and descriptors:
        remarks += formula_notes(query.formulas, query.compositions, descriptors)
    for remark in filter(None, remarks):
        st.caption(f":material/info: {literal(remark)}")
    if len(query.left_out):
        finding = f"{len(query.left_out):,} of the rows could not be read"
        caption = "Each with its line and the reason."
        show_table(
            query.left_out, "Rows not predicted", caption, question.methods, finding=finding, footer=[]
        )


def _choose_row(query: Query) -> int:
    labels, tip = query.labels, "The row to show in full."
    if len(labels) <= _LISTED_ROWS:
        rows = {row: subscripted(label) for row, label in enumerate(labels)}
        return controls.select("predict.explained", "Explain", rows, help=tip, width=300)
    wanted = controls.text(
        "predict.find", "Explain", placeholder=labels[0], width=300, help=f"{tip} Type it."
    )
    matches = np.flatnonzero(labels == (wanted.strip() or labels[0]))
    if not len(matches) and query.compositions is not None:
        matches = np.flatnonzero(np.isin(query.compositions.keys, parse_each([wanted])[0].keys))
    if not len(matches):
        raise InputError(f"{wanted} is not in the list. Type one of its rows, such as {labels[0]}.")
    return int(matches[0])


def _show_highest(question: Question, query: Query, answers: pd.DataFrame, footer: list[str]) -> None:
    best = answers["value"].dropna().nlargest(_DRAWN_ROWS).index
    show_figure(
        prediction_intervals(query.labels[best], answers.loc[best], question.model.signature.title),
        "Predicted values",
        f"The highest predictions, with their {question.level:.0%} intervals. Grey ones are unsupported.",
        question.methods,
        finding=_leader(question, query, answers),
        footer=footer,
    )
