"""The saved campaign that ships with the package."""

from functools import cache
from pathlib import Path
from typing import Any

from cfr_core import storage

BUNDLED_CAMPAIGN = Path(__file__).parent / "data" / "campaign.zip"


@cache
def bundled_campaign() -> Any:
    """The ``Campaign`` trained on the curated public hydrides. It is shared, so do not modify it."""
    return storage.load(BUNDLED_CAMPAIGN, "screen")
