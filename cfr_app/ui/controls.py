"""Widgets whose values survive a page change, a reload and a workspace round trip.

Each takes a key (``"fit.depth"``), a label and a tooltip; other keywords go to Streamlit. A stored
value that no longer fits, such as a column of another table, gives way to the default.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from cfr_app.ui.visitor import visitor_store
from cfr_app.workspace.store import CHOICES

T = TypeVar("T")
Options = Sequence[T] | Mapping[T, str]


def choice(key: str, default: Any = None) -> Any:
    return visitor_store().choice(key, default)


def choose(changes: Mapping[str, Any]) -> None:
    """Set values from code, as a preset does. Controls drawn after this show them."""
    visitor_store().choose(changes)


def _kept(
    widget: Callable[..., Any], key: str, default: Any, fits: Callable[[Any], bool], **keywords: Any
) -> Any:
    state, shown = st.session_state, st.session_state.setdefault("_shown", {})
    # A value that differs from the one last drawn was set by the user; otherwise the store decides.
    if key in state and key in shown and state[key] != shown[key] and fits(state[key]):
        choose({key: state[key]})
    value = choice(key, default)
    if not fits(value):
        value = default
    # The browser knows an option by its label, so a value whose label has changed is sent again.
    label = keywords.get("format_func", str)(value) if widget is st.selectbox else None
    if key not in state or state[key] != value or shown.get((key, "label")) != label:
        state[key] = value
    shown[key], shown[key, "label"] = value, label
    # Also given as the widget's default, to which Streamlit falls back whenever it makes the widget anew.
    if widget is st.selectbox:
        keywords["index"] = keywords["options"].index(value)
    else:
        keywords.setdefault("default" if widget in (st.multiselect, st.segmented_control) else "value", value)
    widget(key=key, **keywords)
    return value


def _labelled(options: Options[T], keywords: dict[str, Any]) -> list[T]:
    if isinstance(options, Mapping):
        keywords["format_func"] = options.__getitem__
    return list(options)


def _one_of(
    widget: Callable[..., Any], key: str, label: str, options: Options[T], default: Any, **keywords: Any
) -> T:
    values = _labelled(options, keywords)
    default = default if default in values else values[0]
    return _kept(widget, key, default, values.__contains__, label=label, options=values, **keywords)


def select(
    key: str, label: str, options: Options[T], default: T | None = None, *, help: str, **keywords: Any
) -> T:
    """Options are values, or a mapping from value to label. They show as plain text."""
    return _one_of(st.selectbox, key, label, options, default, help=help, **keywords)


def segments(
    key: str, label: str, options: Options[T], default: T | None = None, *, help: str, **keywords: Any
) -> T:
    """A few options side by side. Their labels are Markdown."""
    return _one_of(
        st.segmented_control, key, label, options, default, required=True, wrap=True, help=help, **keywords
    )


def steps(
    key: str, label: str, options: Options[T], default: T | None = None, *, help: str, **keywords: Any
) -> T:
    """A slider over listed values, such as powers of ten."""
    return _one_of(st.select_slider, key, label, options, default, help=help, **keywords)


def tabs(key: str, names: Sequence[str]) -> str:
    """The chosen section of a page; only that one needs computing."""
    with st.container(key=f"tabs-{key}"):
        return segments(key, "Section", names, help="Which results to show.", label_visibility="collapsed")


def multiselect(
    key: str, label: str, options: Options[T], default: Sequence[T] = (), *, help: str, **keywords: Any
) -> list[T]:
    values = _labelled(options, keywords)

    def fits(chosen: Any) -> bool:
        return isinstance(chosen, list) and set(chosen) <= set(values)

    return _kept(st.multiselect, key, list(default), fits, label=label, options=values, help=help, **keywords)


def _within(
    widget: Callable[..., Any], key: str, label: str, low: Any, high: Any, default: Any, **keywords: Any
) -> Any:
    def fits(value: Any) -> bool:
        parts = value if isinstance(default, tuple) == isinstance(value, tuple) is True else (value,)
        if value is None:
            return default is None
        return all(
            isinstance(part, int | float) and (low is None or part >= low) and (high is None or part <= high)
            for part in parts
        )

    if default is None:
        keywords["value"] = None  # only then may the box be emptied
    return _kept(widget, key, default, fits, label=label, min_value=low, max_value=high, **keywords)


def slider(key: str, label: str, low: Any, high: Any, default: T, *, help: str, **keywords: Any) -> T:
    """A pair as the default gives a range."""
    return _within(st.slider, key, label, low, high, default, help=help, **keywords)


def number(key: str, label: str, low: Any, high: Any, default: Any, *, help: str, **keywords: Any) -> Any:
    """None as a limit means no limit; as the default, that the box may be empty."""
    return _within(st.number_input, key, label, low, high, default, help=help, **keywords)


def toggle(key: str, label: str, default: bool = False, *, help: str, **keywords: Any) -> bool:
    return _kept(
        st.toggle, key, default, lambda value: isinstance(value, bool), label=label, help=help, **keywords
    )


def text(key: str, label: str, default: str = "", *, help: str, lines: bool = False, **keywords: Any) -> str:
    widget = st.text_area if lines else st.text_input
    return _kept(
        widget, key, default, lambda value: isinstance(value, str), label=label, help=help, **keywords
    )


def new_upload(key: str, label: str, *, help: str, **keywords: Any) -> tuple[str, bytes] | None:
    """``(name, content)`` once, just after a file is dropped. Keep it in the store if it should last."""
    return next(iter(new_uploads(key, label, help=help, **keywords)), None)


def new_uploads(key: str, label: str, *, help: str, **keywords: Any) -> list[tuple[str, bytes]]:
    """As ``new_upload``, for a box with ``accept_multiple_files``."""
    state = st.session_state
    counts, arrived = state.setdefault("_uploads", {}), state.setdefault("_arrived", {})
    box = f"{key}.{counts.get(key, 0)}"

    def take() -> None:
        # This runs before the page, which then draws an empty box under a fresh key: the file is
        # handled once, its memory is freed, and the next one is dropped on a box that still exists.
        # A click during the upload reports the old box's file again.
        if box == f"{key}.{counts.get(key, 0)}" and (files := state[box]):
            files = files if isinstance(files, list) else [files]
            arrived[key] = [(file.name, file.getvalue()) for file in files]
            counts[key] = counts.get(key, 0) + 1

    st.file_uploader(label, key=box, on_change=take, help=help, **keywords)
    return arrived.pop(key, [])


def copy_choices(old_prefix: str, new_prefix: str, except_for: Collection[str] = ()) -> None:
    """Carry the choices under one prefix over to another, unless that has its own already."""
    choices = visitor_store().get(CHOICES, {})
    if not any(key.startswith(new_prefix) for key in choices):
        ends = (key.removeprefix(old_prefix) for key in choices if key.startswith(old_prefix))
        choose({new_prefix + end: choices[old_prefix + end] for end in ends if end not in except_for})
