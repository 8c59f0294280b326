"""``tc-explorer predict``."""

from pathlib import Path
from typing import Annotated

import typer

from cfr_app.cli import options
from cfr_core.errors import InputError

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def predict(
    inputs: Annotated[
        list[str], typer.Argument(help="Formulas, or one table of formulas or of the model's columns.")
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
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    nominal: options.Nominal = False,
) -> None:
    """Predict formulas or table rows, with intervals, support flags and nearest measurements."""
    from cfr_app.answer_table import answer_table, interval_remark
    from cfr_core import load_model
    from cfr_core.prediction.query import read_query, typed_formulas
    from cfr_core.tables import open_table

    chosen = load_model(model)
    signature = chosen.signature
    is_file = len(inputs) == 1 and _is_file(inputs[0])
    table = (
        open_table(inputs[0], sheet=sheet, decimal=decimal) if is_file else typed_formulas("\n".join(inputs))
    )
    pressures = [name for name, unit in signature.units.items() if unit == "GPa"]
    if pressure is None and pressures and not is_file:
        raise InputError("This model needs a pressure. Add --pressure, in GPa.")
    if pressure is not None and not pressures:
        raise InputError("This model takes no pressure. Leave out --pressure, or use --model hydrides.")
    fixed = {} if pressure is None else dict.fromkeys(pressures, pressure)
    query = read_query(table, signature.needs_formula, signature.units, fixed, nominal)
    options.account_for(query.left_out)
    threshold = signature.threshold if threshold is None or signature.is_classifier else threshold
    found = chosen.answer(query, level, threshold)
    answers = answer_table(chosen, query, found, level, threshold)
    if remark := interval_remark(found, level):
        options.say(remark)
    if output:
        options.write_table(answers, output)
    else:
        options.show(answers)


def _is_file(argument: str) -> bool:
    """A mistyped file name should be reported as one, not as a bad formula."""
    path = Path(argument)
    return path.suffix.lower() in _TABLE_SUFFIXES or (len(argument) < 250 and path.is_file())
