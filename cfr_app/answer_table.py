"""A model's answers as the table that the Predict page and command show."""

import pandas as pd

from cfr_core.prediction.model import Model
from cfr_core.prediction.query import Query


def answer_table(
    model: Model, query: Query, answers: pd.DataFrame, level: float, threshold: float
) -> pd.DataFrame:
    """The user's rows and their answers, under headings for people."""
    if nearest := model.neighbours(query):
        answers = answers.assign(nearest=nearest)
    headings = {
        "value": f"Predicted {model.signature.title}",
        "low": f"{100 * level:g}% low",
        "high": f"{100 * level:g}% high",
        "upper": "Upper (for ranking)",
        "probability": f"P(≥ {f'{threshold:g} {model.signature.unit}'.strip()})",
        "support": "Support",
        "nearest": "Nearest measured",
    }
    shown = answers.round({"probability": 3})[[name for name in headings if name in answers]]
    return query.beside(shown.rename(columns=headings))


def interval_remark(answers: pd.DataFrame, level: float) -> str | None:
    if "low" in answers and answers["low"].isna().all():
        return f"This model had too few held-out rows for a {100 * level:g}% interval."
    return None
