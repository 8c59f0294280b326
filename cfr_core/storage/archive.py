"""The one saved-file format: a zip holding ``manifest.json`` and numbered binary blocks."""

import errno
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from cfr_core.errors import DamagedFileError, NewerFileError, StorageError
from cfr_core.files import patiently, write_atomically
from cfr_core.storage.codec import Block, Encoder, SchemaError, decode
from cfr_core.version import __version__

FORMAT = "tc-explorer"
FORMAT_VERSION = 2
MAX_ARCHIVE_BYTES = 2**30
_MANIFEST = "manifest.json"


def dumps(value: Any, kind: str, *, compress: bool = True) -> bytes:
    """Serialise a storable value. ``kind`` ("model", "workspace", ...) is checked on loading."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def write(name: str, block: Block) -> str:
            # A bare ZipInfo has a fixed date, so equal values give equal files.
            method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), block, method, compresslevel=1)
            return name

        tree = Encoder(lambda block: write(f"blocks/{len(archive.filelist)}", block)).encode(value)
        header = {"format": FORMAT, "version": FORMAT_VERSION, "kind": kind, "written_by": __version__}
        write(_MANIFEST, json.dumps({**header, "value": tree}).encode())
        # Refused now, since a file that could not be reopened would lose the work in it.
        _check_size(archive, kind)
    return buffer.getvalue()


def loads(data: bytes, kind: str) -> Any:
    return load(data, kind)


def save(value: Any, path: str | Path, kind: str, *, compress: bool = True, private: bool = False) -> None:
    """Write a value to a versioned file, whole or not at all.

    Parameters
    ----------
    value
        Plain data, arrays, tables and the types in ``STORED_TYPES``.
    path : str or Path
    kind : str
        What the file is, such as "model". ``load`` must ask for the same.
    compress : bool
    private : bool
        Let only the owner read it.
    """
    write_atomically(Path(path), dumps(value, kind, compress=compress), private=private)


def load(path: str | Path | bytes, kind: str) -> Any:
    """Open a file that ``save`` wrote. Raises StorageError for any other.

    Parameters
    ----------
    path : str, Path or bytes
        The file, or its content.
    kind : str
    """
    try:
        with (
            io.BytesIO(path)
            if isinstance(path, bytes)
            else patiently(lambda: Path(path).open("rb")) as stream
        ):
            blocks = _unpack(stream, kind)
        return _decode(blocks, kind)
    except OSError as error:
        name = f"this {kind}" if isinstance(path, bytes) else Path(path).name
        raise StorageError(f"Cannot open {name}: {error.strerror}.") from error


def is_format_1(path: Path | bytes) -> bool:
    """Whether the first release wrote this file. Only the header is read; ``load`` reports any damage."""
    source = io.BytesIO(path) if isinstance(path, bytes) else path
    try:
        with _naming_damage("saved"), zipfile.ZipFile(source) as archive, archive.open(_MANIFEST) as manifest:
            return b'"version": 1,' in manifest.read(60)
    except (StorageError, OSError):
        return False


def _check_size(archive: zipfile.ZipFile, kind: str) -> None:
    size = sum(member.file_size for member in archive.filelist)
    if size > MAX_ARCHIVE_BYTES:
        raise StorageError(
            f"This {kind} is {size / 2**30:.1f} GB unpacked; the limit is 1 GB. Use fewer or smaller models."
        )


@contextmanager
def _naming_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except (StorageError, MemoryError, ImportError):
        raise
    # Damaged bytes surface as nearly any exception of zipfile, zlib, json or numpy.
    except Exception as error:
        # A damaged zip can ask for a negative offset. Any other error of the system may pass.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise DamagedFileError(
            f"This is not a Tc Explorer {kind} file, or it is damaged or cut short. Save or copy it again."
        ) from error


def _unpack(stream: IO[bytes], kind: str) -> dict[str, bytes]:
    """Everything at once, so that the file is closed soon: Windows cannot replace an open one."""
    with _naming_damage(kind), zipfile.ZipFile(stream) as archive:
        _check_size(archive, kind)
        return {name: archive.read(name) for name in archive.namelist()}


def _decode(blocks: dict[str, bytes], kind: str) -> Any:
    try:
        with _naming_damage(kind):
            manifest = json.loads(blocks[_MANIFEST])
            _check_header(manifest, kind)
            return decode(manifest["value"], blocks.__getitem__)
    except SchemaError as error:
        if _release(manifest.get("written_by")) > _release(__version__):
            raise NewerFileError(
                f"This file is from a newer Tc Explorer, {manifest['written_by']}: {error}. "
                "Upgrade Tc Explorer to open it."
            ) from error
        raise DamagedFileError(
            f"This {kind} file cannot be opened: {error}. Save or copy it again."
        ) from error


def _release(version: object) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(version))]


def _check_header(manifest: dict[str, Any], kind: str) -> None:
    if manifest["format"] != FORMAT:
        raise ValueError("another program's manifest")
    if manifest["version"] > FORMAT_VERSION:
        raise NewerFileError(
            f"This file has format {manifest['version']}, from a newer Tc Explorer; this one reads up to "
            f"format {FORMAT_VERSION}. Upgrade Tc Explorer to open it."
        )
    if manifest["kind"] != kind:
        raise StorageError(f"This is a {manifest['kind']} file, but a {kind} file is needed here.")
