"""Queries for reports and exports: whole views, views for many scenarios at once, and what was really run."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import duckdb
from duckdb import DuckDBPyConnection

from breakeven.store.answers import BreakEven, Difference, Driver, Firmness
from breakeven.store.errors import StoreError
from breakeven.store.old_queries import Ceiling, Label, Point
from breakeven.store.schema import expand, literal

R = TypeVar("R")
Names = Collection[str]
ROWS_PER_FETCH = 10_000


class Block(NamedTuple):
    """Fits that are stored for every combination of these."""

    methods: tuple[str, ...]
    sizes: tuple[int, ...]
    seeds: tuple[int, ...]
    replications: int
    whole: bool  # false if some replication below the last is missing


class Tally(NamedTuple):
    fits: int
    failed: int
    fewest_test_rows: int | None
    most_test_rows: int | None


class Count(NamedTuple):
    method: str
    family: str
    n: int
    fits: int
    failed: int


class Cause(NamedTuple):
    method: str
    n: int
    status: str
    cause: str | None
    fits: int


class Note(NamedTuple):
    method: str
    notes: str
    fits: int


class Redraws(NamedTuple):
    n: int
    samples: int
    redraws: int


class Method(NamedTuple):
    method: str
    learner: str
    family: str
    settings: str


class Truth(NamedTuple):
    prevalence: float | None
    unexpressed: float | None


class Cell(NamedTuple):
    measure_a: str
    measure_b: str
    pattern_a: str
    pattern_b: str
    scenarios: int
    provisional: int


class Run(NamedTuple):
    started_at: str
    command: str
    versions: str
    machine: str
    fits: int


def _among(column: str, names: Names) -> str:
    return f"{column} IN ({', '.join(map(literal, names))})" if names else "false"


def _by_scenario(
    db: DuckDBPyConnection, row: Callable[..., R], source: str, names: Names, order: str, measure: str | None = None
) -> dict[str, list[R]]:
    """One query for them all: a view costs little more for a catalog than for one scenario."""
    columns = ", ".join(row._fields)  # type: ignore[attr-defined]
    where = _among("scenario", names) + (f" AND measure = {literal(measure)}" if measure else "")
    found: dict[str, list[R]] = {name: [] for name in names}
    query = f"SELECT scenario AS own, {columns} FROM {source} WHERE {where} ORDER BY {order}"
    for name, *values in db.execute(query).fetchall():
        found[name].append(row(*values))
    return found


def _single(found: dict[str, list[R]]) -> dict[str, R]:
    return {name: rows[0] for name, rows in found.items() if rows}


def curves(db: DuckDBPyConnection, names: Names, measure: str) -> dict[str, list[Point]]:
    return _by_scenario(db, Point, "curves", names, "family DESC, method, n", measure)


def ceilings(db: DuckDBPyConnection, names: Names, measure: str) -> dict[str, Ceiling]:
    return _single(_by_scenario(db, Ceiling, "ceilings", names, "own", measure))


def differences(db: DuckDBPyConnection, names: Names, measure: str) -> dict[str, list[Difference]]:
    return _by_scenario(db, Difference, "differences", names, "n", measure)


def break_evens(db: DuckDBPyConnection, names: Names, measure: str) -> dict[str, BreakEven]:
    return _single(_by_scenario(db, BreakEven, "break_even", names, "own", measure))


def drivers(db: DuckDBPyConnection, names: Names, measure: str) -> dict[str, Driver]:
    return _single(_by_scenario(db, Driver, "drivers", names, "own", measure))


def firmness(db: DuckDBPyConnection, names: Names, measure: str) -> dict[str, Firmness]:
    return _single(_by_scenario(db, Firmness, "pattern_firmness", names, "own", measure))


def labels(db: DuckDBPyConnection, names: Names) -> dict[str, list[Label]]:
    return _by_scenario(db, Label, "patterns JOIN measures USING (measure)", names, "position")


def truths(db: DuckDBPyConnection, names: Names) -> dict[str, Truth]:
    return _single(_by_scenario(db, Truth, "scenarios", names, "own"))


def causes(db: DuckDBPyConnection, names: Names) -> dict[str, list[Cause]]:
    return _by_scenario(db, Cause, "failures", names, "method, n, status, cause")


def methods_run(db: DuckDBPyConnection, names: Names) -> dict[str, list[Method]]:
    source = "scenario_methods SEMI JOIN replications USING (scenario, method)"
    return _by_scenario(db, Method, source, names, "family DESC, method")


def tallies(db: DuckDBPyConnection, names: Names) -> dict[str, Tally]:
    """Count the fits of each scenario that has any."""
    source = f"""(
        SELECT
            scenario, count(*) AS fits, count(CASE WHEN status <> 'ok' THEN 1 END) AS failed,
            min(test_rows) FILTER (family <> 'baseline') AS fewest_test_rows,
            max(test_rows) FILTER (family <> 'baseline') AS most_test_rows
        FROM {expand("{study_fits}")} WHERE {_among("scenario", names)} GROUP BY ALL
    )"""
    return _single(_by_scenario(db, Tally, source, names, "own"))


def blocks(db: DuckDBPyConnection, names: Names) -> dict[str, tuple[Block, ...]]:
    """Each scenario's stored fits as full grids that do not overlap, the largest first."""
    source = f"""(
        WITH by_seed AS (
            SELECT scenario, method, n, seed, max(replication) AS replications, count(*) = max(replication) AS whole
            FROM replications WHERE {_among("scenario", names)} GROUP BY scenario, method, n, seed
        ), by_size AS (
            SELECT scenario, method, n, replications, whole, list_sort(list(seed)) AS seeds FROM by_seed GROUP BY ALL
        ), by_method AS (
            SELECT scenario, method, seeds, replications, whole, list_sort(list(n)) AS sizes FROM by_size GROUP BY ALL
        )
        SELECT scenario, sizes, seeds, replications, whole, list_sort(list(method)) AS methods
        FROM by_method GROUP BY ALL
    )"""
    order = "len(methods) * len(sizes) * len(seeds) * replications DESC, methods, sizes, seeds"
    return {
        name: tuple(Block(tuple(b.methods), tuple(b.sizes), tuple(b.seeds), b.replications, b.whole) for b in rows)
        for name, rows in _by_scenario(db, Block, source, names, order).items()
    }


def counts(db: DuckDBPyConnection, names: Names) -> list[Count]:
    """A fit that scenarios share counts in each, here and in `notes`."""
    rows = db.execute(f"""
        SELECT method, min(family) AS kind, n, count(*), count(CASE WHEN status <> 'ok' THEN 1 END)
        FROM replications WHERE {_among("scenario", names)} GROUP BY method, n ORDER BY kind DESC, method, n
    """).fetchall()
    return [Count(*row) for row in rows]


def notes(db: DuckDBPyConnection, names: Names) -> list[Note]:
    rows = db.execute(f"""
        SELECT method, notes, count(*) FROM replications
        WHERE {_among("scenario", names)} AND status = 'ok' AND notes <> '' GROUP BY ALL ORDER BY ALL
    """).fetchall()
    return [Note(*row) for row in rows]


def _own_fits(names: Names) -> str:
    """Give the fits of these studies, each once however many of them share it."""
    return f"""
        (SELECT DISTINCT data_key, method_key, seed, n, replication, run, redraws
        FROM {expand("{study_fits}")} WHERE {_among("scenario", names)})
    """


def redraws(db: DuckDBPyConnection, names: Names) -> list[Redraws]:
    """Each training sample counts once, however many methods and scenarios share it."""
    rows = db.execute(f"""
        SELECT n, count(*), sum(redraws)
        FROM (SELECT n, max(redraws) AS redraws FROM {_own_fits(names)} GROUP BY data_key, seed, n, replication)
        GROUP BY n ORDER BY n
    """).fetchall()
    return [Redraws(*row) for row in rows]


def runs(db: DuckDBPyConnection, names: Names, inferences: Names = ()) -> list[Run]:
    """The runs that made these scenarios' fits or these inferences."""
    rows = db.execute(f"""
        SELECT strftime(started_at, '%Y-%m-%d %H:%M'), command, versions, machine, fits
        FROM runs JOIN (
            SELECT run, count(*) AS fits FROM {_own_fits(names)} GROUP BY run
            UNION SELECT run, 0 FROM inference WHERE {_among("name", inferences)}
        ) USING (run)
        ORDER BY started_at, run
    """).fetchall()
    return [Run(*row) for row in rows]


def confusion(db: DuckDBPyConnection, catalog: str) -> list[Cell]:
    query = f"SELECT {', '.join(Cell._fields)} FROM pattern_confusion WHERE catalog = {literal(catalog)} ORDER BY ALL"
    return [Cell(*row) for row in db.execute(query).fetchall()]


def typical(db: DuckDBPyConnection, catalog: str, measure: str) -> list[str]:
    """The median scenario of each pattern."""
    where = f"catalog = {literal(catalog)} AND measure = {literal(measure)}"
    rows = db.execute(f"SELECT scenario FROM typical_scenarios WHERE {where} ORDER BY pattern").fetchall()
    return [name for (name,) in rows]


def catalogs(db: DuckDBPyConnection) -> dict[str, set[str]]:
    """Each catalog's scenarios that have fits."""
    rows = db.execute("""
        SELECT catalog, list(scenario) FROM current_definitions
        SEMI JOIN (SELECT DISTINCT scenario FROM replications) USING (scenario) GROUP BY catalog
    """).fetchall()
    return {catalog: set(names) for catalog, names in rows}


def having_rows(db: DuckDBPyConnection, view: str, names: Names) -> set[str]:
    query = f"SELECT DISTINCT scenario FROM {_quoted(view)} WHERE {_among('scenario', names)}"
    return {name for (name,) in db.execute(query).fetchall()}


def relations(db: DuckDBPyConnection) -> dict[str, list[str]]:
    """The columns of every view and table, those that a user added included."""
    query = """
        SELECT table_name, list(column_name ORDER BY column_index) FROM duckdb_columns()
        WHERE database_name = current_database() AND schema_name = 'main' AND NOT internal GROUP BY ALL ORDER BY ALL
    """
    return dict(db.execute(query).fetchall())


def selection(view: str, among: dict[str, Names]) -> str:
    """A query for the view's rows that have one of the given values in each given column, always in the same order."""
    where = " AND ".join(_among(_quoted(column), names) for column, names in among.items()) or "true"
    return f"SELECT * FROM {_quoted(view)} WHERE {where} ORDER BY ALL"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def stream(db: DuckDBPyConnection, query: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The columns, and the rows as they are needed."""
    _execute(db, query)
    batches = iter(lambda: db.fetchmany(ROWS_PER_FETCH), [])
    return [column[0] for column in db.description], (row for batch in batches for row in batch)


def write_parquet(db: DuckDBPyConnection, query: str, path: Path) -> None:
    _execute(db, f"COPY ({query}) TO {literal(path)} (FORMAT parquet, USE_TMP_FILE false)")


def _execute(db: DuckDBPyConnection, query: str) -> None:
    try:
        db.execute(query)
    except duckdb.Error as error:
        raise StoreError(f"Cannot export: {str(error).splitlines()[0]} Mend that and try again.") from None
