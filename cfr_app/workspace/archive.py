"""All of a visitor's work (data, choices, models, results, report) as one file."""

from typing import Any

from cfr_app.report.content import Report
from cfr_app.workspace.earlier import replace_work
from cfr_app.workspace.first_release import FIRST_DEFAULT
from cfr_app.workspace.store import CHOICES, Store
from cfr_core.errors import StorageError
from cfr_core.storage import dumps, is_format_1, loads

KIND = "workspace"


def save_workspace(store: Store) -> bytes:
    return dumps({name: store.get(name) for name in store.names()}, KIND)


def open_workspace(store: Store, data: bytes) -> None:
    """Replace the store's work, but only once the whole file has been read and checked."""
    items = checked_items(loads(data, KIND))
    if is_format_1(data):
        items[CHOICES] = FIRST_DEFAULT | items.get(CHOICES, {})
    replace_work(store, items)


def checked_items(items: Any) -> dict[str, Any]:
    try:
        sound = all(isinstance(name, str) and len(name) < 80 for name in items)
        sound = sound and isinstance(items.get("choices", {}), dict)
        Report.from_stored(items.get("report"))
    except (AttributeError, KeyError, TypeError):
        sound = False
    if not sound:
        raise StorageError("This workspace file is damaged. Save or copy it again.")
    return items
