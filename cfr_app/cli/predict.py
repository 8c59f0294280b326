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
    from cfr_app.answering import BUNDLED_MODELS, answerer_for, bundled_answerer
    from cfr_core.prediction.query import read_query, typed_formulas
    from cfr_core.storage import load
    from cfr_core.tables import open_table

    answerer = bundled_answerer(model) if model in BUNDLED_MODELS else answerer_for(load(model, "model"))
    is_file = len(inputs) == 1 and _is_file(inputs[0])
    table = (
        open_table(inputs[0], sheet=sheet, decimal=decimal) if is_file else typed_formulas("\n".join(inputs))
    )
    pressures = [name for name, unit in answerer.units.items() if unit == "GPa"]
    if pressure is None and pressures and not is_file:
        raise InputError("This model needs a pressure. Add --pressure, in GPa.")
    if pressure is not None and not pressures:
        raise InputError("This model takes no pressure. Leave out --pressure, or use --model hydrides.")
    fixed = {} if pressure is None else dict.fromkeys(pressures, pressure)
    query = read_query(table, answerer.needs_formula, answerer.units, fixed, nominal)
    options.account_for(query.left_out)
    threshold = answerer.threshold if threshold is None or answerer.is_classifier else threshold
    answers = answerer.table(query, answerer.answer(query, level, threshold), level, threshold)
    if output:
        options.write_table(answers, output)
    else:
        options.show(answers)


def _is_file(argument: str) -> bool:
    """A mistyped file name should be reported as one, not as a bad formula."""
    path = Path(argument)
    return path.suffix.lower() in _TABLE_SUFFIXES or (len(argument) < 250 and path.is_file())
