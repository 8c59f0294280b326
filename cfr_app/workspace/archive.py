"""All of a visitor's work (data, choices, models, results, report) as one file."""

from typing import Any

from cfr_app.report.content import Report
from cfr_app.workspace.earlier import replace_work
from cfr_app.workspace.store import Store
from cfr_core.errors import StorageError
from cfr_core.storage import dumps, loads

KIND = "workspace"


def save_workspace(store: Store) -> bytes:
    return dumps({name: store.get(name) for name in store.names()}, KIND)


def open_workspace(store: Store, data: bytes) -> None:
    """Replace the store's work, but only once the whole file has been read and checked."""
    replace_work(store, checked_items(loads(data, KIND)))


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
