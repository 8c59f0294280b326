"""``tc-explorer predict``."""

from pathlib import Path
from typing import Annotated

import typer

from cfr_app.cli import options
from cfr_core.errors import InputError

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def predict(
    inputs: Annotated[
        list[str],
        typer.Argument(help="Formulas, a system such as La-Sr-Cu-O, one table, or CIF or POSCAR files."),
    ],
    model: Annotated[
        str, typer.Option(help="A saved model file, or superconductors or hydrides.")
    ] = "superconductors",
    pressure: Annotated[float | None, typer.Option(help="In GPa, for rows that give none.")] = None,
    level: Annotated[float, typer.Option(help="Level of the interval.")] = 0.9,
    threshold: Annotated[
        float | None, typer.Option(help="Class limit for the probability; 77 K for Tc.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="Write the answers here (CSV) instead of printing them.")
    ] = None,
    formula: options.Formula = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    nominal: options.Nominal = False,
) -> None:
    """Say what was measured, whether a compound superconducts, its Tc, and how far to trust that."""
    from cfr_app.words.answers import answer_table, interval_remark, names_system
    from cfr_core import load_model
    from cfr_core.datasets.literature import CAVEAT
    from cfr_core.prediction.query import query_columns, read_query, typed_formulas
    from cfr_core.prediction.verdicts import Verdict, assess
    from cfr_core.tables import open_table, read_bytes
    from cfr_core.tables.structures import is_structure, structures_as_csv

    if len(inputs) == 1 and names_system(inputs[0]):
        return _list_system(inputs[0], output)
    chosen = load_model(model)
    signature = chosen.signature
    is_file = len(inputs) == 1 and _is_file(inputs[0])
    if is_file:
        table = open_table(inputs[0], sheet=sheet, decimal=decimal)
    elif all(is_structure(name) for name in inputs):
        table = open_table(structures_as_csv((Path(name).name, read_bytes(name)) for name in inputs))
    else:
        table = typed_formulas("\n".join(inputs))
    pressures = [name for name, unit in signature.units.items() if unit == "GPa"]
    if pressure is None and pressures and not is_file:
        raise InputError("This model needs a pressure. Add --pressure, in GPa.")
    if pressure is not None and not pressures:
        raise InputError("This model takes no pressure. Leave out --pressure, or use --model hydrides.")
    fixed = {} if pressure is None else dict.fromkeys(pressures, pressure)
    columns = query_columns(table, signature.needs_formula, signature.units)
    if is_file:
        columns |= {"formula": formula} if formula else {}
        options.say_understood(table, columns)
    query = read_query(table, signature.needs_formula, signature.units, fixed, nominal, columns)
    for note in query.notes:
        options.say(note)
    options.account_for(query.left_out)
    threshold = signature.threshold if threshold is None or signature.is_classifier else threshold
    found = assess(chosen, query, level, threshold)
    answers = answer_table(chosen, query, found, level, threshold)
    if remark := interval_remark(found, level):
        options.say(remark)
    if "verdict" in found and (found["verdict"] == Verdict.NEEDS_PRESSURE).any():
        options.say("For a hydrogen-rich compound, add --model hydrides and --pressure in GPa.")
    if "reports" in found and found["reports"].any():
        options.say(CAVEAT)
    return options.write_table(answers, output) if output else options.show(answers)


def _list_system(system: str, output: Path | None) -> None:
    from cfr_app.words.answers import report_table, system_finding
    from cfr_core.datasets.literature import CAVEAT, measured

    reports = measured(system=system)
    options.say(f"{system_finding(system, reports)}. {CAVEAT}")
    if output:
        options.write_table(report_table(reports), output)
    elif len(reports):
        options.show(report_table(reports))


def _is_file(argument: str) -> bool:
    """A mistyped file name should be reported as one, not as a bad formula."""
    path = Path(argument)
    return path.suffix.lower() in _TABLE_SUFFIXES or (len(argument) < 250 and path.is_file())
