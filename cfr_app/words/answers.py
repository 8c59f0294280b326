"""The words and the table in which the Predict page and command give their answers."""

import re

import pandas as pd

from cfr_core.formulas import ATOMIC_NUMBERS, subscripted
from cfr_core.prediction.model import Model
from cfr_core.prediction.query import Query
from cfr_core.prediction.series import DopingSeries
from cfr_core.prediction.verdicts import Verdict

VERDICTS = {
    Verdict.EXPECTED: "expected to superconduct",
    Verdict.UNLIKELY: "unlikely to superconduct",
    Verdict.NOT_EXPECTED: "not expected to superconduct",
    Verdict.OUTSIDE_THE_DATA: "outside the data",
    Verdict.NEEDS_PRESSURE: "hydrogen-rich, so it needs a pressure",
}
NEAREST = "Nearest reported"
_REPORT_HEADINGS = {
    "formula": "Formula",
    "tc": "Tc (K)",
    "year": "Year",
    "reference": "Reference",
    "structure": "Structure",
    "note": "Note",
}


def names_system(text: str) -> bool:
    """Whether a text is a chemical system, such as La-Sr-Cu-O, rather than a formula."""
    parts = re.split(r"\s*[-–—−]\s*", text.strip())
    return len(parts) > 1 and all(part.capitalize() in ATOMIC_NUMBERS for part in parts)


def answer_headings(model: Model, level: float, threshold: float) -> dict[str, str]:
    """In the order of telling: what was measured, the chance, the value, and how far to trust it."""
    signature = model.signature
    return {
        "tc": "Reported Tc (K)",
        "verdict": "Verdict",
        "chance": "Chance",
        "value": f"Predicted {signature.title}",
        "low": f"{100 * level:g}% low",
        "high": f"{100 * level:g}% high",
        "upper": "Upper (for ranking)",
        "probability": f"P(≥ {f'{threshold:g} {signature.unit}'.strip()})",
        "support": "Support",
        "source": "Reported in",
    }


def answer_table(
    model: Model, query: Query, answers: pd.DataFrame, level: float, threshold: float
) -> pd.DataFrame:
    """The user's rows and their ``assess``ed answers, under headings for people."""
    shown = answers.round({"probability": 3, "chance": 3})
    if "verdict" in shown:
        is_outside = shown["verdict"] == Verdict.OUTSIDE_THE_DATA
        shown["support"] = shown["support"].mask(
            shown["verdict"] == Verdict.NEEDS_PRESSURE, "ask the hydride model"
        )
        shown["verdict"] = shown["verdict"].map(VERDICTS).mask(is_outside, shown["support"])
    if "reports" in shown:
        found = shown[shown["reports"] > 0]
        shown["source"] = pd.Series(list(map(_source, found.itertuples())), found.index, "str")
        # A bare 25 K beside calcium would mislead; the source says what it was measured in.
        shown["tc"] = shown["tc"].mask(shown["mark"].astype(bool))
    headings = answer_headings(model, level, threshold)
    shown = shown[[name for name in headings if name in shown]].rename(columns=headings)
    nearest = model.neighbours(query)
    return query.beside(shown.assign(**{NEAREST: nearest}) if nearest else shown)


def _source(found: tuple) -> str:
    _, reports, tc, _, reference, mark, *_ = found
    more = f" and {reports - 1:,} more" if reports > 1 else ""
    return f"{tc:.3g} K, {mark}: {reference}{more}" if mark else f"{reference}{more}"


def percent(chance: float) -> str:
    """No model of held-out errors is ever certain."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def sentence(model: Model, label: str, answer: pd.Series, level: float) -> str:
    """One row's answer in a line."""
    name, signature = subscripted(label), model.signature
    if "verdict" in answer and pd.isna(answer["value"]):
        if answer["reports"] and not answer["mark"]:
            return f"{name} is reported at {answer['tc']:.3g} K; model: {VERDICTS[answer['verdict']]}"
        reason = f" ({answer['support']})" if answer["verdict"] == Verdict.OUTSIDE_THE_DATA else ""
        return f"{name} is {VERDICTS[answer['verdict']]}{reason}"
    if signature.is_classifier:
        return f"{name}: {percent(answer['probability']) if answer['supported'] else answer['support']}"
    value = f"{answer['value']:.3g} {signature.unit}".strip()
    if pd.notna(answer["low"]):
        value += f" ({level:.0%} interval {answer['low']:.3g} to {answer['high']:.3g})"
    if "verdict" not in answer:
        return f"{name}: {signature.quantity} {value}" + ("" if answer["supported"] else ", unsupported")
    if answer["reports"] and not answer["mark"]:
        seen = ", which trained on it," if model.known_rows and model.known_rows.has_trained_on(label) else ""
        return f"{name} is reported at {answer['tc']:.3g} K; the model{seen} gives {value}"
    joint = "at" if answer["verdict"] == Verdict.EXPECTED else "but if so at"
    return f"{name} is {VERDICTS[answer['verdict']]}, {joint} {value}"


def interval_remark(answers: pd.DataFrame, level: float) -> str | None:
    if "low" in answers and (answers["low"].isna() & answers["value"].notna()).any():
        return f"This model had too few held-out rows for a {100 * level:g}% interval."
    return None


def report_table(reports: pd.DataFrame) -> pd.DataFrame:
    """Rows of ``measured``, under headings for people."""
    oxygen = reports["oxygen"].map(
        {"nominal": "Oxygen content nominal.", "unknown": "Oxygen content unknown."}
    )
    note = reports["reason"].where(reports["mark"].astype(bool), oxygen).fillna("")
    return reports.assign(note=note)[list(_REPORT_HEADINGS)].rename(columns=_REPORT_HEADINGS)


def system_finding(system: str, reports: pd.DataFrame) -> str:
    plain = reports[~reports["mark"].astype(bool)]
    if plain.empty:
        return f"{system} has {'only marked' if len(reports) else 'no'} reports in the literature table"
    # A single report can be a slip, so the record is the best median.
    medians = plain.groupby("formula")["tc"].agg(["median", "size"])
    best = (medians[medians["size"] > 1] if (medians["size"] > 1).any() else medians)["median"]
    record = f"{best.max():.3g} K, for {subscripted(best.idxmax())}"
    return f"{system}: {len(reports):,} reports; the best median is {record}"


def series_finding(series: DopingSeries, curve: pd.DataFrame | None, unit: str) -> str:
    if curve is None:
        return f"Known values along {series.subscripted}"
    backed = curve[curve["supported"]]
    if backed.empty:
        return f"The data do not support {series.subscripted}: {curve['support'].iloc[len(curve) // 2]}"
    peak = backed.loc[backed["value"].idxmax()]
    if peak["value"] == 0 and "chance" in curve:
        return f"{series.subscripted} is not expected to superconduct"
    height = f"{peak['value']:.3g} {unit}".strip()
    return f"{series.subscripted} is predicted to peak at {height}, near x = {peak['x']:.2g}"
