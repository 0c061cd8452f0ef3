"""Writing a store afresh. DuckDB only marks rows as deleted, and leaves old values in blocks that it no longer uses."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from duckdb import DuckDBPyConnection

from breakeven.store import schema
from breakeven.store.contents import quoted
from breakeven.store.schema import literal

TableName = tuple[str, str]  # schema, table


def rewrite(file: Path) -> None:
    """Replace a file that nobody has open with one that holds only its live rows, and all that users added."""
    fresh = file.with_name("fresh.duckdb")
    with schema.attach(file, write=False, threads=1) as db:
        [(tags,)] = db.execute("SELECT tags FROM duckdb_databases() WHERE database_name = 'breakeven'").fetchall()
        version = re.findall(r"v[\d.]+", tags["storage_version"])[0]
        db.execute(f"ATTACH {literal(fresh)} AS breakeven_fresh (TYPE DUCKDB, STORAGE_VERSION {literal(version)})")
        # Copying the data in this statement too would fail on a user's foreign keys.
        db.execute("COPY FROM DATABASE breakeven TO breakeven_fresh (SCHEMA)")
        references = _references(db)
        others = {table: referenced - {table} for table, referenced in references.items()}
        for table in TopologicalSorter(others).static_order():
            _copy_rows(db, table, one_by_one=table in references[table])
        db.execute("CHECKPOINT breakeven_fresh")
    fresh.replace(file)


def _references(db: DuckDBPyConnection) -> dict[TableName, set[TableName]]:
    """For every table, those that its foreign keys refer to."""
    tables = db.execute("SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = 'breakeven'")
    references: dict[TableName, set[TableName]] = {table: set() for table in tables.fetchall()}
    foreign_keys = db.execute("""
        SELECT c.schema_name, c.table_name, t.table_name
        FROM duckdb_constraints() c JOIN duckdb_tables() t USING (database_name, schema_name)
        WHERE database_name = 'breakeven' AND lower(t.table_name) = lower(c.referenced_table)
    """).fetchall()
    for schema_name, table, referenced in foreign_keys:
        references[schema_name, table].add((schema_name, referenced))
    return references


def _copy_rows(db: DuckDBPyConnection, table: TableName, *, one_by_one: bool) -> None:
    """A row that refers to another of its own table needs that one to be there already, so these go `one_by_one`."""
    name = ".".join(map(quoted, table))
    # Only stored columns are listed here: none that is generated, and none at all for a table that never had rows.
    stored = db.execute(f"SELECT DISTINCT column_name FROM pragma_storage_info({literal('breakeven.' + name)})")
    columns = ", ".join(quoted(column) for (column,) in stored.fetchall())
    if not columns:
        return
    insert = f"INSERT INTO breakeven_fresh.{name} ({columns}) SELECT {columns} FROM breakeven.{name}"
    if one_by_one:
        for (row,) in db.execute(f"SELECT rowid FROM breakeven.{name} ORDER BY rowid").fetchall():
            db.execute(f"{insert} WHERE rowid = {row}")
    else:
        db.execute(insert)
