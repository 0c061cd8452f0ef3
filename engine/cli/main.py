"""The `engine` command: its options, and nothing else, so that `--help` imports almost nothing."""

import io
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from breakeven.engine.cli import publish_options
from breakeven.engine.cli.data_flags import data_keys, with_data_flags
from breakeven.engine.errors import BAD_INPUT, Exit, RunFailed, message_of
from breakeven.scenarios.tables.questions import OpenQuestions
from breakeven.store.layout import Store

app = typer.Typer(
    help="Breakeven: at what sample size does machine learning beat regression? Start with `engine run E-21`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

DEFAULT_STORE = Path("results.duckdb")
StorePath = Annotated[
    Path,
    Option(
        "--store",
        envvar="BREAKEVEN_STORE",
        metavar="FILE",
        readable=False,
        help="The DuckDB file of results.",
    ),
]
Measure = Annotated[
    str | None, Option(metavar="NAME", help="auc, accuracy, brier... Default: the scenario's headline.")
]
RunIds = Annotated[list[int] | None, Argument(metavar="[RUN]...", help="Numbers from `engine status`. Default: all.")]


class Format(StrEnum):
    """The ways in which `engine sql` can print rows."""

    table = "table"
    csv = "csv"
    json = "json"


@app.command()
@with_data_flags
def run(
    targets: Annotated[
        list[str], Argument(metavar="TARGET...", help="A scenario, a catalog, a .toml file or a data file.")
    ],
    methods: Annotated[str | None, Option(metavar="A,B", help="These methods, not the scenario's.")] = None,
    sizes: Annotated[str | None, Option(metavar="16,36", help="These training sizes.")] = None,
    seeds: Annotated[str | None, Option(metavar="1,2|1-5", help="These seeds, and no more.")] = None,
    replications: Annotated[str | None, Option(metavar="N", help="Replications per seed.")] = None,
    threshold: Annotated[float | None, Option(metavar="RISK", help="The cut-off for a positive label.")] = None,
    margin: Annotated[
        float | None,
        Option(metavar="GAIN", help="The smallest gain that would justify machine learning. Default: 0.01 in AUC."),
    ] = None,
    precision: Annotated[
        float | None, Option(min=1e-6, metavar="WIDTH", help="Add seeds until every difference is known to ± this.")
    ] = None,
    most_seeds: Annotated[
        int | None,
        Option(
            min=5, max=100_000, metavar="N", help="Add no seeds beyond this. Default: 100, or 200 with --precision."
        ),
    ] = None,
    workers: Annotated[int | None, Option(min=1, max=1024, metavar="N", help="Default: one per usable CPU.")] = None,
    memory: Annotated[
        float | None, Option(min=0.3, metavar="GB", help="For all workers. Default: 75% of the limit.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    retry_failed: Annotated[bool, Option("--retry-failed", help="Make failed fits again.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what is missing and how long it takes.")] = False,
    detach: Annotated[bool, Option("--detach", help="Queue the run and return; it outlives the terminal.")] = False,
    store: StorePath = DEFAULT_STORE,
    **flags: Any,
) -> None:
    """Make the fits that are missing, then draw the curves."""
    from breakeven.engine.cli.run import run
    from breakeven.engine.study.request import ChosenDesign, RunRequest
    from breakeven.scenarios.catalog import resolve

    request = RunRequest(
        design=ChosenDesign.parse(methods, sizes, seeds, replications),
        scenarios=resolve(targets, data_keys(flags)),
        threshold=threshold,
        margin=margin,
        precision=precision,
        most_seeds=most_seeds,
        retry_failed=retry_failed,
        workers=workers,
        memory=memory,
        scheduler=scheduler,
    )
    raise typer.Exit(run(Store.at(store), request, dry_run=dry_run, detach=detach))


@app.command("list")
def list_(
    targets: Annotated[list[str] | None, Argument(metavar="[TARGET]...", help="Default: all catalogs.")] = None,
    measure: Measure = None,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """List scenarios with their progress and patterns."""
    from breakeven.engine.cli.browse import list_scenarios

    list_scenarios(Store.at(store), targets or [], measure)


@app.command()
def show(
    targets: Annotated[list[str], Argument(metavar="TARGET...", help="A scenario, a catalog or a .toml file.")],
    measure: Measure = None,
    margin: publish_options.Margin = None,
    methods: publish_options.Methods = None,
    linear: Annotated[bool, Option("--linear", help="Sizes on a linear axis, not a log one.")] = False,
    table: Annotated[bool, Option("--table", help="Also print the means, differences and sizes needed.")] = False,
    target: Annotated[list[str] | None, Option(metavar="auc=0.8", help="Find the sizes that reach this.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Draw a scenario's learning curves and say whether machine learning pays off."""
    from breakeven.engine.cli.show import Showing, show
    from breakeven.engine.study.request import parse_methods

    how = Showing(measure, target or (), not linear, table, as_json, parse_methods(methods), margin)
    show(Store.at(store), targets, how)


@app.command()
def sql(
    query: Annotated[str, Argument(help='For example "SELECT * FROM patterns".')],
    output: Annotated[Format, Option("--format", case_sensitive=False, help="How to print the rows.")] = Format.table,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Run a read-only query on the store."""
    from breakeven.engine.cli.sql import sql

    sql(Store.at(store), query, output)


@app.command()
def replay(
    scenario: Annotated[str, Argument(help="The scenario's name.")],
    method: Annotated[str, Argument(help="The method's name.")],
    n: Annotated[int | None, Option("--n", "--size", min=0, max=2**31 - 1, metavar="N", help="Training size.")] = None,
    seed: Annotated[int | None, Option(min=0, max=2**31 - 1, metavar="N", help="Seed.")] = None,
    replication: Annotated[int | None, Option(min=0, max=2**31 - 1, metavar="N", help="Replication.")] = None,
    failed: Annotated[bool, Option("--failed", help="Choose among the failed fits.")] = False,
    write: Annotated[Path | None, Option(metavar="FOLDER", help="Write train.csv and test.csv, with risks.")] = None,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Make one stored fit again and show its tuning, warnings and traceback. It takes the first that matches."""
    from breakeven.engine.cli.replay import replay

    cell = {"seed": seed, "n": n, "replication": replication}
    raise typer.Exit(replay(Store.at(store), scenario, method, cell, write, failed=failed))


@app.command()
def new(
    file: Annotated[Path, Argument(help="The scenario file to write.")] = Path("study.toml"),
    template: Annotated[str, Option(metavar="NAME", help="stated, drawn, rule or data.")] = "stated",
    like: Annotated[str | None, Option(metavar="SCENARIO", help="Start from this scenario instead.")] = None,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Write a short, commented scenario file."""
    from breakeven.engine.cli.inputs import new

    new(Store.at(store), file, template, like)


@app.command()
def data(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help="Data sets or catalogs. Default: all.")
    ] = None,
    list_only: Annotated[bool, Option("--list", help="Only list them, with their sources and terms.")] = False,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Download and verify the published data sets."""
    from breakeven.engine.cli.inputs import data

    data(names or [], list_only=list_only)


@app.command()
@with_data_flags
def infer(
    target: Annotated[str, Argument(metavar="DATA", help="birthwt, urine, skulls, another scenario or a data file.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    store: StorePath = DEFAULT_STORE,
    **flags: Any,
) -> None:
    """Estimate odds ratios by maximum likelihood and by Bayes, and store them."""
    from breakeven.engine.cli.infer import infer

    infer(Store.at(store), target, data_keys(flags), as_json=as_json)


@app.command()
def status(
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False, store: StorePath = DEFAULT_STORE
) -> None:
    """Show the engine and its queue."""
    from breakeven.engine.cli.jobs import status

    status(Store.at(store), as_json=as_json)


@app.command()
def pause(runs: RunIds = None, store: StorePath = DEFAULT_STORE) -> None:
    """Stop runs for now. Finished fits are kept."""
    from breakeven.engine.cli.jobs import apply
    from breakeven.engine.running import actions

    apply(actions.pause, Store.at(store), runs or [])


@app.command()
def resume(runs: RunIds = None, store: StorePath = DEFAULT_STORE) -> None:
    """Continue paused or interrupted runs, in the background."""
    from breakeven.engine.cli.jobs import apply
    from breakeven.engine.running import actions

    apply(actions.resume, Store.at(store), runs or [])


@app.command()
def cancel(runs: RunIds = None, store: StorePath = DEFAULT_STORE) -> None:
    """Take runs off the queue. Finished fits are kept."""
    from breakeven.engine.cli.jobs import apply
    from breakeven.engine.running import actions

    apply(actions.cancel, Store.at(store), runs or [])


@app.command()
def move(
    run: Annotated[int, Argument(metavar="RUN", help="Its number in `engine status`.")],
    place: Annotated[int, Argument(metavar="[PLACE]", min=1, help="Its new place in the queue.")] = 1,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Reorder the queue. A run moved to place 1 takes over the workers."""
    from breakeven.engine.cli.jobs import status
    from breakeven.engine.running import actions

    actions.move(Store.at(store), run, place - 1)
    status(Store.at(store), as_json=False)


@app.command()
def delete(
    targets: Annotated[list[str], Argument(metavar="TARGET...", help="Scenarios or catalogs.")],
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Delete scenarios' results from the store, after asking."""
    from breakeven.engine.cli.upkeep import delete

    raise typer.Exit(delete(Store.at(store), targets, confirmed=yes))


@app.command()
def merge(
    other: Annotated[Path, Argument(metavar="OTHER", help="The store to copy from. It is not changed.")],
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Add another store's results to this one, without duplicates."""
    from breakeven.engine.cli.upkeep import merge

    merge(Store.at(store), Store.at(other))


publish_options.register(app)


@app.command(hidden=True)
def serve(store: StorePath = DEFAULT_STORE) -> None:
    """Serve the queue until it is empty. This is the detached engine."""
    from breakeven.engine.cli.jobs import serve

    serve(Store.at(store))


@app.command(hidden=True)
def publish(store: StorePath = DEFAULT_STORE) -> None:
    """Bring the store's file up to date with the fits that wait in the spool. The app has this done for it."""
    from breakeven.store import reading

    with reading.connect(Store.at(store)):
        pass


def main() -> None:
    """Run the command, and turn an error that we can explain into one line and an exit code."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would spin as numpy loads
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # batch jobs often have an ASCII locale
    try:
        app(prog_name="engine")
    except OpenQuestions as stop:
        from breakeven.engine.cli.questions import describe_questions

        print("engine:", "\n".join(describe_questions(stop, sys.argv[1:])), file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except (*BAD_INPUT, RunFailed, OSError) as error:
        print(f"engine: {message_of(error)}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT if isinstance(error, BAD_INPUT) else Exit.FAILED)
