"""Versioned files without pickle, and digests of the same values."""

from cfr_core.files import write_atomically
from cfr_core.storage.archive import MAX_ARCHIVE_BYTES, dumps, is_format_1, load, loads, save
from cfr_core.storage.codec import digest, digests

__all__ = [
    "MAX_ARCHIVE_BYTES",
    "digest",
    "digests",
    "dumps",
    "is_format_1",
    "load",
    "loads",
    "save",
    "write_atomically",
]
