"""Terms that an audience may not know, explained on the first slide that uses them."""

import re
from dataclasses import replace

from cfr_app.report.content import Entry, Report

_MEANINGS = {
    "RMSE": "RMSE is the root-mean-square error of the predictions.",
    "AUC": "AUC is 1 for a perfect ranking and 0.5 for guessing.",
    "[Bb]lend": "The blend averages tree models and a Gaussian process.",
    "Spln-CFR": "Spln-CFR is a readable equation: a continued fraction of splines.",
    "SHAP": "A SHAP value is what one feature adds to one prediction.",
}


def explained(entry: Entry, report: Report) -> Entry:
    """With the meanings that the report lacks so far at the end of its caption, where they can be edited."""
    shown = f"{entry.title} {entry.caption} {entry.footer} {entry.slide_table().to_csv()}"
    earlier = " ".join(known.caption for known in report.entries)
    meanings = [
        meaning
        for term, meaning in _MEANINGS.items()
        if re.search(rf"\b{term}\b", shown) and meaning not in earlier
    ]
    return replace(entry, caption=" ".join([entry.caption, *meanings]).strip())
