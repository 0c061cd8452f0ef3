"""The flags that say how to read a data file. Each is also a key of a scenario file."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

F = TypeVar("F", bound=Callable[..., None])

_SINGLE = {
    "outcome": ("COLUMN", "Data file: the column to predict."),
    "positive": ("VALUE", "Data file: the outcome's value that is the event."),
    "group": ("COLUMN", "Data file: keep rows with the same value on one side of every split."),
    "grouping": ("auto|off", "Data file: whether to find copies and rows of one patient, and keep them together."),
    "sheet": ("NAME", "Data file: the worksheet or R object."),
    "decimal": (".|,", "Data file: the decimal mark."),
    "separator": ("CHARACTER", "Data file: what stands between cells."),
    "encoding": ("NAME", "Data file: its text encoding."),
    "name": ("NAME", "Data file: the name of its results. Default: FILE-OUTCOME."),
}
_LISTS = {
    "predictors": "use only these columns",
    "exclude": "leave these columns out",
    "keep": "use these columns although they would be left out",
    "numeric": "read these columns as numbers",
    "categorical": "read these columns as categories",
    "limits": "in these columns, read 3+ or <5 as its limit",
}


def with_data_flags(command: F) -> F:
    """Put the flags in the place of the command's `**` parameter."""
    flags: dict[str, Any] = {
        name: Annotated[str | None, typer.Option(f"--{name}", metavar=metavar, help=text)]
        for name, (metavar, text) in _SINGLE.items()
    }
    for name, text in _LISTS.items():
        flags[name] = Annotated[list[str] | None, typer.Option(f"--{name}", metavar="A,B", help=f"Data file: {text}.")]
    missing = typer.Option(
        "--missing", metavar="[COLUMN=]A,B", help="Data file: spellings of missing. May be repeated."
    )
    flags["missing"] = Annotated[list[str] | None, missing]
    *own, _ = inspect.signature(command).parameters.values()
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in flags.items()
    ]
    command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    command.__annotations__ |= flags
    return command


def data_keys(flags: dict[str, Any]) -> dict[str, Any]:
    """Turn the flags that were given into keys. A column whose name has a comma is written in double quotes."""
    import csv

    def items(lists: list[str]) -> list[str]:
        return [item.strip() for row in csv.reader(lists) for item in row if item.strip()]

    return {name: items(value) if name in _LISTS else value for name, value in flags.items() if value is not None}
