"""Whole views and tables, as they are, for files and data frames."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from breakeven.store.contents import quoted
from breakeven.store.errors import StoreError
from breakeven.store.queries import Names, among
from breakeven.store.schema import literal

ROWS_PER_FETCH = 10_000


def relations(db: DuckDBPyConnection) -> dict[str, list[str]]:
    """Give the columns of every view and table, those that a user added included."""
    query = """
        SELECT table_name, list(column_name ORDER BY column_index) FROM duckdb_columns()
        WHERE database_name = current_database() AND schema_name = 'main' AND NOT internal GROUP BY ALL ORDER BY ALL
    """
    return dict(db.execute(query).fetchall())


def selection(view: str, filters: dict[str, Names]) -> str:
    """Write a query for the rows that have one of the given values in each given column, always in one order."""
    where = " AND ".join(among(quoted(column), names) for column, names in filters.items()) or "true"
    return f"SELECT * FROM {quoted(view)} WHERE {where} ORDER BY ALL"


def stream(db: DuckDBPyConnection, query: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """Give the columns, and the rows as they are needed."""
    _execute(db, query)
    batches = iter(lambda: db.fetchmany(ROWS_PER_FETCH), [])
    return [column[0] for column in db.description], (row for batch in batches for row in batch)


def write_parquet(db: DuckDBPyConnection, query: str, path: Path) -> None:
    """Write a query's rows to a Parquet file."""
    _execute(db, f"COPY ({query}) TO {literal(path)} (FORMAT parquet, USE_TMP_FILE false)")


def _execute(db: DuckDBPyConnection, query: str) -> None:
    try:
        db.execute(query)
    except duckdb.Error as error:
        raise StoreError(f"Cannot export: {str(error).splitlines()[0]} Mend that and try again.") from None
