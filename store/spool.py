"""The spool: finished work as small JSON files beside the store, safe on disk until it is published.

A batch maps table names to rows. Ingesting one twice changes nothing, so a crash at any point is harmless.
"""

import json
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from store.layout import Store
from store.schema import keys, literal

Row = Mapping[str, Any]
ROWS_PER_INSERT = 20_000


def append(store: Store, **tables: Sequence[Row]) -> None:
    name = f"{time.time_ns():020d}-{uuid.uuid4().hex[:8]}.json"
    store.write(store.spool / name, json.dumps(tables, allow_nan=False, separators=(",", ":")))


def waiting(store: Store) -> list[Path]:
    return sorted(store.spool.glob("*.json"))


def ingest(db: DuckDBPyConnection, batches: Sequence[Path]) -> None:
    pending: dict[str, list[Row]] = {table: [] for table in keys()}
    for position, batch in enumerate(batches, start=1):
        for table, rows in json.loads(batch.read_bytes()).items():
            pending[table] += rows
        for table, rows in pending.items():
            if rows and (len(rows) >= ROWS_PER_INSERT or position == len(batches)):
                _insert_new(db, table, rows)
                rows.clear()


def _insert_new(db: DuckDBPyConnection, table: str, rows: Sequence[Row]) -> None:
    columns = ", ".join(f'"{name}" {kind}' for name, kind, *_ in db.execute(f"DESCRIBE {table}").fetchall())
    key = ", ".join(keys()[table])
    unique = list({tuple(row[column] for column in keys()[table]): row for row in rows}.values())
    text, shape = literal(json.dumps(unique)), literal(json.dumps([f"STRUCT({columns})"]))
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE incoming AS
        SELECT unnest(from_json({text}, {shape}), max_depth := 2);
        INSERT INTO {table} BY NAME
        SELECT * FROM incoming ANTI JOIN (SELECT {key} FROM {table} JOIN incoming USING ({key})) USING ({key})
    """)
