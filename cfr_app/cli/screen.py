"""``tc-explorer screen``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cfr_app.cli import options
from cfr_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from screening.search.rules import Rules

_SHOWN = ["pressure_gpa", "rank", "reduced_formula", "formula", "mean", "low", "high", "lower_ci", "support"]


def screen(
    train: Annotated[
        list[str] | None, typer.Option(help="Train on a table, public or example; repeat to merge.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A saved ensemble; the bundled one by default.")] = None,
    pressures: Annotated[
        list[float] | None, typer.Option("--pressure", help="GPa; repeat for more. Default: 100, 200, 300.")
    ] = None,
    elements: Annotated[str, typer.Option(help="Pair only these, such as Ca,Ti,Y. Default: He to Th.")] = "",
    include: Annotated[str, typer.Option(help="A pair must hold one of these elements.")] = "",
    exclude: Annotated[str, typer.Option(help="Elements, or radioactive, toxic or noble.")] = "",
    whole_grid: Annotated[
        bool, typer.Option("--whole-grid", help="Start from the paper's grid, not the credible shortlist.")
    ] = False,
    min_percent: Annotated[
        int | None, typer.Option(min=1, help="Least atomic % of A and of B. Default: 3.")
    ] = None,
    max_ratio: Annotated[float | None, typer.Option(help="Most H per other atom. Default: 12.")] = None,
    small_integers: Annotated[
        bool, typer.Option("--small-integers", help="Formulas such as CaTiH18.")
    ] = False,
    untrained: Annotated[bool, typer.Option("--untrained", help="Only pairs absent from training.")] = False,
    top: Annotated[int, typer.Option(min=1, help="Rows to print per pressure.")] = 10,
    output: Annotated[Path | None, typer.Option(help="Write every pair and pressure here (CSV).")] = None,
    triangle: Annotated[Path | None, typer.Option(help="Draw the best pair here (SVG, PDF or PNG).")] = None,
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
    """Rank ternary hydrides A-B-H by predicted Tc. Stability is not assessed."""
    import screening
    from screening.model.features import checked_pressures
    from screening.model.tuning import PRESET_TRIALS
    from screening.search.grid import PAPER_PRESSURES, element_pairs

    if train and model:
        raise InputError("--train makes a new ensemble and --model opens a saved one. Give one of them.")
    if compare and not train:
        raise InputError("--compare needs data. Add --train public, or --train with your table.")
    # Checked before training, which takes far longer than a typo.
    rules = _rules(whole_grid, include, exclude, min_percent, max_ratio, small_integers, untrained)
    screened, paired = checked_pressures(pressures or PAPER_PRESSURES), _symbols(elements) or None
    element_pairs(paired)
    if triangle and triangle.suffix.lower() not in (".svg", ".pdf", ".png"):
        raise InputError("--triangle needs a file name that ends in .svg, .pdf or .png.")

    roles = {"formula": formula, "tc": target, "pressure": pressure_column, "method": method_column}
    rows = _curated_rows(train, sheet, decimal, roles | {"pressure_unit": pressure_unit}) if train else None
    scores = []
    with options.progress_runner(workers, scheduler) as runner:
        if rows is None:
            ensemble = screening.HydrideEnsemble.load(model) if model else screening.HydrideEnsemble.bundled()
        else:
            data = rows["formula"], rows["pressure_gpa"], rows["tc_k"]
            protocol = {"trials": PRESET_TRIALS[preset], "physical_features": physical, "random_state": seed}
            ensemble = screening.HydrideEnsemble(members, **protocol).fit(*data, runner=runner)
            scores = [ensemble.validation_.scores]
            if compare:
                scores.append(screening.compare_models(*data, **protocol, runner=runner))
        if save:
            ensemble.save(save)
        best = screening.screen(ensemble, screened, paired, rules, runner)

    for table in (*scores, best[best["rank"] <= top][_SHOWN]):
        options.show(table)
    options.say("low and high bound the 90% interval; lower_ci only ranks. Stability is not assessed.")
    if output:
        options.write_table(best, output)
    if triangle:
        from cfr_core.storage import write_atomically
        from screening.figures.printed import image_bytes, printed_triangle

        leader = best.loc[best["lower_ci"].idxmax()]
        drawn = screening.triangle(ensemble, leader["a"], leader["b"], leader["pressure_gpa"])
        figure = printed_triangle(drawn, drawn.best(rules), None if rows is None else drawn.known(rows))
        write_atomically(triangle, image_bytes(figure, triangle.suffix[1:].lower()))
        options.say(f"Wrote {triangle}")


def _symbols(text: str) -> tuple[str, ...]:
    """Symbols and names of groups, separated by commas or spaces."""
    from cfr_core.formulas.symbols import ELEMENT_GROUPS
    from screening.search.grid import atomic_numbers

    groups = {name.split()[0]: symbols for name, symbols in ELEMENT_GROUPS.items()}
    symbols = tuple(symbol for word in text.replace(",", " ").split() for symbol in groups.get(word, (word,)))
    atomic_numbers(symbols)
    return symbols


def _rules(
    whole_grid: bool,
    include: str,
    exclude: str,
    min_percent: int | None,
    max_ratio: float | None,
    small_integers: bool,
    untrained: bool,
) -> "Rules":
    from screening.search.rules import CREDIBLE, Rules

    start = Rules() if whole_grid else CREDIBLE
    limits = min_percent or start.min_percent, start.max_ratio if max_ratio is None else max_ratio
    rules = Rules(
        *limits, small_integers, _symbols(include), _symbols(exclude), start.seen_elements, untrained
    )
    rules.points()
    return rules


def _curated_rows(
    files: list[str], sheet: str | None, decimal: str | None, roles: dict[str, Any]
) -> "pd.DataFrame":
    from cfr_core.tables import open_table
    from screening import curate, download_public_reports, example_reports, read_reports
    from screening.curation.own_table import guess_columns

    named, reports = {"public": download_public_reports, "example": example_reports}, []
    for file in files:
        if file in named and not Path(file).is_file():
            reports.append(named[file]())
            continue
        table = open_table(file, sheet=sheet, decimal=decimal)
        columns = replace(guess_columns(table), **{role: name for role, name in roles.items() if name})
        reports.append(read_reports(table, columns))
        unit = table.numbers(str(columns.pressure)).unit or f"{columns.pressure_unit} (see --pressure-unit)"
        options.say(f"{table.name}: {columns.tc} of {columns.formula} at {columns.pressure}, read in {unit}.")
    data = curate(*reports)
    options.say(f"Training on {len(data.rows):,} rows; {len(data.left_out):,} reports left out.")
    options.account_for(data.left_out)
    return data.rows
