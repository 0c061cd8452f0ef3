"""The spool: finished work as small files beside the store, safe on disk until it is published.

A batch has a line of JSON per row, `{"table": {...}}`, and its name holds its length and checksum. Ingesting one twice
changes nothing, so a crash at any point is harmless.
"""

import json
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from breakeven.store.contents import columns_of, quoted
from breakeven.store.layout import Store
from breakeven.store.schema import columns, keys, literal

Row = Mapping[str, Any]
BYTES_AT_ONCE = 32_000_000
_encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


def append(store: Store, **tables: Sequence[Row]) -> None:
    """Write rows, given by the name of their table, as one batch that is on the disk when this returns."""
    text = "".join(_line({table: row}) for table, rows in tables.items() for row in rows)
    store.write(store.spool / f"{time.time_ns():020d}-{len(text)}-{zlib.crc32(text.encode()):08x}.jsonl", text)


def _line(entry: Row) -> str:
    """A file's name can hold bytes that are not UTF-8, which DuckDB would refuse at every later publishing."""
    if "\\ud" in (line := _encode(entry)):
        line = _encode(json.loads(json.dumps(entry, ensure_ascii=False).encode(errors="replace")))
    return line + "\n"


def waiting(store: Store) -> list[Path]:
    """List the batches that have not been published, the oldest first."""
    return sorted(store.spool.glob("*.jsonl"))


def in_groups(batches: Sequence[Path]) -> Iterator[list[Path]]:
    """Split batches into groups, none much larger than BYTES_AT_ONCE. No batches give one empty group."""
    group: list[Path] = []
    size = 0
    for batch in batches:
        if size >= BYTES_AT_ONCE:
            yield group
            group = []
            size = 0
        group.append(batch)
        size += batch.stat().st_size
    yield group


def ingest(db: DuckDBPyConnection, batches: Sequence[Path], scratch: Path) -> list[Path]:
    """Insert the batches' new rows, and return the batches that were damaged. `scratch` is a file to work in."""
    read = {batch: _trusted_lines(batch) for batch in batches}
    if lines := b"".join(lines for lines, _ in read.values()):
        scratch.write_bytes(lines)
        _insert_lines(db, scratch, [table for table in keys() if f'{{"{table}":'.encode() in lines])
    return [batch for batch, (_, is_whole) in read.items() if not is_whole]


def _trusted_lines(batch: Path) -> tuple[bytes, bool]:
    """A batch that was cut short keeps its whole lines. Any other damage could have changed a digit."""
    data = batch.read_bytes()
    length, _, checksum = batch.stem.partition("-")[2].partition("-")
    if f"{zlib.crc32(data):08x}" == checksum:
        return data, True
    is_cut = length.isdecimal() and len(data) < int(length) and data.isascii() and b"\0" not in data
    whole_lines = data[: data.rfind(b"\n") + 1] if is_cut else b""
    return whole_lines, False


def _insert_lines(db: DuckDBPyConnection, file: Path, tables: Sequence[str]) -> None:
    def row_type(table: str) -> str:
        fields = ", ".join(f"{quoted(name)} {kind}" for name, kind in columns()[table].items())
        return literal(f"STRUCT({fields})")

    shape = ", ".join(f"{table}: {row_type(table)}" for table in tables)
    pattern = "".join(f"[{character}]" if character in "*?[" else character for character in str(file))
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE lines AS FROM read_json(
            {literal(pattern)}, format = 'newline_delimited', columns = {{{shape}}}, hive_partitioning = false
        )
    """)
    for table in tables:
        insert_new(db, table, f"(SELECT {table}.* FROM lines WHERE {table} IS NOT NULL)")


def insert_new(db: DuckDBPyConnection, table: str, source: str) -> int:
    """Add the rows whose key is new, and count them. A failed fit gives way to a successful or a later one.

    A column that a user added to `source` is left out, unless the table has it too.
    """
    here = columns_of(db, table)
    chosen = ", ".join(
        quoted(name)
        for name, kind in columns_of(db, source).items()
        if name in columns()[table] or here.get(name) == kind
    )
    key = ", ".join(keys()[table])
    best_first = "ORDER BY status = 'ok' DESC, run DESC" if table == "fits" else ""
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE incoming AS SELECT DISTINCT ON ({key}) {chosen} FROM {source} {best_first}
    """)
    near = "true"
    if table == "fits":  # naming the data spares a scan of every other scenario's fits
        data_keys = db.execute("SELECT DISTINCT data_key FROM incoming").fetchall()
        near = f"fits.data_key IN ({', '.join(str(each) for (each,) in data_keys) or 'NULL'})"
        same = " AND ".join(f"fits.{column} = incoming.{column}" for column in keys()[table])
        db.execute(f"""
            DELETE FROM fits USING incoming
            WHERE {near} AND {same} AND fits.status <> 'ok' AND (incoming.status = 'ok' OR incoming.run > fits.run)
        """)
    [(added,)] = db.execute(f"""
        INSERT INTO {table} BY NAME
        SELECT * FROM incoming ANTI JOIN (SELECT {key} FROM {table} WHERE {near}) USING ({key}) ORDER BY {key}
    """).fetchall()
    return added
