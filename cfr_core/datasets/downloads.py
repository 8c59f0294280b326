"""Fetching other people's files from their publishers, checked and only on request."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from cfr_core.errors import DownloadError

OnBytes = Callable[[int, int], object]

_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class RemoteFile:
    """``name`` is the path inside the data folder."""

    name: str
    url: str
    sha256: str

    @property
    def path(self) -> Path:
        return data_folder() / self.name


def data_folder() -> Path:
    return Path(
        os.environ.get("TC_EXPLORER_DATA") or platformdirs.user_data_path("tc-explorer", False) / "data"
    )


def github_url(repository: str, commit: str, path: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"


def fetch(file: RemoteFile, on_bytes: OnBytes | None = None) -> Path:
    """The local path of a verified copy, downloaded if need be. ``on_bytes`` gets (received, total)."""
    import pooch

    progress: Any = _ByteProgress(on_bytes) if on_bytes else False
    by_hand = f"To add it by hand, save {file.url} as {file.path}."
    try:
        pooch.retrieve(
            file.url,
            f"sha256:{file.sha256}",
            file.path.name,
            file.path.parent,
            downloader=pooch.HTTPDownloader(
                progressbar=progress, chunk_size=2**16, timeout=_PATIENCE_SECONDS
            ),
        )
    except OSError as error:
        cause = "the publisher cannot be reached, or the connection broke"
        if error.errno:
            cause = "the disk refused it"
        elif (response := getattr(error, "response", None)) is not None:
            cause = f"the publisher refused it (HTTP {response.status_code})"
        raise DownloadError(f"Could not download {file.path.name}: {cause}. Try again. {by_hand}") from error
    except ValueError as error:
        raise DownloadError(
            f"The download of {file.path.name} has the wrong checksum and was discarded. Try again. {by_hand}"
        ) from error
    return file.path


class _ByteProgress:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, on_bytes: OnBytes) -> None:
        self._on_bytes = on_bytes
        self.total = self._received = 0

    def update(self, size: int) -> None:
        self._received += size
        self._on_bytes(min(self._received, self.total), self.total)

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        self._on_bytes(self.total, self.total)
