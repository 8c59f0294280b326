"""The saved campaign that ships with the package."""

from functools import cache
from pathlib import Path
from typing import Any

from cfr_core import storage

BUNDLED_CAMPAIGN = Path(__file__).parent / "data" / "campaign.zip"


@cache
def bundled_campaign() -> Any:
    """The ensemble trained on the curated public hydrides, with its saved searches.

    Returns
    -------
    Campaign
        It is shared, so do not modify it.

    Examples
    --------
    >>> from screening import Rules, bundled_campaign
    >>> with_calcium = bundled_campaign().screen.best(Rules(include=("Ca",)))
    """
    return storage.load(BUNDLED_CAMPAIGN, "screen")
