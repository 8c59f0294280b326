"""Running a study: every model on every split."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.evaluation.floor import natural_floor
from cfr_core.parallel import Runner
from cfr_core.parallel.memory import working_memory
from cfr_core.studies.discoveries import family_splits, gather_discoveries, groups_of, last_year, year_split
from cfr_core.studies.protocols import Split, SplitKind, check_split, make_split
from cfr_core.studies.result import FirstRun, StudyResult
from cfr_core.studies.roster import READS_FORMULAS, memory_needed
from cfr_core.studies.settings import StudySettings
from cfr_core.studies.trial import run_trial

_Place = tuple[SplitKind, float, int]
_Rows = list[tuple[_Place, dict[str, Any]]]


def run_study(dataset: Dataset, settings: StudySettings, runner: Runner | None = None) -> StudyResult:
    """Score every model of ``settings`` on the same splits of ``dataset``.

    Parameters
    ----------
    dataset : Dataset
        Rows added from the literature are trained on but never scored.
    settings : StudySettings
    runner : Runner, optional

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> settings = StudySettings(("linear", "nearest"), ("year",), year=2007)
    >>> study = run_study(load_dataset("literature"), settings, Runner(workers=1))
    >>> study.discoveries["year"].of_model("nearest").set_index("group").loc["Fe–As compound", "judgement"]
    'underrated'
    """
    dataset.check_fit_for_modelling()
    runner = runner or Runner()
    if SplitKind.YEAR in settings.protocols:
        settings = replace(settings, year=last_year(dataset, settings.year))
    asks_groups = any(protocol.is_discovery for protocol in settings.protocols)
    groups = groups_of(dataset, settings.group) if asks_groups else None
    splits = _splits(dataset, settings, groups)
    # Seeking low targets is seeking high ones with the sign turned.
    target, inputs = settings.sign * dataset.target, dataset.inputs
    floor = None if settings.as_in_paper else natural_floor(dataset.target, dataset.unit)
    limits = (-np.inf, np.inf) if floor is None else (-np.inf, -floor) if settings.low else (floor, np.inf)
    trials = [(place, model) for place in splits for model in settings.models]
    pieces = [
        (
            inputs if model in READS_FORMULAS else dataset.matrix,
            target,
            splits[protocol, cut, run],
            model,
            settings.seed + run,
            settings.scaled,
            run == 0 or protocol.is_discovery,
            limits,
        )
        for (protocol, cut, run), model in trials
    ]
    finished: dict[int, list[dict[str, Any]]] = {}

    def gather() -> StudyResult:
        rows = [(trials[index][0], row) for index in sorted(finished) for row in finished[index]]
        return _gather(dataset, settings, groups, splits, rows)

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


def _splits(dataset: Dataset, settings: StudySettings, groups: np.ndarray | None) -> dict[_Place, Split]:
    splits = {}
    for protocol in settings.protocols:
        for cut in settings.cuts(protocol):
            if protocol == SplitKind.FAMILY:
                own = family_splits(dataset, groups)
            elif protocol == SplitKind.YEAR:
                own = [year_split(dataset, last_year(dataset, settings.year))]
            else:
                seeds = range(settings.seed, settings.seed + settings.runs)
                own = [
                    make_split(dataset, protocol, seed, cut, settings.sign, not settings.as_in_paper)
                    for seed in seeds
                ]
            for run, split in enumerate(own):
                check_split(dataset, protocol, split)
                splits[protocol, cut, run] = split
    # Runs come first, so that a partial result compares all the models evenly.
    return dict(sorted(splits.items(), key=lambda item: item[0][2]))


def _gather(
    dataset: Dataset,
    settings: StudySettings,
    groups: np.ndarray | None,
    splits: dict[_Place, Split],
    rows: _Rows,
) -> StudyResult:
    first_runs, discoveries, sign = {}, {}, settings.sign
    for protocol in sorted(set(settings.protocols) - {SplitKind.FORWARD}):
        trials = [
            (splits[place], row["model"], row["outputs"] | {"predicted": sign * row["outputs"]["predicted"]})
            for place, row in rows
            if place[0] == protocol and "outputs" in row
        ]
        if trials and protocol.is_discovery:
            year = settings.year if protocol == SplitKind.YEAR else None
            discoveries[str(protocol)] = gather_discoveries(dataset, groups, trials, sign, year)
        elif trials:
            split = trials[0][0]
            predicted = pd.DataFrame({model: outputs["predicted"] for _, model, outputs in trials})
            measured, labels = dataset.target[split.test], dataset.hover_labels[split.test]
            threshold = None if split.threshold is None else sign * split.threshold
            first_runs[str(protocol)] = FirstRun.of(labels, measured, predicted, threshold, sign)
    scores = pd.DataFrame(
        [{"protocol": str(p), "cut": cut, "run": run, **row} for (p, cut, run), row in rows]
    )
    result = StudyResult(
        settings,
        dataset.name,
        dataset.target_name,
        dataset.unit,
        f"{dataset.methods()} {settings.methods()}",
        scores.drop(columns="outputs", errors="ignore"),
        first_runs,
        discoveries,
        len(splits) * len(settings.models),
    )
    if result.is_complete:
        return result
    extent = f"{result.finished_fits:,} of {result.planned_fits:,} planned fits"
    return replace(
        result, methods=f"This result is partial: {extent}. The whole plan follows. {result.methods}"
    )
