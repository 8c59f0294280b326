"""Work stored by the first release stays on that release's default data, though it never chose any."""

from cfr_app.workspace.store import Store
from cfr_core.storage import is_format_1

FIRST_DEFAULT = {"data.active": "bundled"}


def keep_first_default(store: Store) -> None:
    """Call this before anything is written, as a rewritten item has today's format."""
    if not store.choice("data.active") and any(map(is_format_1, store.work.glob("*.item"))):
        store.choose(FIRST_DEFAULT)
