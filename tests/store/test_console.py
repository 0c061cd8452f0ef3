"""Users' SQL reads the store in every ordinary way, and writes nothing."""

import pytest

from breakeven.store import console, reading
from breakeven.store.errors import StoreError

WRITING = [
    "USE memory; DETACH breakeven; ATTACH '{store}' AS w; DELETE FROM w.fits",
    "USE memory; DETACH breakeven; EXPLAIN ANALYZE ATTACH '{store}' AS w; DELETE FROM w.fits",
    "DELETE FROM fits",
    "EXPLAIN ANALYZE DELETE FROM fits",
    "CREATE TABLE mine AS PIVOT measures ON measure USING count(*)",
    "COPY fits TO '{store}' (USE_TMP_FILE false)",
    "EXPLAIN ANALYZE COPY fits TO '{store}.wal' (FORMAT csv, USE_TMP_FILE false)",
    "COPY (PIVOT measures ON measure USING count(*)) TO '{store}' (FORMAT csv, USE_TMP_FILE false)",
    "PREPARE p AS COPY fits TO '{store}' (FORMAT csv, USE_TMP_FILE false); EXECUTE p",
    "EXPORT DATABASE '.tmp'",
    "ATTACH 'other.duckdb'",
    "FROM read_blob('{store}')",
    "FROM enable_logging(storage = 'file', storage_path = '.tmp/log.csv')",
    "SET enable_external_access = true",
    "RESET disabled_filesystems",
    "INSTALL httpfs",
    "SELEKT",
    " ; -- nothing",
]
READING = {
    "WITH one AS (SELECT 1) FROM one": (1,),
    "SELECT 1; SELECT count(*) FROM curves": (0,),
    "DESCRIBE fits": ("data_key", "BIGINT"),
    "SUMMARIZE fits": ("data_key", "BIGINT"),
    "SHOW TABLES": ("answers",),
    "PRAGMA table_info('fits')": (0, "data_key"),
    "EXPLAIN SELECT * FROM fits": ("physical_plan",),
    "PIVOT (SELECT measure FROM measures) ON measure USING count(*)": (1, 1),
    "SET VARIABLE m = 'auc'; SELECT measure FROM measures WHERE measure = getvariable('m')": ("auc",),
    "CREATE TEMP TABLE mine AS SELECT 42; FROM mine": (42,),
    "SELECT count(*) FROM sizes_needed_for('brier', 0.15)": (0,),
    """SELECT '{"k": 3}' ->> 'k', 'DETACH breakeven'""": ("3", "DETACH breakeven"),
}


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("by_kind", [True, False])
def test_no_statement_changes_a_file(store, tmp_path, monkeypatch, by_kind):
    if not by_kind:  # the connection must hold by itself, for statements that hide inside others
        monkeypatch.setattr(console, "ALLOWED", {*console.ALLOWED, "ATTACH", "DETACH", "COPY", "EXPORT"})
    monkeypatch.chdir(tmp_path)
    reading.make_ready(store)
    before = files_in(tmp_path)
    for query in WRITING:
        with reading.connect(store) as db, pytest.raises(StoreError):
            list(console.ask(db, query.format(store=store.path)).rows)
        assert files_in(tmp_path) == before, query


def test_ordinary_reading_works(store):
    reading.make_ready(store)
    for query, start in READING.items():
        with reading.connect(store) as db:
            assert next(console.ask(db, query).rows)[: len(start)] == start, query
