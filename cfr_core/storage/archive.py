"""The one saved-file format: a zip holding ``manifest.json`` and numbered binary blocks."""

import io
import json
import re
import uuid
import zipfile
from functools import cache
from pathlib import Path
from typing import IO, Any

from cfr_core.errors import NewerFileError, StorageError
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
    return _read(io.BytesIO(data), kind)


def save(value: Any, path: str | Path, kind: str, *, compress: bool = True) -> None:
    write_atomically(Path(path), dumps(value, kind, compress=compress))


def load(path: str | Path | bytes, kind: str) -> Any:
    """Open a file, given its path or its content."""
    if isinstance(path, bytes):
        return loads(path, kind)
    try:
        with Path(path).open("rb") as stream:
            return _read(stream, kind)
    except OSError as error:
        raise StorageError(f"Cannot open {Path(path).name}: {error.strerror}.") from error


def write_atomically(path: Path, data: bytes) -> None:
    """Readers see the old file or the whole new one, also when the disk fills or the process dies."""
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"Could not write to disk: {error.strerror}. Nothing saved earlier was changed. "
            "Check the folder and its free space, then try again."
        ) from error


def _check_size(archive: zipfile.ZipFile, kind: str) -> None:
    size = sum(member.file_size for member in archive.filelist)
    if size > MAX_ARCHIVE_BYTES:
        raise StorageError(
            f"This {kind} is {size / 2**30:.1f} GB unpacked; the limit is 1 GB. Use fewer or smaller models."
        )


def _read(stream: IO[bytes], kind: str) -> Any:
    try:
        with zipfile.ZipFile(stream) as archive:
            _check_size(archive, kind)
            manifest = json.loads(archive.read(_MANIFEST))
            _check_header(manifest, kind)
            return decode(manifest["value"], cache(archive.read))
    except SchemaError as error:
        if _release(manifest.get("written_by")) > _release(__version__):
            raise NewerFileError(
                f"This file is from a newer Tc Explorer, {manifest['written_by']}: {error}. "
                "Upgrade Tc Explorer to open it."
            ) from error
        raise StorageError(f"This {kind} file cannot be opened: {error}. Save or copy it again.") from error
    except (StorageError, MemoryError):
        raise
    # Damaged bytes surface as nearly any exception of zipfile, zlib, json or numpy.
    except Exception as error:
        raise StorageError(
            f"This is not a Tc Explorer {kind} file, or it is damaged or cut short. Save or copy it again."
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
