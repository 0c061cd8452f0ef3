"""Publishing: copy the store, add the spool to the copy, and rename the copy over the store.

DuckDB lets many processes read a file or one write it, never both. Because the store itself is never opened
for writing, readers are never locked out; one that stays connected keeps the version it opened.
"""

import fcntl
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import duckdb

from store import queue, schema, spool
from store.errors import StoreError, StoreHeld
from store.layout import Store, sync

SHORTEST_PAUSE = 2.0


def publish(store: Store) -> None:
    """Bring the file up to date, creating it if need be. Raises StoreHeld while someone is writing to it."""
    if host := queue.engine_elsewhere(store):
        raise StoreHeld(f"The engine on {host} is writing {store.path}.")
    store.make_folders()
    copy = store.folder / "next.duckdb"
    try:
        with store.lock("publish"):
            batches = spool.waiting(store)
            _discard(copy)
            try:
                _replace(store, copy, batches)
            finally:
                _discard(copy)
            for batch in batches:
                batch.unlink()
    except (OSError, duckdb.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).splitlines()[0]
        raise StoreError(f"Cannot update {store.path}: {cause}. Finished fits stay in {store.spool}.") from error


def update_copy(copy: Path, batches: Sequence[Path], original: Path) -> None:
    is_new = not copy.exists()
    with schema.attach(copy, write=True, threads=1) as db:
        if is_new:
            schema.create_tables(db)
        if not schema.is_current(db, original):
            schema.create_views(db)
        spool.ingest(db, batches)
        db.execute("CHECKPOINT breakeven")


def _replace(store: Store, copy: Path, batches: Sequence[Path]) -> None:
    if not store.exists():
        update_copy(copy, batches, store.path)
        store.wal.unlink(missing_ok=True)  # a deleted store's log would be replayed onto the new one
        _swap(store, copy)
        return
    with _writers_kept_out(store) as source:
        with copy.open("wb") as target:
            shutil.copymode(store.path, copy)
            shutil.copyfileobj(source, target)
        update_copy(copy, batches, store.path)
        _swap(store, copy)


def _swap(store: Store, copy: Path) -> None:
    if store.path.exists():
        shutil.copymode(store.path, copy)
    sync(copy)
    copy.replace(store.path)
    sync(store.path.parent)


@contextmanager
def _writers_kept_out(store: Store) -> Iterator[BinaryIO]:
    """Hold the shared lock that DuckDB's readers hold, so that nobody's change is lost by the swap.

    Closing any descriptor of the file drops a process's lock on it, so copy from the one given here.
    """
    if store.wal.exists():  # left by a writer that died, and replayed onto whichever file has the name
        with schema.attach(store.path, write=True) as db:
            db.execute("CHECKPOINT breakeven")
    with store.path.open("rb") as source:
        try:
            fcntl.lockf(source, fcntl.LOCK_SH | fcntl.LOCK_NB)
            is_held = store.wal.exists()
        except (BlockingIOError, PermissionError):
            is_held = True
        if is_held:
            schema.attach(store.path, write=False).close()  # its error names the holder
            raise StoreHeld(f"{store.path} was being written by another process. Try again.")
        yield source


def _discard(copy: Path) -> None:
    copy.unlink(missing_ok=True)
    Path(f"{copy}.wal").unlink(missing_ok=True)


class Publisher:
    """Publishes in the background during a run, using at most a tenth of a core."""

    def __init__(self, store: Store) -> None:
        self.problem: str | None = None  # why the last attempt failed
        self._store = store
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._repeat, name="publisher")

    def __enter__(self) -> "Publisher":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self._attempt()

    def _repeat(self) -> None:
        pause = SHORTEST_PAUSE
        while not self._stop.wait(pause):
            started = time.monotonic()
            self._attempt()
            pause = max(SHORTEST_PAUSE, 10 * (time.monotonic() - started))

    def _attempt(self) -> None:
        try:
            if spool.waiting(self._store):
                publish(self._store)
            self.problem = None
        except StoreError as error:
            self.problem = str(error)
