"""A doping series: what was measured along it, and what the model expects."""

import numpy as np
import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.display import show_figure
from cfr_app.ui.memo import remembered
from cfr_app.views.predict.model import READY, Question, fixed_inputs
from cfr_app.views.predict.system import LITERATURE_FOOTER
from cfr_app.words.answers import series_finding
from cfr_core.datasets.literature import SOURCE
from cfr_core.errors import InputError
from cfr_core.figures.prediction import series_curve
from cfr_core.prediction.series import DopingSeries
from cfr_core.prediction.verdicts import has_literature

_EXAMPLES = {False: "La2-xSrxCuO4", True: "La1-xYxH10"}


def _choose_stretch(question: Question) -> tuple[DopingSeries, float, float]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = controls.text(
            f"predict.series.{question.is_for_hydrides}",
            "Series",
            _EXAMPLES[question.is_for_hydrides],
            help="A formula whose amounts hold x, such as 2-x, x, 1+2x or x/2.",
        )
        series = DopingSeries.parse(text)
        end = series.largest_x
        if end <= 0:
            raise InputError("An amount is negative for every x. Give it a start, as in La2-x.")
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
                width=170,
                help="The stretch to draw.",
            )
            for label, value in usual.items()
        )
    return series, low, high


def show_series(question: Question) -> None:
    model, signature = question.model, question.model.signature
    series, low, high = _choose_stretch(question)
    fixed = fixed_inputs(signature)
    with_model = controls.toggle(
        "predict.series.model", "Show the model", True, help="Off shows the points alone."
    )
    published = own = curve = None
    if has_literature(signature) or (signature.is_classifier and not with_model):
        published = remembered(lambda: series.published(low, high), "published", series.pattern, low, high)
    if (known := model.known_rows) and question.key != READY + "superconductors":
        own = series.measured(known, low, high)
    title, captions = signature.title, []
    if with_model:
        inputs = question.key, series.pattern, low, high, fixed, question.level
        curve = remembered(lambda: series.curve(model, low, high, fixed, question.level), "curve", *inputs)
        if signature.is_classifier:
            curve, title = curve.rename(columns={"probability": "value"}), "Probability"
        band = "" if signature.is_classifier else f", with its {question.level:.0%} interval"
        zero = ", at 0 K where superconductivity is less likely than not," if "chance" in curve else ""
        captions.append(f"The line is the prediction{band}{zero or ','} and dotted where it is unsupported.")
    if any(points is not None and len(points) for points in (published, own)):
        conditions = ", at any conditions" if signature.units else ""
        captions.append(f"Points are known values{conditions}; the model may have trained on them.")
    elif curve is None:
        st.info("Nothing is reported along this series.")
        return
    show_figure(
        series_curve(curve, title, published, own),
        f"Along {series.subscripted}",
        " ".join(captions),
        question.methods + ("" if published is None else f" Reports are from the {SOURCE}."),
        finding=series_finding(series, curve, "" if signature.is_classifier else signature.unit),
        footer=question.footer(fixed) + ([] if published is None else LITERATURE_FOOTER[:1]),
        key="series",
    )
