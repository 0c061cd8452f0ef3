"""Deleting results, and merging another store's. Both are edits of the publisher's copy: all or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from breakeven.store.schema import keys, literal
from breakeven.store.writing import spool


@dataclass(frozen=True)
class Merged:
    """A merge counts the other store's fits that were new, and those that this store had already."""

    added: int
    already_here: int
    hidden: list[str]  # scenarios that the two stores define differently


def _fits_only_of(names: Sequence[str]) -> str:
    """Select the row ids of the fits that these scenarios have ever had, and that no other scenario has asked for."""
    listed = ", ".join(map(literal, names))
    return f"""
        WITH own AS (
            SELECT data_key, m.method_key
            FROM (SELECT data_key, unnest(methods) AS m FROM definitions WHERE scenario IN ({listed}))
        ), grids_of_others AS (
            SELECT data_key, unnest(asked, recursive := true) FROM definitions WHERE scenario NOT IN ({listed})
        ), points_of_others AS (
            SELECT data_key, method_key, n, unnest(seeds) AS seed, replications
            FROM (SELECT *, unnest(sizes) AS n FROM grids_of_others SEMI JOIN own USING (data_key, method_key))
        )
        SELECT f.id FROM (SELECT rowid AS id, data_key, method_key, n, seed, replication FROM fits) f
        SEMI JOIN own USING (data_key, method_key)
        ANTI JOIN points_of_others p
            ON p.data_key = f.data_key AND p.method_key = f.method_key AND p.n = f.n AND p.seed = f.seed
            AND f.replication <= p.replications
    """


def fits_only_of(db: DuckDBPyConnection, names: Sequence[str]) -> int:
    """Count the fits that deleting these scenarios would remove, which are those that no other has asked for."""
    return db.execute(f"SELECT count(*) FROM ({_fits_only_of(names)})").fetchall()[0][0]


def delete(db: DuckDBPyConnection, names: Sequence[str]) -> None:
    """Remove these scenarios and their inferences, and the fits, populations and runs that nothing else needs."""
    listed = ", ".join(map(literal, names))
    db.execute(f"""
        DELETE FROM fits WHERE rowid IN ({_fits_only_of(names)});
        DELETE FROM definitions WHERE scenario IN ({listed});
        DELETE FROM withdrawals WHERE scenario IN ({listed});
        DELETE FROM inferences WHERE name IN ({listed});
        DELETE FROM populations WHERE data_key NOT IN (SELECT data_key FROM definitions);
        DELETE FROM runs WHERE run NOT IN (
            SELECT run FROM fits UNION SELECT run FROM definitions UNION SELECT run FROM inferences
        );
    """)


def merge(db: DuckDBPyConnection, other: Path) -> Merged:
    """Add the rows of another store, which must have this release's format.

    Where both define a name, this store's definition stays in force, and the study gains what the other store asked for
    of the same data and methods.
    """
    db.execute(f"ATTACH {literal(other)} AS other (TYPE DUCKDB, READ_ONLY)")
    hidden = db.execute("""
        SELECT DISTINCT theirs.scenario FROM other.scenario_methods theirs
        JOIN scenario_methods ours USING (scenario, method)
        WHERE (theirs.data_key, theirs.method_key) <> (ours.data_key, ours.method_key) ORDER BY 1
    """).fetchall()
    # The other store's revisions keep their order, below those of this store and of the runs that wait in its queue.
    sources = {table: f"other.{table}" for table in keys()} | {
        "definitions": """(
            SELECT * REPLACE (
                (SELECT least(min(revision), 0) FROM definitions) - dense_rank() OVER (ORDER BY revision DESC)
                AS revision
            )
            FROM other.definitions
        )"""
    }
    added = {table: spool.insert_new(db, table, source) for table, source in sources.items()}
    [(offered,)] = db.execute("SELECT count(*) FROM other.fits").fetchall()
    db.execute("DETACH other")
    return Merged(added["fits"], offered - added["fits"], [name for (name,) in hidden])
