"""``tc-explorer fit``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cfr_app.cli import options


def fit(
    file: options.File,
    model: Annotated[
        Literal["spline-cfr", "hybrid"], typer.Option(help="Which model to fit.")
    ] = "spline-cfr",
    depth: Annotated[int, typer.Option(help="Spline terms in the fraction.")] = 5,
    knots: Annotated[int, typer.Option(help="New knots per depth.")] = 5,
    lam: Annotated[float, typer.Option(help="Smoothing penalty.")] = 0.5,
    norm: Annotated[float, typer.Option(help="Divisor of the target.")] = 1000,
    early_stopping: Annotated[
        bool, typer.Option("--early-stopping", help="Stop when the error rises.")
    ] = False,
    split: Annotated[
        Literal["unseen-compound", "unseen-system", "random"], typer.Option(help="Which third to hold out.")
    ] = "unseen-compound",
    seed: options.Seed = 0,
    save: Annotated[Path | None, typer.Option(help="Write the model here (.tcmodel).")] = None,
    predictions: Annotated[Path | None, typer.Option(help="Write every row's prediction here (CSV).")] = None,
    left_out: Annotated[
        Path | None, typer.Option(help="Write the rows left out, with reasons, here (CSV).")
    ] = None,
    *,
    data: options.DataOptions,
) -> None:
    """Fit a model to a table and score it on held-out rows."""
    dataset = data.load(file)
    if left_out:
        options.write_table(dataset.left_out, left_out)

    from cfr_core import HybridCFR, SplineCFR, storage
    from cfr_core.studies.holdout import fit_holdout
    from cfr_core.studies.protocols import SplitKind

    estimator = HybridCFR() if model == "hybrid" else SplineCFR(depth, knots, lam, norm, early_stopping)
    result = fit_holdout(dataset, estimator, SplitKind(split), seed)
    options.show(f"Scores on {len(result.test):,} held-out rows of {len(dataset):,}:")
    options.show(result.scores.rename(columns=str.upper).reset_index(names="Model"))
    if predictions:
        options.write_table(result.predictions(dataset), predictions)
    if save:
        storage.save(result.predictor, save, "model")
        options.say(f"Wrote {save}")
