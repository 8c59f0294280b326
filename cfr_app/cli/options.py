"""Options that several commands share, and what turns them into a data set or a runner."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import pandas as pd

    from cfr_app.words.tables import Columns as ColumnsByRole
    from cfr_core.datasets import Dataset
    from cfr_core.parallel import Progress, Runner
    from cfr_core.tables import Table

File = Annotated[
    str, typer.Argument(help="A table, or a public data set: literature, bundled, uci or supercon.")
]
Target = Annotated[str | None, typer.Option(help="Target column; guessed by default.")]
Formula = Annotated[str | None, typer.Option(help="Formula column; guessed by default.")]
Columns = Annotated[
    list[str] | None, typer.Option("--column", help="A numeric input column; repeat for more.")
]
Descriptors = Annotated[str, typer.Option(help="hamidieh, magpie or hydride.")]
Sheet = Annotated[str | None, typer.Option(help="Sheet of a workbook.")]
Decimal = Annotated[str | None, typer.Option(help="Decimal mark (. or ,), for cells such as 1,234.")]
Nominal = Annotated[bool, typer.Option("--nominal", help="Read O7-δ as O7.")]
Average = Annotated[
    bool, typer.Option("--average-duplicates", help="Average copies that agree; drop the rest.")
]
Classical = Annotated[bool, typer.Option("--classical", help="No Cu, Fe, Ni or O, and Tc up to 50 K.")]
LowestTested = Annotated[float | None, typer.Option(help="A Tc of 'no' means below this, in K.")]
System = Annotated[str | None, typer.Option(help="Keep compounds of only these elements, such as Nb-Ti-Zr.")]
Families = Annotated[list[str] | None, typer.Option("--family", help="Such as cuprate; repeat for more.")]
FromYear = Annotated[int | None, typer.Option("--from-year", help="Keep rows of this year or later.")]
ToYear = Annotated[int | None, typer.Option("--to-year", help="Keep rows of this year or earlier.")]
AddLiterature = Annotated[
    str | None, typer.Option(metavar="SYSTEM", help="Also learn from the literature within this system.")
]
Seed = Annotated[int, typer.Option(min=0, max=10**9, help="Seed of the splits.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Local workers; by default one per core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]

_REASONS_SHOWN = 5


def say(text: str) -> None:
    """A remark beside the result, which alone goes to standard output."""
    print(_printable(text), file=sys.stderr)


def show(result: "str | pd.DataFrame") -> None:
    text = (
        result
        if isinstance(result, str)
        else result.to_string(index=False, float_format="{:.4g}".format, na_rep="-")
    )
    print(_printable(text))


def _printable(text: str) -> str:
    """A cell must not be able to send commands to the terminal."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)


@dataclass(frozen=True)
class DataOptions:
    """How a table becomes a data set. A command takes them all as ``*, data: DataOptions``."""

    target: Target = None
    formula: Formula = None
    columns: Columns = None
    descriptors: Descriptors = "hamidieh"
    sheet: Sheet = None
    decimal: Decimal = None
    nominal: Nominal = False
    average: Average = False
    classical: Classical = False
    lowest_tested: LowestTested = None
    system: System = None
    families: Families = None
    year_min: FromYear = None
    year_max: ToYear = None
    add_literature: AddLiterature = None

    def load(self, file: str, *, uses_bounds: bool = False) -> "Dataset":
        """Build the data set, say how it was understood and account for its rows."""
        from cfr_app.words.tables import bounds_remark
        from cfr_core.datasets import CLASSICAL, Duplicates, build_dataset, literature_rows, suggest_recipe
        from cfr_core.datasets.public import named_table

        table = named_table(file, sheet=self.sheet, decimal=self.decimal)
        names = (
            "target",
            "formula",
            "descriptors",
            "nominal",
            "lowest_tested",
            "system",
            "year_min",
            "year_max",
        )
        choices = {name: getattr(self, name) for name in names} | {
            "columns": tuple(self.columns) if self.columns else None,
            "duplicates": Duplicates.AVERAGE if self.average else None,
            "families": tuple(self.families) if self.families else None,
            "literature": literature_rows(system=self.add_literature) if self.add_literature else None,
        }
        chosen = {name: value for name, value in choices.items() if value is not None}
        recipe = suggest_recipe(table, **(CLASSICAL if self.classical else {}), **chosen)
        warnings = say_understood(table, recipe.roles)
        dataset = build_dataset(table, recipe)
        say(f"{len(dataset):,} rows used, {len(dataset.left_out):,} left out.")
        account_for(dataset.left_out)
        for note in [*dataset.notes, bounds_remark(dataset, uses_bounds)]:
            if note and note not in warnings:
                say(note)
        return dataset


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each parameter that is a dataclass of options, such as DataOptions."""
    parameters = inspect.signature(command).parameters
    groups = {
        name: (parameter.annotation, inspect.signature(parameter.annotation).parameters)
        for name, parameter in parameters.items()
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation)
    }
    spread = [parameter for name, parameter in parameters.items() if name not in groups]
    spread += [parameter for _, members in groups.values() for parameter in members.values()]

    def run(**given: Any) -> None:
        for name, (group, members) in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members})
        command(**given)

    run.__name__, run.__doc__ = command.__name__, command.__doc__
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in spread]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return run


def say_understood(table: "Table", columns: "ColumnsByRole") -> list[str]:
    """Name each role's column and point out implausible values. Returns those warnings."""
    from cfr_app.words.tables import understood

    line, warnings = understood(table, columns)
    say("\n".join([line, *warnings]))
    return warnings


def account_for(left_out: "pd.DataFrame") -> None:
    from cfr_app.words.tables import reason_counts

    by_reason = reason_counts(left_out)
    for reason, count, line in by_reason.head(_REASONS_SHOWN).to_numpy():
        say(f"  {count:,} left out, first on line {line}: {reason}")
    if len(by_reason) > _REASONS_SHOWN:
        say(f"  {by_reason['Rows'].iloc[_REASONS_SHOWN:].sum():,} left out for other reasons.")


def write_table(table: "pd.DataFrame", path: Path) -> None:
    from cfr_core.storage import write_atomically
    from cfr_core.tables import to_csv

    write_atomically(path, to_csv(table))
    say(f"Wrote {path}")


@contextmanager
def progress_runner(workers: int | None, scheduler: str | None) -> Iterator["Runner"]:
    """A runner with a progress bar. It stores finished pieces, so an interrupted command resumes."""
    from tqdm import tqdm

    from cfr_app.locations import home_folder
    from cfr_app.workspace.disk_usage import pieces_folder, trim_cache
    from cfr_app.workspace.store import Store
    from cfr_core.parallel import Runner

    def advance(progress: "Progress") -> None:
        if bar.desc != progress.stage:
            bar.desc = progress.stage
            bar.reset(progress.total)
        bar.update(progress.done - bar.n)

    with tqdm(desc="Starting", total=1, unit="piece") as bar:
        store = pieces_folder(Store(home_folder() / "visitors/command-line"))
        yield Runner(workers, scheduler, store, on_progress=advance)
    trim_cache()
