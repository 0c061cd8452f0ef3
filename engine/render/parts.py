"""What exhibits are made of: tables, charts and blocks of text, as data. Text in them is never markup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from breakeven.engine.printable import printable
from breakeven.engine.render.text import table_lines

FEWER_SEEDS = "†"  # marks a value that rests on fewer seeds than the others
Limits = tuple[float, float] | None


@dataclass(frozen=True)
class Table:
    """Rows under a title, with a note below them."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int]]
    note: str = ""
    right: Sequence[int] = ()  # columns of text that a terminal aligns as it does numbers

    def about(self, name: str) -> "Table":
        """Put a study's name before the title."""
        return replace(self, title=f"{name}: {self.title}")

    def without(self, column: str) -> "Table":
        """Leave out a column."""
        place = self.columns.index(column)
        rows = [[*row[:place], *row[place + 1 :]] for row in self.rows]
        return replace(self, columns=[*self.columns[:place], *self.columns[place + 1 :]], rows=rows)

    def lines(self) -> list[str]:
        """Lay out the columns and rows in plain text."""
        return table_lines(self.columns, self.rows, self.right)

    def cells(self) -> list[list[str]]:
        """Give the rows as a document prints them."""
        return [list(map(_printed, row)) for row in self.rows]


def _printed(cell: str | int) -> str:
    return f"{cell:,}" if isinstance(cell, int) else printable(cell)


class Code(NamedTuple):
    """Text whose lines and spaces are kept."""

    title: str
    text: str


class Series(NamedTuple):
    """A method's line. It breaks where a value is None."""

    name: str
    x: Sequence[float]
    y: Sequence[float | None]
    bars: Sequence[Limits] = ()
    flagged: Sequence[float] = ()  # the x of points that rest on fewer seeds


class Estimate(NamedTuple):
    """A line that belongs to no method, with an interval at each point and a band over all."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    bars: Sequence[Limits]
    band: Sequence[Limits]
    flagged: Sequence[float]


class Span(NamedTuple):
    """A vertical interval at x. An open one has no known end."""

    x: float
    start: float
    end: float
    is_open: bool = False


class Points(NamedTuple):
    """Scenarios that have the same leader, with their intervals."""

    name: str
    leader: str | None
    x: Sequence[float]
    y: Sequence[float]
    spans: Sequence[Span]


class Rule(NamedTuple):
    """A horizontal line. One with a name is in the legend."""

    y: float
    name: str = ""


class Diagonal(NamedTuple):
    """The line y = x, from the origin to `end`."""

    end: float


class Crossing(NamedTuple):
    """A size on the zero line, with its interval. A limit of None is open, and is drawn to the edge."""

    name: str
    x: float
    limits: tuple[float | None, float | None]
    edges: tuple[float, float]


class Strip(NamedTuple):
    """A shaded range of heights for the points that have no value. Its name is the tick at its middle."""

    name: str
    low: float
    middle: float
    high: float


Mark = Series | Estimate | Points | Rule | Diagonal | Crossing | Strip


class Axis(NamedTuple):
    """How one axis of a panel is labelled and scaled."""

    label: str = ""
    limits: Limits = None
    sizes: Sequence[int] = ()  # training sizes, for a log scale
    levels: Sequence[str] | None = None  # the names of the places 0, 1, 2 and so on
    is_whole: bool = False  # ticks stand at whole numbers


class Panel(NamedTuple):
    """One pair of axes, with what is drawn on them."""

    title: Sequence[str]  # lines
    marks: Sequence[Mark]
    x: Axis = Axis()
    y: Axis = Axis()


@dataclass(frozen=True)
class Chart:
    """Panels that share a caption and a legend."""

    panels: Sequence[Panel]
    caption: str
    x_label: str = ""  # along the bottom row of panels
    y_label: str = ""  # along the left column
    families: Mapping[str, str] = field(default_factory=dict)  # of all methods, so that each looks the same everywhere
    columns: int | None = None
    aspect: float = 0.8
    same_y: bool = False
    sides: tuple[str, str] | None = None  # what it means to be above zero, and below


def limits_of(lower: float | None, upper: float | None) -> Limits:
    """Pair two limits, unless one is missing."""
    return None if lower is None or upper is None else (lower, upper)


def around(middle: float | None, half_width: float | None) -> Limits:
    """Give the limits on either side of a value, unless either number is missing."""
    return None if middle is None or half_width is None else (middle - half_width, middle + half_width)
