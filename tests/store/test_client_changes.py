"""What a user does to the file in a DuckDB client: their additions stay, and our definitions come back."""

import gzip
from pathlib import Path

import duckdb
import pytest

from breakeven.scenarios.catalog import resolve
from breakeven.store import reading, schema
from breakeven.store.errors import StoreError
from breakeven.store.layout import Store
from breakeven.store.writing import publisher, upkeep

SCENARIOS = resolve(["E-21"])
MEAN = "SELECT mean FROM curves WHERE measure = 'accuracy'"
USERS_OWN = """
    ALTER TABLE fits ADD COLUMN remark VARCHAR DEFAULT 'unread';
    CREATE TABLE z_sites (id INTEGER PRIMARY KEY); INSERT INTO z_sites VALUES (1);
    CREATE TABLE a_visits (site INTEGER REFERENCES Z_SITES (id)); INSERT INTO a_visits VALUES (1);
    CREATE TABLE tree (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES tree (id));
    INSERT INTO tree VALUES (1, NULL); INSERT INTO tree VALUES (2, 1);
    CREATE SEQUENCE ids; CREATE TYPE mood AS ENUM ('good'); CREATE SCHEMA "my schema";
    CREATE TABLE "my schema"."it's.odd" (id INTEGER DEFAULT nextval('ids'), twice AS (2 * id), mood mood);
    INSERT INTO "my schema"."it's.odd" (mood) VALUES ('good');
    CREATE INDEX by_site ON a_visits (site); COMMENT ON TABLE tree IS 'mine';
    CREATE VIEW mine AS SELECT count(*) FROM tree; CREATE MACRO plus(a, b := 2) AS a + b;
    CREATE TABLE gone (a INTEGER); CREATE VIEW broken AS FROM gone; DROP TABLE gone;
"""


def fit(replication, **columns):
    return "E-21", "knn", 16, 1, replication, {"accuracy": 0.5, **columns}


def change(store, sql):
    with duckdb.connect(store.path) as db:
        db.execute(sql)


def test_our_views_and_macros_are_restored_and_what_stood_in_their_way_is_kept(store, put, rows):
    put(SCENARIOS, [fit(1)])
    with_changes = {
        "CREATE OR REPLACE VIEW curves AS SELECT 1 AS mean": MEAN,
        "DROP VIEW seed_means; CREATE TABLE Seed_Means AS SELECT 7": MEAN,
        'CREATE MACRO "AVG"(x) AS 42; CREATE MACRO generate_series() AS TABLE SELECT 1': MEAN,
        "DROP MACRO TABLE sizes_needed_for; CREATE MACRO sizes_needed_for(a) AS 1": (
            "SELECT DISTINCT target FROM sizes_needed_for('accuracy', 0.5)"
        ),
    }
    for sql, query in with_changes.items():
        assert rows(query) == [(0.5,)]
        change(store, sql)
        assert rows(query) == [(0.5,)], sql
    assert rows("SELECT own_avg(1), (FROM own_seed_means), (FROM own_generate_series())") == [(42, 7, 1)]


def test_a_store_that_must_not_change_is_read_with_our_views_too(store, put):
    put(SCENARIOS, [fit(1)])
    change(store, "CREATE OR REPLACE VIEW seed_means AS FROM read_text('/dev/null'); DROP VIEW sweeps")
    before = store.path.read_bytes()
    with reading.connect_published(store) as db:
        assert db.execute(MEAN).fetchall() == [(0.5,)]
        assert db.execute("SELECT current_setting('autoload_known_extensions')").fetchall() == [(False,)]
    assert store.path.read_bytes() == before


def test_a_users_additions_are_no_reason_to_publish(store, put, rows):
    put(SCENARIOS, [fit(1)])
    put(SCENARIOS, [fit(2)])
    change(store, "CREATE VIEW mine AS FROM curves; CREATE MACRO plus(a, b) AS a + b")
    before = store.state()
    assert rows("SELECT plus(1, max(fits)) FROM mine") == [(3,)]
    assert store.state() == before


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("ALTER TABLE fits RENAME TO old; CREATE VIEW fits AS FROM old", "table fits is missing, or was replaced"),
        ("ALTER TABLE fits DROP COLUMN auc", "fits has lost its column auc"),
        ("DROP TABLE breakeven_format; CREATE VIEW breakeven_format AS SELECT 1 AS version", "not a Breakeven store"),
    ],
)
def test_a_table_that_was_taken_apart_is_named(store, rows, sql, words):
    reading.make_ready(store)
    change(store, sql)
    with pytest.raises(StoreError, match=words):
        rows("FROM curves")


def test_a_store_with_a_users_column_merges(store, put, rows, tmp_path):
    put(SCENARIOS, [fit(1)])
    change(store, "ALTER TABLE fits ADD COLUMN remark VARCHAR DEFAULT 'unread'")
    reading.make_ready(target := Store.at(tmp_path / "target.duckdb"))
    publisher.publish(target, edit=lambda db: upkeep.merge(db, store.path))
    assert rows(MEAN, target) == [(0.5,)]


def test_deleted_values_leave_the_file_and_all_that_a_user_added_stays(store, put, rows):
    put(SCENARIOS, [fit(1, cause="Zebulon Quill"), fit(2)])
    change(store, USERS_OWN)
    put(SCENARIOS, [fit(3)])
    assert b"Zebulon" in store.path.read_bytes()
    publisher.publish(store, edit=lambda db: db.execute("DELETE FROM fits WHERE replication = 1"))
    assert b"Zebulon" not in store.path.read_bytes()
    assert int.from_bytes(store.path.read_bytes()[12:20], "little") == 64, "1.x clients still read it"

    before = store.state()
    assert rows("SELECT replication, remark FROM fits ORDER BY ALL") == [(2, "unread"), (3, "unread")]
    assert store.state() == before
    assert rows("""SELECT *, plus(1) FROM a_visits, mine, "my schema"."it's.odd" """) == [(1, 2, 1, 2, "good", 3)]
    assert rows("""
        SELECT (SELECT index_name FROM duckdb_indexes()), (SELECT max(comment) FROM duckdb_tables()),
            (SELECT count(*) FROM duckdb_views() WHERE view_name = 'broken')
    """) == [("by_site", "mine", 1)]
    with duckdb.connect(store.path) as db:
        assert db.execute("SELECT nextval('ids')").fetchall() == [(2,)]


def test_what_a_migration_removes_leaves_the_file(store, rows, tmp_path, monkeypatch):
    fixture = Path(__file__).parents[1] / f"fixtures/store-{schema.FORMAT_VERSION}.duckdb.gz"
    store.path.write_bytes(gzip.decompress(fixture.read_bytes()))
    change(store, "CREATE TABLE outdated AS SELECT 'Zebulon Quill' AS name UNION ALL SELECT 'kept'")
    monkeypatch.setattr(schema, "FORMAT_VERSION", schema.FORMAT_VERSION + 1)
    monkeypatch.setattr(schema, "MIGRATIONS", tmp_path)
    (tmp_path / f"{schema.FORMAT_VERSION}.sql").write_text("DELETE FROM outdated WHERE name <> 'kept'")
    assert rows("FROM outdated, users_own") == [("kept", 42)]
    assert b"Zebulon" not in store.path.read_bytes()
