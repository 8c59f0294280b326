"""``tc-explorer screen``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cfr_app.cli import options
from cfr_core.errors import InputError

if TYPE_CHECKING:
    from screening.curation.own_table import Columns
    from screening.model.ensemble import HydrideEnsemble
    from screening.workflow import Question, Ranking, Source

_GRID_COLUMNS = [
    "pressure_gpa",
    "rank",
    "reduced_formula",
    "formula",
    "mean",
    "low",
    "high",
    "lower_ci",
    "support",
]
_CANDIDATE_COLUMNS = [
    "rank",
    "formula",
    "pressure_gpa",
    "mean",
    "low",
    "high",
    "probability",
    "lowest_pressure_gpa",
    "status",
    "reference",
]


def screen(
    train: Annotated[
        list[str] | None, typer.Option(help="Train on a table, public or example; repeat to merge.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A saved ensemble; the bundled one by default.")] = None,
    max_pressure: Annotated[
        float | None, typer.Option(help="The pressure limit in GPa. Default: 100.")
    ] = None,
    pressures: Annotated[
        list[float] | None, typer.Option("--pressure", help="Only this pressure in GPa; repeat for more.")
    ] = None,
    threshold: Annotated[float, typer.Option(help="Give the chance of a Tc above this, in K.")] = 77.0,
    elements: Annotated[str, typer.Option(help="Pair only these, such as Ca,Ti,Y. Default: He to Th.")] = "",
    include: Annotated[str, typer.Option(help="A pair must hold one of these elements.")] = "",
    exclude: Annotated[str, typer.Option(help="Elements, or radioactive, toxic or noble.")] = "",
    max_ratio: Annotated[float | None, typer.Option(help="Most H per host atom. Default: 12.")] = None,
    max_host_atoms: Annotated[int | None, typer.Option(min=2, help="Most atoms besides H.")] = None,
    known_types: Annotated[
        bool, typer.Option("--known-types", help="Only A2BH6, ABH3, ABH8, ABH12.")
    ] = False,
    untrained: Annotated[
        bool, typer.Option("--untrained", help="Only systems absent from training.")
    ] = False,
    non_metals: Annotated[
        bool, typer.Option("--non-metals", help="Also new systems without a metal.")
    ] = False,
    spread: Annotated[bool, typer.Option(help="Keep each element to a quarter of the printed rows.")] = True,
    grid: Annotated[
        bool, typer.Option("--grid", help="Rank the paper's 1% grid, at 100, 200 and 300 GPa.")
    ] = False,
    whole_grid: Annotated[
        bool, typer.Option("--whole-grid", help="The grid without the default filters.")
    ] = False,
    min_percent: Annotated[
        int | None, typer.Option(min=1, help="The grid, with this least atomic % of A and of B. Default: 3.")
    ] = None,
    small_integers: Annotated[
        bool, typer.Option("--small-integers", help="The grid's simplest formulas, such as CaTiH18.")
    ] = False,
    top: Annotated[
        int | None, typer.Option(min=1, help="Rows to print: 20, or 10 per pressure of the grid.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Write every system's best here (CSV).")] = None,
    dft: Annotated[
        Path | None, typer.Option(help="Write the printed rows, cells and structures here (zip).")
    ] = None,
    triangle: Annotated[Path | None, typer.Option(help="Draw the best pair here (SVG, PDF or PNG).")] = None,
    literature: Annotated[
        bool, typer.Option("--literature", help="Download the public reports, to mark known compounds.")
    ] = False,
    preset: Annotated[Literal["quick", "full"], typer.Option(help="full tunes every member.")] = "quick",
    members: Annotated[int, typer.Option(help="Models in a new ensemble.")] = 30,
    physical: Annotated[bool, typer.Option(help="Add the physical features to the paper's.")] = True,
    compare: Annotated[bool, typer.Option("--compare", help="Cross-validate the six models too.")] = False,
    save: Annotated[Path | None, typer.Option(help="Save the ensemble here.")] = None,
    formula: options.Formula = None,
    target: options.Target = None,
    pressure_column: Annotated[str | None, typer.Option(help="Pressure column; guessed by default.")] = None,
    method_column: Annotated[str | None, typer.Option(help="Method column; guessed by default.")] = None,
    pressure_unit: Annotated[str, typer.Option(help="For a table that names none.")] = "GPa",
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Shortlist ternary hydrides A-B-H for DFT, by predicted Tc. This is no stability calculation."""
    from screening.curation.own_table import Columns
    from screening.curation.public import download_public_reports
    from screening.model.ensemble import HydrideEnsemble
    from screening.model.tuning import PRESET_TRIALS
    from screening.search import campaign
    from screening.search.rules import CREDIBLE, SHORTLIST, Rules, named_elements
    from screening.workflow import Question, training_data

    grid = grid or whole_grid or small_integers or min_percent is not None
    mistakes = {
        "--train makes a new ensemble and --model opens a saved one. Give one of them.": train and model,
        "--compare needs data. Add --train public, or --train with your table.": compare and not train,
        "--max-pressure sets a limit and --pressure exact values. Give one of them.": pressures
        and max_pressure is not None,
        "--dft and --max-pressure are for whole-number candidates. Drop the grid's options.": grid
        and (dft or max_pressure is not None),
        "--triangle needs a file name that ends in .svg, .pdf or .png.": triangle
        and triangle.suffix.lower() not in (".svg", ".pdf", ".png"),
    }
    for message in filter(mistakes.get, mistakes):
        raise InputError(message)
    start = Rules() if whole_grid else CREDIBLE if grid else SHORTLIST
    rules = replace(
        start,
        min_percent=min_percent or start.min_percent,
        max_ratio=start.max_ratio if max_ratio is None else max_ratio,
        small_integers=small_integers,
        include=named_elements(include),
        exclude=named_elements(exclude),
        untrained_only=untrained,
        max_host_atoms=max_host_atoms,
        known_types=known_types,
        with_metal=start.with_metal and not non_metals,
    )
    question = Question(
        on_grid=grid,
        max_pressure=Question.max_pressure if max_pressure is None else max_pressure,
        pressures=tuple(pressures or ()),
        elements=named_elements(elements) or None,
        rules=rules,
        threshold=threshold,
        rows=top or (10 if grid else Question.rows),
        spread=spread,
    )
    if literature:
        download_public_reports()
    if train:
        chosen = Columns(formula, pressure_column, target, method_column, pressure_unit)
        data, name = training_data([_source(file, sheet, decimal, chosen) for file in train])
        options.say(f"Training on {len(data.rows):,} rows; {len(data.left_out):,} reports left out.")
        options.account_for(data.left_out)

    scores = []
    with options.progress_runner(workers, scheduler) as runner:
        if train:
            trials = PRESET_TRIALS[preset]
            ensemble = HydrideEnsemble(members, trials=trials, physical_features=physical, random_state=seed)
            comparison = campaign.train(data.rows, name, ensemble, trials if compare else None, runner)
            scores = [table for table in (ensemble.validation_.scores, comparison) if table is not None]
        else:
            ensemble = HydrideEnsemble.load(model) if model else HydrideEnsemble.bundled()
        if save:
            ensemble.save(save)
        ranking = question.rank(ensemble, runner)
    for table in (*scores, ranking.top[_GRID_COLUMNS if grid else _CANDIDATE_COLUMNS]):
        options.show(table)
    _finish(ensemble, question, ranking, output, dft, triangle)


def _source(file: str, sheet: str | None, decimal: str | None, chosen: "Columns") -> "Source":
    from cfr_core.tables import open_table
    from screening.curation.own_table import guess_columns
    from screening.workflow import NAMED_SOURCES

    if file in NAMED_SOURCES and not Path(file).is_file():
        return file
    table = open_table(file, sheet=sheet, decimal=decimal)
    columns = replace(guess_columns(table), **{role: name for role, name in vars(chosen).items() if name})
    options.say_understood(table, columns.by_role)
    if columns.pressure and not table.numbers(columns.pressure).unit:
        options.say(
            f"{columns.pressure} names no unit, and is read in {columns.pressure_unit} (see --pressure-unit)."
        )
    return table, columns


def _finish(
    ensemble: "HydrideEnsemble",
    question: "Question",
    ranking: "Ranking",
    output: Path | None,
    dft: Path | None,
    picture: Path | None,
) -> None:
    """The remarks under the list, and the files that were asked for."""
    from cfr_app.words.hydrides import error_sentence, pressure_sentence, search_methods
    from cfr_core.storage import write_atomically
    from screening import dft_package, triangle
    from screening.curation.lookup import known_reports
    from screening.curation.public import public_files_present
    from screening.figures.labels import CAVEAT

    filters, leader = question.rules.in_words(), ranking.leader
    meaning = (
        "lower_ci only ranks"
        if question.on_grid
        else f"probability is that of {question.threshold:g} K or more"
    )
    options.say(f"Filters: {filters}. low and high bound the 90% interval; {meaning}.")
    options.say(
        f"{error_sentence(ensemble, ranking.top)} {'' if question.on_grid else pressure_sentence(ensemble)}"
    )
    options.say(f"{CAVEAT}.")
    if not question.on_grid and not public_files_present():
        options.say("The literature is not loaded. Add --literature to download it (0.3 MB).")
    if output:
        options.write_table(ranking.whole.assign(filters=filters), output)
    if dft:
        methods = f"{ensemble.methods()}\n{search_methods(ensemble, question.searched, question.rules)}"
        write_atomically(dft, dft_package(ranking.top, methods))
        options.say(f"Wrote {dft}")
    if picture:
        from screening.figures.printed import image_bytes, printed_triangle

        drawn = triangle(ensemble, leader["a"], leader["b"], leader["pressure_gpa"])
        reports = known_reports(ensemble.training_rows)
        figure = printed_triangle(
            drawn, leader, None if reports is None else drawn.known(reports), filters=filters
        )
        write_atomically(picture, image_bytes(figure, picture.suffix[1:].lower()))
        options.say(f"Wrote {picture}")
