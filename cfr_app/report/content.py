"""What a report holds. Titles, captions and methods are plain text."""

import json
import re
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING, Any

import pandas as pd

from cfr_core.version import __version__

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

CITATIONS = {
    (
        "Spln-CFR",
        "Hybrid",
    ): "Moscato et al., Learning to Extrapolate Using Continued Fractions: Predicting the "
    "Critical Temperature of Superconductor Materials.",
    ("QEG", "maximum-entropy"): "Trezza and Chiavazzo, Leveraging Composition-Based Material Descriptors for "
    "Machine Learning Optimization.",
    ("hydride",): "Tokuyama et al., Composition-Based Machine Learning for Screening Superconducting Ternary "
    "Hydrides from a Curated Dataset, arXiv:2512.20228.",
    ("Hamidieh", "UCI"): "Hamidieh (2018), Superconductivity data and descriptors, doi:10.24432/C53P47.",
    ("Magpie",): "Ward et al. (2016), the Magpie descriptors, as implemented in matminer.",
    ("SuperCon", "Bundled superconductors"): "Stanev et al. (2018), the cleaned NIMS SuperCon database.",
}


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:60] or "tc-explorer"


def software_versions() -> str:
    found = [f"Tc Explorer {__version__}"]
    for package in ("numpy", "scipy", "scikit-learn", "numba", "xgboost", "xgboost-cpu"):
        try:
            found.append(f"{package} {version(package)}")
        except PackageNotFoundError:
            continue
    return ", ".join(found)


@dataclass(frozen=True)
class Entry:
    """A figure (as Plotly JSON) or a table, with the methods and software that made it."""

    id: str
    title: str
    caption: str
    methods: str
    software: str
    figure_json: str | None = None
    table: pd.DataFrame | None = None
    footer: str = ""
    slide_columns: tuple[str, ...] = ()

    def figure(self) -> "Figure":
        from plotly.graph_objects import Figure

        content = json.loads(self.figure_json or "{}")
        # A workspace may come from anyone, and these are the parts of a figure that fetch addresses.
        layout = {
            key: value
            for key, value in content.get("layout", {}).items()
            if key not in ("images", "template")
        }
        traces = [trace for trace in content.get("data", []) if trace.get("type", "scatter") in _LOCAL_TRACES]
        return Figure(traces, layout, skip_invalid=True)

    def printable_figure(self, type_size: int) -> "Figure":
        """On white, for exports."""
        from cfr_core.figures.style import PALETTE, apply_type_size

        figure = self.figure().update_layout(
            template="plotly_white", colorway=PALETTE, font_family="Arial, sans-serif"
        )
        apply_type_size(figure, type_size)
        return figure

    def numbers(self) -> pd.DataFrame:
        from cfr_core.figures.numbers import figure_numbers

        return figure_numbers(self.figure()) if self.table is None else self.table


_LOCAL_TRACES = {
    *("scatter", "scattergl", "scatter3d", "scatterternary", "bar", "box", "violin", "waterfall"),
    *("heatmap", "contour", "surface", "histogram", "histogram2d"),
}


@dataclass(frozen=True)
class Report:
    title: str = "Tc Explorer report"
    entries: tuple[Entry, ...] = ()

    @classmethod
    def from_stored(cls, stored: dict[str, Any] | None) -> "Report":
        return cls(stored["title"], tuple(Entry(**entry) for entry in stored["entries"])) if stored else cls()

    def to_stored(self) -> dict[str, Any]:
        return {"title": self.title, "entries": [dict(vars(entry)) for entry in self.entries]}

    def with_entry(self, entry: Entry) -> "Report":
        """Replace the entry of the same id, or add it at the end."""
        entries = {known.id: known for known in self.entries} | {entry.id: entry}
        return replace(self, entries=tuple(entries.values()))

    def without(self, entry: Entry) -> "Report":
        return replace(self, entries=tuple(known for known in self.entries if known.id != entry.id))

    def moved(self, position: int, step: int) -> "Report":
        entries = list(self.entries)
        entries.insert(max(position + step, 0), entries.pop(position))
        return replace(self, entries=tuple(entries))

    def methods(self) -> list[str]:
        """A paragraph per distinct method, naming its items, then the software."""
        items: dict[str, list[str]] = {}
        for number, entry in enumerate(self.entries, 1):
            if entry.methods:
                items.setdefault(entry.methods, []).append(str(number))
        paragraphs = [
            f"{'Items' if len(numbers) > 1 else 'Item'} {', '.join(numbers)}. {text}"
            for text, numbers in items.items()
        ]
        return [*paragraphs, *dict.fromkeys(f"Software: {entry.software}." for entry in self.entries)]

    def citations(self) -> list[str]:
        methods = " ".join(entry.methods for entry in self.entries).lower()
        return [text for words, text in CITATIONS.items() if any(word.lower() in methods for word in words)]
