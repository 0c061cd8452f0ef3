"""The queries that the command line and the app share, with typed rows."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from duckdb import DuckDBPyConnection

from breakeven.store.schema import expand, literal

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
    # The rest are for calibration measures alone.
    median: float | None = None
    lower_quartile: float | None = None
    upper_quartile: float | None = None
    distance: float | None = None
    in_range: int | None = None

    @property
    def is_calibration(self) -> bool:
        return self.in_range is not None

    @property
    def height(self) -> float | None:
        """Where the curve is drawn. A few wild slopes would carry a mean away, so calibration takes the median."""
        return self.median if self.is_calibration else self.mean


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
    asked: int = 0
    made: int = 0


class Failure(NamedTuple):
    method: str
    n: int
    cause: str
    fits: int


class Ceiling(NamedTuple):
    mean: float
    se: float | None


class RocPoint(NamedTuple):
    method: str
    family: str
    false_positive_rate: float
    sensitivity: float


class CalibrationPoint(NamedTuple):
    method: str
    family: str
    predicted: float
    observed: float


class Spread(NamedTuple):
    method: str
    measure: str
    median: float | None
    lowest: float | None
    highest: float | None


class Definition(NamedTuple):
    scenario: str
    revision: int
    fingerprint: int
    data_key: int
    methods: list[dict[str, Any]]
    spec: str


class Stored(NamedTuple):
    """The fits of one method at one seed and size."""

    replications: Collection[int]
    seconds: float


def _conditions(equal: Mapping[str, object]) -> str:
    # Literals, not parameters: binding a parameter makes DuckDB import pandas, which takes longer than the query.
    return (
        " AND ".join(f"{column} = {literal(value)}" for column, value in equal.items() if value is not None) or "true"
    )


def _select(
    db: DuckDBPyConnection, row: Callable[..., R], view: str, order: str, equal: Mapping[str, object] = {}
) -> list[R]:
    columns = ", ".join(row._fields)  # type: ignore[attr-defined]
    sql = f"SELECT {columns} FROM {view} WHERE {_conditions(equal)} ORDER BY {order}"
    return [row(*values) for values in db.execute(sql).fetchall()]


def curves(db: DuckDBPyConnection, scenario: str, measure: str) -> list[Point]:
    return _select(db, Point, "curves", "family DESC, method, n", {"scenario": scenario, "measure": measure})


def ceiling(db: DuckDBPyConnection, scenario: str, measure: str) -> Ceiling | None:
    return next(iter(_select(db, Ceiling, "ceilings", "mean", {"scenario": scenario, "measure": measure})), None)


def risk_curves(db: DuckDBPyConnection, scenario: str, n: int) -> tuple[list[RocPoint], list[CalibrationPoint]]:
    point = {"scenario": scenario, "n": n}
    return (
        _select(db, RocPoint, "roc_curves", "family DESC, method, false_positive_rate", point),
        _select(db, CalibrationPoint, "calibration_curves", "family DESC, method, tenth", point),
    )


def split_summary(db: DuckDBPyConnection, scenario: str, n: int) -> list[Spread]:
    return _select(db, Spread, "split_summary", "method", {"scenario": scenario, "n": n})


def leads(db: DuckDBPyConnection, scenario: str, measure: str) -> list[Lead]:
    return _select(db, Lead, "leads", "n", {"scenario": scenario, "measure": measure})


def labels(db: DuckDBPyConnection, scenario: str | None = None, measure: str | None = None) -> list[Label]:
    return _select(db, Label, "patterns", "scenario, measure", {"scenario": scenario, "measure": measure})


def progress(db: DuckDBPyConnection, scenario: str | None = None) -> dict[str, Progress]:
    return {row.scenario: row for row in _select(db, Progress, "progress", "scenario", {"scenario": scenario})}


def failures(db: DuckDBPyConnection, scenario: str) -> list[Failure]:
    return _select(db, Failure, "failures", "method, n, cause", {"scenario": scenario})


def first_fit(
    db: DuckDBPyConnection, scenario: str, method: str, cell: Mapping[str, int | None], *, failed: bool
) -> dict[str, Any] | None:
    """The first stored fit with those of `seed`, `n` and `replication` that are given, as a row of `fits`."""
    conditions = _conditions({"scenario": scenario, "method": method, **cell}) + " AND status <> 'ok'" * failed
    row = db.execute(f"""
        SELECT * FROM {expand("{study_fits}")}
        WHERE {conditions} ORDER BY n, seed, replication LIMIT 1
    """).fetchone()
    return None if row is None else dict(zip((column[0] for column in db.description), row, strict=True))


def definitions(db: DuckDBPyConnection) -> dict[str, Definition]:
    return {row.scenario: row for row in _select(db, Definition, "current_definitions", "scenario")}


def stored_fits(
    db: DuckDBPyConnection, data_keys: Iterable[int], *, with_failed: bool
) -> dict[tuple[int, ...], Stored]:
    """By data key, method key, seed and size. Only a group with holes has its replications listed."""
    key = "data_key, method_key, seed, n"
    rows = db.execute(f"""
        WITH kept AS NOT MATERIALIZED (
            SELECT {key}, replication, seconds FROM fits
            WHERE data_key IN ({", ".join(str(int(each)) for each in data_keys)}) AND ({with_failed} OR status = 'ok')
        ),
        groups AS MATERIALIZED (
            SELECT {key}, count(*) AS fits, max(replication) AS last, sum(seconds) AS seconds FROM kept GROUP BY ALL
        )
        SELECT {key}, fits, listed, seconds FROM groups LEFT JOIN (
            SELECT {key}, list(replication) AS listed
            FROM kept SEMI JOIN (SELECT * FROM groups WHERE fits < last) USING ({key}) GROUP BY ALL
        ) USING ({key})
    """).fetchall()
    return {row[:4]: Stored(frozenset(row[5]) if row[5] else range(1, row[4] + 1), row[6]) for row in rows}
