"""Reading less than a store shows: only some of the studies' methods, or the studies as an earlier run left them.

Every view builds on the table `definitions`. So the connection gets a reduced copy of that table in memory, and the
same views on top of it. The store's file is not changed.
"""

from collections.abc import Collection

from duckdb import DuckDBPyConnection

from breakeven.store import schema
from breakeven.store.schema import literal
from breakeven.store.writing import sweeps


def keep_methods(db: DuckDBPyConnection, scenarios: Collection[str], methods: Collection[str]) -> None:
    """Make this connection show these studies as if no other method had been asked for."""
    kept = f"list_filter(asked, lambda grid: grid.method IN ({_listed(methods)}))"
    asked = f"if(scenario IN ({_listed(scenarios)}), {kept}, asked)"
    _replace_definitions(db, f"SELECT * REPLACE ({asked} AS asked) FROM definitions")


def keep_up_to(db: DuckDBPyConnection, scenarios: Collection[str], revision: int) -> None:
    """Make this connection show these scenarios as they were before any later run was queued."""
    is_later = f"scenario IN ({_listed(scenarios)}) AND revision > {int(revision)}"
    if db.execute(f"SELECT 1 FROM definitions WHERE {is_later} LIMIT 1").fetchall():
        _replace_definitions(db, f"SELECT * FROM definitions WHERE NOT ({is_later})")


def _listed(names: Collection[str]) -> str:
    return ", ".join(map(literal, names))


def _replace_definitions(db: DuckDBPyConnection, query: str) -> None:
    from breakeven.store.comparing.refreshing import refresh  # it brings SciPy, which most readers have no use for

    copied = {"definitions": query, "comparisons": "FROM comparisons", "compared": "FROM compared"}
    for table, source in copied.items():
        db.execute(f"CREATE OR REPLACE TABLE memory.{table} AS {source}")
    db.execute("USE memory")
    for table in schema.tables().keys() - copied.keys():
        db.execute(f"CREATE OR REPLACE VIEW {table} AS FROM breakeven.{table}")
    schema.create_views(db)
    sweeps.update_view(db)
    refresh(db)
