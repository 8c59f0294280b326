"""One row in full: what was measured, the chance, the value, how far to trust it, and why."""

from typing import Any

import pandas as pd
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure, show_metrics
from cfr_app.ui.memo import remembered
from cfr_app.ui.text import literal
from cfr_app.views.predict.model import READY, Question
from cfr_app.views.predict.system import show_reports
from cfr_app.words.answers import VERDICTS, percent, sentence
from cfr_core.datasets.literature import measured
from cfr_core.figures.prediction import contribution_waterfall
from cfr_core.formulas import subscripted
from cfr_core.prediction.query import Query
from cfr_core.prediction.verdicts import Verdict

_Card = tuple[str, str, str, str]  # label, value, note, tooltip


def show_compound(question: Question, query: Query, answer: pd.Series, footer: list[str], key: Any) -> None:
    label, model = query.labels[0], question.model
    st.subheader(literal(sentence(model, label, answer, question.level)), anchor=False)
    reports = measured(label) if "reports" in answer else None
    cards = [] if reports is None else [_measured_card(reports)]
    cards += _model_cards(question, answer)
    show_metrics({name: (value, tip) for name, value, _, tip in cards}, [card[2] for card in cards])
    if nearest := model.neighbours(query):
        st.caption(literal(f"Nearest reported: {nearest[0]}"))
    if answer.get("verdict") == Verdict.NEEDS_PRESSURE:
        _offer_hydride_model(label)
    has_reports, has_value = reports is not None and len(reports), pd.notna(answer.get("value"))
    left, right = (
        st.columns(2, gap="large") if has_reports and has_value else (st.container(), st.container())
    )
    if reports is not None and has_reports:
        with left:
            finding = f"{subscripted(label)}: {cards[0][1]}, {cards[0][2]}"
            show_reports(reports, "What was measured", finding)
    if has_value:
        with right:
            _show_why(question, query, footer, key)


def _show_why(question: Question, query: Query, footer: list[str], key: Any) -> None:
    name, signature = subscripted(query.labels[0]), question.model.signature
    base, shares = remembered(lambda: question.model.explain(query), "why", *key, doing="Explaining")
    if shares.empty:
        return
    lead = shares.abs().idxmax()
    show_figure(
        contribution_waterfall(base, shares, signature.title),
        f"Why {name}",
        "What each feature adds to the average prediction. This describes the model, not a cause.",
        question.methods,
        finding=f"{lead} moves {name} most, by {shares[lead]:+.3g} {signature.unit}".strip(),
        footer=footer,
        key="why",
    )


def _measured_card(reports: pd.DataFrame) -> _Card:
    tip = "The median of the published reports. The table records neither pressure nor form."
    if reports.empty:
        return "Measured Tc", "No report", "not in the literature table", tip
    # The closest kind of evidence that there is: plain before marked, exact before other oxygen contents.
    rank = 2 * reports["mark"].astype(bool) + ~reports["exact"]
    closest = reports[rank == rank.min()]
    first = closest.iloc[0]
    count = f"{len(closest):,} reports" if len(closest) > 1 else "one report"
    kind = first["mark"] or ("" if first["exact"] else "oxygen uncertain")
    return "Measured Tc", f"{closest['tc'].median():.3g} K", f"{count}, {kind}" if kind else count, tip


def _model_cards(question: Question, answer: pd.Series) -> list[_Card]:
    signature, cards = question.model.signature, []
    if "chance" in answer:
        chance = "Unknown" if pd.isna(answer["chance"]) else percent(answer["chance"]).capitalize()
        verdict = VERDICTS[answer["verdict"]] if "verdict" in answer else ""
        cards.append(("Chance it superconducts", chance, verdict, "Calibrated on held-out compounds."))
    if pd.notna(answer.get("value")):
        interval = (
            f"{answer['low']:.3g} to {answer['high']:.3g} {signature.unit}" if pd.notna(answer["low"]) else ""
        )
        name = "Tc if it does" if "chance" in answer else f"Predicted {signature.quantity}"
        tip = f"The best estimate, and its {question.level:.0%} interval."
        cards.append((name, f"{answer['value']:.3g} {signature.unit}", interval, tip))
    if pd.notna(answer["probability"]) and (signature.is_classifier or pd.notna(answer["value"])):
        name = f"Chance of {question.threshold:g} {signature.unit} or more"
        cards.append(
            (
                name,
                percent(answer["probability"]).capitalize(),
                "from held-out errors",
                "The limit is set above.",
            )
        )
    if answer.get("verdict") != Verdict.NEEDS_PRESSURE:
        trust = "Supported" if answer["supported"] else "Unsupported"
        cards.append(("Trust", trust, answer["support"], "Whether the model has seen rows like this one."))
    return cards


def _offer_hydride_model(formula: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tip = "A hydride's Tc depends on pressure, which this model does not know."
        controls.number(
            "predict.value.Pressure (GPa)",
            "Pressure (GPa)",
            0.0,
            1000.0,
            200.0,
            format="%g",
            step=10.0,
            width=170,
            help=tip,
        )
        if st.button("Ask the hydride model", type="primary", help=tip):
            controls.choose({"predict.model": READY + "hydrides", "predict.formulas.True": formula})
            st.rerun()
