"""What a report holds. All its texts are plain text."""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cfr_core.formulas import subscripted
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
    (
        "Stanev",
        "Data: SuperCon",
        "of SuperCon",
        "Bundled superconductors",
    ): "Stanev et al. (2018), the cleaned NIMS SuperCon database.",
    ("NIMS MDR", "Data: Literature"): "NIMS MDR SuperCon Datasheet, doi:10.48505/nims.3837, CC BY 4.0.",
}
_LOCAL_TRACES = {
    *("scatter", "scattergl", "scatter3d", "scatterternary", "bar", "box", "violin", "waterfall"),
    *("heatmap", "contour", "surface", "histogram", "histogram2d"),
}
_SLIDE_ROWS, _SLIDE_COLUMNS, _CELL_LETTERS = 12, 9, 100
_SENTENCE_END = re.compile(r"(?<=[^A-Z]\.) (?=[A-Z])")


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


def new_id() -> str:
    return uuid.uuid4().hex


def stored_figure(figure_json: str) -> dict[str, Any]:
    """A figure's content, less what could fetch an address: a workspace may come from anyone."""
    from cfr_core.figures.export.content import figure_content

    content = figure_content(figure_json)
    content["layout"].pop("images", None)
    traces = [trace for trace in content["data"] if trace.get("type", "scatter") in _LOCAL_TRACES]
    return {"data": traces, "layout": content["layout"]}


@dataclass(frozen=True)
class Entry:
    """One slide: a figure (as Plotly JSON) with its table, a table, a picture, or only text."""

    id: str
    title: str
    caption: str = ""
    methods: str = ""
    software: str = ""
    figure_json: str | None = None
    table: pd.DataFrame | None = None
    footer: str = ""
    slide_columns: tuple[str, ...] = ()
    picture: bytes | None = None

    @property
    def is_text(self) -> bool:
        return not self.figure_json and self.table is None and not self.picture

    def figure(self) -> "Figure":
        from plotly.graph_objects import Figure

        return Figure(stored_figure(self.figure_json or "{}"), skip_invalid=True)

    def numbers(self) -> pd.DataFrame:
        """Empty for text or a picture."""
        from cfr_app.report.drawn_numbers import drawn_numbers

        return drawn_numbers(stored_figure(self.figure_json or "{}")) if self.table is None else self.table

    def slide_numbers(self) -> pd.DataFrame:
        """The part of the table that a slide has room for, answers first."""
        table = self.numbers()
        chosen = [name for name in self.slide_columns if name in table]
        return (table[chosen] if chosen else table).iloc[:_SLIDE_ROWS, :_SLIDE_COLUMNS]

    def slide_table(self) -> pd.DataFrame:
        """``slide_numbers`` as text."""
        from cfr_core.figures.style import as_text

        texts = as_text(self.slide_numbers()).rename(columns=lambda name: _cut(str(name)))
        for position in np.flatnonzero(texts.columns.str.lower().isin(["formula", "compound"])):
            texts.isetitem(position, texts.iloc[:, position].map(subscripted))
        return texts.map(_cut)

    def rows_note(self, shown: int) -> str:
        rows = len(self.numbers())
        return f"The first {shown} of {rows:,} rows." if shown < rows else ""


def _storable(table: pd.DataFrame | None) -> pd.DataFrame | None:
    """Years or flags with gaps as plain cells, since storage would turn 1987 into 1987.0."""
    if table is None:
        return None
    table = table.copy(deep=False)
    for position, (_, column) in enumerate(table.items()):
        if column.dtype.kind in "iub" and column.hasnans:
            table.isetitem(position, column.to_numpy(object, na_value=None))
    return table


def _cut(text: str) -> str:
    return text if len(text) <= _CELL_LETTERS else f"{text[: _CELL_LETTERS - 1]}…"


@dataclass(frozen=True)
class Report:
    title: str = "Tc Explorer report"
    entries: tuple[Entry, ...] = ()

    @classmethod
    def from_stored(cls, stored: dict[str, Any] | None) -> "Report":
        return cls(stored["title"], tuple(Entry(**entry) for entry in stored["entries"])) if stored else cls()

    def to_stored(self) -> dict[str, Any]:
        entries = [vars(entry) | {"table": _storable(entry.table)} for entry in self.entries]
        return {"title": self.title, "entries": entries}

    def entry(self, entry_id: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == entry_id), None)

    def figures(self) -> list[str]:
        """The JSON of each distinct figure, in an order that moving items does not change."""
        return sorted({entry.figure_json for entry in self.entries if entry.figure_json})

    def with_entry(self, entry: Entry) -> "Report":
        """Replace the entry of the same id, or add it at the end."""
        entries = {known.id: known for known in self.entries} | {entry.id: entry}
        return replace(self, entries=tuple(entries.values()))

    def without(self, entry: Entry) -> "Report":
        return replace(self, entries=tuple(known for known in self.entries if known.id != entry.id))

    def moved(self, entry_id: str, step: int) -> "Report":
        entries, ids = list(self.entries), [entry.id for entry in self.entries]
        if entry_id in ids:
            position = ids.index(entry_id)
            entries.insert(max(position + step, 0), entries.pop(position))
        return replace(self, entries=tuple(entries))

    def methods(self) -> list[str]:
        """A paragraph per distinct method, naming its items, then the software."""
        return self._paragraphs("Item", lambda methods: [methods])

    def brief_methods(self) -> list[str]:
        """As ``methods``, but a sentence that several slides share stands once."""
        return self._paragraphs("Slide", _SENTENCE_END.split)

    def _paragraphs(self, noun: str, split: Callable[[str], list[str]]) -> list[str]:
        users: dict[str, list[str]] = {}
        for number, entry in enumerate(self.entries, 1):
            for part in dict.fromkeys(filter(None, split(entry.methods))):
                users.setdefault(part, []).append(str(number))
        paragraphs: dict[str, list[str]] = {}
        for part, numbers in users.items():
            paragraphs.setdefault(
                f"{noun}{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}.", []
            ).append(part)
        software = dict.fromkeys(f"Software: {entry.software}." for entry in self.entries if entry.software)
        return [*(" ".join([head, *parts]) for head, parts in paragraphs.items()), *software]

    def citations(self) -> list[str]:
        methods = " ".join(entry.methods for entry in self.entries).lower()
        return [text for words, text in CITATIONS.items() if any(word.lower() in methods for word in words)]
