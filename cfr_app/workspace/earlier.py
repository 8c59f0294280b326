"""Replacing all of a visitor's work, with a way back, and clearing up after a server that was killed."""

import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from cfr_app.workspace.store import CHOICES, Store, updating
from cfr_core.errors import StorageError
from cfr_core.files import DRAFT_SUFFIX, make_private_folder, patiently

_STAMP = "%Y-%m-%d_%H-%M-%S-%f"
_ABANDONED_SECONDS = 600


def earlier_work(store: Store) -> dict[datetime, Store]:
    """The work that was replaced, by when that happened, latest first."""
    folders = sorted(store.folder.glob("earlier/*/work"), reverse=True)
    return {datetime.strptime(work.parent.name, _STAMP): Store(work.parent) for work in folders}


def has_work(store: Store) -> bool:
    return bool(set(store.names()) - {CHOICES})


def replace_work(store: Store, items: Mapping[str, Any]) -> None:
    """The current work stays until all of the new is on disk, and is then kept as earlier work."""
    draft = Store(store.folder / ".opening")
    with _alone(store):
        try:
            shutil.rmtree(draft.folder, ignore_errors=True)
            for name, value in {CHOICES: {}, **items}.items():
                draft.write(name, value)
            _swap_in(store, draft)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)


def restore(store: Store, earlier: Store) -> None:
    with _alone(store):
        _swap_in(store, earlier)
        shutil.rmtree(earlier.folder, ignore_errors=True)


def take_over(store: Store, other: Store) -> None:
    """Move another folder's work here: as the current work if there is none, or else as earlier work."""
    with _alone(store):
        for earlier in reversed(earlier_work(other).values()):
            _shelve(store, earlier)
        if has_work(other) and has_work(store):
            _shelve(store, other)
        elif has_work(other):
            _swap_in(store, other)


def tidy(store: Store) -> None:
    """Remove what a killed server left half written, and close an older version's folders to others."""
    with suppress(OSError):
        store.folder.parent.chmod(0o700)
    with suppress(OSError, StorageError):
        for draft in store.folder.rglob(f".*{DRAFT_SUFFIX}"):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
        if hidden := list(store.folder.glob(".*/")):
            with _alone(store):
                if not store.work.exists() and (earlier := earlier_work(store)):
                    _swap_in(store, next(iter(earlier.values())))
                for folder in hidden:
                    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _alone(store: Store) -> Iterator[None]:
    try:
        make_private_folder(store.folder)
        with FileLock(store.folder / "replacing.lock", mode=0o600):
            yield
    except OSError as error:
        raise StorageError(f"Could not replace the work: {error.strerror}. Try again.") from error


def _swap_in(store: Store, source: Store) -> None:
    with updating:
        store.flush()
        shelf = _shelve(store, store) if store.work.exists() else None
        try:
            patiently(source.work.replace, store.work)
        except OSError:
            if shelf:
                patiently(shelf.work.replace, store.work)
            raise
        if shelf and not has_work(shelf):
            shutil.rmtree(shelf.folder, ignore_errors=True)


def _shelve(store: Store, source: Store) -> Store:
    folder: Path = store.folder / "earlier" / datetime.now().strftime(_STAMP)
    make_private_folder(folder)
    patiently(source.work.replace, folder / "work")
    return Store(folder)
