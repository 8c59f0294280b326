"""``tc-explorer compare``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cfr_app.cli import options
from cfr_core.errors import InputError

if TYPE_CHECKING:
    from cfr_core.studies.result import StudyResult


def compare(
    files: Annotated[
        list[str], typer.Argument(help="Tables, or public data sets: literature, bundled, uci or supercon.")
    ],
    preset: Annotated[
        Literal["quick", "discoveries", "thorough", "paper"],
        typer.Option(help="Models, tests and runs to start from."),
    ] = "quick",
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Such as hybrid or xgboost; repeat for more.")
    ] = None,
    protocols: Annotated[
        list[str] | None,
        typer.Option(
            "--protocol",
            help="out-of-domain, random, unseen-compound, unseen-system, cluster, "
            "forward, family or year; repeat for more.",
        ),
    ] = None,
    runs: Annotated[int | None, typer.Option(help="Splits per test.")] = None,
    cut: Annotated[float, typer.Option(help="Share of rows short of the out-of-domain cut.")] = 0.9,
    group: Annotated[str | None, typer.Option(help="Column of families; guessed by default.")] = None,
    year: Annotated[int | None, typer.Option(help="Last year to train on, for --protocol year.")] = None,
    low: Annotated[bool, typer.Option("--low", help="Extrapolate to low targets.")] = False,
    seed: options.Seed = 0,
    output: Annotated[Path | None, typer.Option(help="Write every run's scores here (CSV).")] = None,
    families_output: Annotated[
        Path | None, typer.Option(help="Write each family's scores here (CSV).")
    ] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    *,
    data: options.DataOptions,
) -> None:
    """Compare models on repeated splits, out of domain, on unseen families or on later reports."""
    import pandas as pd

    from cfr_core.evaluation.ranks import rank_test
    from cfr_core.studies.settings import PRESETS
    from cfr_core.studies.standings import errors_across
    from cfr_core.studies.study import run_study

    changes: dict[str, Any] = {"models": models, "protocols": protocols, "runs": runs}
    given = {name: value for name, value in changes.items() if value is not None}
    settings = replace(PRESETS[preset], cut=cut, low=low, seed=seed, group=group, year=year, **given)
    if families_output and not any(protocol.is_discovery for protocol in settings.protocols):
        raise InputError("--families-output needs --protocol family or year.")
    datasets = {file: data.load(file) for file in files}
    results = {}
    for file, dataset in datasets.items():
        with options.progress_runner(workers, scheduler) as runner:
            result = results[file] = run_study(dataset, settings, runner)
        _show(result)
    for protocol in settings.protocols:
        if test := rank_test(errors_across(results, protocol, low)):
            options.show(f"\n{protocol.label}: ranks across the data sets (Friedman p = {test.p_value:.2g})")
            options.show(test.mean_ranks.rename_axis("Model").reset_index(name="Mean rank"))
    if output:
        scores = pd.concat({file: result.scores for file, result in results.items()}, names=["data", None])
        options.write_table(scores.reset_index("data"), output)
    if families_output:
        parts = {
            (file, name): found.summary
            for file, result in results.items()
            for name, found in result.discoveries.items()
        }
        if not parts:
            raise InputError("Every model failed, so there are no families to write.")
        options.write_table(
            pd.concat(parts, names=["data", "protocol", None]).reset_index([0, 1]), families_output
        )


def _show(result: "StudyResult") -> None:
    from cfr_app.words.studies import extent, groups_table, headline

    for protocol in result.protocols:
        options.show(
            f"\n{headline(result, protocol)}\nThis test {protocol.meaning}: {extent(result, protocol)}."
        )
        if protocol.has_cut:
            options.show(result.discovery_table(protocol))
        elif protocol.is_discovery and len((found := result.discoveries[protocol]).summary):
            model = found.summary["model"].iloc[0]
            options.show(groups_table(result, protocol, model))
    options.show(f"\nMedian RMSE ± SD on {result.data_name}:")
    options.show(result.error_table())
    if len(failures := result.failures()):
        options.show(failures)
