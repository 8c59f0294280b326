"""All of a visitor's work (data, choices, models, results, report) as one file."""

from typing import Any

from cfr_app.report.content import Report
from cfr_app.store import Store
from cfr_core.errors import StorageError
from cfr_core.storage import dumps, loads

KIND = "workspace"


def save_workspace(store: Store) -> bytes:
    return dumps({name: store.get(name) for name in store.names()}, KIND)


def read_workspace(data: bytes) -> dict[str, Any]:
    """The items of a workspace file, checked in full."""
    items = loads(data, KIND)
    try:
        sound = all(isinstance(name, str) and len(name) < 80 for name in items)
        sound = sound and isinstance(items.get("choices", {}), dict)
        Report.from_stored(items.get("report"))
    except (AttributeError, KeyError, TypeError):
        sound = False
    if not sound:
        raise StorageError("This workspace file is damaged. Save or copy it again.")
    return items
