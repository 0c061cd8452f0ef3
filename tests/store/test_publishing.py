import shutil
import stat
from pathlib import Path

import duckdb
import pytest

from breakeven.scenarios.catalog import resolve
from breakeven.store import reading
from breakeven.store.errors import StoreHeld
from breakeven.store.layout import Store
from breakeven.store.writing import publisher, spool

SCENARIOS = resolve(["E-21"])
COUNT = "SELECT count(*) FROM replications"


def fits(*replications):
    return [("E-21", "knn", 16, 1, r, {"accuracy": 0.5, "cause": 'it\'s "quoted" \\ é'}) for r in replications]


def test_a_batch_published_twice_counts_once(store, put, rows, tmp_path):
    put(SCENARIOS, fits(1, 2), publish=False)
    [batch] = spool.waiting(store)
    shutil.copy(batch, tmp_path / "kept")
    publisher.publish(store)
    shutil.copy(tmp_path / "kept", batch)
    assert rows("SELECT count(*), min(cause) FROM replications") == [(2, 'it\'s "quoted" \\ é')]
    assert spool.waiting(store) == []


def test_text_that_is_not_unicode_is_stored_with_question_marks(put, rows):
    put(SCENARIOS, [("E-21", "knn", 16, 1, 1, {"cause": "caf\udce9 \\udce9 \U0001f600"})])
    assert rows("SELECT cause FROM replications") == [("caf? \\udce9 \U0001f600",)]


@pytest.mark.parametrize(("seconds", "share"), [(1200, 0.015), (3600, 0.005)])
def test_publishing_is_frequent_at_first_and_cheap_over_a_long_run(seconds, share):
    moments = [0.0]
    while moments[-1] < seconds:
        moments.append(moments[-1] + 0.2 + publisher.pause_after(0.2, moments[-1]))
    assert sum(moment < 10 for moment in moments) == 5
    assert 0.2 * len(moments) / moments[-1] < share


def test_a_long_spool_is_published_in_groups(put, rows, monkeypatch):
    monkeypatch.setattr(spool, "BYTES_AT_ONCE", 1)
    for replication in (1, 2, 2, 3):
        put(SCENARIOS, fits(replication), publish=False)
    assert rows(COUNT) == [(3,)]


def test_a_reader_does_not_hold_up_publishing(store, put, rows, hold):
    put(SCENARIOS, fits(1))
    hold(read_only=True)
    put(SCENARIOS, fits(2))
    assert spool.waiting(store) == []
    assert rows(COUNT) == [(2,)]


def test_a_writer_is_named_and_waited_for_and_its_work_survives_its_death(store, put, rows, hold):
    put(SCENARIOS, fits(1))
    client = hold(read_only=False, sql="CREATE TABLE mine AS SELECT 42; CREATE VIEW my_view AS FROM curves")
    with pytest.raises(StoreHeld, match=f"PID {client.pid}"):
        put(SCENARIOS, fits(2))
    assert rows(COUNT) == [(2,)]  # from a private copy

    client.kill()
    client.wait()
    assert store.wal.exists()
    assert rows(COUNT) == [(2,)]
    assert (spool.waiting(store), store.wal.exists()) == ([], False)
    assert rows("FROM mine") == [(42,)]
    assert rows("SELECT max(fits) FROM my_view") == [(2,)]


def die_in_a_checkpoint(store, scratch):
    """Leave the file and its log as they are in the middle of a checkpoint, and a later commit in a second log."""
    shutil.copy(store.path, scratch.path)
    with duckdb.connect(scratch.path) as db:
        db.execute("CREATE TABLE mine AS SELECT 1 AS a; SET debug_checkpoint_abort = 'before_header'")
        with pytest.raises(duckdb.Error):
            db.execute("CHECKPOINT")
    shutil.copy(scratch.path, store.path)
    shutil.copy(scratch.wal, store.wal)
    with duckdb.connect(scratch.path) as db:
        db.execute("CHECKPOINT; INSERT INTO mine VALUES (2)")
        shutil.copy(scratch.wal, f"{store.wal}.checkpoint")


@pytest.mark.skipif(duckdb.__version__.startswith("1.4."), reason="it commits nothing during a checkpoint")
def test_a_commit_made_during_a_checkpoint_survives_the_clients_death(store, rows, tmp_path, monkeypatch):
    reading.make_ready(store)
    die_in_a_checkpoint(store, Store.at(tmp_path / "scratch.duckdb"))
    left = [log for log in store.logs if log.exists()]
    assert [log.suffix for log in left] == [".checkpoint", ".wal"]
    with duckdb.connect(reading.private_copy(store, store.folder)) as db:
        assert db.execute("FROM mine").fetchall() == [(1,), (2,)]

    replace = Path.replace
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "replace", lambda file, target: 1 / 0 if target == store.path else replace(file, target))
        publisher.publish(store)
    assert [log for log in store.logs if log.exists()] == left, "a swap that fails puts them back"

    publisher.publish(store)
    assert not any(log.exists() for log in store.logs)
    assert rows("FROM mine") == [(1,), (2,)]


def test_publishing_keeps_links_and_permissions(store, put, rows, tmp_path):
    put(SCENARIOS, fits(1))
    store.path.chmod(0o600)
    put(SCENARIOS, fits(2), publish=False)
    assert stat.S_IMODE(spool.waiting(store)[0].stat().st_mode) == 0o600
    (tmp_path / "link").symlink_to(store.path)
    publisher.publish(Store.at(tmp_path / "link"))
    assert (tmp_path / "link").is_symlink()
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o600


def test_the_file_has_the_format_that_1x_clients_read(store, put):
    put(SCENARIOS, fits(1))
    put(SCENARIOS, fits(2))
    assert int.from_bytes(store.path.read_bytes()[12:20], "little") == 64
