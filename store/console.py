"""Users' own SQL. It can read the store and nothing else, and it can change nothing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from breakeven.store.errors import StoreError

ROWS_PER_FETCH = 500  # a fetch holds the interpreter's lock, and so holds up the app
INTERRUPT_EVERY = 0.05  # seconds
# Kinds of statement that cannot reach a file by their nature. Those that change something can make temporary tables,
# macros and variables, and fail on the store, which is attached read-only. MULTI is a PIVOT.
ALLOWED = {
    *("SELECT", "EXPLAIN", "MULTI", "CALL", "PRAGMA", "PREPARE", "EXECUTE", "TRANSACTION", "SET", "VARIABLE_SET"),
    *("CREATE", "CREATE_FUNC", "INSERT", "UPDATE", "DELETE", "MERGE_INTO", "ALTER", "DROP"),
}
# One statement can hold another, as EXPLAIN ANALYZE does, so the connection also loses the means to open any file.
# Without external access alone, DuckDB would still open the store's own path and its temporary folder for writing.
NO_FILES = """
    SET temp_directory = '';
    SET python_enable_replacements = false;
    SET enable_external_access = false;
    SET disabled_filesystems = 'LocalFileSystem';
    SET lock_configuration = true;
"""
ONLY_READS = "Queries here only read the store. To do more, open the file in a DuckDB client."


@dataclass(frozen=True)
class QueryRows:
    """A query's rows can be read once, and only while its connection is open."""

    columns: list[str]
    rows: Iterator[tuple[Any, ...]]  # fetched as they are needed


def ask(db: DuckDBPyConnection, query: str) -> QueryRows:
    """Run a query on a connection from `reading.connect`, which cannot reach other files from then on."""
    db.execute(NO_FILES)
    try:
        statements = db.extract_statements(query)
        if not statements:
            raise StoreError('The query is empty. Try "SELECT * FROM patterns".')
        for statement in statements:
            if statement.type.name not in ALLOWED:
                raise StoreError(f"{ONLY_READS} {statement.type.name.replace('_', ' ')} is not allowed here.")
        db.execute(query)
    except duckdb.Error as error:
        raise _explain(error) from None
    return QueryRows([column[0] for column in db.description or ()], _fetch(db))


@contextmanager
def cancellable(db: DuckDBPyConnection, cancel: threading.Event) -> Iterator[None]:
    """Queries in this block fail once `cancel` is set, from any thread."""
    finished = threading.Event()

    def watch() -> None:
        # DuckDB forgets an interrupt that comes between two statements, so one is not enough.
        while not finished.wait(INTERRUPT_EVERY):
            if cancel.is_set():
                db.interrupt()

    watcher = threading.Thread(target=watch, name="cancel", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def _fetch(db: DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    try:
        while db.description and (rows := db.fetchmany(ROWS_PER_FETCH)):
            yield from rows
    except duckdb.Error as error:
        raise _explain(error) from None


def _explain(error: duckdb.Error) -> StoreError:
    message = " ".join(str(error).split("\n\nLINE")[0].split())
    if isinstance(error, duckdb.PermissionException) or "read-only" in message:
        message += f" {ONLY_READS}"
    return StoreError(message)
