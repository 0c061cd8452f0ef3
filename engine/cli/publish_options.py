"""The options of `engine report` and `engine export`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from breakeven.store.layout import Store

StorePath = Annotated[
    Path,
    Option("--store", envvar="BREAKEVEN_STORE", metavar="FILE", readable=False, help="The DuckDB file of results."),
]
Force = Annotated[bool, Option("--force", help="Replace the file if it exists.")]
Methods = Annotated[str | None, Option(metavar="A,B", help="Only these of the study's methods.")]
Margin = Annotated[
    float | None,
    Option(metavar="GAIN", help="The smallest gain that would justify machine learning, for this output alone."),
]
DEFAULT_STORE = Path("results.duckdb")


def register(app: typer.Typer) -> None:
    """Add `report` and `export` to the commands."""
    app.command()(report)
    app.command()(export)


def report(
    targets: Annotated[
        list[str], Argument(metavar="TARGET...", help="A scenario, a sweep, a catalog or a .toml file.")
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", readable=False, help="Default: TARGET.html.")
    ] = None,
    measure: Annotated[
        str | None, Option(metavar="NAME", help="auc, accuracy, brier... Default: the scenarios' headline.")
    ] = None,
    margin: Margin = None,
    methods: Methods = None,
    force: Force = False,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Write one self-contained HTML file with the answer, figures, tables and methods."""
    from breakeven.engine.cli.publish import report

    report(Store.at(store), targets, output, measure, methods, margin=margin, force=force)


def export(
    words: Annotated[
        list[str] | None,
        Argument(metavar="NAME [TARGET]...", help="A view, table or figure, and the scenarios or catalogs it is for."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            readable=False,
            help="A figure as .pdf, .svg or .png; a table as .md or .tex; a view as .csv or .parquet.",
        ),
    ] = None,
    measure: Annotated[
        str | None, Option(metavar="NAME", help="Default: the scenarios' headline; for a view, every measure.")
    ] = None,
    margin: Margin = None,
    width: Annotated[
        float | None, Option(metavar="MM", help="A figure's width. Default: 85 for one panel, 170 for several.")
    ] = None,
    list_only: Annotated[bool, Option("--list", help="Only list what the targets have; give no NAME.")] = False,
    methods: Methods = None,
    force: Force = False,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Write a figure, a table or a view to a file. The file's suffix is the format."""
    from breakeven.engine.cli.publish import export, list_exports

    if list_only:
        list_exports(Store.at(store), words or [])
    else:
        export(Store.at(store), words or [], output, measure, methods, width, margin=margin, force=force)
