"""Rows as a table, CSV or JSON. Values are always plain text: never markup, and never a formula."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, count
from typing import Any, TextIO

from rich.cells import cell_len

from breakeven.engine.printable import printable

Rows = Iterable[Sequence[Any]]
_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d*\.?\d+([eE][+-]?\d+)?")


def cell_text(value: Any) -> str:
    """Write a value from the store as a table shows it."""
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.6g}" if isinstance(value, float) and abs(value) < 1e5 else printable(str(value))


def is_number(value: Any) -> bool:
    """Say whether a value is a number. True and False are not."""
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def table_lines(columns: Sequence[str], rows: Rows, right: Sequence[int] = ()) -> list[str]:
    """Columns of numbers, and those listed in `right`, are aligned on the right."""
    values = list(rows)
    cells = [[printable(name) for name in columns], *([cell_text(value) for value in row] for row in values)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    flush_right = [j in right or any(is_number(row[j]) for row in values) for j in range(len(columns))]
    cells.insert(1, ["─" * width for width in widths])

    def pad(text: str, j: int) -> str:
        space = " " * (widths[j] - cell_len(text))
        return space + text if flush_right[j] else text + space

    return ["  ".join(pad(text, j) for j, text in enumerate(row)).rstrip() for row in cells]


def spreadsheet_safe(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def write_csv(file: TextIO, columns: Sequence[str], rows: Rows) -> None:
    """Write rows as CSV in which a spreadsheet finds no formula."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(spreadsheet_safe, columns))
    writer.writerows(map(spreadsheet_safe, row) for row in rows)


def write_json(file: TextIO, columns: Sequence[str], rows: Rows) -> None:
    """Write a list of objects. A repeated column name gets a number, so that no value is lost."""
    names: list[str] = []
    for name in columns:
        options = chain([name], (f"{name}_{k}" for k in count(1)))
        names.append(next(option for option in options if option not in names))
    file.write("[")
    for position, row in enumerate(rows):
        file.write(",\n" if position else "\n")
        file.write(json.dumps(_plain(dict(zip(names, row, strict=True))), default=str))
    file.write("\n]\n")


def _plain(value: Any) -> Any:
    """JSON has no NaN, infinity or decimal."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value
