"""Where the app's own files are, and where it keeps visitors' work."""

import os
from hashlib import sha256
from pathlib import Path

import platformdirs

PACKAGE_PARENT = Path(__file__).resolve().parents[1]
# A wheel carries the app inside this package; in a checkout it is at the top.
SITE = PACKAGE_PARENT / "cfr_app/site" if (PACKAGE_PARENT / "cfr_app/site").exists() else PACKAGE_PARENT
ASSETS = SITE / "assets"
EXAMPLES = ASSETS / "examples"


def home_folder() -> Path:
    return Path(os.environ.get("TC_EXPLORER_HOME") or platformdirs.user_data_path("tc-explorer", False))


def source_digest() -> str:
    """Changes with any line of the two libraries."""
    sources = [
        path for name in ("cfr_core", "screening") for path in sorted((PACKAGE_PARENT / name).rglob("*.py"))
    ]
    return sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
