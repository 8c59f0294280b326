"""``tc-explorer fit``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cfr_app.cli import options
from cfr_core.errors import InputError

if TYPE_CHECKING:
    from cfr_core import Model
    from cfr_core.datasets import Dataset
    from cfr_core.studies.holdout import HeldOut, Holdout
    from cfr_core.studies.verdict import LearningCurve


def fit(
    file: options.File,
    model: Annotated[
        Literal["spline-cfr", "blend", "hybrid", "superconductor"],
        typer.Option(help="Which model to fit. superconductor has two stages, for zeros or bounds."),
    ] = "spline-cfr",
    depth: Annotated[int | None, typer.Option(help="Spline terms in the fraction; the paper has 5.")] = None,
    knots: Annotated[int | None, typer.Option(help="New knots per depth; the paper has 5.")] = None,
    lam: Annotated[float | None, typer.Option(help="Smoothing penalty; the paper has 0.5.")] = None,
    norm: Annotated[float | None, typer.Option(help="Divisor of the target; the paper has 1000.")] = None,
    early_stopping: Annotated[
        bool, typer.Option("--early-stopping", help="Stop when the error rises.")
    ] = False,
    shrinkage: Annotated[bool, typer.Option("--shrinkage", help="Pull every term towards zero.")] = False,
    compact: Annotated[
        int | None, typer.Option(min=1, max=10, help="Fit Spln-CFR to the best few features: this many.")
    ] = None,
    split: Annotated[
        Literal["unseen-compound", "unseen-system", "random"], typer.Option(help="What to hold out.")
    ] = "unseen-compound",
    seed: options.Seed = 0,
    allow_negative: Annotated[
        bool, typer.Option("--allow-negative", help="No floor at 0, though no measured value is negative.")
    ] = False,
    contest: Annotated[
        bool | None,
        typer.Option(help="Also test the blend and more rows; by default only for up to 500 rows."),
    ] = None,
    save: Annotated[Path | None, typer.Option(help="Write the model here (.tcmodel).")] = None,
    equation: Annotated[
        list[Path] | None, typer.Option(help="Write the equation here: .py, .tex or .csv. May be repeated.")
    ] = None,
    predictions: Annotated[Path | None, typer.Option(help="Write every row's prediction here (CSV).")] = None,
    left_out: Annotated[
        Path | None, typer.Option(help="Write the rows left out, with reasons, here (CSV).")
    ] = None,
    *,
    data: options.DataOptions,
) -> None:
    """Fit a model to a table and score it on held-out rows.

    Cross-validation chooses Spln-CFR's settings. If any is given, the others are the paper's.
    """
    from cfr_core.equation.equation import NO_EQUATION, check_file_name

    given = {"depth": depth, "knots": knots, "lam": lam, "norm": norm}
    given |= {"early_stopping": early_stopping or None, "shrinkage": shrinkage or None}
    settings = {name: value for name, value in given.items() if value is not None}
    if model != "spline-cfr" and (equation or compact):
        raise InputError(NO_EQUATION)
    if compact and settings:
        raise InputError("--compact chooses its own settings. Leave out the others.")
    for path in equation or ():
        check_file_name(path)
    dataset = data.load(file, uses_bounds=model in ("blend", "superconductor"))
    if left_out:
        options.write_table(dataset.left_out, left_out)
    if model == "superconductor":
        _fit_two_stages(dataset, seed, save, predictions)
        return

    from cfr_core import storage
    from cfr_core.prediction.predictor import model_name
    from cfr_core.studies.holdout import Holdout
    from cfr_core.studies.protocols import SplitKind

    holdout = Holdout(dataset, SplitKind(split), seed, allow_negative)
    with_blend = holdout.is_repeated if contest is None else contest
    estimator, tested, curve = _tested(holdout, _estimator(model, settings, compact), with_blend)
    own = tested[model_name(estimator)]
    _show_verdict(holdout, tested, model_name(estimator), curve)
    if not (save or predictions or equation or compact):
        return
    predictor = holdout.refit(estimator, own)
    if compact:
        options.show(f"Features: {', '.join(predictor.equation().names)}")
    if predictions:
        options.write_table(holdout.predictions(predictor, own), predictions)
    for path in equation or ():
        storage.write_atomically(path, predictor.equation().file(path))
        options.say(f"Wrote {path}")
    _save(predictor, save)


def _save(model: "Model", path: Path | None) -> None:
    from cfr_core import storage

    if path:
        storage.save(model, path, "model")
        options.say(f"Wrote {path}")


def _fit_two_stages(dataset: "Dataset", seed: int, save: Path | None, predictions: Path | None) -> None:
    from cfr_app.words.fit import failure_findings
    from cfr_core.studies.failures import fit_with_failures

    result = fit_with_failures(dataset, seed)
    options.show("\n".join(f"{finding}." for finding in failure_findings(result)))
    options.say(result.methods)
    if predictions:
        options.write_table(result.predictions(dataset), predictions)
    _save(result.model, save)


def _estimator(model: str, settings: dict[str, Any], compact: int | None) -> Any:
    """None stands for Spln-CFR as cross-validation sets it up."""
    import cfr_core

    if model != "spline-cfr":
        return cfr_core.HybridCFR() if model == "hybrid" else cfr_core.BlendRegressor()
    if compact:
        return cfr_core.CompactCFR(compact)
    return cfr_core.SplineCFR(**settings) if settings else None


def _tested(
    holdout: "Holdout", estimator: Any, with_blend: bool
) -> tuple[Any, dict[str, "HeldOut"], "LearningCurve | None"]:
    """The estimator, its held-out predictions beside its rivals', and the learning curve if there is one."""
    from cfr_core import CompactCFR, SplineCFR
    from cfr_core.prediction.predictor import model_name
    from cfr_core.studies.verdict import baselines, choose_and_test, run_contest

    if not (with_blend or estimator is None or isinstance(estimator, CompactCFR)):
        return estimator, {model_name(estimator): holdout.test(estimator), **baselines(holdout)}, None
    contest = run_contest(holdout) if with_blend else choose_and_test(holdout)
    tested = dict(contest.held_out)
    if estimator is None:
        estimator = contest.chosen
        options.say(
            f"Cross-validation chose --depth {estimator.depth} --knots {estimator.knots} "
            f"--lam {estimator.lam:g} --shrinkage."
        )
    elif isinstance(estimator, SplineCFR) or model_name(estimator) not in tested:
        tested[model_name(estimator)] = holdout.test(estimator)
    return estimator, tested, contest.curve


def _show_verdict(
    holdout: "Holdout", tested: dict[str, "HeldOut"], model: str, curve: "LearningCurve | None"
) -> None:
    from cfr_app.words import fit as fit_words
    from cfr_core.studies.verdict import BLEND, judge

    verdict, unit = judge(holdout, tested), holdout.dataset.unit
    options.show(f"{fit_words.headline(verdict, unit)}. {fit_words.remark_on(verdict, model, unit)}".strip())
    options.show(fit_words.score_table(verdict, unit))
    if curve:
        options.show(f"{fit_words.curve_finding(curve)}.")
    options.say(holdout.test_methods())
    if BLEND not in tested:
        options.say("The blend was not tested; --contest adds it.")
