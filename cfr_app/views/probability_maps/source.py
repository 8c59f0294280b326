"""Where a result came from, for its slides."""

from typing import NamedTuple, TypeAlias

from cfr_app.report.footer import Footer
from cfr_app.ui.background import Outcome
from cfr_core.datasets import Dataset


class SavedData(NamedTuple):
    """Stands in for a data set that is not at hand."""

    methods: str
    footer: str


Source: TypeAlias = Dataset | SavedData


def source_of(outcome: Outcome, dataset: Dataset) -> Source:
    """Another version's result may be for other data than today's."""
    if not outcome.made_by:
        return dataset
    return SavedData(*[f"Computed by Tc Explorer {outcome.made_by}, from the data chosen then."] * 2)


class Texts(NamedTuple):
    methods: str
    footer: Footer

    @classmethod
    def of(cls, source: Source, methods: str) -> "Texts":
        if isinstance(source, Dataset):
            return cls(f"{source.methods()} {methods}", [source])
        return cls(f"{source.methods} {methods}", [source.footer])
