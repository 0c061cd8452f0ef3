"""Running a user's query for the SQL screen: to a grid, to a chart or to a file."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from breakeven.engine.render import chart
from breakeven.engine.render.text import cell_text, is_number, write_csv
from breakeven.store import console, reading
from breakeven.store.errors import StoreError, diagnosis, explained
from breakeven.store.layout import Store

MOST_ROWS = 50_000
MOST_CELLS = 500_000
MOST_POINTS = 2_000
MOST_SERIES = 16


@dataclass(frozen=True)
class Result:
    """A finished query keeps its first rows. `is_cut` says whether it had more."""

    query: str
    columns: list[str]
    rows: list[tuple[Any, ...]]
    is_cut: bool
    seconds: float

    @property
    def numeric(self) -> list[int]:
        """List the places of the columns that have a number in their first rows."""
        return [j for j in range(len(self.columns)) if any(is_number(row[j]) for row in self.rows[:500])]


@dataclass(frozen=True)
class Axes:
    """A chart's axes and series are columns of the result, given by their places."""

    x: int
    y: int
    series: int | None


@contextmanager
def _answer(store: Store, query: str, cancel: threading.Event) -> Iterator[console.QueryRows]:
    with reading.connect_published(store) as db, console.cancellable(db, cancel):
        answer = console.ask(db, query)
        yield console.QueryRows(answer.columns, _until(cancel, answer.rows))


def _until(cancel: threading.Event, rows: Iterator[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    for row in rows:
        if cancel.is_set():
            raise StoreError("Cancelled.")
        yield row


def run_query(store: Store, query: str, cancel: threading.Event) -> Result:
    """Run a query and keep its first rows only, so that no memory or lock on the store is held for the rest."""
    started = time.monotonic()
    with _answer(store, query, cancel) as answer:
        rows = list(islice(answer.rows, min(MOST_ROWS, MOST_CELLS // max(len(answer.columns), 1))))
        is_cut = next(answer.rows, None) is not None
        return Result(query, answer.columns, rows, is_cut, seconds=time.monotonic() - started)


def export(store: Store, query: str, path: Path, cancel: threading.Event) -> None:
    """Write every row to a new file. An export that does not finish leaves none."""
    try:
        file = path.open("x", newline="", encoding="utf-8")
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {diagnosis(error)}") from None
    is_whole = False
    try:
        with explained(f"Cannot write {path}"), file, _answer(store, query, cancel) as answer:
            write_csv(file, answer.columns, answer.rows)
        is_whole = True
    finally:
        if not is_whole:
            path.unlink(missing_ok=True)


def guess_axes(result: Result) -> Axes | None:
    """Chart the first two columns of numbers, with `n` across.

    The first column of text that has a few different values splits the rows into lines.
    """
    numeric = result.numeric
    if len(numeric) < 2:
        return None
    sizes = [j for j in numeric if result.columns[j] == "n"]
    x, y, *_ = sizes + [j for j in numeric if j not in sizes]
    texts = [j for j in range(len(result.columns)) if j not in numeric]
    for j in texts:
        values = {cell_text(row[j]) for row in result.rows[:2000]}
        if 1 < len(values) <= MOST_SERIES:
            return Axes(x, y, series=j)
    return Axes(x, y, series=None)


def lines_of(result: Result, axes: Axes) -> tuple[list[chart.Line], int]:
    """Return the lines of a chart, and how many rows they leave out.

    A series with two values at one x is drawn as points.
    """
    groups: dict[str, list[tuple[float, float]]] = {}
    for row in result.rows:
        x, y = row[axes.x], row[axes.y]
        if all(is_number(value) and chart.is_drawable(float(value)) for value in (x, y)):
            name = result.columns[axes.y] if axes.series is None else row[axes.series]
            groups.setdefault(cell_text(name)[:24], []).append((float(x), float(y)))
    names = list(groups)[:MOST_SERIES]
    lines = []
    for name, style in chart.series_styles(names).items():
        xs, ys = zip(*_thinned(sorted(groups[name]), MOST_POINTS // len(names)), strict=True)
        is_function = len({x for x, _ in groups[name]}) == len(groups[name])
        lines.append(chart.Line(name, style, xs, ys, joined=is_function))
    return lines, len(result.rows) - sum(len(line.x) for line in lines)


def _thinned(points: Sequence[tuple[float, float]], most: int) -> Sequence[tuple[float, float]]:
    step = math.ceil(len(points) / most)
    return points[::step]
