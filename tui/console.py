"""Running a user's query for the SQL screen: to a grid, to a chart or to a file."""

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
    query: str
    columns: list[str]
    rows: list[tuple[Any, ...]]
    is_cut: bool
    seconds: float

    @property
    def numeric(self) -> list[int]:
        return [j for j in range(len(self.columns)) if any(is_number(row[j]) for row in self.rows[:500])]


@dataclass(frozen=True)
class Axes:
    """Columns, by their place."""

    x: int
    y: int
    series: int | None


@contextmanager
def _answer(store: Store, query: str, cancel: threading.Event) -> Iterator[console.Answer]:
    with reading.connect_published(store) as db, console.cancellable(db, cancel):
        answer = console.ask(db, query)
        yield console.Answer(answer.columns, _until(cancel, answer.rows))


def _until(cancel: threading.Event, rows: Iterator[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    for row in rows:
        if cancel.is_set():
            raise StoreError("Cancelled.")
        yield row


def run_query(store: Store, query: str, cancel: threading.Event) -> Result:
    """Keeps the first rows only, so that neither memory nor a lock on the store is held for the rest."""
    started = time.monotonic()
    with _answer(store, query, cancel) as answer:
        rows = list(islice(answer.rows, min(MOST_ROWS, MOST_CELLS // max(len(answer.columns), 1))))
        return Result(query, answer.columns, rows, next(answer.rows, None) is not None, time.monotonic() - started)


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
    """The first two columns of numbers, with `n` across, and a line for each value of the first text that varies."""
    numeric = sorted(result.numeric, key=lambda j: result.columns[j] != "n")
    if len(numeric) < 2:
        return None
    texts = (j for j in range(len(result.columns)) if j not in numeric)
    series = next((j for j in texts if 1 < len({cell_text(row[j]) for row in result.rows[:2000]}) <= MOST_SERIES), None)
    return Axes(numeric[0], numeric[1], series)


def lines_of(result: Result, axes: Axes) -> tuple[list[chart.Line], int]:
    """The lines, and how many rows they leave out. A series with two values at one x is drawn as points."""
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
    return points[:: -(-len(points) // most)]
