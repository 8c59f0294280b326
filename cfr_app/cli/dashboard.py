"""``tc-explorer`` with no subcommand."""

import os
from typing import Annotated

import typer

from cfr_app.cli.options import Scheduler


def dashboard(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
    address: Annotated[str, typer.Option(help="Interface to listen on. There is no login.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A further name to answer to, such as a proxy's; repeat for more."),
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Open the Tc Explorer dashboard, or do a page's work in batch with a command."""
    if context.invoked_subcommand:
        return
    from cfr_app.serving import serve
    from cfr_app.warm_up import preload_first_page

    preload_first_page()
    if scheduler:
        os.environ["TC_EXPLORER_SCHEDULER"] = scheduler
    serve(address, port, allow_host or [], browser)
