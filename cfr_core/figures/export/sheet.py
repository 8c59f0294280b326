"""Any figure on white at a fixed size in pixels. Type never shrinks: texts wrap, turn or give way."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cfr_core.figures.export.content import (
    Part,
    axes,
    legend_entries,
    parts,
    tick_labels,
    unmarked,
    without_webgl,
)
from cfr_core.figures.style import PALETTE, SCREEN_HEIGHT, SCREEN_TYPE, plain

_LETTER, _LINE = 0.58, 1.3  # a letter's width and a line's height, in type sizes; wide enough for any sans
_NAMES, _NOTES = 0.48, 0.3  # the shares of the width that row names, and notes beside a point, may take
_LENGTHS = {"marker": "size", "line": "width", "error_x": "thickness", "error_y": "thickness"}
_AXIS = {"showline": True, "ticks": "outside", "showgrid": False, "zeroline": False, "gridcolor": "#E3E6EA"}


def _template(scale: float) -> Part:
    scatter = {"line": {"width": 2 * scale}, "marker": {"size": 6 * scale}}
    return {"layout": {"xaxis": _AXIS, "yaxis": _AXIS, "colorway": PALETTE}, "data": {"scatter": [scatter]}}


def _share(axis: Part) -> float:
    start, stop = axis.get("domain", (0, 1))
    return stop - start


def _line_count(texts: list[str]) -> int:
    return max((text.count("<br>") + 1 for text in texts if text), default=0)


@dataclass(frozen=True)
class Sheet:
    """``content`` is from ``figure_content``, ``size`` is that of all type, and ``title`` is markup."""

    content: Part
    width: int
    size: float
    title: str = ""

    def is_crowded(self) -> bool:
        """Whether panels, names, ticks or cells lack the room that they need."""
        across = axes(self.content, "x")
        panels = len({tuple(axis.get("domain", (0, 1))) for axis in across.values()})
        needs = [
            panels * (15 if len(self._colour_bars()) == panels > 1 else 9) * self.size,
            *(len(tick_labels(self.content, name)) * _LINE * self.size for name in across),
            *(np.shape(trace["z"])[1] * self._cell_width(trace, 2) for trace in self._cell_traces()),
            2.5 * self._widest([note["text"] for note in self._side_notes()]),
        ]
        has_names = any(
            "text" in trace.get("mode", "")
            and self._widest([*map(str, trace.get("text", []))]) > 2 * self.size
            for trace in self.content["data"]
        )
        return has_names or max(needs) > self._plot_width() or _line_count(self._row_names()) > 2

    def fitting_height(self) -> float:
        upright = axes(self.content, "y")
        panels = len({tuple(axis.get("domain", (0, 1))) for axis in upright.values()})
        on_screen = self.content["layout"].get("height", SCREEN_HEIGHT) * self.size / SCREEN_TYPE
        names, notes = self._row_names(), self._side_notes()
        lines = _line_count([self._wrapped(note["text"], _NOTES * self.width) for note in notes])
        if any("scaleanchor" in axis for axis in upright.values()):
            plot = 0.85 * min(self._plot_width(), 1.3 * on_screen)
        elif len(names) > 40 and self._widest(names) < 3 * self.size:
            plot = self._plot_width()
        else:
            rows = len(names) * (0.3 + _line_count(names)) + len({note["y"] for note in notes}) * (
                0.5 + lines
            )
            plot = max(min(0.62 * self.width, 0.85 * on_screen), max(1.15 * rows, 9 * panels) * self.size)
        return plot + self._frame_height()

    def figure(self, height: int) -> go.Figure:
        """This uses the content up."""
        layout, size = without_webgl(self.content)["layout"], self.size
        tall = max(height - self._frame_height(), 4 * size)
        self._set_sizes()
        self._fit_cells(tall)
        self._fit_notes()
        self._fit_bar_ends()
        self._fit_colour_bars(tall)
        self._fit_axes(tall)
        above = self._above()
        place = {"x": 0, "xanchor": "left", "xref": "paper", "y": 1 + above / tall, "yanchor": "bottom"}
        layout["legend"] = layout.get("legend", {}) | place
        layout["legend"] |= {
            "yref": "paper",
            "orientation": "h",
            "maxheight": height,
            "bgcolor": "rgba(0,0,0,0)",
            "tracegroupgap": 0,
        }
        layout |= {
            "template": _template(size / SCREEN_TYPE),
            "font": {"family": "Arial, Helvetica, sans-serif", "size": size, "color": "black"},
            "paper_bgcolor": "white",
            "plot_bgcolor": "white",
            "width": self.width,
            "height": height,
            "margin": {"l": 2, "b": 2, "r": round(self._overhang()), "t": round(above + 0.3 * size)},
            "title": {},
        }
        if self.title:
            layout["title"] = {
                "text": f"<b>{self._heading()}</b>",
                "font": {"size": size},
                "yref": "container",
            }
            layout["title"] |= {"x": 2 / self.width, "y": 1 - 1.1 * size / height, "yanchor": "auto"}
            layout["margin"]["t"] += round(self._heading_height() + self._legend_height())
        return go.Figure(self.content, skip_invalid=True)

    # Measures

    def _widest(self, texts: list[str]) -> float:
        lines = (line for text in texts for line in text.split("<br>"))
        return max((len(unmarked(line)) for line in lines), default=0) * _LETTER * self.size

    def _wrapped(self, text: str, room: float) -> str:
        if self._widest([text]) <= room:
            return text
        lines: list[str] = []
        for word in re.findall(r"(?:<[^>]*>|\S)+", text.replace("<br>", " ")):
            if lines and self._widest([f"{lines[-1]} {word}"]) <= room:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return "<br>".join(lines)

    def _heading(self) -> str:
        return self._wrapped(self.title, 0.88 * self.width)

    def _heading_height(self) -> float:
        return _line_count([self._heading()]) * _LINE * self.size

    def _row_names(self) -> list[str]:
        names = max((tick_labels(self.content, name) for name in axes(self.content, "y")), key=len)
        return [self._wrapped(name, _NAMES * self.width) for name in names]

    def _colour_bars(self) -> list[Part]:
        return [part for name, part in parts(self.content) if name == "colorbar"]

    def _has_bar_ends(self) -> bool:
        """Whether numbers stand beyond the ends of lying bars."""
        traces = self.content["data"]
        return any(
            trace.get("textposition") == "outside" and trace.get("orientation") == "h" for trace in traces
        )

    def _overhang(self) -> float:
        """The right margin, which holds half a tick label, or the numbers at the ends of bars."""
        is_open = "range" not in self.content["layout"]["xaxis"]
        return (4.5 if self._has_bar_ends() and is_open else 1.4) * self.size

    def _plot_width(self) -> float:
        left = self._widest(self._row_names()) or 4 * self.size
        if self.content["layout"]["yaxis"].get("visible") is False:
            left = 0
        bars = [bar for bar in self._colour_bars() if bar.get("orientation") != "h"]
        right = max(
            (4 * self.size + self._widest([*map(str, bar.get("ticktext", []))]) for bar in bars), default=0
        )
        return max(self.width - left - max(right, self._overhang()), 0.2 * self.width)

    def _legend_height(self) -> float:
        widths = [self._widest([trace.get("name", "")]) + 45 for trace in legend_entries(self.content)]
        if not widths:
            return 0
        room = self._plot_width()
        across = len(widths) if sum(widths) < room else max(1, int(room / max(widths)))
        return -(-len(widths) // across) * (max(_LINE * self.size, 16) + 3) + 8

    def _above(self) -> float:
        """Panel titles, or an axis on top, stand between the plot and its legend."""
        layout = self.content["layout"]
        texts = [
            note.get("text", "")
            for note in layout.get("annotations", [])
            if note.get("yref", "y").endswith(("paper", "domain"))
            and note.get("y", 0) >= 1
            and note.get("yanchor") != "top"
        ]
        return (
            max(_line_count(texts), 3 if layout["xaxis"].get("side") == "top" else 0) * _LINE + 0.4
        ) * self.size

    def _column_names(self, name: str) -> tuple[list[str], bool]:
        """The ticks of an x axis, and whether they must stand upright."""
        labels = tick_labels(self.content, name)
        slot = _share(self.content["layout"][name]) * self._plot_width() / max(len(labels), 1)
        wrapped = [self._wrapped(label, slot) for label in labels]
        if self._widest(wrapped) <= 1.05 * slot:
            return wrapped, False
        return [
            self._wrapped(label, 12 * self.size) if slot > 2.5 * self.size else label for label in labels
        ], True

    def _frame_height(self) -> float:
        """Of all that stands above and below the plot."""
        labels, is_upright = self._column_names("xaxis")
        ticks = self._widest(labels) if is_upright else max(_line_count(labels), 1) * _LINE * self.size
        lying = any(bar.get("orientation") == "h" and bar.get("y", 1) <= 0 for bar in self._colour_bars())
        below = ticks + (6 if lying else 2.5) * self.size
        return self._heading_height() + self._legend_height() + self._above() + below

    def _side_notes(self) -> list[Part]:
        """Texts that run left or right from a point of the data."""
        notes = self.content["layout"].get("annotations", [])
        return [
            note
            for note in notes
            if note.get("xanchor") in ("left", "right")
            and note.get("xref", "x") == note.get("yref", "y").replace("y", "x") == "x"
        ]

    def _cell_traces(self) -> list[Part]:
        return [
            trace
            for trace in self.content["data"]
            if trace.get("type") == "heatmap" and "texttemplate" in trace
        ]

    def _cell_width(self, trace: Part, lines: int) -> float:
        texts = np.ravel(trace.get("text", "0.00"))
        return 0.95 * self._widest(["<br>".join(str(text).split("<br>")[:lines]) for text in texts])

    # Changes

    def _set_sizes(self) -> None:
        for name, part in parts(self.content):
            if name.endswith("font"):
                part["size"] = self.size
            if name == "title":
                part.setdefault("font", {})
            if name in _LENGTHS and _LENGTHS[name] in part:
                part[_LENGTHS[name]] = np.multiply(part[_LENGTHS[name]], self.size / SCREEN_TYPE)
        for trace in self.content["data"]:
            if trace.get("type") in ("bar", "waterfall"):
                trace["constraintext"] = "none"

    def _fit_cells(self, tall: float) -> None:
        """A heatmap's cells keep all their text, its first line or none."""
        for trace in self._cell_traces():
            rows, columns = np.shape(trace["z"])
            room = self._plot_width() / columns
            trace.setdefault("textfont", {})["size"] = self.size
            if self._cell_width(trace, 1) > room or tall / rows < self.size:
                del trace["texttemplate"]
            elif "text" in trace and (self._cell_width(trace, 2) > room or tall / rows < 2.1 * self.size):
                trace["text"] = [
                    [unmarked(str(text).split("<br>")[0]) for text in row] for row in trace["text"]
                ]

    def _fit_notes(self) -> None:
        layout, room = self.content["layout"], self._plot_width()
        panel = room * min(map(_share, axes(self.content, "x").values()))
        for note in layout.get("annotations", []):
            note["text"] = self._wrapped(note.get("text", ""), panel if note.get("xref") == "paper" else room)
        notes = self._side_notes()
        for note in notes:
            note |= {"text": self._wrapped(note["text"], _NOTES * self.width), "align": note["xanchor"]}
        if notes and "range" in layout["xaxis"] and layout["xaxis"].get("type") != "log":
            low, high = layout["xaxis"]["range"]
            for _ in range(8):  # the range grows until it holds them, which makes them span more of it
                spans = ((self._widest([note["text"]]) / room) * (high - low) for note in notes)
                ends = [
                    note["x"] + (span if note["xanchor"] == "left" else -span)
                    for note, span in zip(notes, spans, strict=True)
                ]
                low, high = (min(low, *ends), max(high, *ends)) if low < high else (low, high)
            layout["xaxis"]["range"] = [low, high]

    def _fit_bar_ends(self) -> None:
        axis = self.content["layout"]["xaxis"]
        if self._has_bar_ends() and "range" in axis:
            low, high = axis["range"]
            extra = max(0, 6 * self.size / self._plot_width() - 0.15) * (high - low)
            axis["range"] = [low - extra if low else 0, high + extra]

    def _fit_colour_bars(self, tall: float) -> None:
        bars, panels = self._colour_bars(), list(axes(self.content, "x").values())
        if len(bars) == len(panels) > 1 and self._plot_width() < 20 * self.size * len(panels):
            for bar, panel in zip(bars, panels, strict=True):  # there is no room between the panels
                bar |= {"orientation": "h", "x": np.mean(panel["domain"]), "xanchor": "center", "nticks": 3}
                bar |= {"len": _share(panel), "y": 0, "yanchor": "bottom", "yref": "container"}
                bar.setdefault("title", {})["side"] = "bottom"
        for bar in self._colour_bars():
            bar |= {
                "thickness": 0.8 * self.size,
                "outlinewidth": 0,
                "ticks": "outside",
                "ticklen": 2,
                "xpad": 4,
                "ypad": 2,
            }
            if "text" in (title := bar.get("title", {})):
                is_upright = bar.get("orientation") != "h"
                title.setdefault("side", "right" if is_upright and len(title["text"]) > 4 else "top")
                title["text"] = self._wrapped(
                    title["text"], bar.get("len", 1) * (tall if is_upright else self._plot_width())
                )

    def _fit_axes(self, tall: float) -> None:
        changes: list[tuple[Part, dict[str, Any]]] = []
        for letter, length in (("x", self._plot_width()), ("y", tall)):
            for name, axis in axes(self.content, letter).items():
                room = _share(axis) * length
                text = self._wrapped(axis.get("title", {}).get("text", ""), room + 1.5 * self.size)
                title = {"text": text, "font": {"size": self.size}, "standoff": 0.5 * self.size}
                change = {"automargin": True, "ticklen": 0.3 * self.size, "title": title}
                changes.append((axis, change | self._ticks(name, room)))
        for axis, change in changes:
            axis |= change

    def _ticks(self, name: str, room: float) -> Part:
        """Of ticks that would overlap only some are kept, and names are cut to the lines that a row has."""
        if not (labels := tick_labels(self.content, name)):
            return {}
        axis = self.content["layout"][name]
        places = list(axis.get("tickvals", labels))
        if "tickvals" in axis and "ticktext" not in axis:  # numbers, which Plotly formats
            share = (
                np.ptp(places) / np.ptp(axis["range"]) if "range" in axis and axis.get("type") != "log" else 1
            )
            need = len(places) * (
                min(self._widest(labels), 3 * self.size) + 3 if name[0] == "x" else self.size
            )
            return {"tickvals": places[:: int(np.ceil(need / (room * (share or 1))))]}
        step, turn = int(np.ceil(0.8 * self.size * len(labels) / room)), {}
        if name[0] == "x":
            labels, is_upright = self._column_names(name)
            turn = {"tickangle": -90 if is_upright else 0}
        else:
            lines = max(1, int(room / len(labels) / (1.15 * self.size)))
            labels = [self._in_lines(label, lines) for label in labels]
        return {"tickmode": "array", "tickvals": places[::step], "ticktext": labels[::step], **turn}

    def _in_lines(self, name: str, lines: int) -> str:
        room = _NAMES * self.width
        wrapped = self._wrapped(name, room)
        if _line_count([wrapped]) <= lines and self._widest([wrapped]) <= room:
            return wrapped
        letters = int(room / (_LETTER * self.size))
        text, half = unmarked(name), (lines * letters - 1) // 2
        text = text if len(text) <= lines * letters else f"{text[:half]}…{text[-half:]}"
        return "<br>".join(plain(text[start : start + letters]) for start in range(0, len(text), letters))


def slide_figure(content: Part) -> go.Figure:
    """For the body of a 16:9 slide, in type as large as its rows allow."""
    rows = max(len(tick_labels(content, name)) for name in axes(content, "y"))
    return Sheet(content, 1270, float(np.clip(400 / max(rows, 1), 13, 19))).figure(540)
