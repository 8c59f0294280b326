"""The ``tc-explorer`` command.

Each subcommand imports the libraries only when it runs, so help is instant.
"""

import sys

import typer

from cfr_app.cli.compare import compare
from cfr_app.cli.dashboard import dashboard
from cfr_app.cli.fit import fit
from cfr_app.cli.options import spread_groups
from cfr_app.cli.predict import predict
from cfr_app.cli.qeg import qeg
from cfr_app.cli.report import report
from cfr_app.cli.screen import screen
from cfr_app.cli.suggest import suggest
from cfr_core.errors import InputError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(dashboard)
for command in (fit, compare, qeg, suggest, screen, predict, report):
    app.command()(spread_groups(command))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]  # Windows pipes cannot hold every symbol
    try:
        app(prog_name="tc-explorer")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer rows or features.")
