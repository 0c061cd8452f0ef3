"""Trouble with the disk or the system is named truly, with its own next step."""

import errno
import fcntl
import os
import shutil
from pathlib import Path

import duckdb
import pytest

from breakeven.engine.errors import message_of
from breakeven.store import queue, reading, schema
from breakeven.store.errors import StoreError, StoreHeld, diagnosis
from breakeven.store.writing import publisher

NEXT_STEPS = {
    errno.ENOSPC: "Free some space",
    errno.EDQUOT: "quota",
    errno.EROFS: "a disk that can be written",
    errno.EACCES: "permissions",
    errno.EMFILE: "ulimit -n",
    errno.EIO: "Check the disk",
}


def refuse(code):
    def refused(*_, **__):
        raise OSError(code, os.strerror(code))

    return refused


def test_each_cause_has_its_own_next_step_wherever_it_strikes(store, tmp_path, monkeypatch):
    reading.make_ready(store)
    for code, step in NEXT_STEPS.items():
        with monkeypatch.context() as patch:
            for module, name in ((os, "fsync"), (shutil, "copyfile")):
                patch.setattr(module, name, refuse(code))
            with pytest.raises(OSError) as queueing:
                queue.add(store, {}, after=0, title="", scenarios=[], command="", workers=1)
            with pytest.raises(StoreError) as publishing:
                publisher.publish(store)
            with pytest.raises(StoreError) as copying:
                reading.private_copy(store, tmp_path)
        bare = message_of(OSError(code, os.strerror(code)))
        for message in (str(queueing.value), str(publishing.value), str(copying.value), bare):
            assert os.strerror(code) in message and step in message
            assert "Errno" not in message and "damaged" not in message
            assert ("Free some space" in message) == (code in (errno.ENOSPC, errno.EDQUOT))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's device that is always full")
def test_a_full_disk_is_recognised_in_duckdbs_words():
    with duckdb.connect() as db, pytest.raises(duckdb.Error) as caught:
        db.execute("COPY (SELECT 1) TO '/dev/full' (USE_TMP_FILE false)")
    assert diagnosis(caught.value).startswith("No space left on device. Free some space")


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP])
@pytest.mark.parametrize("call", ["flock", "lockf"])
def test_a_file_system_without_locks_is_named(store, monkeypatch, call, code):
    store.path.write_text("never read")
    monkeypatch.setattr(fcntl, call, refuse(code))
    with pytest.raises(StoreError, match="does not give the locks"):
        publisher.publish(store)


def test_a_lock_that_duckdb_cannot_get_at_all_is_not_blamed_on_another_process(store):
    error = duckdb.IOException(f'IO Error: Could not set lock on file "x": {os.strerror(errno.ENOLCK)}. See also')
    explained = schema._explain(store.path, error)
    assert not isinstance(explained, StoreHeld) and "does not give the locks" in str(explained)
