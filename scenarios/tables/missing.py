"""Read what --missing says: lists of values, each for one column or for all."""

import csv
from collections.abc import Callable, Iterator
from typing import NamedTuple

from breakeven.scenarios.tables.sheet import Sheet, fold, tidy


class MissingValue(NamedTuple):
    """This is one spelling that the user has declared to mean missing."""

    column: str | None  # None stands for every column
    spelling: str

    def __str__(self) -> str:
        return self.spelling if self.column is None else f"{self.column}={self.spelling}"


def missing_values(flag: str, sheet: Sheet, is_one_value: Callable[[MissingValue], bool]) -> Iterator[MissingValue]:
    """Yield the values in `999,-99` or `age=999,-99,bmi=0`. A column's name holds until the next one.

    A comma is part of a value if the value is in double quotes, or if `is_one_value` says so.
    """
    column = None
    rest = tidy(flag)
    while rest:
        column, rest = _after_column(rest, sheet, column)
        spelling, rest = _first_value(rest, column, is_one_value)
        if spelling:
            yield MissingValue(column, spelling)


def _after_column(text: str, sheet: Sheet, column: str | None) -> tuple[str | None, str]:
    """The column that the text starts by naming, or else the current one, and the text that follows."""
    name, equals, rest = text.partition("=")
    if not equals:
        return column, text
    if len(name) > 2 and name[0] == name[-1] == '"' and '"' not in name[1:-1]:
        return sheet.find(name[1:-1], "missing").name, rest.strip()
    is_column = any(fold(cells.name) == fold(name) for cells in sheet.columns)
    is_meant_as_column = any(map(str.isalpha, name)) and "," not in name and not name.startswith('"')
    if is_column or is_meant_as_column:
        return sheet.find(name, "missing").name, rest.strip()
    return column, text


def _first_value(text: str, column: str | None, is_one_value: Callable[[MissingValue], bool]) -> tuple[str, str]:
    """The longest start of the text that is one value, and the text that follows."""
    pieces = text.split(",")
    if text.startswith('"'):
        value = next(csv.reader([text]))[0]
        taken = value.count(",") + 1
    else:
        longer = range(len(pieces), 1, -1)
        taken = next((count for count in longer if is_one_value(MissingValue(column, ",".join(pieces[:count])))), 1)
        value = ",".join(pieces[:taken])
    return value.strip(), ",".join(pieces[taken:]).strip()
