"""The reports that the literature data set was curated without."""

from typing import Any

from cfr_app.ui.display import show_table
from cfr_core.datasets.literature import SOURCE, excluded_reports

_METHODS = f"Reports are from the {SOURCE}. The marks are model-labelled: a language model made them."


def show_exclusions() -> None:
    reports = excluded_reports()
    columns = {"formula": "Formula", "tc": "Tc (K)", "reason": "Reason", "reference": "Reference"}
    counts = reports["reason"].value_counts()
    words: dict[str, Any] = {
        "finding": f"{len(reports):,} published reports are kept out of training",
        "footer": [SOURCE],
    }
    show_table(
        counts.rename_axis("Reason").reset_index(name="Reports"),
        "Why reports were left out",
        "A language model made these marks, from general knowledge. Predict still shows the reports that "
        "need pressure or doping, or lack an oxygen content.",
        _METHODS,
        **words,
    )
    table = reports.rename(columns=columns | {"entry": "NIMS number"})[[*columns.values(), "NIMS number"]]
    show_table(table, "Reports left out", "Each with its number in the source.", _METHODS, **words)
