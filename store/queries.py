"""The queries that the command line and the app share, with typed rows."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from duckdb import DuckDBPyConnection

from store.schema import literal

R = TypeVar("R")


class Point(NamedTuple):
    method: str
    family: str
    n: int
    mean: float | None
    se: float | None
    seeds: int
    fits: int
    failed: int


class Lead(NamedTuple):
    n: int
    best_regression: str
    regression: float
    best_ml: str
    ml: float
    leader: str


class Label(NamedTuple):
    scenario: str
    catalog: str
    measure: str
    pattern: str | None
    published_pattern: str | None
    complete: bool


class Progress(NamedTuple):
    scenario: str
    planned: int
    stored: int
    failed: int


class Failure(NamedTuple):
    method: str
    n: int
    cause: str
    fits: int


class Definition(NamedTuple):
    scenario: str
    revision: int
    fingerprint: int
    data_key: int
    spec: str


class Stored(NamedTuple):
    """The fits of one method at one seed and size."""

    replications: list[int]
    seconds: float


def _select(
    db: DuckDBPyConnection, row: Callable[..., R], view: str, order: str, equal: Mapping[str, object] = {}
) -> list[R]:
    # Literals, not parameters: binding a parameter makes DuckDB import pandas, which takes longer than the query.
    conditions = [f"{column} = {literal(value)}" for column, value in equal.items() if value is not None]
    columns = ", ".join(row._fields)  # type: ignore[attr-defined]
    sql = f"SELECT {columns} FROM {view} WHERE {' AND '.join(conditions) or 'true'} ORDER BY {order}"
    return [row(*values) for values in db.execute(sql).fetchall()]


def curves(db: DuckDBPyConnection, scenario: str, measure: str) -> list[Point]:
    return _select(db, Point, "curves", "family DESC, method, n", {"scenario": scenario, "measure": measure})


def leads(db: DuckDBPyConnection, scenario: str, measure: str) -> list[Lead]:
    return _select(db, Lead, "leads", "n", {"scenario": scenario, "measure": measure})


def labels(db: DuckDBPyConnection, scenario: str | None = None, measure: str | None = None) -> list[Label]:
    return _select(db, Label, "patterns", "scenario, measure", {"scenario": scenario, "measure": measure})


def progress(db: DuckDBPyConnection, scenario: str | None = None) -> dict[str, Progress]:
    return {row.scenario: row for row in _select(db, Progress, "progress", "scenario", {"scenario": scenario})}


def failures(db: DuckDBPyConnection, scenario: str) -> list[Failure]:
    return _select(db, Failure, "failures", "method, n, cause", {"scenario": scenario})


def definitions(db: DuckDBPyConnection) -> dict[str, Definition]:
    return {row.scenario: row for row in _select(db, Definition, "current_definitions", "scenario")}


def stored_fits(db: DuckDBPyConnection, data_keys: Iterable[int]) -> dict[tuple[int, ...], Stored]:
    """By data key, method key, seed and size."""
    rows = db.execute(f"""
        SELECT data_key, method_key, seed, n, list(replication), sum(seconds) FROM fits
        WHERE data_key IN ({", ".join(str(int(key)) for key in data_keys)})
        GROUP BY data_key, method_key, seed, n
    """).fetchall()
    return {row[:4]: Stored(*row[4:]) for row in rows}
