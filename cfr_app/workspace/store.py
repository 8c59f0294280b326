"""One visitor's work on disk. It is written as it changes, so a reload or restart loses nothing."""

import shutil
import threading
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from cfr_core.errors import NewerFileError, StorageError
from cfr_core.storage import load, save

_CHOICES = "choices"
_SUFFIX = ".item"
_updating = threading.RLock()


@lru_cache(maxsize=96)
def _load_version(path: Path, _version: tuple[int, ...]) -> Any:
    return load(path, "item")


@dataclass(frozen=True)
class Store:
    """Named storable items, of which ``choices`` holds the small settings. Do not modify what is read."""

    folder: Path

    @property
    def work(self) -> Path:
        return self.folder / "work"

    @property
    def pieces(self) -> Path:
        return self.folder / "pieces"

    @property
    def jobs(self) -> Path:
        return self.folder / "jobs"

    def names(self) -> list[str]:
        return sorted(unquote(path.stem) for path in self.work.glob(f"*{_SUFFIX}"))

    def get(self, name: str, default: Any = None) -> Any:
        path = _item_path(self.work, name)
        try:
            status = path.stat()
        except FileNotFoundError:
            return default
        try:
            return _load_version(path, (status.st_ino, status.st_mtime_ns, status.st_size))
        except NewerFileError:
            raise
        except StorageError as error:
            with suppress(OSError):
                path.replace(path.with_suffix(".damaged"))
            raise StorageError(
                f"The stored item {name} could not be read and was set aside; "
                "the rest of your work is intact. "
                "Reload the page to go on."
            ) from error

    def put(self, name: str, value: Any) -> None:
        save(value, _item_path(self.work, name), "item", compress=False)

    def size(self, name: str) -> int:
        return _item_path(self.work, name).stat().st_size

    def delete(self, name: str) -> None:
        _item_path(self.work, name).unlink(missing_ok=True)

    def choice(self, key: str, default: Any = None) -> Any:
        return self.get(_CHOICES, {}).get(key, default)

    def choose(self, changes: Mapping[str, Any]) -> None:
        with _updating:
            choices = self.get(_CHOICES, {})
            if any(key not in choices or choices[key] != value for key, value in changes.items()):
                self.put(_CHOICES, {**choices, **changes})

    def replace_all(self, items: Mapping[str, Any]) -> None:
        """Swap in other work. The current work stays until all of the new is on disk."""
        draft, previous = (self.folder / f".{uuid.uuid4().hex}" for _ in range(2))
        try:
            for name, value in {_CHOICES: {}, **items}.items():
                save(value, _item_path(draft, name), "item", compress=False)
            with _updating:
                if self.work.exists():
                    self.work.replace(previous)
                draft.replace(self.work)
            shutil.rmtree(previous, ignore_errors=True)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        _load_version.cache_clear()


def _item_path(folder: Path, name: str) -> Path:
    return folder / f"{quote(name, safe='')}{_SUFFIX}"
