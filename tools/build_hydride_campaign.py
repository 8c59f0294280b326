"""Rebuild the bundled ensemble, its searches and the model comparison from the public hydride tables.

python tools/build_hydride_campaign.py
"""

import io
import zipfile

from cfr_core import storage
from screening import HydrideEnsemble, curate, download_public_reports, run_campaign
from screening.bundled import BUNDLED_CAMPAIGN
from screening.model.tuning import PRESET_TRIALS
from screening.search.campaign import Campaign

DATA_NAME = "the curated public hydrides"
MAX_BYTES = 15_000_000


def write(campaign: Campaign) -> None:
    """Saved files favour speed; this one is written once and downloaded often, so it is packed tightly."""
    campaign.ensemble.rows_ = None  # the public rows are not ours to pass on
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(storage.dumps(campaign, "screen", compress=False))) as loose,
        zipfile.ZipFile(packed, "w") as tight,
    ):
        for member in loose.infolist():
            tight.writestr(member.filename, loose.read(member), zipfile.ZIP_DEFLATED, compresslevel=8)
    if packed.tell() > MAX_BYTES:
        raise SystemExit(f"The campaign takes {packed.tell():,} bytes; the limit is {MAX_BYTES:,}.")
    storage.write_atomically(BUNDLED_CAMPAIGN, packed.getvalue())


if __name__ == "__main__":
    rows = curate(download_public_reports()).rows
    write(run_campaign(rows, DATA_NAME, HydrideEnsemble(), comparison_trials=PRESET_TRIALS["full"]))
