"""``tc-explorer qeg``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cfr_app.cli import options
from cfr_core.errors import InputError


def qeg(
    file: options.File,
    threshold: Annotated[
        float | None, typer.Option(help="Lowest target of the class sought; suggested by default.")
    ] = None,
    axis: Annotated[
        list[str] | None, typer.Option(help="A feature or physical descriptor as an axis; up to three.")
    ] = None,
    bins: Annotated[
        list[int] | None, typer.Option(help="Bins on every axis, or repeat it for each axis.")
    ] = None,
    bags: Annotated[int, typer.Option(help="Bootstrap samples to average.")] = 100,
    degree: Annotated[
        int | None, typer.Option(help="Highest moment to match; by default 2, or 4 on ample data.")
    ] = None,
    mixed: Annotated[
        Literal["linear", "power"] | None, typer.Option(help="Use mixed features of this form as the axes.")
    ] = None,
    components: Annotated[int, typer.Option(min=1, max=2, help="Mixed axes.")] = 2,
    search: Annotated[
        Literal["gradient", "genetic"], typer.Option(help="How to find the mixture.")
    ] = "gradient",
    distance: Annotated[
        str, typer.Option(help="Genetic: bhattacharyya, earth_movers or neighbours.")
    ] = "bhattacharyya",
    objective: Annotated[
        Literal["pareto", "single"], typer.Option(help="Genetic: the utopia point, or distance only.")
    ] = "pareto",
    top: Annotated[int, typer.Option(min=0, help="Mix this many top-ranked features; 0 means all.")] = 0,
    also_at: Annotated[
        list[float] | None, typer.Option(help="A further threshold, to mix for more classes.")
    ] = None,
    tune: Annotated[bool, typer.Option("--tune", help="Tune the ranking by cross-validation.")] = False,
    ranking: Annotated[Path | None, typer.Option(help="Write the SHAP ranking here (CSV).")] = None,
    comparison: Annotated[
        Path | None, typer.Option(help="Write the classifier comparison here (CSV).")
    ] = None,
    invariants: Annotated[
        Path | None, typer.Option(help="Write the verdicts on invariant groups here (CSV).")
    ] = None,
    candidates: Annotated[Path | None, typer.Option(help="A table of candidates to score.")] = None,
    scores: Annotated[
        Path | None, typer.Option(help="Write the scored candidates here (CSV), not to the screen.")
    ] = None,
    save: Annotated[Path | None, typer.Option(help="Write the map here (.tcmodel).")] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    *,
    data: options.DataOptions,
) -> None:
    """Map the probability of reaching a threshold, and score candidates on it."""
    if axis and mixed:
        raise InputError("--axis and --mixed both choose the axes. Give one of them.")
    if scores and not candidates:
        raise InputError("--scores needs something to score. Add --candidates FILE.")
    dataset = data.load(file)

    import pandas as pd

    from cfr_app.words.maps import map_finding, within_family
    from cfr_core import storage
    from cfr_core.prediction.query import query_columns
    from cfr_core.qeg import (
        Axes,
        MapSettings,
        MixedFeatures,
        RankingSettings,
        build_map,
        rank_features,
        suggest_axes,
        workflows,
    )
    from cfr_core.qeg.candidates import score_candidates
    from cfr_core.qeg.classes import suggest_threshold
    from cfr_core.tables import open_table

    listed = open_table(candidates) if candidates else None
    threshold = suggest_threshold(dataset) if threshold is None else threshold
    filters = RankingSettings(tune=tune)
    mixing = MixedFeatures(components, mixed or "linear", search, distance, objective)
    plan = workflows.MixingPlan(mixing, top, filters, tuple(also_at or ()))
    grid = None if not bins else bins[0] if len(bins) == 1 else tuple(bins)

    with options.progress_runner(workers, scheduler) as runner:
        if mixed:
            axes = workflows.run_mixing(dataset, threshold, plan, seed, runner)
        else:
            axes = Axes(tuple(axis)) if axis else suggest_axes(dataset, threshold, seed=seed)
        result = build_map(dataset, axes, MapSettings(threshold, grid, bags, degree, seed), runner)
        if ranking:
            options.write_table(rank_features(dataset, filters, seed, runner).to_frame(), ranking)
        if comparison:
            rivals = workflows.run_comparison(dataset, filters, axes, result.settings, runner)
            options.write_table(rivals.to_frame(), comparison)
        if invariants:
            found = workflows.run_invariant_search(dataset, filters, seed=seed, runner=runner)
            options.say(found.summary())
            options.write_table(found.to_frame(), invariants)

    options.say(result.methods())
    merits = [
        {"Rule": rule, **judged.merits()}
        for rule, judged in result.performance.items()
        if judged.has_both_classes
    ]
    options.show(
        pd.DataFrame(merits) if merits else "The held-out rows are all of one class, so there are no scores."
    )
    options.show(f"{map_finding(result)}. {within_family(result)}".strip())
    if save:
        storage.save(result.map, save, "model")
        options.say(f"Wrote {save}")
    if listed:
        signature = result.map.signature
        options.say_understood(listed, query_columns(listed, signature.needs_formula, signature.units))
        scored = score_candidates(result.map, listed)
        options.account_for(scored.left_out)
        if scores:
            options.write_table(scored.table, scores)
        else:
            options.show(scored.table)
