"""Running a study: every model on every split."""

from dataclasses import replace
from typing import Any

import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.parallel import Runner
from cfr_core.parallel.memory import working_memory
from cfr_core.studies.protocols import Split, SplitKind, make_split
from cfr_core.studies.result import FirstRun, StudyResult
from cfr_core.studies.roster import memory_needed
from cfr_core.studies.settings import StudySettings
from cfr_core.studies.trial import run_trial

_Place = tuple[SplitKind, float, int]


def run_study(dataset: Dataset, settings: StudySettings, runner: Runner | None = None) -> StudyResult:
    dataset.check_fit_for_modelling()
    runner = runner or Runner()
    # Runs come first, so that a partial result compares all the models evenly.
    splits = {
        (protocol, cut, run): make_split(dataset, protocol, settings.seed + run, cut, settings.sign)
        for run in range(settings.runs)
        for protocol in settings.protocols
        for cut in settings.cuts(protocol)
    }
    # Seeking low targets is seeking high ones with the sign turned.
    target = settings.sign * dataset.target
    trials = [(place, model) for place in splits for model in settings.models]
    pieces = [
        (
            dataset.matrix,
            target,
            splits[place],
            model,
            settings.seed + place[2],
            settings.scaled,
            place[2] == 0,
        )
        for place, model in trials
    ]
    finished: dict[int, list[dict[str, Any]]] = {}

    def gather() -> StudyResult:
        return _gather(
            dataset, settings, splits, [(trials[i][0], row) for i in sorted(finished) for row in finished[i]]
        )

    room = working_memory()  # a trial that needs more refuses at once
    needs = (
        memory_needed(model, len(splits[place].train), dataset.matrix.shape[1]) for place, model in trials
    )
    for index, rows in runner.stream(
        "Fitting models",
        run_trial,
        pieces,
        piece_bytes=max((need for need in needs if need <= room), default=1),
        is_final=lambda rows: not rows[0]["failure"],
    ):
        finished[index] = rows
        runner.publish(gather)
    return gather()


def _gather(
    dataset: Dataset,
    settings: StudySettings,
    splits: dict[_Place, Split],
    rows: list[tuple[_Place, dict[str, Any]]],
) -> StudyResult:
    first_runs = {}
    for protocol in set(settings.protocols) - {SplitKind.FORWARD}:
        place = (protocol, settings.cut, 0)
        split = splits[place]
        predicted = {row["model"]: row["predicted"] for at, row in rows if at == place and "predicted" in row}
        if predicted:
            measured, labels = dataset.target[split.test], dataset.row_labels[split.test]
            threshold = None if split.threshold is None else settings.sign * split.threshold
            first_runs[str(protocol)] = FirstRun.of(
                labels, measured, settings.sign * pd.DataFrame(predicted), threshold, settings.sign
            )
    scores = pd.DataFrame(
        [{"protocol": str(p), "cut": cut, "run": run, **row} for (p, cut, run), row in rows]
    )
    result = StudyResult(
        settings,
        dataset.name,
        dataset.target_name,
        dataset.unit,
        f"{dataset.methods()} {settings.methods()}",
        scores.drop(columns="predicted", errors="ignore"),
        dict(sorted(first_runs.items())),
    )
    if not result.extent.startswith("partial"):
        return result
    return replace(
        result, methods=f"This result is {result.extent}. The whole plan follows. {result.methods}"
    )
