"""One visitor's work on disk. It is written as it changes, so a reload or restart loses nothing."""

import shutil
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from cfr_app.memory import RESULTS, TABLES
from cfr_core.errors import DamagedFileError, NewerFileError, StorageError
from cfr_core.files import patiently
from cfr_core.storage import dumps, load, write_atomically
from cfr_core.version import __version__

CHOICES = "choices"
_SUFFIX, _DAMAGED = ".item", ".damaged"
_KINDS = {"table": "Table", "rounds": "Rounds", "model": "Model", "result": "Result"}
_MOST_UNWRITTEN_BYTES = 2**28

updating = threading.RLock()
# What a full disk refused, so that pages still open and the workspace can still be saved.
_unwritten: dict[Path, bytes] = {}


def other_maker(record: Mapping[str, Any]) -> str:
    """The version that made a result or model, if it is not this one. The first release recorded none."""
    made_by = record.get("made_by", "0.1.0")
    return "" if made_by == __version__ else made_by


def item_title(name: str) -> str:
    kind, _, rest = name.partition(".")
    return f"{_KINDS[kind]}: {rest}" if kind in _KINDS else name.capitalize()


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
        return sorted({unquote(path.stem) for path in [*self.work.glob(f"*{_SUFFIX}"), *self._waiting()]})

    def damaged(self) -> list[str]:
        """The items that were set aside, and have been neither replaced nor deleted since."""
        return sorted({unquote(path.stem) for path in self.work.glob(f"*{_DAMAGED}")})

    def get(self, name: str, default: Any = None) -> Any:
        path = self._path(name)
        pool = TABLES if name.startswith("table.") else RESULTS
        try:
            if data := _unwritten.get(path):
                return pool.get((path, hash(data)), lambda: load(data, "item"))
            status = path.stat()
            version = path, status.st_ino, status.st_mtime_ns, status.st_size
            return pool.get(version, lambda: load(path, "item"))
        except (FileNotFoundError, NotADirectoryError):
            return default
        except NewerFileError:
            raise
        except DamagedFileError as error:
            with suppress(OSError):
                patiently(path.replace, path.with_suffix(_DAMAGED))
            raise DamagedFileError(
                f"“{item_title(name)}” is damaged and was set aside; the rest of your work is intact. "
                "Reload the page to go on."
            ) from error
        except (StorageError, OSError) as error:
            raise StorageError(
                f"“{item_title(name)}” could not be read just now, and is unchanged. {error}"
            ) from error

    def write(self, name: str, value: Any) -> None:
        """Store an item on disk, or fail."""
        self._write(self._path(name), dumps(value, "item", compress=False))

    def put(self, name: str, value: Any) -> None:
        """Store an item. If the disk refuses it, it waits in memory for ``flush``."""
        path, data = self._path(name), dumps(value, "item", compress=False)
        try:
            self._write(path, data)
        except StorageError:
            with updating:
                if name != CHOICES and len(data) + sum(map(len, _unwritten.values())) > _MOST_UNWRITTEN_BYTES:
                    raise
                _unwritten[path] = data

    def flush(self) -> None:
        """Write the items that wait in memory, or fail."""
        with updating:
            for path in sorted(self._waiting(), key=lambda path: len(_unwritten[path])):
                self._write(path, _unwritten[path])

    def size(self, name: str) -> int:
        path = self._path(name)
        return len(_unwritten.get(path, b"")) or path.stat().st_size

    def delete(self, name: str) -> None:
        path = self._path(name)
        with updating:
            _unwritten.pop(path, None)
        for file in (path, path.with_suffix(_DAMAGED)):
            with suppress(FileNotFoundError):
                patiently(file.unlink)

    def rename(self, name: str, new_name: str) -> None:
        path, new_path = self._path(name), self._path(new_name)
        with updating:
            if path in _unwritten:
                _unwritten[new_path] = _unwritten.pop(path)
            with suppress(FileNotFoundError):
                patiently(path.replace, new_path)

    def choice(self, key: str, default: Any = None) -> Any:
        return self.get(CHOICES, {}).get(key, default)

    def choose(self, changes: Mapping[str, Any]) -> None:
        with updating:
            choices = self.get(CHOICES, {})
            if any(key not in choices or choices[key] != value for key, value in changes.items()):
                self.put(CHOICES, {**choices, **changes})

    def clear(self) -> None:
        with updating:
            for path in self._waiting():
                del _unwritten[path]
        shutil.rmtree(self.folder, ignore_errors=True)
        TABLES.clear()
        RESULTS.clear()

    def _path(self, name: str) -> Path:
        return self.work / f"{quote(name, safe='')}{_SUFFIX}"

    def _waiting(self) -> list[Path]:
        return [path for path in list(_unwritten) if path.parent == self.work]

    def _write(self, path: Path, data: bytes) -> None:
        write_atomically(path, data, private=True)
        with updating:
            _unwritten.pop(path, None)
        if unquote(path.stem) != CHOICES:  # these are rewritten at once, before anyone has read of the loss
            path.with_suffix(_DAMAGED).unlink(missing_ok=True)
