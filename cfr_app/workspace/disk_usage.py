"""What is on disk, and the bound on the part that can be computed again."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cfr_app.locations import home_folder, source_digest
from cfr_app.workspace.store import Store


def cache_limit() -> int:
    return int(float(os.environ.get("TC_EXPLORER_CACHE_MB", 2048)) * 2**20)


def pieces_folder(store: Store) -> Path:
    """Named after the libraries' source, so that pieces computed by other code are never reused."""
    return store.pieces / source_digest()


def _sizes(paths: Iterable[Path]) -> list[tuple[float, int, Path]]:
    found = []
    for path in paths:
        with suppress(OSError):  # a running job may remove it meanwhile
            if path.is_file():
                status = path.stat()
                found.append((status.st_mtime, status.st_size, path))
    return found


def folder_size(folder: Path) -> int:
    return sum(size for _, size, _ in _sizes(folder.rglob("*")))


def trim_cache() -> None:
    """Delete the oldest finished pieces, of all visitors, until the rest fit. Saved work is never touched."""
    room = cache_limit()
    for _, size, path in sorted(_sizes(home_folder().glob("visitors/*/pieces/*/*")), reverse=True):
        room -= size
        if room < 0:
            path.unlink(missing_ok=True)
