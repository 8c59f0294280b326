"""``tc-explorer compare``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from cfr_app.cli import options


def compare(
    files: Annotated[
        list[str], typer.Argument(help="Tables, or public data sets: bundled, uci or supercon.")
    ],
    preset: Annotated[
        Literal["quick", "thorough", "paper"], typer.Option(help="Models, tests and runs to start from.")
    ] = "quick",
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Such as hybrid or xgboost; repeat for more.")
    ] = None,
    protocols: Annotated[
        list[str] | None,
        typer.Option(
            "--protocol",
            help="out-of-domain, random, unseen-compound, unseen-system, cluster "
            "or forward; repeat for more.",
        ),
    ] = None,
    runs: Annotated[int | None, typer.Option(help="Splits per test.")] = None,
    cut: Annotated[float, typer.Option(help="Share of rows short of the out-of-domain cut.")] = 0.9,
    low: Annotated[bool, typer.Option("--low", help="Extrapolate to low targets.")] = False,
    seed: options.Seed = 0,
    output: Annotated[Path | None, typer.Option(help="Write every run's scores here (CSV).")] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    *,
    data: options.DataOptions,
) -> None:
    """Compare models on repeated splits, in and out of domain."""
    import pandas as pd

    from cfr_core.evaluation.ranks import rank_test
    from cfr_core.studies.result import errors_across
    from cfr_core.studies.settings import PRESETS
    from cfr_core.studies.study import run_study

    changes: dict[str, Any] = {"models": models, "protocols": protocols, "runs": runs}
    given = {name: value for name, value in changes.items() if value is not None}
    settings = replace(PRESETS[preset], cut=cut, low=low, seed=seed, **given)
    datasets = {file: data.load(file) for file in files}
    results = {}
    for file, dataset in datasets.items():
        with options.progress_runner(workers, scheduler) as runner:
            result = results[file] = run_study(dataset, settings, runner)
        for protocol in result.protocols:
            options.show(f"\n{result.headline(protocol)}")
            if protocol.has_cut:
                options.show(result.discovery_table(protocol))
        options.show(f"\nMedian RMSE ± SD on {dataset.name}:")
        options.show(result.error_table())
        if len(failures := result.failures()):
            options.show(failures)
    for protocol in settings.protocols:
        if test := rank_test(errors_across(results, protocol)):
            options.show(f"\n{protocol.label}: ranks across the data sets (Friedman p = {test.p_value:.2g})")
            options.show(test.mean_ranks.rename_axis("Model").reset_index(name="Mean rank"))
    if output:
        scores = pd.concat({file: result.scores for file, result in results.items()}, names=["data", None])
        options.write_table(scores.reset_index("data"), output)
