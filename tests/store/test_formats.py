"""What a release stored opens whole in every later one."""

import gzip
from pathlib import Path

import duckdb
import pytest

from breakeven.engine.methods import METHODS
from breakeven.engine.study import library
from breakeven.store import reading, schema
from breakeven.store.errors import StoreError
from breakeven.store.layout import Store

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


def test_studies_of_format_1_get_the_fits_that_their_commands_asked_for(store, rows):
    unpack(store, 1)
    with duckdb.connect(store.path) as db:
        db.execute("""
            INSERT INTO runs SELECT * REPLACE ('r1' AS run, 'engine run ./narrow.toml --methods=Lasso --sizes 36' AS command) FROM runs LIMIT 1;
            INSERT INTO runs SELECT * REPLACE ('r2' AS run, 'engine run narrow.toml --methods knn --seeds 2-3' AS command) FROM runs LIMIT 1;
            INSERT INTO definitions
            SELECT * REPLACE ('narrow' AS scenario, 'narrow' AS catalog, 'r1' AS run, [3] AS sizes, [1] AS seeds, 1 AS replications)
            FROM definitions WHERE scenario = 'E-21';
            INSERT INTO fits SELECT fits.* REPLACE (77 AS n) FROM fits JOIN scenario_methods USING (data_key, method_key)
            WHERE scenario = 'E-21' AND method = 'null' AND n = 3 AND seed = 1 AND replication = 1;
        """)
    assert rows("SELECT method, n, seed, replication FROM replications WHERE scenario = 'narrow' ORDER BY ALL") == [
        ("knn", 3, 2, 1),
        ("lasso", 36, 1, 1),
        ("null", 77, 1, 1),  # no command accounts for it, so it stays in view
    ]
    assert rows("SELECT count(*) FROM replications WHERE scenario <> 'narrow'") == rows("SELECT count(*) FROM fits")


def test_the_methods_of_format_1_get_the_traits_that_they_have_today(store, rows):
    unpack(store, 1)
    assert set(rows("SELECT learner, finds_interactions, plain, penalised FROM scenario_methods")) <= {
        (method.name, method.finds_interactions, method.plain, method.penalised) for method in METHODS.values()
    }
