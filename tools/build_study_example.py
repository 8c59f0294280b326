"""Rebuild the Extrapolation page's saved studies: ``python tools/build_study_example.py PIECES_FOLDER``.

The data folder (TC_EXPLORER_DATA) must hold ``extrapolation/``, with UCI's airfoil, concrete, cooling,
heating and yacht tables, target last. It takes about 10 minutes of CPU time and resumes from the pieces, so
give it an empty folder after a model has changed. With ``--paper`` after the folder it rebuilds the study on
the paper's splits instead, which takes about 40 minutes.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cfr_app.locations import EXAMPLES
from cfr_app.words.studies import groups_table, headline
from cfr_core.datasets import load_dataset
from cfr_core.datasets.downloads import data_folder
from cfr_core.parallel import Runner
from cfr_core.storage import save
from cfr_core.studies.protocols import SplitKind
from cfr_core.studies.result import StudyResult
from cfr_core.studies.roster import ROSTER
from cfr_core.studies.settings import PRESETS
from cfr_core.studies.study import run_study

QUICK = PRESETS["quick"]
# pyGAM and XGBoost are the best other models on the paper's splits, at ranking and by error.
LIKE_FOR_LIKE = replace(QUICK, models=(*QUICK.models, "xgboost", "pygam"), runs=5)
OTHER_KINDS = replace(QUICK, models=(*QUICK.models, "xgboost"), runs=5)
# The iron arsenides came in 2008.
LITERATURE = replace(PRESETS["discoveries"], year=2007)


def everyday_studies(runner: Runner) -> list[StudyResult]:
    """Only the literature may be passed on, so only its study keeps its rows."""
    studies = [
        run_study(load_dataset("uci"), LIKE_FOR_LIKE, runner).without_rows(),
        run_study(load_dataset("literature"), LITERATURE, runner),
    ]
    for path in sorted((data_folder() / "extrapolation").glob("*.csv")):
        dataset = replace(load_dataset(path), name=path.stem.capitalize())
        studies.append(run_study(dataset, OTHER_KINDS, runner).without_rows())
    return studies


def paper_study(runner: Runner) -> StudyResult:
    uci, models = (
        load_dataset("uci"),
        tuple(name for name in ROSTER if name not in ("blend", "xgboost-light")),
    )
    settings = replace(PRESETS["thorough"], models=models, as_in_paper=True)
    paper = run_study(uci, settings, runner)
    # The quick models also meet unseen systems, chiefly for the coverage of the hybrid's intervals there.
    quick = replace(
        settings, models=("hybrid", "spline-cfr", "linear", "nearest"), protocols=(SplitKind.SYSTEM,)
    )
    systems = run_study(uci, quick, runner)
    return replace(
        paper,
        methods=f"{paper.methods} {quick.methods()}",
        scores=pd.concat([paper.scores, systems.scores], ignore_index=True),
        first_runs=paper.first_runs | systems.first_runs,
    ).without_rows()


def main(pieces: str, *flags: str) -> None:
    runner = Runner(store=Path(pieces))
    if "--paper" in flags:
        studies = [paper_study(runner)]
        save(studies[0], EXAMPLES / "paper_study.tcresult", "result")
    else:
        studies = everyday_studies(runner)
        save(studies, EXAMPLES / "studies.tcresult", "result")
    for study in studies:
        print(f"\n{study.data_name}", study.error_table().to_string(index=False), sep="\n")
        for protocol in study.protocols:
            print(headline(study, protocol))
            if protocol.has_cut:
                print(study.discovery_table(protocol).round(2).to_string(index=False))
            elif protocol.is_discovery:
                print(groups_table(study, protocol, "blend").round(2).to_string(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
