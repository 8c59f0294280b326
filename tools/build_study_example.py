"""Rebuild the Extrapolation page's saved studies: ``python tools/build_study_example.py PIECES_FOLDER``.

The data folder (TC_EXPLORER_DATA) must hold ``extrapolation/``, with UCI's airfoil, concrete, cooling,
heating and yacht tables, target last. It takes about 40 minutes of CPU time and resumes from the pieces.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cfr_app.locations import EXAMPLES
from cfr_core.datasets import build_dataset, load_dataset, suggest_recipe
from cfr_core.datasets.downloads import data_folder
from cfr_core.parallel import Runner
from cfr_core.storage import save
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.settings import PRESETS
from cfr_core.studies.study import run_study
from cfr_core.tables import open_table


def main(pieces: str) -> None:
    runner, settings = Runner(store=Path(pieces)), PRESETS["thorough"]
    uci = load_dataset("uci")
    paper = run_study(uci, settings, runner)
    # The quick models also meet unseen systems, chiefly for the coverage of the hybrid's intervals there.
    quick = replace(
        settings, models=("hybrid", "spline-cfr", "linear", "nearest"), protocols=(SplitKind.SYSTEM,)
    )
    systems = run_study(uci, quick, runner)
    studies = [
        replace(
            paper,
            methods=f"{paper.methods} {quick.methods()}",
            scores=pd.concat([paper.scores, systems.scores], ignore_index=True),
            first_runs=paper.first_runs | systems.first_runs,
        )
    ]
    for path in sorted((data_folder() / "extrapolation").glob("*.csv")):
        table = open_table(path, path.stem.capitalize())
        dataset = build_dataset(table, suggest_recipe(table))
        studies.append(run_study(dataset, replace(settings, protocols=(SplitKind.DOMAIN,)), runner))
    save([study.without_rows() for study in studies], EXAMPLES / "studies.tcresult", "result")
    for study in studies:
        print(study.data_name, study.error_table().to_string(index=False), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
