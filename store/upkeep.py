"""Deleting results, and merging another store's. Both are edits of the publisher's copy: all or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from store import spool
from store.schema import keys, literal


@dataclass(frozen=True)
class Merged:
    added: int
    already_here: int
    hidden: list[str]  # scenarios that the two stores define differently


def _only_of(names: Sequence[str]) -> str:
    """The data and method keys that these scenarios have ever had, and no other scenario has."""
    return f"""(
        SELECT data_key, m.method_key FROM (SELECT scenario, data_key, unnest(methods) AS m FROM definitions)
        GROUP BY ALL HAVING bool_and(scenario IN ({", ".join(map(literal, names))}))
    )"""


def fits_only_of(db: DuckDBPyConnection, names: Sequence[str]) -> int:
    return db.execute(f"SELECT count(*) FROM fits JOIN {_only_of(names)} USING (data_key, method_key)").fetchall()[0][0]


def delete(db: DuckDBPyConnection, names: Sequence[str]) -> None:
    db.execute(f"""
        DELETE FROM fits USING {_only_of(names)} own
        WHERE fits.data_key = own.data_key AND fits.method_key = own.method_key;
        DELETE FROM definitions WHERE scenario IN ({", ".join(map(literal, names))});
        DELETE FROM inferences WHERE name IN ({", ".join(map(literal, names))});
        DELETE FROM populations WHERE data_key NOT IN (SELECT data_key FROM definitions);
    """)


def merge(db: DuckDBPyConnection, other: Path) -> Merged:
    """`other` must have this release's format. Where both define a name, this store's definition stays in force."""
    db.execute(f"ATTACH {literal(other)} AS other (TYPE DUCKDB, READ_ONLY)")
    hidden = db.execute("""
        SELECT DISTINCT theirs.scenario FROM other.scenario_methods theirs
        JOIN scenario_methods ours USING (scenario, method)
        WHERE (theirs.data_key, theirs.method_key) <> (ours.data_key, ours.method_key) ORDER BY 1
    """).fetchall()
    sources = {table: f"other.{table}" for table in keys()} | {
        "definitions": """(
            SELECT * REPLACE (if(scenario IN (SELECT scenario FROM definitions), 0, revision) AS revision)
            FROM other.definitions
        )"""
    }
    added = {table: spool.insert_new(db, table, source) for table, source in sources.items()}
    [(offered,)] = db.execute("SELECT count(*) FROM other.fits").fetchall()
    db.execute("DETACH other")
    return Merged(added["fits"], offered - added["fits"], [name for (name,) in hidden])
