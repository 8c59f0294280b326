"""Options that several commands share, and what turns them into a data set or a runner."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cfr_core.errors import listed

if TYPE_CHECKING:
    import pandas as pd

    from cfr_core.datasets import Dataset
    from cfr_core.parallel import Progress, Runner

File = Annotated[str, typer.Argument(help="A table, or a public data set: bundled, uci or supercon.")]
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


def load_data(
    file: str,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    columns: list[str] | None = None,
    average: bool = False,
    classical: bool = False,
    **choices: Any,
) -> "Dataset":
    """Build the data set and account for its rows. ``choices`` are Recipe fields; None means guess."""
    from cfr_core.datasets import (
        CLASSICAL,
        PUBLIC_DATA,
        Duplicates,
        build_dataset,
        public_table,
        suggest_recipe,
    )
    from cfr_core.tables import open_table

    is_public = file in PUBLIC_DATA and not Path(file).is_file()
    table = public_table(file) if is_public else open_table(file, sheet=sheet, decimal=decimal)
    choices |= {
        "columns": tuple(columns) if columns else None,
        "duplicates": Duplicates.AVERAGE if average else None,
    }
    chosen = {name: value for name, value in choices.items() if value is not None}
    dataset = build_dataset(table, suggest_recipe(table, **(CLASSICAL if classical else {}), **chosen))
    recipe = dataset.recipe
    inputs = listed([name for name in (recipe.formula, *recipe.columns) if name], 12)
    say(
        f"Predicting {recipe.target} from {inputs}: {len(dataset):,} rows used, "
        f"{len(dataset.left_out):,} left out."
    )
    account_for(dataset.left_out)
    for note in dataset.notes:
        say(note)
    return dataset


def account_for(left_out: "pd.DataFrame") -> None:
    by_reason = left_out.groupby("reason")["line"].agg(["count", "min"]).sort_values("count", ascending=False)
    for reason, (count, line) in by_reason.head(_REASONS_SHOWN).iterrows():
        say(f"  {count:,} left out, first on line {line}: {reason}")
    if len(by_reason) > _REASONS_SHOWN:
        say(f"  {by_reason['count'].iloc[_REASONS_SHOWN:].sum():,} left out for other reasons.")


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
