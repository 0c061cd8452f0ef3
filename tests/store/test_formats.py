"""What a release stored opens whole in every later one."""

import gzip
from pathlib import Path

import duckdb
import pytest

from engine import library
from store import reading, schema
from store.errors import StoreError
from store.layout import Store

COLUMNS = """
    SELECT table_name, column_name, data_type FROM duckdb_columns() JOIN duckdb_tables() USING (table_name)
    WHERE table_name <> 'users_own' ORDER BY ALL
"""


def unpack(store, version):
    store.path.write_bytes(
        gzip.decompress((Path(__file__).parents[1] / f"fixtures/store-{version}.duckdb.gz").read_bytes())
    )


@pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION + 1))
def test_a_store_of_every_format_opens_whole(store, rows, tmp_path, version):
    unpack(store, version)
    with duckdb.connect(store.path, read_only=True) as db:
        before = db.execute(
            "SELECT scenario, method, n, seed, replication, auc FROM replications ORDER BY ALL"
        ).fetchall()
    assert len(before) > 50
    assert rows("SELECT scenario, method, n, seed, replication, auc FROM replications ORDER BY ALL") == before
    assert rows("FROM users_own") == [(42,)]
    for view in ("failures", "recovery", "inference", "sweeps", "roc_curves", "ceilings"):
        assert rows(f"FROM {view}")
    with reading.connect(store) as db:
        assert library.known_scenarios(db)["OR-8"].data.odds_ratio == 8

    reading.make_ready(new := Store.at(tmp_path / "new.duckdb"))
    assert rows(COLUMNS) == rows(COLUMNS, new), "a change to the tables needs a migration"


def test_a_migration_is_applied_whole_or_not_at_all(store, rows, tmp_path, monkeypatch):
    unpack(store, schema.FORMAT_VERSION)
    before, later = store.path.read_bytes(), schema.FORMAT_VERSION + 1
    monkeypatch.setattr(schema, "FORMAT_VERSION", later)
    monkeypatch.setattr(schema, "MIGRATIONS", tmp_path)
    (tmp_path / f"{later}.sql").write_text(
        "ALTER TABLE runs ADD COLUMN remark VARCHAR DEFAULT 'old'; SELECT error('no')"
    )
    with pytest.raises(StoreError):
        rows("SELECT 1")
    assert store.path.read_bytes() == before
    (tmp_path / f"{later}.sql").write_text("ALTER TABLE runs ADD COLUMN remark VARCHAR DEFAULT 'old'")
    assert rows("SELECT DISTINCT version, remark FROM breakeven_format, runs") == [(later, "old")]
