"""The `breakeven` command."""

import gc
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from breakeven.engine.cli.main import DEFAULT_STORE, StorePath
from breakeven.engine.errors import BAD_INPUT, Exit, message_of
from breakeven.store.layout import Store

command = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Look(StrEnum):
    """These are the values of `--theme`."""

    auto = "auto"
    dark = "dark"
    light = "light"
    terminal = "terminal"


@command.command()
def breakeven(
    files: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="Scenario files to show beside the catalogs, or a data file to open."),
    ] = None,
    theme: Annotated[
        Look, Option(envvar="BREAKEVEN_THEME", case_sensitive=False, help="`terminal` keeps your own background.")
    ] = Look.auto,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Browse scenarios, queue runs, watch their curves and query the results. Runs go on when the app closes."""
    gc.disable()  # what start-up makes is kept, and searching it for garbage would stall keys later too
    from breakeven.scenarios.catalog import resolve
    from breakeven.scenarios.errors import ScenarioError
    from breakeven.tui.app import Breakeven
    from breakeven.tui.session import Session

    files = files or []
    data = [file for file in files if not file.casefold().endswith(".toml") and Path(file).is_file()]
    if len(data) > 1:
        raise ScenarioError(f"{data[0]} and {data[1]} are both data files. Name one, and open the next with the key o.")
    own = resolve(file for file in files if file not in data)
    session = Session(Store.at(store), own, Path(data[0]).absolute() if data else None)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        print("breakeven: the app needs a terminal. Use `ssh -t`, or the `engine` command in scripts.", file=sys.stderr)
        raise typer.Exit(Exit.BAD_INPUT)
    sys.setswitchinterval(0.001)  # so that a busy worker thread does not hold up a key
    app = Breakeven(session, theme)
    gc.freeze()
    gc.enable()
    app.run()
    if session.active_jobs:
        print("The queue goes on in the background. `breakeven` or `engine status` shows it.", file=sys.stderr)
    raise typer.Exit(app.return_code or Exit.DONE)


def main() -> None:
    """Run the command, and report bad input in one line with no traceback."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would spin as numpy loads
    try:
        command(prog_name="breakeven")
    except (*BAD_INPUT, OSError) as error:
        print(f"breakeven: {message_of(error)}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
