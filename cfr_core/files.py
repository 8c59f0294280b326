"""Writing files whole or not at all, on any system. This module loads no numerical library."""

import os
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from cfr_core.errors import StorageError

T = TypeVar("T")

DRAFT_SUFFIX = ".draft"
_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 1.5)


def kernel_folder() -> Path:
    """Where compiled kernels are cached."""
    return Path(
        os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("tc-explorer", False) / "kernels"
    )


def patiently(action: Callable[..., T], *arguments: Any) -> T:
    """Try for three seconds: Windows refuses to replace or remove a file while anyone has it open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action(*arguments)
        time.sleep(pause)
    return action(*arguments)


def make_private_folder(folder: Path) -> None:
    """Create a folder, and its missing parents, for this account alone."""
    if not folder.parent.exists():
        make_private_folder(folder.parent)
    folder.mkdir(0o700, exist_ok=True)


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    """Readers see the old file or the whole new one, also when the disk fills or the process dies.

    Only this account can read a ``private`` file.
    """
    draft = path.with_name(f".{uuid.uuid4().hex}{DRAFT_SUFFIX}")
    try:
        if private:
            make_private_folder(path.parent)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.touch(0o600 if private else 0o666)
            draft.write_bytes(data)
            patiently(draft.replace, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"Could not write to disk: {error.strerror}. Nothing saved earlier was changed. "
            "Check the folder and its free space, and that no program has the file open, then try again."
        ) from error
