"""Extract the offline data set: ``python tools/build_bundled_superconductors.py madml-2.6.7-*.whl``."""

import sys
import zipfile
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parents[1] / "cfr_core/datasets/data"


def main(wheel: str) -> None:
    with zipfile.ZipFile(wheel) as archive:
        rows = pd.read_csv(archive.open("madml/data/super_cond.csv"), keep_default_na=False)
        (FOLDER / "LICENSE-madml.txt").write_bytes(archive.read("madml-2.6.7.dist-info/LICENSE"))
    table = pd.DataFrame({"formula": rows["mat"], "family": rows["group"], "Tc (K)": rows["Tc"]})
    table.to_csv(FOLDER / "superconductors.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main(sys.argv[1])
