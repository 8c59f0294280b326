"""A visitor's private key picks their folder. The key of whoever starts the server is kept in a file."""

import re
import secrets
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from cfr_app.locations import home_folder
from cfr_core.files import write_atomically

_tickets: set[str] = set()


def new_key() -> str:
    return secrets.token_hex(16)


def is_key(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch("[0-9a-f]{32}", text))


def folder_of(key: str) -> Path:
    # Hashed, so that someone who can list the folders cannot pose as a visitor.
    return home_folder() / "visitors" / sha256(key.encode()).hexdigest()[:24]


def owner_key() -> str | None:
    with suppress(FileNotFoundError):
        key = (home_folder() / "key").read_text("ascii", "replace").strip()
        return key if is_key(key) else None
    return None


def ensure_owner_key() -> str:
    if not (key := owner_key()):
        write_atomically(home_folder() / "key", (key := new_key()).encode(), private=True)
    return key


def new_ticket() -> str:
    """Stands for the owner's key once: other accounts can read the command line that opens a browser."""
    _tickets.add(ticket := new_key())
    return ticket


def key_from_link(text: str) -> str | None:
    """Only the owner's key works in a link, or anyone could lure a visitor into a folder that they read."""
    key = owner_key()
    if key and is_key(text) and (text in _tickets or secrets.compare_digest(text, key)):
        _tickets.discard(text)
        return key
    return None
